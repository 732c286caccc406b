from types import SimpleNamespace

import numpy as np
import pytest
import torch

from reflectnet.datasets.example import Label
from reflectnet.documents.annotation import Annotation, Span
from reflectnet.methods.base import Candidate, Quotation, Scored
from reflectnet.methods.effort import BALANCED
from reflectnet.models.scorer import Scorer
from reflectnet.reading.calibrating import Answered
from reflectnet.reading.labelling import Truth
from reflectnet.scoring.calibration import Calibration, Calibrator
from reflectnet.scoring.nq import Outcome
from reflectnet.scoring.tally import Mark
from reflectnet.training.teaching.lessons import FOLDS, Lesson, Split
from reflectnet.training.teaching.scorer import tuned
from reflectnet.training.teaching.threshold import logit_shift, moved, shifted
from reflectnet.training.teaching.trials import Trial, best, recalibrated, scores
from reflectnet.training.teaching.variant import Variant

SPAN = Annotation(Span(0, 2), (Span(0, 1),))
PLAIN = Variant(None, BALANCED, None, Calibration(given=Calibrator(True, spread=(0.8,) * 50)))


def drawn(count, slope, intercept, seed=0):
    """Answers that are right as often as this line says."""
    random = np.random.default_rng(seed)
    logits = random.normal(0, 2, count)
    right = random.logistic(size=count) < slope * logits + intercept
    return [Outcome(True, True, *pair) for pair in zip(right.tolist(), logits.tolist(), strict=True)]


def trial(step, *guesses):
    """Each guess is whether it is right, and its confidence. It is given from an even chance on."""
    marks = [Mark(True, chance >= 0.5, right and chance >= 0.5, True, right, chance) for right, chance in guesses]
    return Trial(step, None, marks)


def answered(is_right, logit, answer=SPAN):
    scored = Scored(Candidate(answer, 0, [], 0, {}), logit, logit, logit)
    return Answered(Truth((answer if is_right else Annotation(),)), scored)


def with_new_threshold(answers, precision=0.8):
    return recalibrated("threshold", PLAIN, answers, np.arange(len(answers)) % FOLDS, precision)


def test_few_labels_move_only_the_intercept_and_only_part_of_the_way():
    fits = [moved(Calibrator(True), drawn(25, 1, -2, seed), with_slope=False) for seed in range(30)]
    assert {fit.slope for fit in fits} == {1.0}
    assert -1.6 < np.mean([fit.intercept for fit in fits]) < -0.8


@pytest.mark.parametrize("fitted", [True, False])
def test_many_labels_outweigh_the_old_calibration(fitted):
    fit = moved(Calibrator(fitted), drawn(5000, 0.5, -1), with_slope=fitted)
    assert fit.fitted and (fit.slope, fit.intercept) == pytest.approx((0.5, -1), abs=0.1)
    assert list(fit.spread) == sorted(fit.spread, reverse=True)
    assert fit.spread[25] == pytest.approx(fit.confidence(0), abs=0.02)


def test_labels_that_run_against_the_logits_cannot_turn_their_order_round():
    assert 0 < moved(Calibrator(True), drawn(5000, -1, 0), with_slope=True).slope < 0.1


def test_wrong_answers_of_yes_do_not_move_the_threshold_of_quotes():
    def taught(answers):
        given = with_new_threshold(answers).variant.calibration.given
        return given.slope, given.intercept, given.spread

    quotes = [answered(outcome.right, outcome.score) for outcome in drawn(40, 1, 1)]
    yeses = [answered(False, 2.0, Annotation(Span(0, 2), yes_no="YES"))] * 30
    assert taught(quotes + yeses) == taught(quotes)


def test_sure_and_right_scores_one_silence_nothing_and_sure_and_wrong_minus_one():
    marks = [*trial("before", (True, 1.0), (False, 1.0)).marks, Mark(True, False, False, False, False, None)]
    assert scores(marks).tolist() == [1, -1, 0]


