import json

import pytest
from selenium.webdriver import ActionChains
from selenium.webdriver.common.keys import Keys

from reflectnet import Index
from reflectnet.datasets import read_examples
from reflectnet.retrieval.indexing import update
from reflectnet.serving.access import Access
from tests.serving.running import BROWSER, DRIVER, Browser

pytestmark = pytest.mark.skipif(not (BROWSER and DRIVER), reason="Chromium or its chromedriver is not on PATH")

FIRST = "The 🌉🌉 bridge was opened in 1932 and widened in 1958."
LAST = "Zoë 👩‍🔧 painted the bridge (all of it) green."
SELECT = """const [node, words] = arguments;
const text = [...node.childNodes].findLast((child) => child.nodeType === Node.TEXT_NODE && child.data.includes(words));
const start = text.data.lastIndexOf(words);
getSelection().setBaseAndExtent(text, start, text, start + words.length);"""


@pytest.fixture(scope="module")
def browser():
    with Browser() as browser:
        yield browser


@pytest.fixture
def page(browser, start, tmp_path):
    browser.resize(1000, 800)
    browser.execute_cdp_cmd("Browser.setDownloadBehavior", {"behavior": "allow", "downloadPath": str(tmp_path)})
    browser.visit(start())
    browser.get_log("browser")
    yield browser
    browser.execute_script("localStorage.clear()")


@pytest.fixture
def notes(tmp_path):
    (path := tmp_path / "notes.txt").write_text(f"🚢 A green ferry came first.\n\n{FIRST}\n\n{LAST}\n", "utf-8")
    return path


def downloaded(page, folder):
    page["#download"].click()
    path = folder / "labels.jsonl"
    page.wait(lambda: path.exists() and path.stat().st_size)
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def select(page, selector, words):
    page.execute_script(SELECT, page[selector], words)
    page.wait(lambda: page["#words"].get_property("value") == words)


def test_the_answer_is_marked_in_its_passage_even_after_emoji(page, notes):
    page.ask("When was it opened?", notes)
    assert (page["#answer h2"].text, page["#answer .passage"].text) == ("1932", FIRST)
    assert page.texts("mark") == ["1932", "1958", "1932"]  # the answer, the runner-up, and the whole file
    assert "notes.txt" in page["#answer cite"].text and page["#answer .confidence"].text == "confidence 0.90"
    page.ask("List the years")
    assert page.texts("#answer mark") == ["1932", "1958"]
    assert page.get_log("browser") == []


def test_marks_of_every_kind_download_as_labels_that_the_commands_read(page, notes, tmp_path):
    clicks = {"When?": "right", "List them": "right", "Is it?": "opposite", "Why so?": "right", "Doubt it": "none"}
    for question, button in clicks.items():
        page.ask(question, notes)
        page["#none"].click()  # replaced by the next mark
        page[f"#{button}"].click()
    page.ask("What colour?")
    page["details:last-child summary"].click()
    select(page, "details:last-child .passage", "green")
    page["#use"].click()
    page.refresh()
    labels = downloaded(page, tmp_path)
    assert [(label["question"], label["answers"], label.get("evidence")) for label in labels] == [
        ("When?", ["1932"], FIRST),
        ("List them", [["1932", "1958"]], FIRST),
        ("Is it?", ["no"], FIRST),
        ("Why so?", [], FIRST),
        ("Doubt it", [], None),
        ("What colour?", ["green"], LAST),
    ]
    assert {label["file"] for label in labels} == {"notes.txt"}
    assert [example.question for example in read_examples([tmp_path / "labels.jsonl"])] == [*clicks, "What colour?"]


def test_selected_parts_make_one_answer_and_other_words_are_refused(page, notes, tmp_path):
    page.ask("What happened?", notes)
    select(page, "#answer .passage", "widened")
    page["#use"].click()
    select(page, "#answer .passage", "opened")
    page["#add"].click()
    page["#words"].send_keys(" (never", Keys.ENTER)
    assert "not in the text" in page["#marked"].text
    assert [label["answers"] for label in downloaded(page, tmp_path)] == [[["opened", "widened"]]]


def test_asking_and_correcting_need_only_the_keyboard(page, notes):
    def press(*keys, until=None):
        for _ in range(12):
            if until is None or page.switch_to.active_element.get_attribute("id") == until:
                return ActionChains(page).send_keys(*keys).perform()
            ActionChains(page).send_keys(Keys.TAB).perform()
        pytest.fail(f"Tab never reaches {until}")

    page["#files"].send_keys(str(notes))
    press("How much?", Keys.ENTER)
    page.wait(page["#result"].is_displayed)
    press(Keys.SPACE, until="right")
    assert page["#list b"].text == "1932"
    press("(ALL  of it)", Keys.ENTER, until="words")
    assert page.texts("#list b") == ["(all of it)"]
    press(Keys.TAB, Keys.ENTER, until="download")
    assert not page["#labels"].is_displayed()


