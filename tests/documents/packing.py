"""Small OpenDocument, EPUB, e-mail and Outlook files, written by hand for tests."""

import struct
from datetime import UTC, datetime
from email.message import EmailMessage
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

_SPACES = {name: name for name in ("office", "text", "table", "style", "presentation")}
_SPACES |= {"draw": "drawing", "svg": "svg-compatible", "fo": "xsl-fo-compatible"}
_DECLARED = " ".join(f'xmlns:{key}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for key, name in _SPACES.items())
_END, _FREE, _FAT_SECTOR = 0xFFFFFFFE, 0xFFFFFFFF, 0xFFFFFFFD


def zipped(members):
    with ZipFile(content := BytesIO(), "w", ZIP_DEFLATED) as package:
        for name, member in members.items():
            package.writestr(name, member)
    return content.getvalue()


def opendocument(kind, body, styles="", shared="", others=None):
    """`kind` is "text", "spreadsheet" or "presentation"."""
    content = f"<office:automatic-styles>{styles}</office:automatic-styles>"
    content += f"<office:body><office:{kind}>{body}</office:{kind}></office:body>"
    return zipped(
        {
            "mimetype": f"application/vnd.oasis.opendocument.{kind}",
            "content.xml": f"<office:document-content {_DECLARED}>{content}</office:document-content>",
            "styles.xml": f"<office:document-styles {_DECLARED}>{shared}</office:document-styles>",
            **{name: f"<office:x {_DECLARED}>{xml}</office:x>" for name, xml in (others or {}).items()},
        }
    )


def book(pages, contents="", others=None):
    """`pages` maps each file's name to its body, in the order that they are read."""
    items = "".join(f'<item id="{name}" href="t/{name}" media-type="application/xhtml+xml"/>' for name in sorted(pages))
    spine = "".join(f'<itemref idref="{name}"/>' for name in ["nav", *pages])
    head = '<head><title/><link href="../look.css" rel="stylesheet"/><script src="a.js"/></head>'
    return zipped(
        {
            "mimetype": "application/epub+zip",
            "META-INF/container.xml": '<container><rootfile full-path="b/book.opf"/></container>',
            "b/book.opf": "<package><metadata><title>Harbour guide</title></metadata><manifest>"
            f'<item id="nav" href="nav.xhtml" properties="nav"/>{items}</manifest><spine>{spine}</spine></package>',
            "b/nav.xhtml": f"<html><body><nav><ol>{contents}</ol></nav></body></html>",
            **{f"b/t/{name}": f"<html>{head}<body>{body}</body></html>" for name, body in pages.items()},
            **(others or {}),
        }
    )


def letter(text, subject="Mooring", sender="Harbour Office <office@example.org>", html=None, attached=None, day=3):
    message = EmailMessage()
    message["From"], message["To"], message["Subject"] = sender, "crew@example.org", subject
    message["Date"] = datetime(2026, 3, day, 9, tzinfo=UTC)
    message.set_content(text)
    if html:
        message.add_alternative(html, subtype="html")
    for name, content in (attached or {}).items():
        kind = {"maintype": "application", "subtype": "octet-stream"} if isinstance(content, bytes) else {}
        message.add_attachment(content, filename=name, **kind)
    return message


def mailbox(*messages):
    return b"".join(b"From - Tue Mar  3 09:00:00 2026\n" + bytes(message) + b"\n" for message in messages)


def outlook_storage(header_length, properties, storages=None):
    """`properties` maps each one's id to a str, bytes, int or datetime."""
    table, entries = bytes(header_length), dict(storages or {})
    for tag, value in properties.items():
        if isinstance(value, datetime):
            kind, value = 0x40, int((value - datetime(1601, 1, 1, tzinfo=UTC)).total_seconds()) * 10**7
        elif isinstance(value, int):
            kind = 0x3
        else:
            kind, stream = (0x1F, value.encode("utf-16-le")) if isinstance(value, str) else (0x102, value)
            entries[f"__substg1.0_{tag:04X}{kind:04X}"], value = stream, len(stream)
        table += struct.pack("<HHIQ", kind, tag, 6, value)
    return entries | {"__properties_version1.0": table}


def compound(root):
    """A compound file of nested dicts of bytes. Each stream must be under 4,096 bytes, and all under 50 KB."""
    entries, small_sectors, small_links = [], bytearray(), []

    def add(name, content, kind):
        index = len(entries)
        entries.append(entry := {"name": name, "kind": kind, "next": _FREE, "child": _FREE, "start": _END, "size": 0})
        if isinstance(content, dict):
            for child_name, child in content.items():
                added = add(child_name, child, 1 if isinstance(child, dict) else 2)
                entries[added]["next"], entry["child"] = entry["child"], added
        elif content:
            entry["start"], entry["size"] = len(small_links), len(content)
            small_sectors.extend(content + bytes(-len(content) % 64))
            small_links.extend([*range(len(small_links) + 1, len(small_sectors) // 64), _END])
        return index

    def appended(content, filler=b"\0"):
        start = len(links)
        sectors.extend(content + filler * (-len(content) % 512))
        links.extend([*range(start + 1, len(sectors) // 512 + 1), _END])
        return start

    def packed(name, kind, next, child, start, size):
        encoded = name.encode("utf-16-le")
        return struct.pack("<64sHBBIII36xIQ", encoded, len(encoded) + 2, kind, 1, _FREE, next, child, start, size)

    add("Root Entry", root, 5)
    sectors, links = bytearray(), [_FAT_SECTOR]
    entries[0] |= {"start": appended(bytes(small_sectors)), "size": len(small_sectors)}
    small_table = appended(struct.pack(f"<{len(small_links)}I", *small_links), b"\xff")
    directory = appended(b"".join(packed(**entry) for entry in entries))
    header = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + struct.pack("<16x5H6x", 0x3E, 3, 0xFFFE, 9, 6)
    header += struct.pack("<10I", 0, 1, directory, 0, 4096, small_table, directory - small_table, _END, 0, 0)
    return header.ljust(512, b"\xff") + struct.pack(f"<{len(links)}I", *links).ljust(512, b"\xff") + bytes(sectors)


def outlook(properties, attachments=()):
    storages = {f"__attach_version1.0_#{number:08X}": storage for number, storage in enumerate(attachments)}
    recipient = {0x3001: "Crew", 0x39FE: "crew@example.org", 0x0C15: 1}
    storages["__recip_version1.0_#00000000"] = outlook_storage(8, recipient)
    return compound(outlook_storage(32, properties, storages))
