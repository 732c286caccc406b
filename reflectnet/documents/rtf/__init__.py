"""Rich Text Format. `reader` follows the control words, and `story` gathers paragraphs and tables from them.

striprtf supplies the format's vocabulary. Its own reader keeps hidden and deleted text, drops notes and tables' cells,
and reads 10 with a raised 3 as 103.
"""

from reflectnet.documents.assembly import extracted
from reflectnet.documents.document import Document
from reflectnet.documents.parts import Part, Table
from reflectnet.documents.rtf.reader import Reader


def document(content: bytes) -> Document:
    reader = Reader(content)
    found = reader.read()
    return extracted(found, ["it is cut short, so its end may be missing"] if reader.is_cut_short else [])


def parts(content: bytes) -> list[Part | Table]:
    return Reader(content).read()
