import pytest
import torch

from reflectnet.cli.ablate import ABLATIONS, RETRAINED
from reflectnet.datasets import leaderboard
from reflectnet.models.batch import collate
from reflectnet.models.model import Model
from tests.builders import CPU, example, tiny_settings, tokens_of

pytestmark = pytest.mark.slow


def what_matters(model):
    """Whether the text, the marks and the head features each change the reflection model's output."""

    def logits(text="a", mark=1, feature=0.0):
        batch = collate([model.slicer.window(tokens_of(model.tokenizer, example(f"<P> {text} </P>")), 0)], 1, CPU)
        return model.reflection(
            batch, torch.full_like(batch.ids, mark), torch.full((1, len(model.reflection.shape.features)), feature)
        )

    return [not torch.equal(logits(), other) for other in (logits(text="the"), logits(mark=2), logits(feature=1.0))]


@pytest.mark.parametrize("rank", [0, 2])
def test_ablations_score_the_same_answers_each_without_its_part(command, encoder, tmp_path, rank):
    run = tmp_path / "run"
    command("train", *tiny_settings(encoder, run, data__limit=40, adapters__rank=rank))
    alone = command("ablate", run, "--only", "head-features-alone").out
    assert [path.name for path in (run / "ablations").iterdir()] == ["head-features-alone"]
    table = command("ablate", run).out
    assert [line.split()[1] for line in table.splitlines()[1:7]] == ABLATIONS
    assert alone.splitlines()[1].split() == table.splitlines()[3].split()

    folders = [*(run / "ablations" / name for name in RETRAINED), run]
    assert len({tuple(p.answer for p in leaderboard.read(folder / "predictions.json")) for folder in folders}) == 1
    expected = [[False, False, True], [True, True, False], [True, False, True], [True, True, True]]
    assert [what_matters(Model.from_pretrained(folder / "model")) for folder in folders] == expected


def test_an_unknown_ablation_or_an_unfinished_run_is_refused(command, finished_run, tmp_path):
    assert "Choose from: heuristic," in command("ablate", finished_run, "--only", "x", fails=True).error
    assert "holds no finished run" in command("ablate", tmp_path, fails=True).error
