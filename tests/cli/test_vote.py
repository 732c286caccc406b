import json
import random
from pathlib import Path

import pytest

from reflectnet.config import load_config
from reflectnet.datasets import kaggle, leaderboard, read_examples
from reflectnet.documents.annotation import Annotation, Span
from reflectnet.methods import windowed
from tests.builders import SAMPLE_DEV, SHARED, needs_shared, tiny_settings, write_lines

NAMES = ["Anna", "Berg", "Carl", "Dorn", "Eva"]
PASSAGE = "Anna and Berg built it, and Carl paid. Dorn saw Eva and then Anna."


def question(name, spans=(), number="", year="", validated=()):
    def answer(spans, number="", year=""):
        return {"number": number, "date": {"day": "", "month": "", "year": year}, "spans": list(spans)}

    fields = {"answer": answer(spans, number, year), "validated_answers": list(map(answer, validated))}
    return {"query_id": name, "question": f"Who is {name}?", **fields}


def write(path, content):
    path.write_text(json.dumps(content, indent=1))
    return path


def write_drop(path, questions):
    return write(path, {"p": {"passage": PASSAGE, "qa_pairs": questions}})


@pytest.fixture
def drop(tmp_path):
    questions = [question("one", ["Anna"]), question("two", ["Carl", "Berg"]), question("absent", ["Zoë"])]
    return write_drop(tmp_path / "drop.json", [*questions, question("sum", number="3"), question("day", year="1932")])


def test_drop_gives_its_span_questions_with_their_answers_placed(drop, tmp_path):
    whole = Span(0, 17)
    assert [(item.id, item.annotations) for item in read_examples([drop])] == [
        ("one", (Annotation(whole, (Span(0, 1),)), Annotation(whole, (Span(15, 16),)))),
        ("two", (Annotation(whole, (Span(2, 3), Span(7, 8))),)),
        ("absent", (Annotation(),)),
    ]
    [unlabelled] = read_examples([write_drop(tmp_path / "test.json", [question("new")])])
    assert (unlabelled.annotations, unlabelled.texts) == ((), None)


def test_evaluate_scores_drop_by_kind_and_says_what_it_left_out(command, drop, tmp_path):
    path = write(tmp_path / "p.json", {"one": "Anna", "two": ["Berg"], "absent": [""], "sum": "3"})
    assert json.loads(command("evaluate", drop, "--predictions", path, "--json").out) == {
        "exact_match": pytest.approx(1 / 3),
        "f1": 0.5,
        "questions": 3,
        "multi_span": {"exact_match": 0, "f1": 0.5, "questions": 1},
        "single_span": {"exact_match": 0.5, "f1": 0.5, "questions": 2},
        "left_out": {"number": 1, "date": 1},
    }


@needs_shared
def test_drops_own_files_are_read():
    counts = [len(list(read_examples([SHARED / "drop" / name]))) for name in ("dev-sample.json", "train-sample.json")]
    assert counts == [17, 102]


def test_members_train_on_single_spans_share_a_store_continue_and_can_vote(
    command, encoders, drop, tmp_path, monkeypatch
):
    trained, original = [], windowed.WindowSampler

    def watch(store, questions, *rest):
        trained.append([store.id(index) for index in questions])
        return original(store, questions, *rest)

    monkeypatch.setattr(windowed, "WindowSampler", watch)
    settings = tiny_settings(encoders("bert"), tmp_path / "m", data__train=drop, data__dev=drop)
    settings += ["--encoder", encoders("bert"), "--encoder", encoders("roberta")]
    first = command("members", *settings, "--seeds", 1).out.split()
    files = command("members", *settings, "--seeds", 2).out.split()
    assert trained == [["one"]] * 4 and files[:2] == first and len(set(files)) == 4
    assert len(list(tmp_path.glob("m/cache/tokens/*.arrow"))) == 2  # one for each tokenizer
    assert leaderboard.read(tmp_path / files[0]) != leaderboard.read(tmp_path / files[2])

    command("vote", drop, *files, "--output", tmp_path / "v.json")
    assert list(json.loads((tmp_path / "v.json").read_text())) == ["one", "two", "absent"]
    for path in (tmp_path / "v.json", files[0]):
        assert "multi_span" in command("evaluate", drop, "--predictions", path).out


