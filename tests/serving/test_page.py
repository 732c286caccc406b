import json
import re
import shlex
from pathlib import Path

import pytest
from selenium.webdriver import ActionChains
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.select import Select

from reflectnet import Index
from reflectnet.datasets import read_examples
from reflectnet.retrieval.indexing import update
from reflectnet.serving import browsing
from reflectnet.serving.access import Access
from tests.serving.running import BROWSER, DRIVER, Browser

pytestmark = pytest.mark.skipif(not (BROWSER and DRIVER), reason="Chromium or its chromedriver is not on PATH")

FIRST = "The 🌉🌉 bridge was opened in 1932 and widened in 1958."
LAST = "Zoë 👩‍🔧 painted the bridge (all of it) green."
NOTES = f"🚢 A green ferry came first.\n\n{FIRST}\n\n{LAST}\n"
SELECT = """const [node, words] = arguments;
const texts = document.createNodeIterator(node, NodeFilter.SHOW_TEXT);
for (let text; (text = texts.nextNode()); ) {
  const start = text.data.lastIndexOf(words);
  if (start >= 0) getSelection().setBaseAndExtent(text, start, text, start + words.length);
}"""


@pytest.fixture(scope="module")
def browser():
    with Browser() as browser:
        yield browser


@pytest.fixture
def page(browser, start, tmp_path):
    browser.resize(1400, 900)
    browser.execute_cdp_cmd("Browser.setDownloadBehavior", {"behavior": "allow", "downloadPath": str(tmp_path)})
    browser.visit(start())
    browser.get_log("browser")
    yield browser
    browser.execute_script("localStorage.clear()")


@pytest.fixture
def write(tmp_path):
    def written(name, text):
        (path := tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, "utf-8")
        return path

    return written


@pytest.fixture
def notes(write):
    return write("notes.txt", NOTES)


@pytest.fixture
def company(write, tmp_path, monkeypatch):
    """An index that names its files by relative paths. Only the contracts have years."""
    monkeypatch.chdir(tmp_path)
    write("docs/contracts/acme.txt", "Acme signed in 2001.")
    write("docs/contracts/old/docs/contracts/acme.txt", "Acme left in 1999.")
    write(
        "docs/staff/parking.md", "# Parking\n\nA space costs 33 euros.\n\nThere are 3 spaces, and 3 more for guests.\n"
    )
    update([Path("docs")], tmp_path / "index")
    return Index(tmp_path / "index")


def downloaded(page, folder):
    (path := folder / "labels.jsonl").unlink(missing_ok=True)
    page["#download"].click()
    page.wait(lambda: path.exists() and path.stat().st_size)
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def select(page, selector, words, grown_to=None):
    page.wait(lambda: page.texts(selector))
    page.execute_script(SELECT, page[selector], words)
    page.wait(lambda: page["#words"].get_property("value") == (grown_to or words))


def save(page, kind="span", typed=None):
    Select(page["#kind"]).select_by_value(kind)
    if typed:
        page["#words"].clear()
        page["#words"].send_keys(typed)
    page["#use"].click()


def test_the_answer_is_marked_in_its_passage_and_its_file_even_after_emoji(page, notes):
    page.ask("When was it opened?", notes)
    assert (page["#answer h2"].text, page["#answer .passage"].text) == ("1932", FIRST)
    page.wait(page["#viewer"].is_displayed)
    assert page.texts("mark") == ["1932", "1958", "1932"]  # the answer, the runner-up, and the whole file
    assert "notes.txt" in page["#answer cite"].text and page["#answer .confidence"].text == "confidence 0.90"
    page.ask("List the years")
    assert page.texts("#answer mark") == ["1932", "1958"]
    assert page.get_log("browser") == []


