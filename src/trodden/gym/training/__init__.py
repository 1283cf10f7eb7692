"""`trodden train`: Stable-Baselines3 on an environment, with checkpoints and a report."""
