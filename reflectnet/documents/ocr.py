"""The lines of text in a picture, by the two networks that come inside RapidOCR's wheel. Nothing is downloaded.

One network finds the lines' boxes, and the other reads each box. Pictures are arrays of grey, and sizes are pixels.
"""

import math
import os
import re
from functools import cache
from importlib.resources import files
from importlib.util import find_spec
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

MISSING = "Add the ocr extra: pip install -e '.[ocr]'"

Grey = NDArray[np.uint8]
Boxes = NDArray[np.float32]
"""(lines, 4, 2): the x and y of each line's corners, clockwise from the top left."""

_DETECTED_PIXELS = 10**6  # a page at 100 dpi. Finding lines needs less detail than reading them, and costs by the pixel
_SMALLEST_BOX = 14  # pixels high; if most are smaller, some were missed
_READ_HEIGHT = 48  # the recogniser's input
_NARROWEST_READ, _WIDEST_READ = 96, 8000
_SAMPLED_LINES = 3  # read both ways up
_LEGIBLE = 0.9  # lines that are read with this confidence are not upside down
_LIKELY_SPACE = 0.2
_BLANK = 0  # the recogniser's class for "no new character here"
_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
_IDEOGRAPH = re.compile("[\u3040-\u9fff]")


class Word(NamedTuple):
    text: str
    confidence: float
    """That of its least certain character, or of a gap in which one may have been missed."""


def is_installed() -> bool:
    return find_spec("rapidocr") is not None


def straightened(picture: Grey) -> tuple[Grey, Boxes]:
    """The picture with its text upright and level, and the boxes of its lines."""
    boxes = _detected(picture)
    widths, heights = sides(boxes)
    if heights[heights > 2 * widths].sum() > widths[widths > 2 * heights].sum():
        picture, boxes = _rotated(picture, boxes, 90)
    picture, boxes = _rotated(picture, boxes, _slant(boxes))
    return _rotated(picture, boxes, 180) if _is_upside_down(picture, boxes) else (picture, boxes)


def sides(boxes: Boxes) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """Widths and heights."""
    top_left, top_right, bottom_left = boxes[..., 0, :], boxes[..., 1, :], boxes[..., 3, :]
    return np.linalg.norm(top_right - top_left, axis=-1), np.linalg.norm(bottom_left - top_left, axis=-1)


def cut_out(picture: Grey, box: Boxes) -> Grey:
    """RapidOCR's own function turns any tall box on its side, and so misreads a lone digit."""
    import cv2

    width, height = (max(1, round(float(side))) for side in sides(box))
    corners = np.array([(0, 0), (width, 0), (width, height), (0, height)], np.float32)
    transform = cv2.getPerspectiveTransform(box, corners)
    return np.asarray(cv2.warpPerspective(picture, transform, (width, height), borderMode=cv2.BORDER_REPLICATE))


def words(line: Grey) -> list[Word]:
    """What the picture of one line says."""
    import cv2

    height, width = line.shape
    read_width = min(max(1, round(width * _READ_HEIGHT / height)), _WIDEST_READ)
    scaled = cv2.resize(line, (read_width, _READ_HEIGHT)).astype(np.float32) / 127.5 - 1
    padded = np.pad(scaled, ((0, 0), (0, max(0, _NARROWEST_READ - read_width))))
    recogniser = _networks().recogniser
    probabilities = recogniser.session(np.tile(padded, (1, 3, 1, 1)))[0]  # (steps, classes)
    characters = [(recogniser.postprocess_op.character[label], sure) for label, sure in _decoded(probabilities)]
    # The alphabet also has Chinese punctuation, which looks like ours.
    plain = {} if any(_IDEOGRAPH.match(character) for character, _ in characters) else _FULL_WIDTH
    found = []
    for is_space, run in groupby(characters, lambda character: character[0].isspace()):
        letters, confidences = zip(*run, strict=True)
        if not is_space:
            found.append(Word("".join(letters).translate(plain), min(confidences)))
    return found


def mean_confidence(line: list[Word]) -> float:
    letter_count = sum(len(word.text) for word in line)
    return sum(len(word.text) * word.confidence for word in line) / max(letter_count, 1)


