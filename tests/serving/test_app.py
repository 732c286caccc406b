import json
import random
import time
import urllib.error
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from pathlib import Path

import pytest

from reflectnet import Index, Reader
from reflectnet.retrieval import collection
from reflectnet.retrieval.embedding import update_meaning
from reflectnet.retrieval.indexing import update
from reflectnet.serving import answering, limits
from reflectnet.serving.app import create_app
from reflectnet.serving.limits import Limits
from reflectnet.serving.schema import Reply
from tests.builders import arbitrary_text
from tests.retrieval.meaning import WordEmbedder
from tests.serving.running import PATIENCE, serving

QUESTION = "when was the bridge opened"
TEXT = "The ferry 🚢 stopped in winter.\n\nThe bridge was opened in 1932, by Zoë of Rotterdam."
FILES = {
    "notes.txt": TEXT.encode("utf-16"),
    "notes.md": b"# Bridges\n\nThe **bridge** was opened in [1932](years.md).\n",
    "Zoë's page.html": b"<h1>Bridges</h1><table><tr><th>Name<th>Opened<tr><td>The bridge<td>1932</table>",
    "note.rtf": rb"{\rtf1\ansi The bridge was opened in 1932.\par}",
    "mail.eml": b"From: works@example.com\nSubject: Bridge\n\nThe bridge was opened in 1932.\n",
}


@pytest.fixture(scope="module")
def client(reader):
    with serving(create_app(reader)) as client:
        yield client


def ask(client, question=QUESTION, documents=(TEXT,), **options):
    return client.post("/ask", json={"question": question, "documents": documents, **options})


@pytest.mark.parametrize("options", [{}, {"always_answer": True, "top_k": 3, "max_words": 2}])
def test_texts_get_the_librarys_answer(client, reader, options):
    documents = ["<html>Nothing here.", TEXT]
    assert ask(client, documents=documents, **options).text == json.dumps(
        reader.ask(QUESTION, documents, **options).to_dict()
    )


