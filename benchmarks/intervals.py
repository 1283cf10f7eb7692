"""95% intervals for the tables of the rl_ benchmarks."""

import math

import numpy as np

Z, RESAMPLES = 1.96, 10_000


def share(outcomes):
    """With Wilson's interval."""
    count, rate = len(outcomes), sum(outcomes) / len(outcomes)
    centre = rate + Z**2 / (2 * count)
    half = Z * math.sqrt(rate * (1 - rate) / count + Z**2 / (4 * count**2))
    low, high = ((centre + sign * half) / (1 + Z**2 / count) for sign in (-1, 1))
    return f"{rate:.0%} ({abs(low) * 100:.0f} to {high * 100:.0f})"


def resampled_means(values, seed=0):
    return np.random.default_rng(seed).choice(values, (RESAMPLES, len(values))).mean(1)


def middle(draws):
    return np.percentile(draws, [2.5, 97.5])


def mean(values, unit=""):
    low, high = middle(resampled_means(values))
    return f"{np.mean(values):,.0f}{unit} ({low:,.0f} to {high:,.0f})"


def paired_difference(ours, theirs):
    """In points, with a bootstrap over the pairs."""
    differences = 100 * (np.array(ours, float) - np.array(theirs, float))
    low, high = middle(resampled_means(differences))
    return f"{differences.mean():+.0f} ({low:+.0f} to {high:+.0f})"


def ratio(ours, theirs):
    """Of the means, with a bootstrap over each side's values."""
    low, high = middle(resampled_means(ours) / resampled_means(theirs, seed=1))
    return f"{np.mean(ours) / np.mean(theirs):.2f} ({low:.2f} to {high:.2f})"
