"""Which elements of a page are read: what a visitor can see or open, less navigation and what is struck out."""

import re
from collections.abc import Callable

from selectolax.lexbor import LexborHTMLParser, LexborNode

from reflectnet.documents.css import Attributes, Styles
from reflectnet.documents.nesting import names

_NO_TEXT = names("script style template iframe noframes noembed annotation annotation-xml rt rp -comment")
_FURNITURE = names("nav svg canvas select datalist audio video del s strike")
_ROLES = names("navigation search menu menubar toolbar doc-toc doc-noteref doc-backlink")
_CLASSES = names(
    "navbox vertical-navbox navbar breadcrumb breadcrumbs toc catlinks ambox mw-editsection editsection mw-jump-link "
    "mw-cite-backlink headerlink skip-link sortkey footnote-ref footnote-reference footnote-backref katex-html"
)
_FOLDING = re.compile(r"accordion|collaps|tab-?(?:pane|content)|faq", re.IGNORECASE)
_TOGGLES = ("aria-controls", "data-target", "data-bs-target")


class Visibility:
    def __init__(self, tree: LexborHTMLParser, unclosed: set[str], text_of: Callable[[LexborNode], str]) -> None:
        self._unclosed, self._text_of = unclosed, text_of
        self._styles = Styles(tree, text_of)
        self._heading = tree.css_first("h1")
        self._around_content: set[int] = set()
        for content in tree.css("body, main, [role=main]"):  # some pages hide it all until a script has run
            node: LexborNode | None = content
            while node is not None and node.mem_id not in self._around_content:
                self._around_content.add(node.mem_id)
                node = node.parent
        self.toggles = {
            target.lstrip("#"): toggle
            for name in _TOGGLES
            for toggle in tree.css(f"[{name}]")
            for target in (toggle.attributes[name] or "").split()
        }
        """By the id of a panel, the tab or button that opens it."""

    def is_read(self, node: LexborNode, tag: str, attributes: Attributes) -> bool:
        if tag in _NO_TEXT:
            return False
        if tag in _FURNITURE or (tag == "button" and not self.opens_a_panel(node)):
            has_swallowed_the_rest = tag in self._unclosed and node.next is None
            return has_swallowed_the_rest or node.mem_id in self._around_content
        if tag == "title":
            return self._heading is None or self._text_of(self._heading) != self._text_of(node)
        if tag == "noscript":
            return len(text := self._text_of(node)) > 300 or "javascript" not in text.lower()
        if tag == "dialog" and "open" not in attributes:
            return False
        if not (attributes or self._styles.has_rules_for(node)) or node.mem_id in self._around_content:
            return True
        roles, classes = (attributes.get("role") or "").lower().split(), (attributes.get("class") or "").split()
        if not (_ROLES.isdisjoint(roles) and _CLASSES.isdisjoint(classes)):
            return False
        if "tab" in roles and any(attributes.get(name) for name in _TOGGLES):  # it is read as its panel's heading
            return False
        if self._styles.is_struck(node, attributes) or self._is_note_mark(node, tag, attributes, classes):
            return False
        return not self._styles.is_hidden(node, attributes) or self._can_be_opened(node, attributes)

    def opens_a_panel(self, button: LexborNode) -> bool:
        """Whether a button is an accordion's question or a tab's name, and not "Copy" or "Menu"."""
        attributes, after = button.attributes, _neighbour(button, "next")
        if "aria-haspopup" in attributes or (after is not None and after.tag == "nav"):
            return False
        return (
            any(name in attributes for name in ("aria-expanded", *_TOGGLES))
            or bool(_FOLDING.search(attributes.get("class") or ""))
            or (button.parent is not None and button.parent.tag in ("h1", "h2", "h3", "h4", "h5", "h6", "dt"))
            or (after is not None and self._styles.is_hidden(after, after.attributes))
            or self._text_of(button).endswith("?")
        )

    def _can_be_opened(self, node: LexborNode, attributes: Attributes) -> bool:
        if attributes.get("role") == "tabpanel" or attributes.get("id") in self.toggles:
            return True
        if _FOLDING.search(attributes.get("class") or "") or self._styles.can_be_revealed(node):
            return True
        if (first := node.first_child) is not None and first.tag == "math":  # shown as a picture
            return True
        before = _neighbour(node, "prev")
        if before is not None and before.tag in ("h2", "h3", "h4", "h5", "h6", "dt"):
            before = before.css_first("button")
        return before is not None and before.tag == "button"

    def _is_note_mark(self, node: LexborNode, tag: str, attributes: Attributes, classes: list[str]) -> bool:
        if tag == "sup":
            return "reference" in classes
        if tag != "a" or "#" not in (attributes.get("href") or ""):
            return False
        is_raised = any(each is not None and each.tag == "sup" for each in (node.parent, node.first_child))
        return bool(re.fullmatch(r".{0,8}" if is_raised else r"\[\d{1,3}\]|[\xb6#\u21a9]\W?", self._text_of(node)))


def _neighbour(node: LexborNode, side: str) -> LexborNode | None:
    """The element before or after, if only white space lies between."""
    other: LexborNode | None = getattr(node, side)
    if other is not None and other.is_empty_text_node:
        other = getattr(other, side)
    return other if other is not None and other.is_element_node else None
