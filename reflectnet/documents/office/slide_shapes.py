"""The shapes that a slide shows, each with where it lies. Not those that are hidden, covered or off the slide."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from reflectnet.documents.office import drawings
from reflectnet.documents.office.drawings import A
from reflectnet.documents.office.package import Member

P = "{http://schemas.openxmlformats.org/presentationml/2006/main}"
_SHAPES = {f"{P}{name}" for name in ("sp", "grpSp", "graphicFrame", "pic")}
_FILLS = tuple(f"{A}{name}Fill" for name in ("no", "solid", "grad", "blip", "patt", "grp"))
_MASTER_ROLES = {"ctrTitle": "title", "subTitle": "body", "obj": "body"}
_MAX_NEIGHBOURS = 200  # shapes that one is compared with


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    def holds(self, other: "Box") -> bool:
        is_wider = self.left <= other.left and other.right <= self.right
        return is_wider and self.top <= other.top and other.bottom <= self.bottom

    def touches(self, other: "Box") -> bool:
        is_level = self.top <= other.bottom and other.top <= self.bottom
        return is_level and self.left <= other.right and other.left <= self.right

    def moved(self, source: "Box", target: "Box") -> "Box":
        """Where it goes when `source` is moved and stretched onto `target`."""
        across = (target.right - target.left) / (source.right - source.left or 1)
        down = (target.bottom - target.top) / (source.bottom - source.top or 1)
        left, right = (target.left + (edge - source.left) * across for edge in (self.left, self.right))
        top, bottom = (target.top + (edge - source.top) * down for edge in (self.top, self.bottom))
        return Box(left, top, right, bottom)


class Shape(NamedTuple):
    element: Any
    box: Box
    members: Sequence["Shape"] = ()
    """Of a group."""


_NOWHERE = Box(0, 0, 0, 0)


class Template:
    """A slide's layout, or a layout's master. A placeholder that gives no position has the one that it has there."""

    def __init__(self, member: Member, master: "Template | None") -> None:
        self._member, self._master = member, master
        self._boxes: dict[str | None, Box] = {}
        for element in member.root.iterfind(f"{P}cSld/{P}spTree/*"):
            if (placeholder := _placeholder(element)) is not None:
                self._boxes[placeholder.get("idx", "0") if master else role(element)] = _box(element, master)

    def box_of(self, shape: Any) -> Box:
        key = _placeholder(shape).get("idx", "0") if self._master else _MASTER_ROLES.get(role(shape) or "", role(shape))
        return self._boxes.get(key, _NOWHERE)

    @cached_property
    def is_blank(self) -> bool:
        """Whether it shows nothing but white."""
        root = self._member.root
        shapes = [shape for shape in drawings.children(root.find(f"{P}cSld/{P}spTree")) if shape.tag in _SHAPES]
        if not _has_plain_background(root) or any(role(shape) is None or _is_painted(shape) for shape in shapes):
            return False
        if self._master:
            return self._master.is_blank
        light = self._member.linked_root("theme").find(f".//{A}lt1/*")
        is_white = light is not None and light.get("lastClr", light.get("val")) == "FFFFFF"
        return is_white and root.find(f"{P}clrMap[@bg1='lt1']") is not None


def role(shape: Any) -> str | None:
    """What it is the placeholder for, such as "title" or "body"."""
    placeholder = _placeholder(shape)
    return None if placeholder is None else str(placeholder.get("type", "obj"))


def shown(slide: Any, layout: Template | None, page: Box | None) -> list[Shape]:
    """From the back to the front. White text on white is taken out of the slide's XML."""
    shapes = list(_within(slide.find(f"{P}cSld/{P}spTree"), layout))
    leaves = list(_leaves(shapes))
    unseen = {shape.element for shape in leaves if page and not page.touches(shape.box)}
    if slide.find(f"{P}timing//{P}spTgt") is None:  # an animation may uncover a shape
        unseen.update(covered(leaves, _is_opaque_rectangle))
    if layout and _has_plain_background(slide) and layout.is_blank:
        _erase_white_text(leaves)
    return list(_without(shapes, unseen))


def _within(group: Any, layout: Template | None) -> Iterator[Shape]:
    for element in drawings.children(group):
        if element.tag not in _SHAPES or drawings.is_hidden(element):
            continue
        shape = Shape(element, _box(element, layout))
        if element.tag == f"{P}grpSp":
            # A group's members are placed in a frame of its own.
            frame = _stated_box(element, "chOff", "chExt") or _NOWHERE
            members = list(_within(element, layout))
            shape = shape._replace(members=members if frame == _NOWHERE else _moved(members, frame, shape.box))
        yield shape