def test_a_gain_within_chance_is_not_kept_and_one_file_is_one_piece_of_evidence():
    before = trial("before", *[(True, 0.4)] * 40)
    after = trial("scorer", *[(True, 0.9)] * 10, *[(True, 0.38)] * 30)
    assert best([before, after], np.arange(40), 0.8).step == "scorer"
    assert best([before, after], np.arange(40) // 10, 0.8).step == "before"
    assert best([before, before._replace(step="threshold")], np.arange(40), 0.8).step == "before"


@pytest.mark.parametrize(("lost", "kept"), [(0, "scorer"), (1, "before")])
def test_fewer_wrong_answers_do_not_pay_for_one_right_answer_less(lost, kept):
    before = trial("before", *[(True, 0.9)] * 20, *[(False, 0.9)] * 20)
    after = trial("scorer", *[(True, 0.4)] * lost, *[(True, 0.9)] * (20 - lost), *[(False, 0.1)] * 20)
    assert best([before, after], np.arange(40), 0.8).step == kept


@pytest.mark.parametrize(("precision", "kept"), [(0.75, "scorer"), (0.8, "before")])
def test_more_right_answers_count_only_at_the_precision_asked_for(precision, kept):
    before = trial("before", *[(True, 0.1)] * 30, *[(False, 0.1)] * 10)
    after = trial("scorer", *[(True, 0.75)] * 30, *[(False, 0.75)] * 10)
    assert best([before, after], np.arange(40), precision).step == kept


def test_a_model_that_almost_never_answers_is_not_kept():
    before = trial("before", *[(True, 0.9)] * 8, *[(False, 0.9)] * 92)
    after = trial("scorer", *[(True, 0.9)] * 8, *[(False, 0.1)] * 92)
    assert best([before, after], np.arange(100), 0.8).step == "before"


def test_a_threshold_reaches_the_precision_on_unseen_folds_and_still_answers():
    for seed in range(6):
        outcomes = drawn(200, 1, -0.5, seed)
        taught = with_new_threshold([answered(outcome.right, outcome.score) for outcome in outcomes])
        assert taught.reaches(0.8) and taught.right > sum(outcome.right for outcome in outcomes) / 3


def test_a_shifted_calibration_gives_as_many_answers_as_before():
    logits = [outcome.score for outcome in drawn(100, 1, 0)]
    old = [answered(True, logit) for logit in logits]
    new = [answered(True, logit / 3 - 4) for logit in logits]
    given_count = sum(mark.given for mark in PLAIN.marks(old, 0.8))
    calibrator = shifted(PLAIN.calibration.given, logit_shift(old, new, given_count))
    after = Variant(None, BALANCED, None, Calibration(given=calibrator))
    assert not any(mark.given for mark in PLAIN.marks(new, 0.8))
    assert sum(mark.given for mark in after.marks(new, 0.8)) == pytest.approx(given_count, abs=2) and given_count > 10


def test_a_reply_is_marked_as_ask_gives_it():
    chunk = Quotation(Span(0, 5), "It was opened in 1932")
    truth = Truth((), Label("span", (("1932",),)))
    passage = Scored(Candidate(Annotation(chunk.span), 0, [chunk.text], 0, {}, chunk=chunk), 3, -np.inf, 3)

    def mark(logit, contradiction=None):
        wrong_span = Candidate(SPAN, 0, ["It"], 0, {}, chunk=chunk)
        scored = Scored(wrong_span, 3, logit, logit, passage=passage, contradiction=contradiction)
        [found] = PLAIN.marks([Answered(truth, scored)], 0.8)
        return found.given, found.right, found.long_only

    assert mark(3) == (True, False, False)
    assert mark(1) == (True, True, True)
    assert mark(3, contradiction=passage) == (False, False, False)


def test_both_outputs_learn_from_a_wide_state_that_lies_far_from_the_unjudged_zero():
    random = np.random.default_rng(0)
    size = 1024
    mean = random.normal(0, 30, size)
    directions = random.normal(size=(2, size))  # along one the chunk is right, and along the other its span
    labels = Label("span", (("1932",),))

    def lesson():
        long, short = random.random() < 0.5, random.random() < 0.5
        state = mean + 0.3 * np.array([long - 0.5, short - 0.5]) @ directions + random.normal(0, 0.3, size)
        chunk = Quotation(Span(0, 5), "in 1932" if long else "elsewhere")
        texts = ["1932" if long and short else "in"]
        judged = Candidate(SPAN, 0, texts, 0, {}, state=state.astype(np.float32).tobytes(), chunk=chunk)
        unjudged = Candidate(SPAN, 0, ["no"], 0, {}, state=bytes(4 * size), chunk=Quotation(Span(5, 9), "no"))
        return Lesson(Truth((), labels), [judged, unjudged], []), state, (long, long and short)

    torch.manual_seed(0)
    old = Scorer(size, [], 8).requires_grad_(False)
    old.hidden.weight.zero_()
    predictor = SimpleNamespace(method=SimpleNamespace(shortlists=lambda candidates, effort: [candidates]))
    lessons, states, right = zip(*(lesson() for _ in range(200)), strict=True)
    variant = Variant(predictor, BALANCED, old, Calibration())
    new = tuned(variant, {"balanced": lessons[:100]}, np.arange(100) % FOLDS).on_all

    logits = new(torch.tensor(np.array(states[100:]), dtype=torch.float32), torch.zeros(100, 0)).numpy()
    for output in range(2):
        assert np.corrcoef(logits[:, output], np.array(right[100:])[:, output])[0, 1] > 0.7


@pytest.mark.parametrize("seed", range(5))
def test_a_file_stays_in_one_fold_and_folds_are_even(seed):
    pages = np.random.default_rng(seed).integers(-20, 20, 200) * 2**55
    split = Split.of(pages.tolist())
    assert split.is_by_file and all(len(set(split.folds[pages == page])) == 1 for page in pages)
    assert np.ptp(np.bincount(split.folds, minlength=FOLDS)) <= 5


@pytest.mark.parametrize("pages", [[7] * 20, [7] * 20 + list(range(20))])
def test_too_few_files_or_one_that_dominates_are_split_by_question(pages):
    split = Split.of(pages)
    assert not split.is_by_file and np.bincount(split.folds).tolist() == [len(pages) // FOLDS] * FOLDS
