"""One e-mail, whichever format it was kept in."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from reflectnet.documents.limits import OverLimit
from reflectnet.documents.parts import Part, Table

MAX_DEPTH = 10  # messages attached to messages


class Block(NamedTuple):
    """A paragraph or table of a message's body."""

    part: Part | Table
    is_quoted: bool = False
    """Whether it comes from an earlier message, which this one answers or forwards."""
    is_attribution: bool = False
    """Whether it only says whose words follow, as "On Monday, Accounts wrote:" does."""


class Attachment(NamedTuple):
    name: str
    content: "bytes | Message"


class Message(NamedTuple):
    subject: str
    sender: str
    """A name and an address, as in a From header. So are the recipients."""
    to: str
    cc: str
    date: datetime | None
    body: Sequence[Block]
    attachments: Sequence[Attachment]


def require_depth(depth: int) -> None:
    if depth > MAX_DEPTH:
        raise OverLimit(f"its messages nest over the limit of {MAX_DEPTH} deep. Save the inner ones as files")
