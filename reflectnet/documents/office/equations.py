"""An Office equation on one line, so that the parts of a fraction or a power do not run together."""

from typing import Any

from reflectnet.documents.office.word_styles import is_unseen, stated

MATH = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"
_BEFORE = {"den": "/", "sup": "^", "sub": "_"}


def linear(element: Any) -> str:
    name = str(element.tag).rpartition("}")[2]
    if name == "t":
        return element.text or ""
    if name in ("del", "moveFrom") or name.endswith("Pr"):
        return ""
    if name == "r" and any(is_unseen(stated(properties)) for properties in element.iterfind("{*}rPr")):
        return ""
    inner = [text for child in element if (text := linear(child))]
    if name == "d":
        between = _setting(element, "sepChr", "|")
        return _setting(element, "begChr", "(") + between.join(inner) + _setting(element, "endChr", ")")
    if name in ("m", "mr", "eqArr", "func"):
        return {"mr": ", ", "func": " "}.get(name, "; ").join(inner)
    if name == "nary":
        return _setting(element, "chr", "∫") + " ".join(inner)
    text = "".join(inner)
    if name == "rad":
        return f"({inner[1]})^(1/{inner[0]})" if len(inner) == 2 else f"√({text})"
    if name == "f":
        previous = element.getprevious()
        follows_number = previous is not None and previous.findtext(f"{MATH}t", "")[-1:].isdigit()
        return f" {text}" if follows_number else text
    if text and name in ("num", *_BEFORE):
        return _BEFORE.get(name, "") + (text if text.lstrip("-\u2212").isalnum() else f"({text})")
    return text


def _setting(element: Any, name: str, default: str) -> str:
    found = element.find(f"{element.tag}Pr/{MATH}{name}")
    return default if found is None else str(found.get(f"{MATH}val", ""))
