import numpy as np
import pytest

from reflectnet.documents.annotation import Annotation, Span
from reflectnet.methods.base import Candidate, Scored
from reflectnet.reading.calibrating import Answered
from reflectnet.reading.labelling import Truth
from reflectnet.scoring.calibration import Calibration, Calibrator
from reflectnet.scoring.nq import Outcome
from reflectnet.scoring.tally import Mark
from reflectnet.training.teaching.lessons import FOLDS, Split
from reflectnet.training.teaching.threshold import moved
from reflectnet.training.teaching.trials import Trial, _recalibrated, best, scores
from reflectnet.training.teaching.variant import Variant


def drawn(count, slope, intercept, seed=0):
    """Answers that are right as often as this line says."""
    random = np.random.default_rng(seed)
    logits = random.normal(0, 2, count)
    right = random.logistic(size=count) < slope * logits + intercept
    return [Outcome(True, True, *pair) for pair in zip(right.tolist(), logits.tolist(), strict=True)]


def trial(step, *guesses):
    return Trial(step, None, [Mark(True, True, right, True, right, confidence) for right, confidence in guesses])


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
    def answered(answer, is_right, logit):
        scored = Scored(Candidate(answer, 0, [], 0, {}), logit, logit, logit)
        return Answered(Truth((answer if is_right else Annotation(),)), scored)

    def taught(answers):
        before = Variant(None, None, Calibration(given=Calibrator(True)))
        given = _recalibrated("threshold", before, answers, np.arange(len(answers)) % FOLDS).variant.calibration.given
        return given.slope, given.intercept, given.spread

    quotes = [answered(Annotation(Span(0, 2), (Span(0, 1),)), each.right, each.score) for each in drawn(40, 1, 1)]
    yeses = [answered(Annotation(Span(0, 2), yes_no="YES"), False, 2.0)] * 30
    assert taught(quotes + yeses) == taught(quotes)


def test_sure_and_right_scores_one_silence_nothing_and_sure_and_wrong_minus_one():
    marks = [*trial("before", (True, 1.0), (False, 1.0)).marks, Mark(True, False, False, False, False, None)]
    assert scores(marks).tolist() == [1, -1, 0]


def test_a_gain_within_chance_is_not_kept_and_one_file_is_one_piece_of_evidence():
    before = trial("before", *[(True, 0.5)] * 40)
    after = trial("scorer", *[(True, 0.9)] * 10, *[(True, 0.48)] * 30)
    assert best([before, after], np.arange(40)).step == "scorer"
    assert best([before, after], np.arange(40) // 10).step == "before"
    assert best([before, before._replace(step="threshold")], np.arange(40)).step == "before"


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
