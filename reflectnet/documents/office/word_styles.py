"""What a Word paragraph or run inherits from its style."""

import re
from typing import Any

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
Properties = dict[str, str]
_SWITCHES = ("b", "strike", "dstrike", "vanish", "del", "moveFrom")
_SETTINGS = ("vertAlign", "position", "outlineLvl", "numId", "ilvl", "pStyle", "rStyle", "color", "highlight")
_WANTED = {f"{W}{name}": name for name in _SWITCHES + _SETTINGS}
_HEADING = re.compile(r"heading ([1-9])")
_LIFT = re.compile(r"(\d+(?:\.\d+)?)(pt)?")
_RAISED = 5  # half points. Converters shift whole words by less
_MAX_ANCESTORS = 20
_WHITE = "FFFFFF"


def value(element: Any, path: str, default: str = "") -> str:
    found = None if element is None else element.find(path)
    return default if found is None else str(found.get(f"{W}val", "true"))


def is_on(properties: Properties, *names: str) -> bool:
    return any(properties.get(name, "0") not in ("0", "false", "off") for name in names)


def is_unseen(properties: Properties) -> bool:
    """Hidden, or struck out."""
    return is_on(properties, "vanish", "strike", "dstrike")


def is_white_on_white(properties: Properties) -> bool:
    """Whether it is white, with no shading of its own or its paragraph's."""
    is_white = properties.get("color", "").upper() == _WHITE
    return is_white and not is_on(properties, "shaded") and properties.get("highlight", "none") in ("none", "white")


def is_superscript(properties: Properties) -> bool:
    """Text can also be raised by hand, and LibreOffice saves it so. Strict Open XML gives that in points."""
    lift = _LIFT.fullmatch(properties.get("position", ""))
    half_points = float(lift[1]) * (2 if lift[2] else 1) if lift else 0
    return properties.get("vertAlign") == "superscript" or half_points >= _RAISED


class Styles:
    def __init__(self, styles: Any) -> None:
        self._styles = {style.get(f"{W}styleId"): style for style in styles.iterfind(f"{W}style")}
        self._known: dict[str, Properties] = {}

    def of_paragraph(self, paragraph: Any) -> Properties:
        direct = stated(paragraph.find(f"{W}pPr"))
        return self._inherited(direct.get("pStyle", "")) | direct

    def of_run(self, run: Any, paragraph: Properties) -> Properties:
        """`run` may also be a paragraph's `pPr`, which holds the properties of its mark."""
        direct = stated(None if run is None else run.find(f"{W}rPr"))
        return paragraph | self._inherited(direct.get("rStyle", "")) | direct if direct else paragraph

    def _inherited(self, key: str) -> Properties:
        """A style's name is in English in every language's Word, and its id is not."""
        if key not in self._known:
            properties, style = Properties(), self._styles.get(key)
            for _ in range(_MAX_ANCESTORS):
                if style is None:
                    break
                name = value(style, f"{W}name").lower()
                direct = {"name": name} | stated(style.find(f"{W}pPr")) | stated(style.find(f"{W}rPr"))
                if heading := _HEADING.fullmatch(name):
                    direct["outlineLvl"] = str(int(heading[1]) - 1)
                properties, style = direct | properties, self._styles.get(value(style, f"{W}basedOn"))
            self._known[key] = properties
        return self._known[key]


def stated(properties: Any) -> Properties:
    """Not what is nested deeper, such as the formatting before a tracked change."""
    found = Properties()
    for child in () if properties is None else properties:
        if name := _WANTED.get(child.tag):
            found[name] = child.get(f"{W}val", "true")
        elif child.tag == f"{W}numPr":
            found |= stated(child)
        elif child.tag == f"{W}rFonts":
            if font := child.get(f"{W}asciiTheme") or child.get(f"{W}ascii"):
                found["font"] = font
        elif child.tag == f"{W}shd":
            has_pattern = child.get(f"{W}val") not in ("clear", "nil")
            if has_pattern or child.get(f"{W}fill", "auto").upper() not in ("AUTO", _WHITE):
                found["shaded"] = "true"
    return found
