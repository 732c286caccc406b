"""What went wrong in a fetch from the Hugging Face Hub."""

from collections.abc import Iterator

from huggingface_hub import constants
from huggingface_hub.errors import (
    LocalEntryNotFoundError,
    OfflineModeIsEnabled,
    RepositoryNotFoundError,
    RevisionNotFoundError,
)
from huggingface_hub.utils import httpx  # type: ignore[attr-defined]  # exported lazily


def explain(error: BaseException) -> str:
    """One line. transformers wraps a failure of the network in advice about other things, so that is looked for."""
    causes = list(_chain(error))
    if not any(isinstance(cause, RepositoryNotFoundError | RevisionNotFoundError) for cause in causes):
        for cause in causes:
            if isinstance(cause, httpx.HTTPError | OfflineModeIsEnabled):
                return f"{first_line(cause).rstrip('.:')}. Check the way to the Hub, and run the command again"
    return first_line(error)


def explain_model(error: BaseException) -> str:
    """As `explain`, with the way to have the package's model where there is no network."""
    is_unreachable = any(
        isinstance(cause, httpx.TransportError | OfflineModeIsEnabled | LocalEntryNotFoundError)
        for cause in _chain(error)
    )
    if not is_unreachable:
        return explain(error)
    cause = "it is not in the cache, and HF_HUB_OFFLINE is set" if constants.HF_HUB_OFFLINE else explain(error)
    return f"{cause}. For use offline, fetch the package's model beforehand with: reflectnet download model"


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    while error:
        yield error
        error = error.__cause__


def first_line(error: BaseException) -> str:
    return str(error).strip().partition("\n")[0] or type(error).__name__
