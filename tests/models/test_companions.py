"""The ranker and the checker, with random weights."""

import math
from unittest.mock import Mock

import pytest
import torch
import transformers

from reflectnet.errors import UserError
from reflectnet.models.checker import WORDS, Asked, Checker
from reflectnet.models.pretrained import Source
from reflectnet.models.ranker import Ranker
from reflectnet.models.runtime import Runtime
from tests.builders import save_ranker

ASKED = [Asked("When?", "¶ The bridge opened in 1932."), Asked("Who built it over the river?", "¶ Ann Lee, and Tom.")]
ANSWERS = [["1932", "in 1932", "The bridge opened", "yes"], ["Ann Lee ; Tom"]]


def tuned_checker(folder):
    checker = Checker(Source(str(folder)), rank=2).eval()
    torch.manual_seed(0)
    for weight in checker.tuned().values():
        weight.data.normal_(std=0.1)
    return checker


def loss_of(checker, prompt, text):
    """Minus the log-probability of a reply, by transformers' own forward pass."""
    reply = checker._tokenizer.encode(text).ids
    return checker.encoder.transformer(torch.tensor(prompt)[None], labels=torch.tensor(reply)[None]).loss * len(reply)


def test_the_ranker_scores_each_text_as_transformers_does_alone(ranker):
    texts = ["the bridge " * count for count in (1, 40, 3, 400, 90, 2, 90)]
    tokenizer = transformers.AutoTokenizer.from_pretrained(ranker)
    network = transformers.AutoModelForSequenceClassification.from_pretrained(ranker)
    options = {"truncation": True, "max_length": 320, "return_token_type_ids": True, "return_tensors": "pt"}
    expected = [network(**tokenizer("when", text, **options)).logits.item() for text in texts]
    assert len(set(expected)) == 6
    assert Ranker(Source(str(ranker)), Runtime())("when", texts).tolist() == pytest.approx(expected, abs=1e-4)


def test_likelihoods_of_answers_packed_in_one_row_equal_their_losses_one_by_one(checker):
    checker = tuned_checker(checker)
    prompts = checker.prompts(ASKED)
    for prompt, answers, reply in zip(prompts, ANSWERS, checker.read(prompts, ANSWERS), strict=True):
        assert reply.likelihoods.keys() == {reply.text, *WORDS.values(), *answers}
        assert reply.likelihood == reply.likelihoods[reply.text]
        for text, likelihood in reply.likelihoods.items():
            loss = loss_of(checker, prompt, text)
            assert likelihood == pytest.approx(-loss.item(), rel=1e-5)


def test_an_answer_that_is_likelier_than_not_is_the_checkers_own_with_no_need_to_write_it(checker, monkeypatch):
    checker = tuned_checker(checker)
    prompts, network = checker.prompts(ASKED[:1]), checker.encoder.transformer
    network.generation_config.sequence_bias = None
    optimiser = torch.optim.Adam(checker.requires_grad_().parameters(), 0.02)
    for _ in range(200):
        if (loss := loss_of(checker, prompts[0], "1932")) < 0.3:
            break
        optimiser.zero_grad(), loss.backward(), optimiser.step()
    [written] = checker.read(prompts, [["Tom"]])
    monkeypatch.setattr(network, "generate", Mock(side_effect=AssertionError))
    [known] = checker.read(prompts, [["Tom", "1932"]])
    assert written.text == known.text == "1932"
    assert written.likelihood == pytest.approx(known.likelihood, abs=1e-4) == pytest.approx(-loss.item(), abs=1e-4)


def test_an_untuned_checker_has_no_weights_of_its_own_and_weighs_both_spellings_of_yes_and_no(checker):
    checker = Checker(Source(str(checker)), rank=0).eval()
    prompts = checker.prompts(ASKED[:1])
    losses = [loss_of(checker, prompts[0], word).item() for word in ("yes", "no", "Yes", "No")]
    yes, no, capital_yes, capital_no = (math.exp(-loss) for loss in losses)
    [reply] = checker.read(prompts, [[]])
    said_yes, said_no = (math.exp(reply.likelihoods[word]) for word in ("yes", "no"))
    assert (said_yes + said_no) / (yes + no + capital_yes + capital_no) == pytest.approx(1, rel=1e-3)
    assert (said_yes / said_no) ** 2 / (yes / no * capital_yes / capital_no) == pytest.approx(1, rel=1e-3)
    assert not checker.tuned()


@pytest.mark.parametrize(("rank", "differs"), [(0, True), (2, False)])
def test_only_an_untuned_checker_is_told_that_a_yes_or_no_is_wanted(checker, rank, differs):
    plain, told = Checker(Source(str(checker)), rank).prompts([ASKED[0], ASKED[0]._replace(wants_yes_no=True)])
    assert (plain.tolist() != told.tolist()) == differs


def test_a_frozen_checker_reads_as_it_did_with_its_adapters(checker):
    def likelihood(reader):
        return reader.read(reader.prompts(ASKED[:1]), [["1932"]])[0].likelihoods["1932"]

    tuned, frozen = tuned_checker(checker), tuned_checker(checker)
    frozen.freeze(torch.float32)
    assert likelihood(frozen) == pytest.approx(likelihood(tuned), rel=1e-5)
    assert likelihood(frozen) != pytest.approx(likelihood(Checker(Source(str(checker)), 2)), rel=1e-3)


def test_a_checkpoint_of_the_wrong_kind_is_named(encoder, tmp_path):
    for load, message in [
        (lambda: Ranker(Source(str(save_ranker(tmp_path, labels=3))), Runtime()), "is no ranker"),
        (lambda: Ranker(Source(str(encoder)), Runtime()), "lacks 4 of the weights"),
        (lambda: Checker(Source(str(encoder)), 2), "Cannot load"),
    ]:
        with pytest.raises(UserError, match=message):
            load()