def test_a_dropped_files_text_and_name_stay_text(page):
    markup = "<img src=x onerror=document.title='ran'><b>bold"
    drop = """const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([arguments[0]], arguments[1]));
    document.body.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true, cancelable: true}));"""
    page.execute_script(drop, f"In 1932 {markup}", f"{markup}.txt")
    page.ask(markup)
    page["#right"].click()
    assert all(markup in page[selector].text for selector in ("#asking", ".passage", "cite", "summary", "#list"))
    assert page.texts("img") == [] and page.texts("b") == ["1932"] and page.title == "ReflectNet"


def test_on_a_phone_nothing_runs_off_the_side(page, tmp_path):
    page.resize(320, 640)
    (path := tmp_path / f"{'long' * 30}.txt").write_text(f"In 1932 {'wide' * 100}")
    page.ask("Is " + "long" * 40, path)
    page["#right"].click()
    assert page.execute_script("return document.documentElement.scrollWidth") == 320


def test_an_abstention_and_a_refusal_say_why(page, notes, tmp_path):
    page.ask("When?")
    assert "drop a file first" in page["#status"].text
    page.ask("Doubt it", notes)
    assert page["#answer article"].text == "No answer\nThe best guess has confidence 0.20, and needs 0.50."
    assert not page["mark"].is_displayed()
    (blank := tmp_path / "blank.html").write_text("<html><body>")
    page.ask("When?", notes, blank)
    assert page.texts(".notice") == ["blank.html: it has no text that can be read"]
    (broken := tmp_path / "broken.pdf").write_bytes(b"%PDF-1.7 cut")
    page.ask("When?", broken)
    assert page["#status"].text.startswith("broken.pdf: ") and not page["#result"].is_displayed()


def test_closest_passages_and_disagreeing_files_are_shown_as_text_and_not_as_answers(page, notes, tmp_path):
    (other := tmp_path / "other.txt").write_text(markup := "In 2001 <b>it</b> closed.")
    page.ask("Doubt it", notes, other)
    assert page.texts(".pointers h3") == ["Closest passages (not answers)"]
    assert page.texts(".pointers .passage") == [FIRST, markup]
    assert page.texts(".pointers cite") == ["notes.txt, confidence 0.20", "other.txt, confidence 0.20"]
    select(page, ".pointers li:last-child .passage", "closed")
    page["#use"].click()
    assert [(label["file"], label["answers"]) for label in downloaded(page, tmp_path)] == [("other.txt", ["closed"])]

    page.ask("Dispute it")
    assert page.texts("#answer h2") == ["No answer"] and page.texts(".pointers p") == ["Says: 1932", "Says: 2001"]
    assert page.texts("#answer :is(mark, meter, b)") == []
    page.ask("When?")
    assert page.texts(".pointers") == [] and page.get_log("browser") == []


def test_the_index_is_asked_with_a_token_and_the_answer_is_cited(page, start, reader, tmp_path):
    (file := tmp_path / "bridges.md").write_text("# Crossings\n\nThe bridge was opened in 1932.\n")
    update([file], tmp_path / "index")
    page.visit(start(reader, index=Index(tmp_path / "index"), access=Access(token="s3cret")))
    page.ask("When was the bridge opened?")
    assert page["#status"].text == "The token is missing or wrong."
    page.switch_to.active_element.send_keys("s3cret")
    page.ask("When was the bridge opened?")
    cited = reader.ask("When was the bridge opened?", Index(tmp_path / "index"), top_k=3, always_answer=True).citation
    assert page.texts("article cite")[0] == cited and cited.startswith(f"{file}, line ")


@pytest.mark.parametrize(("path", "sign"), [("", "#sources"), ("docs", ".opblock-post")])
def test_the_page_and_the_docs_load_nothing_from_elsewhere(page, path, sign):
    home = page.current_url
    page.get(home + path)
    page.wait(lambda: page.texts(sign))
    loaded = page.execute_script("return performance.getEntriesByType('resource').map((entry) => entry.name)")
    assert loaded and all(url.startswith(home) for url in loaded)
    assert page.get_log("browser") == []  # whatever the content policy blocks is logged
