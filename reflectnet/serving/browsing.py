"""What the page asks besides questions: to list, search and open files, and how its labels are to be used."""

import shlex
from collections.abc import Sequence
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any

from pydantic import Field

from reflectnet.documents import formats
from reflectnet.documents.folders import is_passed_over
from reflectnet.models.model import where_is
from reflectnet.retrieval.collection import Collection
from reflectnet.serving.answering import Answerer
from reflectnet.serving.bodies import MAX_PATTERN_CHARACTERS, MAX_QUESTION_CHARACTERS, Body, Sources
from reflectnet.serving.searching import search

LABELS_TO_TEACH = 20  # a test holds it to what `teach` needs
LISTED_FILES = 200
AROUND = 50_000  # characters of a long file that are given on each side of a place
_FOUND_PASSAGES = 10
_MAX_NAMES = 100_000
Fields = dict[str, Any]


class Listing(Body):
    name: str = Field("", max_length=MAX_PATTERN_CHARACTERS)


class Search(Sources):
    words: str = Field(max_length=MAX_QUESTION_CHARACTERS)


class Opening(Sources):
    source: str
    offset: int = Field(0, ge=0)


class Names(Body):
    names: list[str] = Field(max_length=_MAX_NAMES)


class Browser:
    """Each method takes a request's body, and gives its reply. No name in one ever reaches the disk."""

    def __init__(self, answerer: Answerer, models: Sequence[str]) -> None:
        self._answerer = answerer
        self._models = [str(Path(name).absolute()) if Path(name).exists() else name for name in models]

    async def files(self, listing: Listing) -> Fields:
        """The index's first files whose paths hold the name, and how many there are."""
        sources = await self._answerer.in_thread(self._answerer.index.sources)
        name = listing.name.casefold()
        matching = [source for source in sources if name in source.casefold()]
        return {"files": matching[:LISTED_FILES], "count": len(matching)}

    async def search(self, wanted: Search) -> Fields:
        return {"passages": await self._answerer.apply(partial(_passages, wanted.words), wanted)}

    async def text(self, opening: Opening) -> Fields:
        """A file's text around an offset. All numbers count code points."""
        text = (await self._answerer.document(opening, opening.source)).text
        offset = min(opening.offset, len(text))
        start = max(offset - AROUND, 0)
        end = min(offset + AROUND, len(text))
        return {"source": opening.source, "text": text[start:end], "start": start, "end": end, "length": len(text)}

    async def readable(self, dropped: Names) -> Fields:
        """Of the paths in a dropped folder, those that a command would read. The page sends no others."""
        return {"names": await self._answerer.in_thread(lambda: list(filter(_is_read, dropped.names)))}

    async def commands(self, _: Body) -> Fields:
        """The options that name this server's model to `predict` and to `teach`, which takes only a model folder."""
        options = [f"--model {shlex.quote(name)}" for name in self._models]
        can_be_taught = len(self._models) == 1 and isinstance(where_is(self._models[0]), Path)
        return {"predict": options, "teach": options if can_be_taught else [], "labels_to_teach": LABELS_TO_TEACH}


def _passages(words: str, collection: Collection) -> list[Fields]:
    matches = search(collection, words, _FOUND_PASSAGES)
    return [{"source": match.source, "place": match.place, **match.quote._asdict()} for match in matches]


def _is_read(name: str) -> bool:
    path = PurePosixPath(name)
    below_dropped_folder = path.parts[1:]
    return formats.is_read(path.name) and not any(map(is_passed_over, below_dropped_folder))
