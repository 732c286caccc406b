"""What a request holds, made into documents. Worker processes import this, so it must stay free of torch."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from reflectnet import UserError, parse
from reflectnet.documents.document import Document
from reflectnet.documents.formats import Format


class Sent(NamedTuple):
    """A text or a file. Its name is only ever a label: nothing is opened by it."""

    content: str | bytes
    format: Format | None = "text"
    source: str | None = None


class TooLarge(UserError):
    pass


def retrieved(texts: Iterable[str | None], format: Format) -> list[Document]:
    """A retriever may find a picture, or an empty page. That calls for no warning."""
    return [replace(parse(text or "", format), notices=()) for text in texts]


class Parsed(NamedTuple):
    documents: list[Document]
    notices: list[str]
    """What could not be read of the files, as the command tells it on standard error."""


def parse_all(sent: Sequence[Sent], max_characters: int) -> Parsed:
    """As in a folder, a file that cannot be read is left out with a notice, unless none can be."""
    documents = []
    notices = []
    refusals = []
    characters = 0
    for item in sent:
        try:
            document = parse(*item)
        except UserError as error:
            if not item.source:  # a text is cited by its place among the others, so none may go missing
                raise
            refusals.append(error)
            continue
        documents.append(replace(document, notices=()))
        if item.source:
            notices += [f"{item.source}: {notice}" for notice in document.notices]
        characters += len(document.text)
        if characters > max_characters:  # compressed files hold more than their size
            raise TooLarge(f"The documents' text is over the limit of {max_characters:,} characters. Send less at once")
    if refusals and not documents:
        raise refusals[0]
    return Parsed(documents, [*(f"Left out {error}" for error in refusals), *notices])
