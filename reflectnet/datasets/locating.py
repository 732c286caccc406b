"""Where among a document's words a label lies, given only its text."""

import html
import math
import re
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

from reflectnet.datasets.example import Accepted, Label
from reflectnet.documents.annotation import Annotation, Span, YesNo
from reflectnet.documents.document import Document
from reflectnet.documents.matching import Finder, terms

_STEM = 5  # letters kept of a term
_AROUND = 8  # words on each side that tell apart two places in one passage
_QUOTE_SHARE, _ANSWER_SHARE = 0.4, 0.7  # of its pairs of terms, for a reworded text to count as found
_BETWEEN = 2  # passages without a part that may lie among those with one


Asked = Mapping[str, float]
"""The stems of a question, each with how much it tells."""


def locate(label: Label, question: str, locators: Sequence["Locator"]) -> list[tuple[int, Annotation]]:
    """Each passage that the label may mean, with the number of its document.

    Those of the main evidence come first, and among one quote's, the most like the question.
    """
    places_by_quote = [_quotes(html.unescape(quote), locators) for quote in label.quotes]
    # If no quote is found, the answer is looked for everywhere.
    places_by_quote = [places for places in places_by_quote if any(places)] or [[[] for _ in locators]]
    found = [pair for places in places_by_quote for pair in _locate_near(places, label, question, locators)]
    return list(dict.fromkeys(found))


def _locate_near(
    quotes: Sequence[Sequence[Span]], label: Label, question: str, locators: Sequence["Locator"]
) -> list[tuple[int, Annotation]]:
    """`quotes` are the places of one quote, in each document."""
    passages = sum(len(locator.document.passages) for locator in locators)
    asked = {
        stem: math.log((passages + 1) / (sum(locator.passages_with[stem] for locator in locators) + 0.5))
        for stem in _stems(terms(question if any(quotes) else f"{question} {label.evidence}"))
    }
    found = [
        (number, annotation)
        for number, (locator, own) in enumerate(zip(locators, quotes, strict=True))
        if own or not any(quotes)
        for annotation in locator.annotations(label, own, asked)
    ]
    return sorted(found, key=lambda pair: -locators[pair[0]].likeness(pair[1], asked))


def _quotes(evidence: str, locators: Sequence["Locator"]) -> list[list[Span]]:
    """In each document. Only if none has the evidence whole are near matches taken."""
    whole = [locator.in_passages(locator.finder.find_quote(evidence)) for locator in locators]
    if any(whole):
        return whole
    return [locator.in_passages(locator.finder.find_nearly(evidence, _QUOTE_SHARE)) for locator in locators]


