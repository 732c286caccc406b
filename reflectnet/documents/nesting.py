"""Refusing HTML whose tree would be too deep or too large, before it is built.

The tree builder cannot be stopped, and its time grows with the square of the depth, or of a tag's attributes.
So they are counted first.
"""

import re
from collections import Counter

from reflectnet.documents.limits import require, require_elements

MAX_DEPTH = 2000  # browsers stop nesting at 512
MAX_ATTRIBUTES = 1000


def names(text: str) -> frozenset[str]:
    return frozenset(text.split())


VOID = names("area base basefont br col embed frame hr img input keygen link meta param source track wbr")
SELF_ENDING = names("p li dt dd tr td th thead tbody tfoot colgroup option optgroup rt rp html head body")
_FORMATTING = names("b big code em font i nobr s small strike strong tt u")  # opened again in each new paragraph
_INLINE = _FORMATTING | names("a span sup sub label")
_NAME_AND_ATTRIBUTES = r"(/?)([a-z][^\s/<>]*+)((?:[^>=]++|=\s*+(?:\"[^\"]*+\"|'[^']*+')?)*+)"
_TAG = re.compile(
    rf"<(?:!--.*?(?:-->|\Z)|(?:script|style)[\s>].*?(?:</s(?:cript|tyle)|\Z)|{_NAME_AND_ATTRIBUTES})",
    re.IGNORECASE | re.DOTALL,
)
_XML_TAG = re.compile(f"<{_NAME_AND_ATTRIBUTES}", re.IGNORECASE)
_XHTML = re.compile(r"<\?xml\s|www\.w3\.org/1999/xhtml|DTD XHTML")
_OPENING_CHARACTERS = 4096
_ATTRIBUTE = re.compile(r"""[^\s/=]++(?:\s*+=\s*+(?:"[^"]*+"|'[^']*+'|\S*+))?""")


def with_empty_tags_closed(markup: str) -> str:
    """In XHTML `<script/>` is a whole element. To HTML's parser it only opens one, which takes in all that follows."""

    def closed(tag: re.Match[str]) -> str:
        slash, name, attributes = tag.groups("")
        is_empty = not slash and attributes.endswith("/") and name.lower() not in VOID
        return f"<{name}{attributes[:-1]}></{name}" if is_empty else tag[0]

    return _XML_TAG.sub(closed, markup) if _XHTML.search(markup, 0, _OPENING_CHARACTERS) else markup


def unclosed_tags(markup: str) -> set[str]:
    """The tags that are opened more often than closed. Raises ValueError past the limits."""
    stack, open_, balance, elements = list[str](), Counter[str](), Counter[str](), 0.0
    formatting: list[tuple[str, str]] = []
    for tag in _TAG.finditer(markup):
        slash, name, attributes = tag.groups("")
        name = name.lower()
        count = len(_ATTRIBUTE.findall(attributes)) if attributes else 0
        require(count, MAX_ATTRIBUTES, "attributes in one tag")
        if not slash:
            require_elements(elements := elements + max(1, count / 5))  # five take an element's memory
        if not name or name in VOID:
            continue
        if name in SELF_ENDING:
            while stack and stack[-1] in _INLINE and (slash or name != "p"):
                open_[stack.pop()] -= 1
            formatting = [] if name in ("td", "th", "tr") else formatting
            elements += len(formatting)
        elif slash:
            balance[name] -= 1
            if name in _FORMATTING and formatting and formatting[-1][0] == name:
                formatting.pop()
            if open_[name] and (name not in _INLINE or stack[-1] in _INLINE or name in _FORMATTING):
                while (closed := stack.pop()) != name:
                    open_[closed] -= 1
                open_[name] -= 1
            elements += len(formatting)
        elif not (attributes.endswith("/") and (open_["svg"] or open_["math"])) and not (name == "a" and open_["a"]):
            balance[name] += 1
            if name in _FORMATTING and formatting.count((name, attributes)) < 3:
                formatting.append((name, attributes))
            stack.append(name)
            open_[name] += 1
            if max(len(stack), len(formatting)) > MAX_DEPTH:
                raise ValueError(f"elements are nested more than {MAX_DEPTH:,} deep")
    return set(+balance)
