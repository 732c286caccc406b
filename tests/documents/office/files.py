"""Office files in memory."""

from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile


def saved(file):
    file.save(stream := BytesIO())
    return stream.getvalue()


def members(content):
    with ZipFile(BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def zipped(parts):
    with ZipFile(stream := BytesIO(), "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return stream.getvalue()


def edited(content, name, old, new):
    """The file with `old` replaced in one member."""
    parts = members(content)
    assert old in parts[name]
    return zipped(parts | {name: parts[name].replace(old, new)})
