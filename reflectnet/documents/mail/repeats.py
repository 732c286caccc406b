"""Leaving out the text that a reply quotes, if the file has it elsewhere. Otherwise the quotation is the only copy."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from reflectnet.documents.mail.message import Block, Message
from reflectnet.documents.parts import Part

_RUN = 6  # words. Quoting wraps and cuts paragraphs anew, so runs of words are compared
_PREFIXES = re.compile(r"(?:\s*+(?:(?:re|fwd?|aw|wg|sv|tr) ?:|\[[^\]]{0,40}\]))*+\s*", re.IGNORECASE)
_LINK = re.compile(r"<(?:https?|mailto):[^\s<>]*+>")  # the plain copy of an HTML message spells its links out
_WORD = re.compile(r"[-\u2212]?\d+(?:[.,]\d+)*|[^\W\d_]+|[$€£%]")


def unrepeated(messages: Sequence[Message]) -> list[Message]:
    """Messages are compared within their thread: the same sentence on another subject says something else."""
    threads = defaultdict[str, list[int]](list)
    for index, message in enumerate(messages):
        threads[_PREFIXES.sub("", message.subject, count=1).casefold()].append(index)
    kept = list(messages)
    for thread in threads.values():
        blocks = [block for index in thread for block in messages[index].body]
        if any(block.is_quoted for block in blocks):
            seen = _Seen()
            for block in blocks:
                if not block.is_quoted:
                    seen.add(block)
            for index in thread:
                kept[index] = messages[index]._replace(body=list(_new_blocks(messages[index].body, seen)))
    return kept


class _Seen:
    def __init__(self) -> None:
        self._runs: set[int] = set()

    def add(self, block: Block) -> None:
        text = _text(block)
        # A line may be quoted alone.
        for piece in (text, *text.split("\n")):
            self._runs.update(_runs(piece))

    def holds(self, block: Block) -> bool:
        return self._runs.issuperset(_runs(_text(block)))


def _new_blocks(body: Sequence[Block], seen: _Seen) -> Iterator[Block]:
    """An attribution is left out with the last of the words that it introduces."""
    attributions, is_after_attribution = list[Block](), False
    for block in body:
        if block.is_attribution:
            attributions = attributions if is_after_attribution else []
            attributions.append(block)
        elif not block.is_quoted:
            yield from attributions if is_after_attribution else ()
            yield block
            attributions = []
        elif not seen.holds(block):
            seen.add(block)
            yield from attributions
            yield block
            attributions = []
        is_after_attribution = block.is_attribution
    yield from attributions if is_after_attribution else ()


def _text(block: Block) -> str:
    if isinstance(block.part, Part):
        return block.part.text
    return "\n".join(" ".join(cell.text for cell in row) for row in block.part.rows)


def _runs(text: str) -> Iterator[int]:
    """A hash of each run of words, or of all the words if they are fewer."""
    words = _WORD.findall(_LINK.sub("", text).casefold())
    return (hash(tuple(words[start : start + _RUN])) for start in range(max(len(words) - _RUN + 1, bool(words))))
