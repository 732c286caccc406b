"""Stage one, with tiny networks that take the path of the package's own."""

import random
from dataclasses import replace

import numpy as np
import pytest
import torch
from transformers import AutoModelForSeq2SeqLM

from reflectnet import Reader, parse
from reflectnet.methods.base import Question
from reflectnet.methods.effort import BALANCED, FAST
from reflectnet.models.embedder import Embedder
from reflectnet.models.judge import Judge, Judgement, Quiz
from reflectnet.models.pretrained import Source
from reflectnet.models.ranker import Ranker
from reflectnet.models.runtime import Runtime
from reflectnet.reading import driver
from reflectnet.reading.predictor import Predictor
from reflectnet.retrieval.collection import InMemory
from tests.builders import CPU, arbitrary_text

CLAUSES = ["Invoices go out monthly.", "The notice period is 14 days.", "Disputes go to court.", "Data stays here."]


def file(name, *sections):
    text = "".join(f"# Part {number}\n\n{section}\n\n" for number, section in enumerate(sections))
    return replace(parse(text, "markdown"), source=name)


@pytest.fixture(scope="module")
def predictor(like_shipped):
    return Predictor(like_shipped(), CPU, frozen=True)


UNSCREENED = replace(BALANCED, screens=False)


@pytest.fixture
def propose(predictor):
    def proposed(question, documents, effort=UNSCREENED):
        [[(prepared, candidates)]] = driver.propose(predictor.method, [Question(question, InMemory(documents))], effort)
        return prepared.selection.sources, candidates

    return proposed


@pytest.fixture
def judged(monkeypatch):
    """The ranker likes any text on notice. The judge is sure of those that have "days". Gives the texts it has read."""
    texts = []

    def judge(self, pairs):
        texts.extend(text for _, text in pairs)
        return [Judgement(np.ones(32, np.float32), 5.0 if "days" in text else -5.0) for _, text in pairs]

    monkeypatch.setattr(Judge, "judge", judge)
    monkeypatch.setattr(Ranker, "__call__", lambda _, asked, batch: np.float32([5 * ("notice" in t) for t in batch]))
    return texts


def test_a_chunk_is_read_after_its_file_and_headings_and_the_judge_stops_when_sure(propose, judged):
    _, candidates = propose("How long is the notice period?", [file("docs/Initech_contract.md", *CLAUSES)])
    assert judged == ["Initech contract > Part 1. The notice period is 14 days."]
    assert len({candidate.chunk for candidate in candidates}) == 3
    assert all(any(candidate.state) == candidate.features["is_judged"] for candidate in candidates)


def test_a_judge_that_is_not_sure_reads_on(propose, judged):
    propose("How long is the notice?", [file("a.md", *(f"A notice of kind {kind}." for kind in "abcdef"))])
    assert len(judged) == BALANCED.judged_chunks


def test_a_copy_in_another_file_is_judged_too_as_it_may_disagree(propose, judged):
    files = [file(f"{name}.md", f"The notice period for all staff here is {days} days.") for name, days in ["a1", "b2"]]
    propose("How long is the notice period?", files)
    assert len(judged) == 2


def test_a_closed_question_is_checked_even_where_the_judge_saw_no_answer(propose, judged):
    _, candidates = propose("Is there a notice?", [file("a.md", "No notice is needed.")])
    assert [candidate.features["is_checked"] for candidate in candidates] == [1, 1]


@pytest.fixture
def screened(like_shipped, judged):
    """A screen that goes by the ranker, whose logit is 5 for a text on notice and else 0. Gives the candidates."""

    def proposed(question, documents, hopeless, sure, answer_logit=0.0, doubts=()):
        model = like_shipped()
        lines = {"chunk": {"weights": {"ranker_logit": 1}, "bias": 0}, "answer": {"weights": {}, "bias": answer_logit}}
        model.settings = {"screen": lines | {"hopeless": hopeless, "sure": sure, "doubts": doubts}}
        method = Predictor(model, CPU, frozen=True).method
        [[(_, candidates)]] = driver.propose(method, [Question(question, InMemory(documents))], BALANCED)
        return candidates

    return proposed


