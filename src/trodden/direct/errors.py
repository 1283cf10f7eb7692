"""Why the browser has to do it."""


class SurpriseError(Exception):
    """Something is not as it was in the runs that the recipe was made from."""


class ObstacleError(Exception):
    """No recipe can be made of these runs. The message is for `trodden show`."""
