import math

import pytest
import torch
import transformers

from reflectnet import Reader
from tests.builders import ARCHITECTURES, save_encoder


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_a_plain_checkpoint_answers_with_its_own_head_and_says_that_it_is_not_calibrated(tmp_path, architecture, capfd):
    folder = save_encoder(tmp_path, architecture, transformers.AutoModelForQuestionAnswering)
    network = transformers.AutoModelForQuestionAnswering.from_pretrained(folder).eval()
    encoded = transformers.AutoTokenizer.from_pretrained(folder)(
        "When?", "bridge", return_tensors="pt", return_token_type_ids=architecture == "bert"
    )
    inside = [index for index, part in enumerate(encoded.sequence_ids()) if part == 1]
    with torch.no_grad():
        start, end = (logits[0, [0, *inside]].softmax(0) for logits in network(**encoded).values())
    capfd.readouterr()
    state = torch.random.get_rng_state()

    reader = Reader.from_pretrained(folder, device="cpu")
    answer = reader.ask("when", "bridge", always_answer=True)
    assert (answer.text, answer.calibrated) == ("bridge", False)
    assert math.isclose(answer.confidence, start[1] * end[-1], rel_tol=1e-4)
    assert bool(reader.ask("when", "bridge")) == bool(start[1] * end[-1] >= start[0] * end[0])
    assert capfd.readouterr() == ("", "") and torch.equal(state, torch.random.get_rng_state())
