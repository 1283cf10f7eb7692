"""What each failure of a provider means to the user."""

from __future__ import annotations

from pydantic_ai import exceptions as faults

_LONGEST_REASON = 300
_MEANINGS: tuple[tuple[type[Exception], str], ...] = (
    (faults.ModelAuthenticationError, "refused the API key: check it"),
    (faults.ModelNotFoundError, "is not known to its provider: check the name"),
    (faults.ModelQuotaExceededError, "has used up the account's quota or credit"),
    (faults.ModelRateLimitError, "is still rate limited: try again later"),
    (faults.ModelUnavailableError, "is overloaded or down, also on retries"),
    (faults.ModelTimeoutError, "timed out, also on retries"),
    (faults.ModelRequestTimeout, "timed out, also on retries"),
    (faults.ModelConnectionError, "cannot be reached: check its address"),
    (faults.ModelContextWindowExceededError, "has too small a context for this page"),
    (faults.ContentFilterError, "refused the request"),
    (faults.OutputTokenLimitExceeded, "reached its limit of output tokens, also on retries"),
    (faults.UnexpectedModelBehavior, "gave no reply of the required form, also on retries"),
)


def may_be_for_an_image(error: faults.ModelHTTPError) -> bool:
    """Most servers reject one with a 400, and llama.cpp with a 500 that names it."""
    if any(isinstance(error, kind) for kind, _ in _MEANINGS):
        return False
    return error.status_code < 500 or "image" in _reason_in(error.body)


def in_words(name: str, error: faults.AgentRunError) -> str:
    status = f" with status {error.status_code}" if isinstance(error, faults.ModelHTTPError) else ""
    meanings = (words for kind, words in _MEANINGS if isinstance(error, kind))
    message = f"The model {name} {next(meanings, f'failed{status}')}."
    if not isinstance(error, faults.ModelAPIError):
        return message
    if isinstance(error, faults.ModelAuthenticationError):  # its reason may quote the key
        return message
    reason = " ".join(_reason_in(error.body).split())[:_LONGEST_REASON]
    return f"{message} Its provider says: {reason}" if reason else message


def _reason_in(body: object) -> str:
    """Each provider has it as `message`, some of them inside `error`."""
    if isinstance(body, dict):
        return _reason_in(body.get("error") or body.get("message"))
    return body if isinstance(body, str) else ""