def test_members_of_several_recipes_keep_their_own_settings_and_share_the_overrides(command, encoder, drop, tmp_path):
    recipes = [write(tmp_path / "a.yaml", {"encoder": str(encoder), "mrc": {"epochs": 1}}), "configs/drop-bidaf.yaml"]
    shared = [f"output={tmp_path / 'm'}", f"data.train={drop}", f"data.dev={drop}", f"word_vectors={encoder}"]
    files = command("members", *recipes, *shared, "--seeds", 1).out.split()
    assert [load_config(Path(name).with_suffix("") / "config.yaml").mrc.epochs for name in files] == [1, 12]
    assert "Two members would both be" in command("members", *recipes, *shared, "--encoder", "qanet", fails=True).error


def test_members_neither_replace_a_file_of_the_users_nor_pass_over_changed_data(command, encoder, drop, tmp_path):
    settings = [*tiny_settings(encoder, tmp_path / "m", data__train=drop, data__dev=drop), "--seeds", 1]
    [made] = map(Path, command("members", *settings).out.split())
    predictions = made.read_bytes()
    made.write_text("my notes")
    assert "not an earlier prediction file" in command("members", *settings, fails=True).error
    assert made.read_text() == "my notes"
    made.write_bytes(predictions)
    write_drop(drop, [question("another")])
    assert "has changed since this run began" in command("members", *settings, fails=True).error


def test_vote_takes_the_papers_rule_by_name(command, tmp_path):
    source = write_drop(tmp_path / "drop.json", [question("q")])
    members = [write(tmp_path / f"m{at}.json", {"q": name}) for at, name in enumerate(["Berg", "Carl", "Carl", "Carl"])]
    for options, expected in [((), ["Carl"]), (("--rule", "paper"), ["Berg", "Carl"])]:
        command("vote", source, *members, "--upper", 0.75, "--output", tmp_path / "v.json", *options)
        assert json.loads((tmp_path / "v.json").read_text()) == {"q": expected}


def test_train_too_keeps_to_drops_single_span_questions_and_predict_writes_lists(
    command, encoder, drop, tmp_path, monkeypatch
):
    trained, original = [], windowed.WindowSampler
    monkeypatch.setattr(windowed, "WindowSampler", lambda *given: trained.append(given[1]) or original(*given))
    command("train", *tiny_settings(encoder, tmp_path / "run", data__train=drop, data__dev=drop, data__holdout=0))
    assert trained == [[0]]
    command("predict", drop, "--model", tmp_path / "run/model", "--output", tmp_path / "p.json")
    assert [type(spans) for spans in json.loads((tmp_path / "p.json").read_text()).values()] == [list] * 3


def test_vote_writes_the_format_that_goes_with_its_input(command, finished_run, tmp_path):
    source = write_lines(tmp_path / "a.jsonl", [{"id": 1, "question": "who", "context": PASSAGE}])
    members = [write(tmp_path / f"{name}.json", {"1": name}) for name in ("Berg", "Carl")]
    command("vote", source, *members, "--output", tmp_path / "v.json", "--rule", "consensus")
    assert json.loads((tmp_path / "v.json").read_text()) == {"1": "Berg, Carl"}
    command("vote", source, *members, "--output", tmp_path / "v.json", "--lower", 0.6)
    assert json.loads((tmp_path / "v.json").read_text()) == {"1": ""}

    own = finished_run / "predictions.json"
    for name, form in (("nq.json", leaderboard), ("nq.csv", kaggle)):
        command("vote", SAMPLE_DEV, own, own, "--output", tmp_path / name)
        for a, b in zip(form.read(tmp_path / name), leaderboard.read(own), strict=True):
            assert len(b.answer.short) > 1 or a[:2] == b[:2]


@pytest.fixture
def scattering(tmp_path):
    """Five members agree, but for one stray, where there is one answer; and scatter where there are two."""
    rng, members, parts = random.Random(0), [{} for _ in range(5)], {"tune": [], "new": []}
    for number in range(160):
        name, (a, b, c) = f"q{number}", rng.sample(NAMES[1:], 3)
        is_multi = number % 4 < 2
        answers = [a, a, a, b, b] if is_multi else [a, a, a, a, c]
        for member, answer in zip(members, rng.sample(answers, 5), strict=True):
            member[name] = answer
        parts["tune" if number % 2 else "new"].append(question(name, [a, b] if is_multi else [a]))
    files = {name: write_drop(tmp_path / f"{name}.json", questions) for name, questions in parts.items()}
    return files, [write(tmp_path / f"m{number}.json", member) for number, member in enumerate(members)]