def _moved(shapes: Sequence[Shape], source: Box, target: Box) -> list[Shape]:
    return [
        Shape(shape.element, shape.box.moved(source, target), _moved(shape.members, source, target)) for shape in shapes
    ]


def _leaves(shapes: Sequence[Shape]) -> Iterator[Shape]:
    for shape in shapes:
        yield from _leaves(shape.members) if shape.element.tag == f"{P}grpSp" else [shape]


def _without(shapes: Sequence[Shape], unseen: set[Any]) -> Iterator[Shape]:
    for shape in shapes:
        if shape.element not in unseen:
            yield shape._replace(members=list(_without(shape.members, unseen)))


def covered(shapes: Sequence[Shape], is_cover: Callable[[Any], bool]) -> Iterator[Any]:
    """The elements that lie wholly behind a later one which `is_cover`."""
    covers: list[Box] = []
    for shape in reversed(shapes):
        has_area = shape.box.right > shape.box.left and shape.box.bottom > shape.box.top
        if has_area and any(cover.holds(shape.box) for cover in covers[-_MAX_NEIGHBOURS:]):
            yield shape.element
        elif is_cover(shape.element):
            covers.append(shape.box)


def _erase_white_text(shapes: Sequence[Shape]) -> None:
    painted = [shape.box for shape in shapes if _is_painted(shape.element)]
    for shape in shapes if len(painted) <= _MAX_NEIGHBOURS else ():
        white_runs = list(filter(_is_white, shape.element.iter(f"{A}r")))
        if white_runs and not any(map(shape.box.touches, painted)):
            for text in (text for run in white_runs for text in run.iter(f"{A}t")):
                text.text = " "


def _is_white(run: Any) -> bool:
    colour = run.find(f"{A}rPr/{A}solidFill/*")
    if colour is None or len(colour) or colour.get("val") not in ("FFFFFF", "bg1"):  # a child makes it darker
        return False
    return all(run.find(f"{A}rPr/{A}{effect}/*") is None for effect in ("highlight", "ln", "effectLst"))


def _has_plain_background(root: Any) -> bool:
    """Whether it has the theme's first background colour."""
    background = root.find(f"{P}cSld/{P}bg")
    if root.find(f"{P}clrMapOvr/{A}overrideClrMapping") is not None:
        return False
    if background is None:
        return True
    colour = next(iter(background.findall(f"{P}bgRef[@idx='1001']/*") + background.findall(f"*/{A}solidFill/*")), None)
    return colour is not None and not len(colour) and colour.get("val") in ("bg1", "FFFFFF")


def _fill(shape: Any) -> Any:
    """Its own fill, or else its style's. None if it has neither."""
    for properties in shape.iterchildren(f"{P}spPr"):
        for fill in properties.iterchildren(*_FILLS):
            return None if fill.tag == f"{A}noFill" else fill
    styled = shape.find(f"{P}style/{A}fillRef")
    return None if styled is None or styled.get("idx") == "0" else styled


def _is_painted(shape: Any) -> bool:
    return shape.tag != f"{P}sp" or _fill(shape) is not None


def _is_opaque_rectangle(shape: Any) -> bool:
    fill = _fill(shape)
    if fill is None or fill.tag not in (f"{A}solidFill", f"{A}fillRef") or fill.find(f".//{A}alpha") is not None:
        return False
    is_upright = shape.find(f"{P}spPr/{A}xfrm[@rot]") is None
    return is_upright and shape.find(f"{P}spPr/{A}prstGeom[@prst='rect']") is not None


def _placeholder(shape: Any) -> Any:
    return shape.find(f"*/{P}nvPr/{P}ph")


def _box(shape: Any, template: Template | None) -> Box:
    if box := _stated_box(shape, "off", "ext"):
        return box
    return template.box_of(shape) if template and role(shape) else _NOWHERE


def _stated_box(shape: Any, offset_name: str, size_name: str) -> Box | None:
    for frame in shape.findall(f"{P}xfrm") or shape.findall(f"*/{A}xfrm"):
        offset, size = frame.find(f"{A}{offset_name}"), frame.find(f"{A}{size_name}")
        if offset is not None and size is not None:
            left, top = float(offset.get("x")), float(offset.get("y"))
            return Box(left, top, left + float(size.get("cx")), top + float(size.get("cy")))
    return None
