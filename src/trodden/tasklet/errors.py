"""What a helper raises when the page does not have what a program asks for."""


class NotFound(LookupError):
    """No record or option has this name. The message gives the near matches."""


class Ambiguous(LookupError):
    """Several records, options or readings fit. The message lists them."""


class NoElement(RuntimeError):
    """The page lacks a button, link, field or label. That says nothing about any record."""