def test_tuning_and_the_gate_drop_the_stray_answers_that_the_plain_rule_keeps(command, scattering, tmp_path):
    files, members = scattering

    def exact(*options):
        command("vote", files["new"], *members, "--output", tmp_path / "v.json", *options)
        figures = json.loads(command("evaluate", files["new"], "--predictions", tmp_path / "v.json", "--json").out)
        return figures["multi_span"]["exact_match"], figures["single_span"]["exact_match"]

    assert exact("--rule", "consensus") == exact("--rule", "paper") == (1, 0)
    assert exact() == (0, 1)  # no question is worded as if it wanted several
    assert exact("--tune", files["tune"], "--no-gate") == exact("--tune", files["tune"]) == (1, 1)


def test_where_the_votes_look_alike_the_gate_goes_by_the_questions_words(command, tmp_path):
    parts = {"tune": [], "new": []}
    for number in range(80):
        text, spans = ("which people", ["Berg", "Dorn"]) if number % 4 < 2 else ("which person", ["Berg"])
        parts["tune" if number % 2 else "new"].append(question(f"q{number}", spans) | {"question": text})
    tune, new = (write_drop(tmp_path / f"{name}.json", questions) for name, questions in parts.items())
    votes = [{f"q{number}": name for number in range(80)} for name in ("Berg", "Berg", "Dorn")]
    members = [write(tmp_path / f"m{number}.json", member) for number, member in enumerate(votes)]
    command("vote", new, *members, "--output", tmp_path / "v.json", "--tune", tune)
    assert list(json.loads((tmp_path / "v.json").read_text()).values()) == [["Berg", "Dorn"], ["Berg"]] * 20
    few = write_drop(tmp_path / "few.json", parts["tune"][:4])
    for options in (("--tune", tune, "--no-gate"), ("--tune", tune, "--rule", "paper"), ("--tune", few)):
        command("vote", new, *members, "--output", tmp_path / "v.json", *options)
        assert len(set(map(tuple, json.loads((tmp_path / "v.json").read_text()).values()))) == 1


def test_the_gate_cuts_an_answer_that_all_agree_on_only_where_several_are_asked_for(command, tmp_path):
    parts, both = {"tune": [], "new": []}, "Berg and Dorn"
    for number in range(80):
        text, spans = ("which people", ["Berg", "Dorn"]) if number % 4 < 2 else ("which firm", [both])
        parts["tune" if number % 2 else "new"].append(question(f"q{number}", spans) | {"question": text})
    passages = {name: {"p": {"passage": f"{both} built it.", "qa_pairs": own}} for name, own in parts.items()}
    tune, new = (write(tmp_path / f"{name}.json", content) for name, content in passages.items())
    members = [write(tmp_path / f"m{at}.json", {f"q{number}": both for number in range(80)}) for at in range(2)]
    command("vote", new, *members, "--output", tmp_path / "v.json", "--tune", tune, "--gate")
    assert list(json.loads((tmp_path / "v.json").read_text()).values()) == [["Berg", "Dorn"], [both]] * 20


def test_mistakes_are_named(command, scattering, drop, tmp_path):
    files, members = scattering
    far = {"example_id": "q0", "short_answers": [{"start_token": 90, "end_token": 91}]}
    far = write(tmp_path / "far.json", {"predictions": [far | {"long_answer_score": 0, "short_answers_score": 0}]})
    few = write_drop(tmp_path / "few.json", [question("q1", ["Anna"])])
    for arguments, message in [
        ((drop, *members), "m0.json: no prediction for the id one"),
        ((files["new"], far), "far.json: the answer to q0 is not among the words"),
        ((files["new"], *members, "--upper", 4), "Thresholds are shares"),
        ((files["new"], *members, "--upper", 0.4), "Thresholds are shares"),
        ((files["new"], *members, "--gate"), "Name held-out ones with --tune"),
        ((files["new"], *members, "--tune", files["new"]), "q0 is also among those of --tune"),
        ((files["new"], *members, "--tune", few, "--gate"), "but there are 1 and 0"),
    ]:
        assert message in command("vote", *arguments, "--output", tmp_path / "v.json", fails=True).error
    assert "is also an input" in command("vote", drop, *members, "--output", members[0], fails=True).error