def _decoded(probabilities: NDArray[np.float32]) -> list[tuple[int, float]]:
    """Greedy CTC decoding: each character's class and confidence.

    RapidOCR gives a line's mean, which hides one doubtful digit, and ignores a point or sign that nearly was read.
    """
    best, space = probabilities.argmax(axis=1), probabilities.shape[1] - 1
    # Trained mostly on Chinese, the network is slow to see a space.
    best[(best == _BLANK) & (probabilities[:, space] > _LIKELY_SPACE)] = space
    starts = np.flatnonzero((best != _BLANK) & (np.diff(best, prepend=_BLANK) != 0))
    labels = best[starts].tolist()
    confidences = np.maximum.reduceat(probabilities.max(axis=1) * (best != _BLANK), starts) if labels else np.ones(0)
    for step in np.flatnonzero(best == _BLANK) if labels else ():
        following = int(starts.searchsorted(step))
        neighbours = slice(max(following - 1, 0), following + 1)
        # A blank, a neighbour's edge or a space would leave the same characters.
        unchanged = probabilities[step, list({_BLANK, *labels[neighbours], space})].sum()
        confidences[neighbours] = np.minimum(confidences[neighbours], unchanged)
    return list(zip(labels, confidences.tolist(), strict=True))


def _detected(picture: Grey) -> Boxes:
    scale = min(1, math.sqrt(_DETECTED_PIXELS / picture.size))
    boxes = _detected_at(picture, scale)
    if scale < 1 and len(boxes) and np.median(np.minimum(*sides(boxes))) * scale < _SMALLEST_BOX:
        return _detected_at(picture, min(1, 2 * scale))
    return boxes


def _detected_at(picture: Grey, scale: float) -> Boxes:
    import cv2

    size = [max(32, 32 * round(side * scale / 32)) for side in picture.shape[::-1]]  # as the network needs
    shrunk = cv2.resize(picture, size, interpolation=cv2.INTER_AREA)
    boxes = _networks().detector(cv2.cvtColor(shrunk, cv2.COLOR_GRAY2BGR)).boxes
    if boxes is None:
        return np.zeros((0, 4, 2), np.float32)
    return np.asarray(boxes * np.divide(picture.shape[::-1], size), np.float32)


def _slant(boxes: Boxes) -> float:
    """In degrees clockwise. Long lines show it best."""
    widths, heights = sides(boxes)
    is_long = widths > np.maximum(4 * heights, widths.max(initial=0) / 2)
    across, down = (boxes[is_long, 1] - boxes[is_long, 0]).T
    return float(np.degrees(np.median(np.arctan2(down, across)))) if is_long.any() else 0


def _rotated(picture: Grey, boxes: Boxes, degrees: float) -> tuple[Grey, Boxes]:
    """Anticlockwise, on a canvas that is large enough to lose no corner."""
    import cv2

    if not degrees:
        return picture, boxes
    size = np.array(picture.shape[::-1])
    transform = cv2.getRotationMatrix2D((size / 2).tolist(), degrees, 1)
    rotation = transform[:, :2]
    new_size = (np.abs(rotation) @ size).round().astype(int)
    transform[:, 2] += (new_size - size) / 2
    paper = float(np.median(picture[::8, ::8]))
    turned = cv2.warpAffine(picture, transform, new_size.tolist(), flags=cv2.INTER_CUBIC, borderValue=(paper,))
    # Each quarter turn brings the next corner to the top left.
    moved = np.roll(boxes @ rotation.T + transform[:, 2], -round(degrees / 90), axis=1)
    return np.asarray(turned), moved.astype(np.float32)


def _is_upside_down(picture: Grey, boxes: Boxes) -> bool:
    widest = boxes[np.argsort(sides(boxes)[0])[-_SAMPLED_LINES:]]
    samples = [line[:, : 8 * len(line)] for line in (cut_out(picture, box) for box in widest)]
    as_it_is = sum(mean_confidence(words(line)) for line in samples)
    if as_it_is >= _LEGIBLE * len(samples):
        return False
    return sum(mean_confidence(words(line[::-1, ::-1])) for line in samples) > as_it_is


class _Networks(NamedTuple):
    detector: Any
    recogniser: Any


@cache
def _networks() -> _Networks:
    import joblib
    from rapidocr import RapidOCR

    models = files("rapidocr") / "models"
    engine = RapidOCR(
        params={
            "Global.log_level": "error",
            # With their paths given, RapidOCR cannot go to the network for them.
            "Det.model_path": str(models / "PP-OCRv6_det_small.onnx"),
            "Rec.model_path": str(models / "PP-OCRv6_rec_small.onnx"),
            "Det.limit_side_len": 32,  # or it would enlarge small pictures
            "Det.max_candidates": 5000,  # a page of figures has more than the default 1,000 cells
            "EngineConfig.onnxruntime.enable_cpu_mem_arena": True,
            # Left to itself, onnxruntime takes every core of the host, whatever this process may use.
            "EngineConfig.onnxruntime.intra_op_num_threads": _thread_count(joblib.cpu_count()),
        }
    )
    return _Networks(engine._load_det_model(), engine._load_rec_model())


def _thread_count(core_count: int) -> int:
    wanted = os.environ.get("OMP_NUM_THREADS", "")
    return min(int(wanted), core_count) if wanted.isdecimal() else core_count