def test_marks_of_every_kind_download_as_labels_that_the_commands_read(page, notes, tmp_path):
    clicks = {"When?": ".right", "List them": ".right", "Is it?": ".opposite", "Why so?": ".right", "Doubt it": "#none"}
    page.add(notes)
    for question, button in clicks.items():
        page.ask(question)
        page["#none"].click()  # replaced by the next mark
        page[button].click()
    page.ask("What colour?")
    select(page, "#text .passage", "gree", grown_to="green")
    save(page)
    page.refresh()
    page.wait(page["#download"].is_displayed)
    labels = downloaded(page, tmp_path)
    assert [(label["kind"], label["answers"], label.get("evidence"), label.get("starts")) for label in labels] == [
        ("span", ["1932"], FIRST, [NOTES.index("1932")]),
        ("several", [["1932", "1958"]], FIRST, [NOTES.index("1932"), NOTES.index("1958")]),
        ("yes-no", ["no"], FIRST, [NOTES.index(FIRST)]),
        ("passage", [], FIRST, [NOTES.index(FIRST)]),
        ("none", [], None, None),
        ("span", ["green"], LAST, [NOTES.rindex("green")]),
    ]
    assert {label["file"] for label in labels} == {"notes.txt"}
    assert [example.question for example in read_examples([tmp_path / "labels.jsonl"])] == [*clicks, "What colour?"]


def test_selected_parts_make_one_answer_and_other_words_are_refused(page, notes, tmp_path):
    page.ask("What happened?", notes)
    select(page, "#answer .passage", "widened")
    save(page)
    select(page, "#answer .passage", "opened")
    save(page, "part")
    save(page, typed="opened (never")
    assert "in no passage" in page["#corrected"].text
    assert [label["answers"] for label in downloaded(page, tmp_path)] == [[["opened", "widened"]]]


def test_typed_words_match_only_whole_and_several_places_are_a_choice(page, write, tmp_path):
    table = "Plan,Since,Price,Off,Seats,Help\nTeam,2001,€33,25%,3,No\nSolo,2002,€3.50,5%,3,technologies\n"
    page.ask("What is it?", write("prices.txt", table))
    page.wait(page["#viewer"].is_displayed)
    for typed, context in [("5%", "Solo"), ("no", "Team")]:
        save(page, typed=typed)
        assert context in page["#corrected"].text and page["#corrected mark"].text.lower() == typed
    [label] = downloaded(page, tmp_path)
    assert (label["kind"], label["answers"], label["starts"]) == ("span", ["No"], [table.index("No")])

    save(page, typed="3")
    assert [choice[:4] for choice in page.texts("#choices button")] == ["Team", "Solo"]
    page["#choices li:last-child button"].click()
    assert downloaded(page, tmp_path)[0]["starts"] == [table.rindex("3")]


def test_a_correction_in_another_file_of_the_index_is_used_by_the_printed_commands(
    page, start, reader, tiny_model, company, command, tmp_path
):
    page.visit(start(reader, index=company, models=[str(tiny_model)]))
    page.ask("When did Acme sign?")
    page["#query"].send_keys("guests", Keys.ENTER)
    page.wait(lambda: page.texts("#found cite"))
    page["#found button"].click()
    page.wait(lambda: page["#opened"].text == "docs/staff/parking.md")
    select(page, "#text .passage", "3")
    save(page)
    [label] = downloaded(page, tmp_path)
    assert label["file"] == "docs/staff/parking.md" and "docs/contracts/acme.txt" in label["also_files"]
    [example] = read_examples([tmp_path / "labels.jsonl"])
    [marked] = example.annotations[0].short
    assert example.document.characters[marked.start, 0] == example.document.text.rindex("3")
    assert {other.source for other in example.others} == {str(tmp_path / name) for name in label["also_files"]}

    def run_as_printed(selector):
        page.wait(lambda: page[selector].text)
        return [command(*shlex.split(line)[1:]).out for line in page[selector].text.splitlines()]

    run_as_printed("#score-commands")
    assert "When did Acme sign?" in (tmp_path / "report.html").read_text("utf-8")
    assert page["#teaching"].text.startswith("With 19 more labels") and not page["#teach-command"].text

    others = [[str(number), label | {"question": f"Is it {number}?"}, True] for number in range(20)]
    page.execute_script("localStorage.setItem('reflectnet-labels', arguments[0])", json.dumps(others))
    page.refresh()
    page.wait(page["#download"].is_displayed)
    assert len(downloaded(page, tmp_path)) == 20
    assert "Stored in taught-20" in run_as_printed("#teach-command")[0]


