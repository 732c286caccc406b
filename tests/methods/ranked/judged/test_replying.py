"""From scored candidates to the reply, and what the policy lets through."""

import math
import random

from reflectnet.datasets.example import Label
from reflectnet.documents.annotation import Annotation, Span
from reflectnet.methods.base import Quotation, Scored
from reflectnet.methods.ranked.judged.features import NameFeatures
from reflectnet.methods.ranked.judged.replying import ChunkCandidate, replies
from reflectnet.reading.calibrating import Answered, refit
from reflectnet.reading.labelling import Truth
from reflectnet.reading.policy import Policy
from reflectnet.scoring.calibration import Calibration, Calibrator

SURE, UNSURE = 4.0, -2.0
CALIBRATION = Calibration(given=Calibrator(fitted=True, spread=(0.99, 0.9, 0.6, 0.2), yes_no=((3.0, 0.9),)))


def scored(said, long, short, document=0, start=0, text=None, features=(), **fields):
    chunk = Quotation(Span(start, start + 20), text or f"Clause {start} of file {document} says {said}.")
    is_yes_no = said in ("yes", "no")
    spans = () if is_yes_no else (Span(start + len(said), start + len(said) + 1),)
    answer = Annotation(chunk.span, spans, said.upper() if is_yes_no else "NONE")
    named = dict.fromkeys(NameFeatures._fields, 0.0) | dict(features)
    candidate = ChunkCandidate(answer, document, [said], 0.0, named, is_judged_as_given=True, chunk=chunk, **fields)
    return Scored.from_outputs(candidate, [long, short])


def given(answers, **options):
    verdict = Policy(**options).most_that_is_sure(CALIBRATION, replies(answers, 1)[0])
    return (verdict.answer.type.name, verdict.texts[0]) if verdict.confidence.suffices else None


def test_the_reply_is_the_most_that_is_sure():
    assert given([scored("30 days", SURE, SURE)]) == ("SINGLE_SPAN", "30 days")
    assert given([scored("30 days", SURE, UNSURE)]) == ("LONG_ONLY", "Clause 0 of file 0 says 30 days.")
    assert given([scored("30 days", UNSURE, UNSURE)]) is None


def test_a_higher_precision_turns_a_short_answer_into_its_passage():
    answers = [scored("30 days", 6.0, 1.5)]
    assert given(answers)[0] == "SINGLE_SPAN"
    assert given(answers, precision=0.97)[0] == "LONG_ONLY"


def test_a_yes_that_is_not_sure_enough_gives_the_deciding_sentences():
    assert given([scored("yes", SURE, 2.0), scored("no", SURE, UNSURE)])[0] == "LONG_ONLY"
    assert given([scored("yes", SURE, UNSURE), scored("no", SURE, SURE)]) == ("NO", "no")


def test_a_no_must_be_surer_than_a_span():
    assert replies([scored("30 days", SURE, 1.0)], 1)[0].answer.has_short
    assert not replies([scored("no", SURE, 1.0)], 1)[0].answer.has_short


def test_a_caller_who_needs_a_span_never_gets_the_passage_instead():
    [reply] = replies([scored("30 days", SURE, UNSURE, wants_span=True)], 1)
    assert (reply.texts, reply.given, reply.passage) == (["30 days"], UNSURE, None)


def test_files_that_disagree_are_both_shown_and_neither_is_the_answer():
    answers = [scored("9", UNSURE, UNSURE, 0, 40), scored("14 days", SURE, SURE), scored("28 days", 3.0, 3.0, 1)]
    [reply] = replies(answers, 1)
    assert reply.contradiction.texts == ["28 days"]
    assert [passage.document for passage in reply.closest] == [0, 1, 0]
    assert given(answers) is None
    assert given(answers, always_answer=True) == ("SINGLE_SPAN", "14 days")


def test_copies_of_a_text_with_other_figures_disagree_even_with_no_short_answer():
    text = "To leave the firm you write to your manager, and then you work for {} more days."
    answers = [scored("write", SURE, UNSURE, n, text=text.format(days)) for n, days in enumerate([14, 28])]
    assert given(answers) is None


def test_a_file_that_lacks_the_code_or_among_twins_the_name_never_answers_however_sure_the_scorer_is():
    assert not given([scored("9 kg", 9.0, 9.0, features={"file_lacks_code": 1})])
    assert not given([scored("9 kg", 9.0, 9.0, features={"file_lacks_name": 1, "twin": 0.8})])
    assert given([scored("9 kg", 9.0, 9.0, features={"file_lacks_name": 1, "twin": 0.1})])


def test_files_that_agree_or_an_unlikely_rival_are_no_conflict():
    best = scored("14 days", SURE, SURE)
    assert given([best, scored("14 days of notice", 3.0, 3.0, 1)])
    assert given([best, scored("28 days", UNSURE, UNSURE, 1)])


def test_asking_for_more_never_changes_the_first_and_the_closest_are_the_best_three_passages():
    rng = random.Random(0)
    for _ in range(200):
        answers = [
            scored("x" * length, rng.gauss(0, 3), rng.gauss(-1, 3), start=30 * chunk)
            for chunk in range(rng.randint(1, 5))
            for length in range(1, rng.randint(2, 4))
        ]
        [first] = replies(answers, 1)
        assert replies(answers, 4)[0] == first
        logits = [passage.given for passage in first.closest]
        assert logits == sorted(logits, reverse=True) and logits[0] >= first.given > -math.inf
        assert len(logits) == min(len({answer.candidate.chunk.span for answer in answers}), 3)
        assert not any(passage.answer.has_short for passage in first.closest)


def test_the_threshold_holds_for_passages_alone_however_many_sure_spans_there_are():
    rng = random.Random(0)

    def answered(long, short):
        is_right = rng.random() < 1 / (1 + math.exp(-max(long, short)))
        label = Label("span", (("30 days",),)) if is_right else Label("none")
        return Answered(Truth((), label), replies([scored("30 days", long, short)], 1)[0])

    passages = [answered(rng.uniform(-2, 2), -5) for _ in range(1500)]
    calibrator = refit(Calibration(), [*passages, *(answered(5, 5) for _ in range(1500))]).given
    kept = [each for each in passages if calibrator.confidence(each.best.given) >= calibrator.threshold_for(0.8)]
    assert 0.76 <= sum(each.truth.has_long for each in kept) / len(kept) <= 0.85
