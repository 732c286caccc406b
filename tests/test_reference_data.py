import hashlib
import json

import pytest

from recipes import reference
from reflectnet import UserError


def test_squad_is_cut_to_its_first_articles_and_kept_only_if_its_checksum_is_right(tmp_path):
    articles = [{"title": f"é{number}", "paragraphs": []} for number in range(12)]
    source = tmp_path / "source.json"
    source.write_text(json.dumps({"version": "v2.0", "data": articles}, indent=1))
    download = reference.DOWNLOADS["squad2/train.json"]._replace(url=source.as_uri())
    expected = json.dumps({"version": "v2.0", "data": articles[:10]}).encode()
    target = tmp_path / "data/train.json"

    with pytest.raises(UserError, match="does not give"):
        reference.fetch(download, "0" * 64, target)
    assert not target.exists()
    reference.fetch(download, hashlib.sha256(expected).hexdigest(), target)
    assert target.read_bytes() == expected


@pytest.mark.parametrize("change", [lambda file: file.write_text("b"), lambda file: file.rename(file.with_stem("b"))])
def test_a_set_differs_once_any_of_its_files_is_edited_or_renamed(tmp_path, monkeypatch, change):
    file = tmp_path / "set/files/a.md"
    file.parent.mkdir(parents=True)
    file.write_text("a")
    monkeypatch.setattr(reference, "CHECKSUMS", tmp_path / "checksums.json")
    reference.CHECKSUMS.write_text(json.dumps({"set": reference.checksum(tmp_path / "set"), "other": "0"}))
    assert reference.states(tmp_path) == {"set": "the same", "other": "absent"}
    change(file)
    assert reference.states(tmp_path)["set"] == reference.State.DIFFERENT
