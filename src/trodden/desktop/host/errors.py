"""How a call to the host fails. An action that cannot be done raises `RuntimeError`."""


class QuitError(Exception):
    """The program has ended in good order."""


class FaultError(Exception):
    """The program did not start, or has crashed."""