def test_ticks_keep_to_files_and_folders_and_none_is_offered_when_nothing_matched(page, start, company, tmp_path):
    page.visit(start(index=company))
    page.wait(lambda: page.texts("#tree button"))
    page["input[value='docs/contracts/acme.txt']"].click()
    page.ask("Doubt it")
    assert page.texts(".pointers .passage") == ["Acme signed in 2001."]
    page["#ask-all"].click()
    page.wait(lambda: not page.texts("#tree input:checked"))
    page["input[value='docs/staff/']"].click()
    assert not page["#result"].is_displayed() and page["#asking"].text == "Asking only docs/staff/"
    page.ask("When?")
    assert page["#answer h2"].text == "Not found" and page["#none"].text == "None of my files has it"
    page["#none"].click()
    page.wait(page["#download"].is_displayed)
    assert [(label["file"], label["kind"]) for label in downloaded(page, tmp_path)] == [
        ("docs/staff/parking.md", "none")
    ]


def test_a_long_file_is_opened_in_parts_and_marked_at_its_own_offsets(page, write, monkeypatch, tmp_path):
    monkeypatch.setattr(browsing, "AROUND", 30)
    page.ask("When?", write("long.txt", text := "In 1932 it opened. 🌉 It stood for long. Then it fell."))
    page.wait(page["#later"].is_displayed)
    page["#later"].click()
    page.wait(page["#earlier"].is_displayed)
    save(page, typed="fell")
    assert downloaded(page, tmp_path)[0]["starts"] == [text.index("fell")]


def test_a_dropped_folder_is_read_as_a_command_would_read_it(page, write, tmp_path):
    for name in ("a/2001.txt", "b/2002.md", ".git/2003.txt", "b/2004.exe"):
        write(f"papers/{name}", f"In {name[-8:]}")
    drag = {"x": 50, "y": 50, "data": {"items": [], "files": [str(tmp_path / "papers")], "dragOperationsMask": 1}}
    for step in ("dragEnter", "dragOver", "drop"):
        page.execute_cdp_cmd("Input.dispatchDragEvent", {"type": step, **drag})
    page.wait(lambda: page["#status"].text.startswith("Left out 2 files"))
    page.ask("Doubt it")
    assert sorted(page.texts(".pointers cite")) == [
        f"papers/{name}, confidence 0.20" for name in ("a/2001.txt", "b/2002.md")
    ]


def test_files_add_up_and_each_label_names_its_file_and_can_be_removed(page, notes, write):
    page.ask("When?", notes)
    page[".right"].click()
    page.add(write("other.txt", "In 2001."))
    assert page["#asking"].text == "Asking notes.txt, other.txt" and not page["#result"].is_displayed()
    page["[aria-label='Remove notes.txt']"].click()
    page.ask("When?")
    page[".right"].click()
    assert page.texts("#list cite") == ["other.txt", "notes.txt"] and page["#marked"].text == "Marked: 2001"
    page["#list button"].click()
    assert not page["#marked"].text and page.switch_to.active_element == page["#list button"]


def test_asking_and_correcting_need_only_the_keyboard(page, notes):
    def press(*keys, until=None):
        for _ in range(20):
            if until is None or page.switch_to.active_element == page[until]:
                return ActionChains(page).send_keys(*keys).perform()
            ActionChains(page).send_keys(Keys.TAB).perform()
        pytest.fail(f"Tab never reaches {until}")

    page.add(notes)
    press("How much?", Keys.ENTER)
    page.wait(page["#viewer"].is_displayed)
    press(Keys.SPACE, until=".right")
    assert page["#list b"].text == "1932"
    press("GREEN", Keys.ENTER, until="#words")
    press(Keys.TAB, Keys.ENTER)
    assert page["#corrected"].text == f"Saved in notes.txt: {LAST}"
    press(Keys.ENTER, until="#list button")
    assert not page["#labels"].is_displayed() and page.switch_to.active_element == page["#question"]


def test_a_dropped_files_text_and_name_stay_text(page):
    markup = """<img src="x" onerror=document.title='ran'><b>bold"""
    drop = """const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([arguments[0]], arguments[1]));
    document.body.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true, cancelable: true}));"""
    page.execute_script(drop, f"In 1932 {markup}", f"{markup}.txt")
    page.ask(markup)
    page[".right"].click()
    page.wait(page["#viewer"].is_displayed)
    shown_in = ("#asking", ".passage", "cite", "#opened", "#text", "#tree", "#list")
    assert all(markup in page[selector].text for selector in shown_in)
    assert page.texts("img") == [] and page.texts("b") == ["1932"] and page.title == "ReflectNet"


