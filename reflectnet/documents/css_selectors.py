"""The elements of a page that a CSS selector matches, in time that grows only with the page.

The tree's own matching backtracks, so "x div div div p" takes it the fourth power of the page's depth. It is asked
only for each step of a selector, and the steps are joined here.
"""

from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from typing import Any, NamedTuple

import tinycss2
from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

from reflectnet.documents.limits import require

MAX_COMPARISONS = 10**8  # steps of selectors, times elements
_MATCH_COST = 20  # comparisons that take as long as one step through the tree in Python
_SIBLINGS_PER_COMPARISON = 20
_COMBINATORS = (">", "+", "~")


class _Step(NamedTuple):
    combinator: str
    """How its elements stand to those of the step before: " " for anywhere within them."""
    compound: str
    """Such as "p.note"."""


class Matcher:
    def __init__(self, tree: LexborHTMLParser) -> None:
        self._tree = tree
        self._comparisons = 0

    def matches(self, selector: str) -> set[int]:
        """The elements' ids in memory. None match a selector that is not known, which a browser passes over too."""
        matched = set[int]()
        for index, step in enumerate(_steps(selector)):
            try:
                found = self._find(step.compound)
            except SelectolaxError:
                return set()
            matched = self._related(found, step.combinator, matched) if index else {node.mem_id for node in found}
            if not matched:
                break
        return matched

    def _find(self, compound: str) -> list[LexborNode]:
        if ":nth-" in compound or "-of-type" in compound:  # each candidate counts its siblings
            candidates = self._find(compound.partition(":")[0] or "*")
            families = Counter(node.parent and node.parent.mem_id for node in candidates)
            self._spend(sum(size * size for size in families.values()) // _SIBLINGS_PER_COMPARISON)
        found = self._tree.css(compound)
        self._spend(self._element_count + _MATCH_COST * len(found))
        return found

    def _related(self, candidates: Iterable[LexborNode], combinator: str, earlier: set[int]) -> set[int]:
        """Those with a parent, an ancestor or a sibling before them in `earlier`, as the combinator asks."""
        is_next_only, found = combinator in (">", "+"), set[int]()
        leads_there = dict.fromkeys(earlier, True)  # so no element is passed twice
        for candidate in candidates:
            passed, node = list[int](), _neighbour(candidate, combinator)
            while node is not None and node.mem_id not in leads_there and not is_next_only:
                passed.append(node.mem_id)
                node = _neighbour(node, combinator)
            is_related = node is not None and leads_there.get(node.mem_id, False)
            leads_there.update(dict.fromkeys(passed, is_related))
            self._spend(_MATCH_COST * len(passed))
            if is_related:
                found.add(candidate.mem_id)
        return found

    def _spend(self, comparisons: int) -> None:
        self._comparisons += comparisons
        require(self._comparisons, MAX_COMPARISONS, "style rules times elements")

    @cached_property
    def _element_count(self) -> int:
        return len(self._tree.css("*"))


def _neighbour(node: LexborNode, combinator: str) -> LexborNode | None:
    if combinator in (" ", ">"):
        return node.parent
    before = node.prev
    while before is not None and not before.is_element_node:
        before = before.prev
    return before


def _steps(selector: str) -> list[_Step]:
    """Empty for a selector with several steps within brackets, as in ":not(a b)", or with ":has"."""
    steps, combinator = list[_Step](), " "
    for token in tinycss2.parse_component_value_list(selector, skip_comments=True):
        if token.type == "whitespace":
            combinator = combinator or " "
        elif token in _COMBINATORS:
            combinator = token.value
        elif token.type == "function" and _looks_further(token):
            return []
        elif combinator:
            steps.append(_Step(combinator, token.serialize()))
            combinator = ""
        else:
            steps[-1] = steps[-1]._replace(compound=steps[-1].compound + token.serialize())
    return steps


def _looks_further(function: Any) -> bool:
    arguments = tinycss2.serialize(function.arguments).strip().replace(", ", ",")
    marks = (" of ",) if function.lower_name.startswith("nth-") else (" ", "\n", "\t", "has(", *_COMBINATORS)
    return function.lower_name == "has" or any(mark in arguments for mark in marks)