class Locator:
    """Serves any number of questions on one document."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self.finder = Finder(document)
        self._starts = [passage.start for passage in document.passages]
        self._ends = [passage.end for passage in document.passages]
        self._cued = sorted(document.cues)

    def in_passages(self, spans: Iterable[Span]) -> list[Span]:
        return list(filter(self._touched, spans))

    def annotations(self, label: Label, quotes: Sequence[Span], asked: Asked) -> list[Annotation]:
        """`quotes` are the places of the label's evidence."""
        if label.kind in ("span", "several"):
            return self._answers(label.answers, quotes, asked)
        return [
            Annotation(long, (), yes_or_no(label.answers)) for long in dict.fromkeys(map(self._holding_most, quotes))
        ]

    def marked(self, label: Label, starts: Sequence[int]) -> Annotation | None:
        """The label at the characters where its texts were marked. None if the document has others there by now."""
        is_quoted = label.kind in ("span", "several")
        texts = label.answers[0] if is_quoted else label.quotes[:1]
        if not texts or len(texts) != len(starts):
            return None
        spans = []
        for text, start in zip(texts, starts, strict=True):
            evenly_spaced = re.compile(r"\s*" + r"\s+".join(map(re.escape, text.split())))
            match = evenly_spaced.match(self.document.text, start) if 0 <= start < len(self.document.text) else None
            span = match and self.document.words_at(*match.span())
            if not span or span.start >= span.end or not self._touched(span):
                return None
            spans.append(span)
        if is_quoted:
            return self._choose([[span] for span in spans], asked={})
        return Annotation(self._holding_most(spans[0]), (), yes_or_no(label.answers))

    def likeness(self, annotation: Annotation, asked: Asked) -> float:
        if annotation.short:
            return sum(self._fit(span, asked)[0] for span in annotation.short) / len(annotation.short)
        return _weight(asked, self._stems[self._touched(annotation.long)[0]]) if annotation.long else 0.0

    def _answers(self, accepted: Accepted, quotes: Sequence[Span], asked: Asked) -> list[Annotation]:
        """Within the evidence; else in its passages; else next to them, since a quote may stop short."""
        near = [self._touched(quote) for quote in quotes]
        passages = [self._cover(each) for each in near]
        beside = [self._cover(range(max(each.start - 1, 0), min(each.stop + 1, len(self._ends)))) for each in near]
        exact = {part: self.finder.find(part) for parts in accepted for part in parts}
        loose = {part: spans or self.finder.find_nearly(part, _ANSWER_SHARE) for part, spans in exact.items()}
        for places in (exact, loose):
            for scopes in (quotes, passages, beside) if quotes else ([Span(0, len(self.document.words))],):
                by_long: dict[Span | None, Annotation] = {}
                for parts in accepted:
                    for annotation in self._gather([self._within(part, places[part], scopes) for part in parts], asked):
                        by_long.setdefault(annotation.long, annotation)
                if by_long:
                    return list(by_long.values())
        return []

    def _within(self, text: str, spans: Sequence[Span], scopes: Sequence[Span]) -> dict[int, list[Span]]:
        """The text's spans that overlap a scope, by passage. Where some spell it exactly, only those."""
        by_passage = defaultdict(list)
        for span in spans:
            before = bisect_left(scopes, span.end, key=lambda scope: scope.start)
            if before and span.start < scopes[before - 1].end and (touched := self._touched(span)):
                by_passage[touched.start].append(span)
        return {at: [s for s in own if self.finder.spells(s, text)] or own for at, own in by_passage.items()}

    def _gather(self, parts: Sequence[dict[int, list[Span]]], asked: Asked) -> list[Annotation]:
        """An answer for each passage that has all the parts, else each table or list, else each run of passages."""
        numbers = sorted(set[int]().union(*parts))
        wholes = defaultdict(list)
        for number in numbers:
            wholes[self.document.passages[number].whole or number].append(number)
        runs = (numbers[at : bisect_left(numbers, first + len(parts) + _BETWEEN)] for at, first in enumerate(numbers))
        for groups in (([number] for number in numbers), wholes.values(), runs):
            places = (
                [[span for number in group for span in part.get(number, ())] for part in parts] for group in groups
            )
            if found := [self._choose(each, asked) for each in places if all(each)]:
                return found
        return []

    def _choose(self, parts: Sequence[Sequence[Span]], asked: Asked) -> Annotation:
        """A place for each part. Parts that are the same text take different places, if there are enough."""
        chosen: list[Span] = []
        for spans in parts:
            free = [span for span in spans if all(span.end <= c.start or c.end <= span.start for c in chosen)]
            if free:
                chosen.append(max(free, key=lambda span: self._fit(span, asked)))
        chosen.sort()
        touched = self._touched(Span(chosen[0].start, chosen[-1].end))
        first, last = (self.document.passages[number] for number in (touched[0], touched[-1]))
        in_one_whole = len(touched) > 1 and first.whole and first.whole == last.whole
        return Annotation(first.whole if in_one_whole else self._cover(touched), tuple(chosen))

    def _fit(self, span: Span, asked: Asked) -> tuple[float, float]:
        """How like the question a place's passage and column are, and then the words around it."""
        number = self._touched(span)[0]
        start, end = self._starts[number], self._ends[number]
        around = Span(max(start, span.start - _AROUND), min(end, span.end + _AROUND))
        likeness = _weight(asked, self._stems[number])
        if cues := self._cued[bisect_left(self._cued, start) : bisect_right(self._cued, span.start)]:
            fills_cell = cues[-1] == span.start and (span.end >= end or self._ends_cell(span.end))
            likeness += _weight(asked, _stems(terms(self.document.cues[cues[-1]]))) + fills_cell
        return likeness, _weight(asked, _stems(self.finder.terms_in(around)))

    def _ends_cell(self, word: int) -> bool:
        following = bisect_left(self._cued, word)
        return following < len(self._cued) and not self.finder.terms_in(Span(word, self._cued[following]))

    @cached_property
    def _stems(self) -> list[set[str]]:
        """Of each passage, with its context and cues."""
        stems = []
        for passage in self.document.passages:
            cued = self._cued[bisect_left(self._cued, passage.start) : bisect_left(self._cued, passage.end)]
            told = " ".join([passage.context, *(self.document.cues[word] for word in cued)])
            stems.append(_stems(self.finder.terms_in(Span(passage.start, passage.end)) + terms(told)))
        return stems

    @cached_property
    def passages_with(self) -> Counter[str]:
        return Counter(stem for stems in self._stems for stem in stems)

    def _touched(self, span: Span) -> range:
        """The numbers of the passages that it overlaps."""
        return range(bisect_right(self._ends, span.start), bisect_left(self._starts, span.end))

    def _cover(self, passages: range) -> Span:
        return Span(self._starts[passages[0]], self._ends[passages[-1]])

    def _holding_most(self, span: Span) -> Span:
        most = max(
            self._touched(span), key=lambda at: min(self._ends[at], span.end) - max(self._starts[at], span.start)
        )
        return Span(self._starts[most], self._ends[most])


def yes_or_no(accepted: Accepted) -> YesNo:
    """What the answers say, if each is only that word."""
    words = {" ".join(parts).strip(" .!").lower() for parts in accepted}
    return "YES" if words == {"yes"} else "NO" if words == {"no"} else "NONE"


def _stems(found: Iterable[str]) -> set[str]:
    return {term[:_STEM] for term in found}


def _weight(asked: Asked, stems: set[str]) -> float:
    return math.fsum(weight for stem, weight in asked.items() if stem in stems)