def test_it_fills_a_desk_screen_and_on_a_phone_nothing_runs_off_the_side(page, write):
    page.ask("Is " + "long" * 40, write(f"{'long' * 30}.txt", f"In 1932 {'wide' * 100}"))
    page[".right"].click()
    page.wait(page["#viewer"].is_displayed)
    assert page["main"].size["width"] > 1300 and page["#reading"].location["y"] == page["#result"].location["y"]
    page.resize(320, 640)
    assert page.execute_script("return document.documentElement.scrollWidth") == 320


def test_an_abstention_and_a_refusal_say_why(page, notes, write):
    page.ask("When?")
    assert "drop a file first" in page["#status"].text
    page.ask("  ")
    assert page["#status"].text == "Type a question first."
    page.ask("When?", write("broken.pdf", "%PDF-1.7 cut"))
    assert page["#status"].text.startswith("broken.pdf: ") and not page["#result"].is_displayed()
    page.ask("Doubt it", notes)
    assert (page["#answer h2"].text, page["#guess h3"].text) == ("Not sure", "Best guess: 1932")
    assert page["#why"].text.startswith("The best guess has confidence 0.20, and needs 0.50. Check it")
    assert page[".notice"].text.startswith("Left out broken.pdf: ")
    page.ask("Junk")
    assert page["#answer h2"].text == "Not found" and "search for them" in page["#why"].text
    assert page.texts("#answer mark, #guess") == [] and page.texts("#answer .passage") == [FIRST]


def test_closest_passages_and_disagreeing_files_are_shown_as_text_and_not_as_answers(page, notes, write, tmp_path):
    page.ask("Doubt it", notes, write("other.txt", markup := "In 2001 <b>it</b> closed."))
    assert page.texts(".pointers .passage") == [FIRST, markup]
    assert page.texts(".pointers cite") == ["notes.txt, confidence 0.20", "other.txt, confidence 0.20"]
    select(page, ".pointers li:last-child .passage", "closed")
    save(page)
    [label] = downloaded(page, tmp_path)
    assert (label["file"], label["also_files"], label["answers"]) == ("other.txt", ["notes.txt"], ["closed"])

    page.ask("Dispute it")
    assert page.texts("#answer h2") == ["The files disagree"] and page.texts(".says") == ["Says: 1932", "Says: 2001"]
    assert page.texts("#answer :is(mark, meter, b)") == []
    page.ask("When?")
    assert page.texts("#answer .pointers") == [] and page.get_log("browser") == []


def test_the_token_is_asked_for_once_and_outlasts_a_reload(page, start, company):
    page.visit(start(index=company, access=Access(token="s3cret")))
    page.wait(lambda: page["#unlisted"].text == "The token is missing or wrong.")
    page.switch_to.active_element.send_keys("s3cret", Keys.TAB)
    page.wait(lambda: page.texts("#tree button"))
    page.refresh()
    page.wait(lambda: page.texts("#tree button"))
    page.ask("When?")
    assert page["#answer cite"].text == "docs/contracts/acme.txt"


def test_the_form_of_the_docs_works_as_it_is_filled_in(page, start, scripted, company):
    page.get(f"{start(index=company).base_url}/docs#/default/ask_ask_post")
    page.wait(lambda: page.texts(".try-out__btn"))
    Select(page[".body-param-content-type select"]).select_by_value("multipart/form-data")
    page[".try-out__btn"].click()
    page.wait(lambda: page.texts(".execute"))
    page[".execute"].click()
    page.wait(lambda: page.texts(".live-responses-table .response .response-col_status"))
    assert re.search(r'"text": "2001"', page[".live-responses-table"].text)
    assert scripted.batches == [(["When was the bridge opened?"], {})]


@pytest.mark.parametrize(("path", "sign"), [("", "#sources"), ("docs", ".opblock-post")])
def test_the_page_and_the_docs_load_nothing_from_elsewhere(page, path, sign):
    home = page.current_url
    page.get(home + path)
    page.wait(lambda: page.texts(sign))
    loaded = page.execute_script("return performance.getEntriesByType('resource').map((entry) => entry.name)")
    assert loaded and all(url.startswith(home) for url in loaded)
    assert page.get_log("browser") == []  # whatever the content policy blocks is logged
