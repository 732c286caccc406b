"""What a page's own styles hide or strike out, in its `<style>` elements and its `style` attributes.

tinycss2 parses the rules, and the page's tree matches their selectors. No linked style sheet is fetched.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import tinycss2
from selectolax.lexbor import LexborHTMLParser, LexborNode

from reflectnet.documents.css_selectors import Matcher
from reflectnet.documents.limits import OverLimit, require
from reflectnet.documents.nesting import names

Attributes = Mapping[str, str | None]

MAX_CHARACTERS = 5 * 10**6  # of style sheets, without the pictures and fonts in them
_LONGEST_SELECTOR = 300

_PROPERTIES = names("display visibility text-decoration opacity font-size color position left top text-indent")
_ALIASES = {"text-decoration-line": "text-decoration"}
_MAY_HIDE = re.compile(
    r"none|hidden|collapse|line-through|opacity|white|#fff|255|-\d{3}|font-size\s*:\s*0", re.IGNORECASE
)
_DATA = re.compile(r";base64,[\w+/=]++")
_ZERO = re.compile(r"0(\.0*)?[a-z%]*")
_FAR_OFF = re.compile(r"-(\d{4,}(\.\d+)?p[xt]|\d{3,}(\.\d+)?r?em)")
_WHITE = re.compile(r"white|#fff|#ffffff|rgb\(255,255,255\)")
_NOT_ON_WHITE = re.compile(
    r"(background[\w-]*+|bgcolor)\s*+[:=](?![\s\"']*+(white|#fff|#ffffff)\b)|stylesheet|@import"
    r"|color-scheme|text-shadow|text-stroke|box-shadow:[^;}]{0,60}inset|[\s\"']bg-\w"  # the last is a framework's class
)
_PICTURE, _LAID_OVER = re.compile(r"<(img|video|svg|canvas)\b"), re.compile(r"position\s*+:\s*+(absolute|fixed)")
_UNTIL_LOADED = re.compile(r"\b(x|v|ng)-cloak\b")  # Alpine, Vue and Angular take it off as the page starts
_STATE = re.compile(
    r":(hover|focus(-within|-visible)?|checked|target|active)(?![\w-])|\[(open|aria-expanded[^\]]*)\]"
    r"|(?<=[\w\])])\.(is-)?(active|open(ed)?|show(n)?|in|visible|expanded|selected|current)(?![\w-])"
)
_ANY_STATE = ":not(:root)"  # stands in for one, and matches any element that a visitor can point at
# The usual frameworks' names, for a page that links to their style sheets.
_HIDING_CLASSES = names("hidden d-none is-hidden invisible")
_SHOWN_ON_SOME_SCREENS = re.compile(r"\bd-(sm|md|lg|xl|xxl)-(?!none)|:(block|inline|flex|grid|table|visible)")
_STRIKING_CLASSES = names("line-through text-decoration-line-through")


class _Declaration(NamedTuple):
    name: str
    value: str
    is_important: bool


class _Rule(NamedTuple):
    selector: str
    specificity: tuple[int, int, int]
    """How many ids, classes and tags it names."""
    required_names: set[str]
    """The ids and classes that a page must have for it to match."""
    declarations: tuple[_Declaration, ...]
    is_conditional: bool
    """Whether it holds only on some screens."""


class Styles:
    def __init__(self, tree: LexborHTMLParser, text_of: Callable[[LexborNode], str]) -> None:
        self._tree = tree
        self._declared = defaultdict[int, dict[str, _Declaration]](dict)  # by element and property
        self._revealed: set[int] = set()
        styles = [style for style in tree.css("style") if style.parent is None or style.parent.tag != "noscript"]
        sheets = [(_DATA.sub("", text_of(style)), style.attributes.get("media") or "") for style in styles]
        require(sum(len(sheet) for sheet, _ in sheets), MAX_CHARACTERS, "characters of style sheets")
        if any(_MAY_HIDE.search(sheet) for sheet, _ in sheets):
            try:
                self._apply([rule for sheet, media in sheets for rule in _rules(sheet, media)])
            except RecursionError as error:
                raise OverLimit("its style sheets are over the limit of brackets within brackets") from error

    def has_rules_for(self, node: LexborNode) -> bool:
        return node.mem_id in self._declared

    def can_be_revealed(self, node: LexborNode) -> bool:
        """Whether a rule shows it on another screen, or once the visitor points or clicks."""
        return node.mem_id in self._revealed

    def is_struck(self, node: LexborNode, attributes: Attributes) -> bool:
        if decoration := self._values(node, attributes).get("text-decoration"):
            return "line-through" in decoration
        return not _STRIKING_CLASSES.isdisjoint((attributes.get("class") or "").split())

    def is_hidden(self, node: LexborNode, attributes: Attributes) -> bool:
        values = self._values(node, attributes)
        if "display" not in values and _is_marked_hidden(attributes):
            return True
        if not values:
            return False
        if values.get("display") == "none" or values.get("visibility") in ("hidden", "collapse"):
            return True
        offsets = ("text-indent", "left", "top") if values.get("position", "static") != "static" else ("text-indent",)
        if any(_FAR_OFF.fullmatch(values.get(offset, "")) for offset in offsets):
            return True
        if _ZERO.fullmatch(values.get("opacity", "")) and self._is_still:
            return True
        colour = values.get("color", "")
        is_unseen = _ZERO.fullmatch(values.get("font-size", "")) or (_WHITE.fullmatch(colour) and self._is_on_white)
        return bool(is_unseen) and next(node.iter(), None) is None  # an element within it may set them again

    def _values(self, node: LexborNode, attributes: Attributes) -> dict[str, str]:
        declared = self._declared.get(node.mem_id, {})
        if (style := attributes.get("style")) and (declared or "display" in style or _MAY_HIDE.search(style)):
            declared = dict(declared)
            _override(declared, _inline_declarations(style))
        return {name: declaration.value for name, declaration in declared.items()}

    def _apply(self, rules: list[_Rule]) -> None:
        """The weakest first, so that each overrides those before it."""
        matcher = Matcher(self._tree)
        present = {f"#{node.id}".lower() for node in self._tree.css("[id]")}
        for node in self._tree.css("[class]"):
            present.update(f".{name}" for name in (node.attributes["class"] or "").lower().split())
        hiding = {declaration.name for rule in rules for declaration in rule.declarations if _may_hide(declaration)}
        hiding |= {"display", "position"}
        for rule in sorted(rules, key=lambda rule: rule.specificity):
            declarations = [declaration for declaration in rule.declarations if declaration.name in hiding]
            if declarations and not rule.is_conditional and rule.required_names <= present:
                for element in matcher.matches(rule.selector):
                    _override(self._declared[element], declarations)
            at_rest = _STATE.sub(_ANY_STATE, rule.selector)
            if (rule.is_conditional or at_rest != rule.selector) and any(map(_shows, declarations)):
                is_possible = all(name in present or name not in at_rest.lower() for name in rule.required_names)
                self._revealed.update(matcher.matches(at_rest) if is_possible else ())

    @cached_property
    def _markup(self) -> str:
        return (self._tree.html or "").lower()

    @cached_property
    def _is_still(self) -> bool:
        """Whether nothing can fade an element in."""
        return not any(word in self._markup for word in ("<script", "animation", "transition"))

    @cached_property
    def _is_on_white(self) -> bool:
        may_be_on_picture = _PICTURE.search(self._markup) and _LAID_OVER.search(self._markup)
        return not (may_be_on_picture or _NOT_ON_WHITE.search(self._markup))


def _is_marked_hidden(attributes: Attributes) -> bool:
    if attributes.get("hidden", "until-found") != "until-found":
        return True
    classes = attributes.get("class") or ""
    return not _HIDING_CLASSES.isdisjoint(classes.split()) and not _SHOWN_ON_SOME_SCREENS.search(classes)


def _may_hide(declaration: _Declaration) -> bool:
    return bool(_MAY_HIDE.search(f"{declaration.name}:{declaration.value}"))


def _shows(declaration: _Declaration) -> bool:
    name, value, _ = declaration
    return (name == "display" and value != "none") or (name, value) in (("visibility", "visible"), ("opacity", "1"))


def _override(declared: dict[str, _Declaration], declarations: Iterable[_Declaration]) -> None:
    for declaration in declarations:
        earlier = declared.get(declaration.name)
        if declaration.is_important or earlier is None or not earlier.is_important:
            declared[declaration.name] = declaration


def _rules(sheet: str | list[Any], media: str, is_conditional: bool = False) -> Iterator[_Rule]:
    media = media.strip().lower()
    if media.startswith(("print", "only print")) and "," not in media:
        return
    is_conditional |= media not in ("", "all", "screen", "only screen")
    parse = tinycss2.parse_stylesheet if isinstance(sheet, str) else tinycss2.parse_rule_list
    for rule in parse(sheet, skip_comments=True, skip_whitespace=True):
        if rule.type == "qualified-rule" and (declarations := _declarations(rule.content)):
            for tokens in _selectors(rule.prelude):
                selector = tinycss2.serialize(tokens).strip()
                is_of_element = "::" not in selector
                if 0 < len(selector) <= _LONGEST_SELECTOR and is_of_element and not _UNTIL_LOADED.search(selector):
                    yield _Rule(selector, *_named_by(tokens), declarations, is_conditional)
        elif rule.type == "at-rule" and rule.content and rule.lower_at_keyword in ("media", "supports", "layer"):
            condition = "" if rule.lower_at_keyword == "layer" else tinycss2.serialize(rule.prelude)
            yield from _rules(rule.content, condition, is_conditional)


def _selectors(prelude: list[Any]) -> list[list[Any]]:
    selectors: list[list[Any]] = [[]]
    for token in prelude:
        if token == ",":
            selectors.append([])
        else:
            selectors[-1].append(token)
    return selectors


def _named_by(tokens: list[Any]) -> tuple[tuple[int, int, int], set[str]]:
    """A selector's specificity, and its ids and classes. A function such as `:not()` counts as one class."""
    ids = [f"#{token.value}".lower() for token in tokens if token.type == "hash"]
    classes, others, tags = list[str](), 0, 0
    for before, token in zip([None, *tokens], tokens, strict=False):
        if token.type == "ident" and before == ".":
            classes.append(f".{token.lower_value}")
        elif token.type == "[] block" or (before == ":" and getattr(token, "lower_name", "") != "where"):
            others += 1
        elif token.type == "ident":
            tags += 1
    return (len(ids), len(classes) + others, tags), {*ids, *classes}


@lru_cache(4096)
def _inline_declarations(style: str) -> tuple[_Declaration, ...]:
    return _declarations(_DATA.sub("", style)[:MAX_CHARACTERS])


def _declarations(block: str | list[Any]) -> tuple[_Declaration, ...]:
    found = []
    for entry in tinycss2.parse_blocks_contents(block, skip_comments=True, skip_whitespace=True):
        if entry.type == "declaration" and (name := _ALIASES.get(entry.lower_name, entry.lower_name)) in _PROPERTIES:
            value = "".join(map(_spelt, entry.value)).strip().lower()
            found.append(_Declaration(name, value, entry.important))
    return tuple(found)


def _spelt(token: Any) -> str:
    """Brackets within brackets are left out: no value that hides has any, and they can be nested without end."""
    if token.type == "function":
        flat = [argument for argument in token.arguments if argument.type in ("number", "literal")]
        return f"{token.name}({tinycss2.serialize(flat)})"
    return "" if token.type.endswith("block") else str(token.serialize())
