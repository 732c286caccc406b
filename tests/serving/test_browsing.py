import pytest

from reflectnet import Index
from reflectnet.documents.folders import files_in
from reflectnet.retrieval.indexing import update
from reflectnet.serving import browsing
from reflectnet.serving.access import Access
from reflectnet.training.teaching.trials import LABELS

TEXT = "# Rules\n\n## Fees\n\nThe 🚢 ferry costs 3 euros.\n"


@pytest.fixture
def index(tmp_path):
    (tmp_path / "Rules.md").write_text(TEXT, "utf-8")
    (tmp_path / "menu.txt").write_text("Soup is served.")
    update(sorted(tmp_path.glob("*.*")), tmp_path / "index")
    return Index(tmp_path / "index")


@pytest.mark.parametrize("route", ["files", "search", "text", "readable", "commands"])
def test_each_route_checks_the_token_the_host_and_the_origin(start, index, route):
    client = start(index=index, access=Access(token="s3cret"))
    token = {"Authorization": "Bearer s3cret"}
    refused = [{}, token | {"Host": "other.example"}, token | {"Origin": "https://other.example"}]
    assert [client.post(f"/browse/{route}", json={}, headers=sent).status_code for sent in refused] == [401, 400, 403]


def test_a_search_gives_only_passages_with_the_words_at_the_offsets_of_the_opened_text(start, index, tmp_path):
    client = start(index=index)
    [found] = client.post("/browse/search", json={"words": "ferries"}).json()["passages"]
    opened = client.post("/browse/text", json={"source": found["source"], "offset": found["start"]}).json()
    assert opened["text"][found["start"] : found["end"]] == found["text"] == "The 🚢 ferry costs 3 euros."
    assert (found["source"], found["place"]) == (str(tmp_path / "Rules.md"), "line 5, Rules > Fees")
    assert client.post("/browse/search", json={"words": "ferry", "within": ["menu.txt"]}).json() == {"passages": []}


def test_only_a_file_of_the_index_is_opened_and_not_from_the_disk(start, index, tmp_path):
    client = start(index=index)
    (tmp_path / "secret.txt").write_text("It is 1932.")
    (tmp_path / "menu.txt").write_text("It is 1932.")
    for source in (str(tmp_path / "secret.txt"), f"{tmp_path}/index/../secret.txt", "*"):
        assert client.post("/browse/text", json={"source": source}).status_code == 422
    assert client.post("/browse/text", json={"source": str(tmp_path / "menu.txt")}).json()["text"] == "Soup is served."


def test_the_list_of_files_is_filtered_and_cut_short(start, index, tmp_path, monkeypatch):
    monkeypatch.setattr(browsing, "LISTED_FILES", 1)
    client = start(index=index)
    assert client.post("/browse/files", json={}).json() == {"files": [str(tmp_path / "Rules.md")], "count": 2}
    assert client.post("/browse/files", json={"name": "MENU.t"}).json()["files"] == [str(tmp_path / "menu.txt")]


def test_the_commands_name_the_servers_model_and_teach_only_a_model_folder(start, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "my model").mkdir()
    option = f"--model '{tmp_path}/my model'"
    commands = start(models=["my model"]).post("/browse/commands", json={}).json()
    assert commands == {"predict": [option], "teach": [option], "labels_to_teach": LABELS["threshold"]}
    commands = start(models=["some/checkpoint"]).post("/browse/commands", json={}).json()
    assert (commands["predict"], commands["teach"]) == (["--model some/checkpoint"], [])


def test_a_model_from_the_hub_is_taught_from_its_folder_in_the_cache(start, tmp_path, monkeypatch):
    monkeypatch.setattr("reflectnet.models.model.published_folder", lambda source: tmp_path / "snapshot")
    commands = start(models=["some/model"]).post("/browse/commands", json={}).json()
    assert (commands["predict"], commands["teach"]) == (["--model some/model"], [f"--model {tmp_path}/snapshot"])


@pytest.mark.parametrize("dropped", ["docs", "docs/tools"])
def test_of_a_dropped_folder_the_files_are_taken_that_a_command_would_read(start, tmp_path, dropped):
    names = ["a.txt", "README", "a.doc", ".git/a.txt", "Trash/a.txt", "venv/guide.txt", "tools2/a.txt"]
    names += ["tools/pyvenv.cfg", "tools/share/a.txt", "more/conda/conda-meta/history", "more/conda/LICENSE.txt"]
    names += ["index/reflectnet-index.json", "index/notes.txt"]
    paths = [tmp_path / "docs" / name for name in names]
    for path in paths:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
    top = tmp_path / dropped
    sent = [path.relative_to(top.parent).as_posix() for path in paths if path.is_relative_to(top)]
    taken = start().post("/browse/readable", json={"names": sent}).json()["names"]
    assert taken and sorted(top.parent / name for name in taken) == files_in(top, [].append)
