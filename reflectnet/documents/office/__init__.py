"""Word, PowerPoint and Excel files. Each format is imported only when one is read."""

from reflectnet.documents.office.archive import MAGIC, kind

__all__ = ["MAGIC", "kind"]