def is_any_checked(candidates):
    return any(candidate.features["is_checked"] for candidate in candidates)


def test_the_judge_reads_only_what_the_screen_leaves_in_doubt(screened, judged):
    files = [file("a.md", "A notice is a letter.", "Invoices go out monthly.", "A notice is signed.")]
    assert len({candidate.chunk for candidate in screened("What is a notice?", files, hopeless=6, sure=9)}) == 3
    assert not judged
    screened("What is a notice?", files, hopeless=2, sure=9)
    assert len(judged) == 2 and all("notice" in text for text in judged)


def test_a_chunk_that_the_screen_is_sure_of_is_checked_unless_its_answer_is_sure_too(screened, judged):
    files = [file("a.md", *CLAUSES)]
    assert is_any_checked(screened("How long is the notice?", files, hopeless=-1, sure=4))
    assert not is_any_checked(screened("How long is the notice?", files, hopeless=-1, sure=4, answer_logit=4))
    assert is_any_checked(screened("Is there a notice?", files, hopeless=-1, sure=4, answer_logit=4))
    assert not judged


def test_the_screen_is_never_sure_where_a_word_of_the_question_is_nowhere(screened, judged):
    files = [file("a.md", "The notice period is 14 days.")]
    screened("What is the notice period?", files, hopeless=-1, sure=4, doubts=["collection_lacks_terms"])
    assert not judged
    screened("What is the notice fee?", files, hopeless=-1, sure=4, doubts=["collection_lacks_terms"])
    assert len(judged) == 1


def test_a_sure_screen_does_not_spare_the_judge_a_copy_that_may_disagree(screened, judged):
    files = [file(f"{name}.md", f"The notice period for all staff here is {days} days.") for name, days in ["a1", "b2"]]
    screened("How long is the notice period?", files, hopeless=-1, sure=4)
    assert len(judged) == 2


def test_the_number_that_opens_a_clause_is_never_proposed_as_the_answer(propose, judged):
    numbers = [f"1.{number}" for number in range(1, 9)]
    contract = parse(
        "\n\n".join(f"{number} The parties shall pay the agreed fees promptly." for number in numbers), "text"
    )
    _, candidates = propose("What is the cap?", [contract], replace(UNSCREENED, answers=5, judged_chunks=8))
    assert candidates and {text for candidate in candidates for text in candidate.texts}.isdisjoint(numbers)


def test_fast_does_not_embed_a_long_page(propose, judged, monkeypatch):
    embedded = []
    monkeypatch.setattr(Embedder, "passages", lambda _, texts: embedded.extend(texts) or np.ones((len(texts), 2), "f"))
    monkeypatch.setattr(Embedder, "question", lambda *_: np.ones(2, "f"))
    page = file("a.md", *(f"Lake {number} froze." for number in range(200)))
    propose("Which lake froze?", [page], FAST)
    assert len(embedded) < 10
    propose("Which lake froze?", [page])
    assert len(embedded) > 200


def test_fast_never_asks_the_judge(propose, judged):
    _, candidates = propose("How long is the notice period?", [file("a.md", *CLAUSES)], FAST)
    assert candidates and not judged


@pytest.mark.parametrize("path", ["Initech contract.md", "Initech/contract.md", "contract 40.md"])
@pytest.mark.parametrize("typed", ["Initech", "initech"])
def test_among_many_like_files_the_one_that_is_named_is_judged_first(propose, judged, path, typed):
    others = [file(f"contract {n}.md", "It is with a firm.", f"The notice period is {n} days.") for n in range(40)]
    opening = "It is with a firm." if "Initech" in path else "It is with Initech."
    named = file(path, opening, "The notice period is 99 days.")
    sources, candidates = propose(f"How long is the notice period for {typed}?", [*others, named])
    assert "99 days" in judged[0] and len(judged) == 1
    assert all((sources[each.document] != path) == each.features["other_file_has_name"] for each in candidates)


