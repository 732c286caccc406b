"""An extractive reader for long documents that knows when it is wrong."""

from importlib import import_module
from typing import TYPE_CHECKING

from reflectnet.errors import UserError

if TYPE_CHECKING:
    from reflectnet.documents.loading import parse
    from reflectnet.reading.answer import Answer, Quote
    from reflectnet.reading.extraction.cells import Cell, Table
    from reflectnet.reading.extraction.extracting import extract
    from reflectnet.reading.reader import Reader
    from reflectnet.retrieval.index import Index
    from reflectnet.training.teaching.calibrate import Calibrated, calibrate
    from reflectnet.training.teaching.teach import Taught, teach
else:
    _HOMES = {
        "Answer": "reading.answer",
        "Calibrated": "training.teaching.calibrate",
        "Cell": "reading.extraction.cells",
        "Index": "retrieval.index",
        "Quote": "reading.answer",
        "Reader": "reading.reader",
        "Table": "reading.extraction.cells",
        "Taught": "training.teaching.teach",
        "calibrate": "training.teaching.calibrate",
        "extract": "reading.extraction.extracting",
        "parse": "documents.loading",
        "teach": "training.teaching.teach",
    }

    def __getattr__(name: str) -> object:
        """Imported on first use, so that `--help` and `evaluate` never wait for torch."""
        if name not in _HOMES:
            raise AttributeError(f"module 'reflectnet' has no attribute {name!r}")
        return getattr(import_module(f"reflectnet.{_HOMES[name]}"), name)


__all__ = [
    "Answer",
    "Calibrated",
    "Cell",
    "Index",
    "Quote",
    "Reader",
    "Table",
    "Taught",
    "UserError",
    "calibrate",
    "extract",
    "parse",
    "teach",
]