@pytest.mark.parametrize("name", FILES)
def test_an_upload_gets_what_the_command_prints(client, tiny_model, command, tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    Path(name).write_bytes(FILES[name])
    printed = command("ask", QUESTION, name, "--json", "--always-answer", "--top-k", 2, "--model", tiny_model).out
    fields = {"question": QUESTION, "always_answer": "true", "top_k": "2", "max_words": ""}
    reply = client.post("/ask", data=fields, files={"files": (name, FILES[name])}).json()
    assert reply == json.loads(printed) and reply["source"] == name
    assert Reply.model_validate(reply).place == reply["place"]


def lakes(count):
    """So many chunks, no two alike."""
    return "\n\n".join(f"Lake {number} froze." + " It thawed." * 30 for number in range(count))


@pytest.mark.parametrize("speed", ["balanced", "exhaustive"])
def test_a_text_long_enough_to_be_searched_gets_the_librarys_answer(start, tiny_model, speed):
    reader, documents = Reader.from_pretrained(tiny_model, speed=speed), [lakes(40), TEXT]
    reply = ask(start(reader), documents=documents, always_answer=True).json()
    assert reply == reader.ask(QUESTION, documents, always_answer=True).to_dict()
    assert reply["read_in_part"] == (speed == "balanced") and not reply["meaning_incomplete"]


def test_a_text_that_is_parsed_in_a_worker_gets_the_librarys_answer(client, reader):
    documents = [lakes(3).ljust(answering.SMALL), TEXT]
    reply = ask(client, documents=documents, always_answer=True).json()
    assert reply["answers"] and reply == reader.ask(QUESTION, documents, always_answer=True).to_dict()


@pytest.mark.parametrize("within", [[], ["*.txt"]])
def test_a_request_with_too_much_to_embed_is_searched_by_its_words(start, reader, monkeypatch, within):
    monkeypatch.setattr(answering, "MAX_EMBEDDED_CHUNKS", 35)
    files = [("files", ("lakes.txt", lakes(40).encode())), ("files", ("bridge.txt", TEXT.encode()))]
    reply = start(reader).post("/ask", data={"question": QUESTION, "within": within}, files=files).json()
    assert reply["meaning_incomplete"] and reply["closest"]


@pytest.mark.filterwarnings("error::UserWarning")
def test_what_was_not_read_of_a_file_is_told_to_the_client_and_not_to_the_log(client):
    files = [("files", ("bridge.txt", TEXT.encode())), ("files", ("blank.html", b"<html><body>"))]
    reply = client.post("/ask", data={"question": QUESTION, "always_answer": "true"}, files=files).json()
    assert reply["notices"] == ["blank.html: it has no text that can be read"] and reply["source"] == "bridge.txt"
    assert "notices" not in ask(client, documents=["", TEXT]).json()


def test_a_small_request_is_read_while_the_indexs_files_are_matched(start, scripted):
    class SlowIndex:
        def within(self, patterns):
            scripted.is_waiting.set()
            assert scripted.may_go_on.wait(PATIENCE)
            return collection.InMemory([])

    client = start(index=SlowIndex())
    with ThreadPoolExecutor() as pool:
        slow = pool.submit(ask, client, documents=None, within=["a"])
        assert scripted.is_waiting.wait(PATIENCE)
        assert ask(client).status_code == 200 and not slow.done()
        scripted.may_go_on.set()
    assert slow.result().json()["type"] == "no_answer"


def test_without_documents_the_index_is_asked_but_not_with_an_empty_list(start, reader, tmp_path):
    (file := tmp_path / "bridge.txt").write_text(TEXT, "utf-8")
    update([file], tmp_path / "index")
    client = start(reader, index=Index(tmp_path / "index"))
    reply = client.post("/ask", json={"question": QUESTION, "always_answer": True}).json()
    assert reply == reader.ask(QUESTION, Index(tmp_path / "index"), always_answer=True).to_dict()
    assert reply["source"] == str(file) and client.get("/health").json()["index"]
    assert ask(client, documents=[], always_answer=True).json()["type"] == "no_answer"


def test_only_the_options_that_a_request_sets_reach_the_reader(start, scripted):
    client = start()
    ask(client, precision=0.9, top_k=1)
    client.post("/ask", data={"question": QUESTION, "precision": "0.75"}, files={"files": ("a.txt", b"In 1932.")})
    assert [options for _, options in scripted.batches] == [{"precision": 0.9}, {"precision": 0.75}]


def test_clients_at_once_each_get_their_own_answer(client, reader):
    jobs = [(f"{QUESTION} {n}", [f"{TEXT} It has {n} arches." * (1 + n % 3)], 1 + n % 2) for n in range(32)]
    with ThreadPoolExecutor(16) as pool:
        replies = list(pool.map(lambda job: ask(client, *job[:2], top_k=job[2], always_answer=True).json(), jobs))
    for reply, (question, documents, top_k) in zip(replies, jobs, strict=True):
        alone = reader.ask(question, documents, top_k=top_k, always_answer=True).to_dict()
        assert (reply["answers"], len(reply["runners_up"])) == (alone["answers"], len(alone["runners_up"]))
        assert reply["confidence"] == pytest.approx(alone["confidence"], rel=1e-3)


@pytest.mark.filterwarnings("error::UserWarning")
def test_a_path_or_url_in_a_request_is_only_text(start, tmp_path):
    (secret := tmp_path / "secret.txt").write_text("It is 1932.")
    client = start()
    named = ["secret.txt", str(secret), secret.as_uri(), f"{client.base_url}/health"]
    for name in named:
        assert "1932" not in ask(client, documents=[name], with_text=True).text.replace(name, "")
    reply = client.post("/ask", data={"question": QUESTION}, files={"files": (str(secret), b"It is 2001.")}).json()
    assert reply["answers"][0]["text"] == "2001" and secret.read_text() == "It is 1932."


@pytest.mark.parametrize(
    ("request_", "cause"),
    [
        ({"content": b"{"}, "The body: Invalid JSON"),
        ({"content": b"[" * 100_000}, "The body: Invalid JSON"),
        ({"data": {"question": "q"}}, "or a form as multipart/form-data"),
        ({"json": {"documents": ["a"]}}, "question: Field required"),
        ({"json": {"question": " ", "documents": ["a"]}}, "question is empty"),
        ({"data": {"question": ""}, "files": {"files": ("a.txt", b"a")}}, "question is empty"),
        ({"json": {"question": "q", "documents": [{"path": "a"}]}}, "documents.0: Input should be a valid string"),
        ({"json": {"question": "q", "document": ["a"]}}, "document: Extra inputs"),
        ({"json": {"question": "q", "documents": ["a"], "top_k": 0}}, "top_k: Input should be greater"),
        ({"json": {"question": "q", "documents": ["a"], "guaranteed": True}}, "guarantee"),
        ({"json": {"question": "q", "documents": ["a"], "precision": 90}}, "precision: Input should be less than 1"),
        ({"json": {"question": "q"}}, "has no index"),
        ({"json": {"question": "q", "within": "a"}}, "within: Input should be a valid array"),
        ({"json": {"question": "q", "within": ["a"] * 21}}, "within: List should have at most 20"),
        ({"json": {"question": "q", "within": ["a" * 1001]}}, "within.0: String should have at most 1000"),
        ({"json": {"question": "q", "documents": ["a"], "within": ["a"]}}, "None of the files"),
        ({"data": {"question": "q"}, "files": {"files": ("a.pdf", b"%PDF-1.7 cut")}}, "a.pdf: "),
        ({"data": {"question": "q"}, "files": [("files", ("a.txt", b"a"))] * 2}, "Two files are named 'a.txt'"),
        ({"content": b"nonsense", "headers": {"Content-Type": "multipart/form-data; boundary=x"}}, "The form: "),
    ],
)
def test_a_mistake_is_a_422_with_its_cause(client, request_, cause):
    reply = client.post("/ask", **request_)
    assert reply.status_code == 422 and cause in reply.json()["detail"]


def test_arbitrary_text_is_answered_or_refused_and_offsets_count_code_points(client):
    rng, answered = random.Random(0), 0
    for _ in range(40):
        text = arbitrary_text(rng, 20)
        body = json.dumps({"question": f"q{arbitrary_text(rng, 5)}", "documents": [text], "always_answer": True})
        reply = client.post("/ask", content=body)
        assert reply.status_code in (200, 422)
        for span in reply.json().get("answers", ()):
            assert span["text"] == text[span["start"] : span["end"]]
            answered += 1
    assert answered > 10


def test_a_request_over_the_size_limit_is_a_413_however_it_is_sent(start):
    client = start(limits=Limits(max_bytes=1000))
    body = json.dumps({"question": QUESTION, "documents": [TEXT]}).encode().ljust(1000)
    assert client.post("/ask", content=body).status_code == 200
    assert "limit of 0.001 MB" in client.post("/ask", content=body + b" ").json()["detail"]
    assert client.post("/ask", content=iter([body, b" "])).status_code == 413
    with pytest.raises(urllib.error.HTTPError, match="413"):  # this client reads nothing until all is sent
        urllib.request.build_opener(urllib.request.ProxyHandler({})).open(f"{client.base_url}/ask", body * 10_000)


def test_a_full_queue_is_a_429_until_there_is_room_and_health_still_answers(start, scripted):
    client = start(limits=Limits(max_requests=1))
    with ThreadPoolExecutor() as pool:
        first = pool.submit(ask, client, "wait")
        assert scripted.is_waiting.wait(PATIENCE)
        refused, health = ask(client), client.get("/health")
        scripted.may_go_on.set()
    assert (refused.status_code, refused.headers["Retry-After"], health.status_code) == (429, "1", 200)
    assert first.result().status_code == ask(client).status_code == 200


def test_a_client_that_stops_sending_gives_up_its_place(start, monkeypatch):
    client = start(limits=Limits(max_requests=1))
    with monkeypatch.context() as patch:
        patch.setattr(limits, "SILENT_SECONDS", 0.1)
        connection = HTTPConnection(client.base_url.host, client.base_url.port, PATIENCE)
        connection.request("POST", "/ask", b"{", {"Content-Length": "100"})
        assert connection.getresponse().status == 408
        connection.close()
    assert ask(client).status_code == 200


def test_a_small_request_passes_a_large_one_that_is_being_read(start, scripted):
    client = start()
    with ThreadPoolExecutor() as pool:
        large = pool.submit(ask, client, "wait", [TEXT.ljust(answering.SMALL + 1)])
        assert scripted.is_waiting.wait(PATIENCE)
        assert ask(client).status_code == 200 and not large.done()
        scripted.may_go_on.set()
    assert large.result().json()["answers"][0]["text"] == "1932"


def test_parsing_that_takes_too_long_is_stopped_and_the_next_file_is_read(start, monkeypatch):
    client, upload = start(), {"data": {"question": QUESTION}, "files": {"files": ("a.txt", b"In 1932.")}}
    with monkeypatch.context() as patch:
        patch.setattr(answering, "PARSING_SECONDS", 0)
        assert client.post("/ask", **upload).status_code == 413
    assert client.post("/ask", **upload).json()["answers"][0]["text"] == "1932"


def test_the_openapi_description_has_both_bodies_and_an_example_that_works(client):
    content = client.get("/openapi.json").json()["paths"]["/ask"]["post"]["requestBody"]["content"]
    assert {"files", "question", "top_k", "within"} <= content["multipart/form-data"]["schema"]["properties"].keys()
    assert client.post("/ask", json=content["application/json"]["example"]).status_code == 200


def test_the_openapi_description_has_every_field_of_a_reply(client):
    description = client.get("/openapi.json").json()
    schema = description["paths"]["/ask"]["post"]["responses"]["200"]["content"]["application/json"]["schema"]
    schemas = description["components"]["schemas"]
    reply = ask(client, top_k=2).json()
    assert schemas[schema["$ref"].rpartition("/")[2]]["properties"].keys() == reply.keys() | {"notices"}
    assert schemas["Quoted"]["properties"].keys() == reply["closest"][0].keys()
    assert Reply.model_validate(reply).model_dump(exclude={"notices"}) == reply


@pytest.fixture
def index(tmp_path):
    for name, year in [("a", 1901), ("b", 1902), ("c", 1903)]:
        (tmp_path / f"{name}.txt").write_text(f"In {year}.")
    update(sorted(tmp_path.glob("*.txt")), tmp_path / "index")
    return Index(tmp_path / "index")


def test_within_keeps_to_some_of_the_index_or_of_the_uploads(start, index):
    def years(reply):
        return [passage["text"] for passage in reply.json()["closest"]]

    client = start(index=index)
    assert years(ask(client, documents=None, within=["b.txt", "c.*"])) == ["In 1902.", "In 1903."]
    assert len(years(ask(client, documents=None, within=[]))) == 3
    files = [("files", (f"{year}.txt", f"In {year}.".encode())) for year in (2001, 2002, 2003)]
    fields = {"question": QUESTION, "within": ["2001.txt", "", "2003.txt"]}
    assert years(client.post("/ask", data=fields, files=files)) == ["In 2001.", "In 2003."]


def test_a_within_that_names_no_file_is_refused_without_joining_a_batch(start, scripted, index):
    client = start(index=index)
    with ThreadPoolExecutor() as pool:
        first = pool.submit(ask, client, "wait", None)
        assert scripted.is_waiting.wait(PATIENCE)
        refused = ask(client, documents=None, within=["a.txt", "z.txt"])
        scripted.may_go_on.set()
    assert refused.status_code == 422 and "'z.txt'" in refused.json()["detail"]
    assert first.result().status_code == 200 and scripted.batches == [(["wait"], {})]


def test_health_says_whether_the_index_has_meaning(start, index):
    assert start().get("/health").json()["meaning"] is None
    client = start(index=index)
    assert client.get("/health").json()["meaning"] is False
    update_meaning(index.folder, WordEmbedder())
    assert client.get("/health").json()["meaning"] is True


def test_a_conflict_is_strict_json_with_the_text_of_both_files(start):
    reply = ask(start(), "dispute", ["In 1932.", "In 1958."], with_text=True)
    fields = json.loads(reply.text, parse_constant=pytest.fail)
    assert (fields["answers"], fields["reason"], fields["threshold"]) == ([], "conflict", None)
    assert [(answer["text"], answer["source"]) for answer in fields["disagreeing"]] == [("1932", 0), ("1958", 1)]
    assert fields["extracted"] == {"0": "In 1932.", "1": "In 1958."}


def test_extracted_can_be_left_out_and_nothing_else_changes(start):
    client = start()
    whole, short = (ask(client, with_text=True, extracted=wanted).json() for wanted in (True, False))
    assert whole.pop("extracted") == {"0": TEXT} and short == whole


def test_a_file_that_cannot_be_read_is_left_out_with_a_notice_if_another_can(start):
    files = [("files", ("cut.pdf", b"%PDF-1.7 cut")), ("files", ('the "bridge".txt', TEXT.encode()))]
    reply = start().post("/ask", data={"question": QUESTION}, files=files).json()
    assert reply["source"] == 'the "bridge".txt' and reply["notices"][0].startswith("Left out cut.pdf: ")


def test_a_form_that_is_cut_short_is_refused_and_the_index_is_not_asked(start, scripted, index):
    client = start(index=index)
    whole = client.build_request("POST", "/ask", data={"question": QUESTION}, files={"files": ("a.txt", b"In 1932.")})
    cut = whole.read().partition(b"1932")[0]
    reply = client.post("/ask", content=cut, headers={"Content-Type": whole.headers["Content-Type"]})
    assert reply.status_code == 422 and "closing boundary" in reply.json()["detail"] and not scripted.batches


def test_an_index_that_is_gone_is_a_503_without_its_path_until_it_is_back(start, index, tmp_path, caplog):
    client = start(index=index)
    index.folder.rename(tmp_path / "away")
    asked, health = ask(client, documents=None), client.get("/health")
    assert (asked.status_code, health.status_code, health.json()["status"]) == (503, 503, "index unreadable")
    assert str(tmp_path) not in asked.text + health.text and str(index.folder) in caplog.text
    assert ask(client).status_code == 200
    (tmp_path / "away").rename(index.folder)
    assert ask(client, documents=None).status_code == client.get("/health").status_code == 200


@pytest.mark.parametrize("size", [0, answering.SMALL + 1])
def test_requests_whose_clients_have_left_give_up_their_places_and_are_not_read(start, scripted, size):
    limit = Limits()
    client = start(limits=limit)
    documents = [TEXT.ljust(size)]

    def wait_until_held(count):
        deadline = time.monotonic() + PATIENCE
        while limit._held != count:
            assert time.monotonic() < deadline
            time.sleep(0.01)

    with ThreadPoolExecutor() as pool:
        first = pool.submit(ask, client, "wait", documents)
        assert scripted.is_waiting.wait(PATIENCE)
        for _ in range(5):
            connection = HTTPConnection(client.base_url.host, client.base_url.port, PATIENCE)
            connection.request("POST", "/ask", json.dumps({"question": "abandoned", "documents": documents}))
            wait_until_held(2)
            connection.close()
            wait_until_held(1)
        scripted.may_go_on.set()
    assert first.result().status_code == ask(client, "last", documents).status_code == 200
    assert [questions for questions, _ in scripted.batches] == [["wait"], ["last"]]
