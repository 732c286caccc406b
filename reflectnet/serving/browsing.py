"""What the page asks besides questions: to list, search and open files, and how its labels are to be used."""

import shlex
from collections.abc import Sequence
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Annotated, Any

from pydantic import Field

from reflectnet.documents import formats
from reflectnet.documents.folders import ENVIRONMENT_MARKS, INDEX_MANIFEST, is_passed_over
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
_MAX_NAME_CHARACTERS = 1024
Fields = dict[str, Any]


class Listing(Body):
    name: str = Field("", max_length=MAX_PATTERN_CHARACTERS)


class Search(Sources):
    words: str = Field(max_length=MAX_QUESTION_CHARACTERS)


class Opening(Sources):
    source: str
    offset: int = Field(0, ge=0)


class Names(Body):
    names: list[Annotated[str, Field(max_length=_MAX_NAME_CHARACTERS)]] = Field(max_length=_MAX_NAMES)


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
        return {"names": await self._answerer.in_thread(partial(_read_among, dropped.names))}

    async def commands(self, _: Body) -> Fields:
        """The options that name this server's model to `predict` and to `teach`, which takes only a model folder."""
        place = where_is(self._models[0]) if len(self._models) == 1 else None
        return {
            "predict": list(map(_model_option, self._models)),
            "teach": [_model_option(str(place))] if isinstance(place, Path) else [],
            "labels_to_teach": LABELS_TO_TEACH,
        }


def _model_option(name: str) -> str:
    return f"--model {shlex.quote(name)}"


def _passages(words: str, collection: Collection) -> list[Fields]:
    matches = search(collection, words, _FOUND_PASSAGES)
    return [{"source": match.source, "place": match.place, **match.quote._asdict()} for match in matches]


def _read_among(names: Sequence[str]) -> list[str]:
    """Each name begins with the dropped folder, which counts as named. Some folders show only by what they hold."""
    marks = {*ENVIRONMENT_MARKS, INDEX_MANIFEST}
    parts_by_name = {name: PurePosixPath(name).parts for name in names}
    marked_folders = {
        parts[:depth] for parts in parts_by_name.values() for depth in range(2, len(parts)) if parts[depth] in marks
    }

    def is_wanted(parts: tuple[str, ...]) -> bool:
        is_in_marked_folder = any(parts[:depth] in marked_folders for depth in range(len(parts)))
        return not is_in_marked_folder and not any(map(is_passed_over, parts[1:]))

    return [name for name in names if formats.is_read(PurePosixPath(name).name) and is_wanted(parts_by_name[name])]