def test_a_code_that_no_file_has_is_a_feature(propose, judged):
    files = [file("VX-210.md", "The notice light blinks for 3 days.")]
    for code, is_lacking in (("VX-210", False), ("VX-210-S", True)):
        _, candidates = propose(f"How long is the notice on the {code}?", files)
        assert {candidate.features["file_lacks_code"] for candidate in candidates} == {is_lacking}


@pytest.mark.parametrize(
    ("question", "types"),
    [("Is there a notice period?", {"YES", "NO"}), ("How do I give notice?", {"LONG_ONLY"})],
)
def test_the_form_of_the_question_decides_what_is_proposed(propose, judged, question, types):
    _, candidates = propose(question, [file("a.md", CLAUSES[1])])
    assert {candidate.answer.type.name for candidate in candidates} == types


def test_every_answer_lies_in_its_chunk_and_has_every_feature_whatever_the_text(propose, predictor):
    rng = random.Random(0)
    table = "| Room | Seats |\n|---|---|\n" + "| Aspen, east | 12 |\n" * 40
    for _ in range(12):
        sections = [arbitrary_text(rng, 300), table, " ".join(rng.choices(CLAUSES, k=rng.randint(1, 60)))]
        _, candidates = propose(f"what {arbitrary_text(rng, 10)}", [file("a.md", *rng.sample(sections, 2))])
        assert candidates
        for candidate in candidates:
            chunk = candidate.chunk.span
            assert all(chunk.start <= span.start < span.end <= chunk.end for span in candidate.answer.short)
        assert predictor.runner.reflection.scorer.columns([each.features for each in candidates]).isfinite().all()


def test_neither_the_order_of_files_nor_other_questions_change_an_answer(predictor):
    reader = Reader(predictor)
    files = [file(f"{name}.md", *(f"{name}: {clause}" for clause in CLAUSES)) for name in "abc"]
    questions = ["How long is the notice period?", "Where do disputes go?", "Is data moved?"]
    together = reader.ask(questions, files, always_answer=True)
    for question, answer in zip(questions, together, strict=True):
        alone = reader.ask(question, files[::-1], always_answer=True, top_k=3)
        assert (alone.source, alone.spans) == (answer.source, answer.spans)
        assert alone.confidence == pytest.approx(answer.confidence, abs=1e-4)


def test_the_judge_gives_what_transformers_own_forward_pass_does(checker, device):
    judge = Judge(Source(str(checker)), Runtime(device))
    network = AutoModelForSeq2SeqLM.from_pretrained(checker).to(device)
    pairs = [("who", "A short text."), ("when was it", "A text that is a good deal longer than the first one is.")]
    for (question, text), judgement in zip(pairs, judge.judge(pairs), strict=True):
        prompt = f'{text}\nDoes that passage have the information to answer the question "{question}"?'
        ids = torch.tensor([judge._tokenizer.encode(f"{prompt}\nOPTIONS:\n- no\n- yes").ids], device=device)
        output = network(ids, decoder_input_ids=ids.new_ones(1, 1), output_hidden_states=True)
        assert judgement.state == pytest.approx(output.decoder_hidden_states[-1][0, 0].tolist(), abs=1e-4)

    [likelihoods] = judge.check([Quiz("is it", "It is.", ("yes", "not at all"), wants_yes_no=True)])
    ids = torch.tensor([judge._tokenizer.encode("It is. Question: is it Yes or no?").ids], device=device)
    for answer, likelihood in likelihoods.items():
        labels = torch.tensor([judge._tokenizer.encode(answer).ids], device=device)
        assert likelihood == pytest.approx(-network(ids, labels=labels).loss.item() * labels.numel(), abs=1e-3)
