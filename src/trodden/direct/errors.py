"""Why the browser has to do it."""

NEEDS_A_RUN = "it needs another run in the browser, with other values"
MISFITS = 3  # runs that were handed to the browser and did not fit, after which a way starts anew


class SurpriseError(Exception):
    """Something is not as it was in the runs that were learned from."""


class ObstacleError(Exception):
    """Nothing can be learned from these runs. The message is for `trodden show`."""
