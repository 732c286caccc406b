"""Networks in int8. A conversion takes seconds even for a tiny network, so the tests share one of each kind."""

import pickle
import shutil
import subprocess
import sys

import numpy as np
import pytest
import torch
from huggingface_hub import constants

from reflectnet import Reader, UserError
from reflectnet.models import converted
from reflectnet.models.graphs import cache, exporting
from reflectnet.models.graphs.graph import Graph
from reflectnet.models.judge import Judge, Quiz
from reflectnet.models.network import TOKENS, Network, Parts
from reflectnet.models.ranker import Ranker
from reflectnet.models.runtime import Runtime
from reflectnet.models.sources import Source, identity
from tests.builders import CPU

pytestmark = pytest.mark.slow
CONVERT = cache._convert
TEXTS = ["The notice period is 14 days.", "Invoices go out monthly, by post.", "Disputes go to the court in Leeds."]
QUESTIONS = ["How long is the notice period?", "Where do disputes go?", "Are invoices sent?"]


@pytest.fixture(scope="module", autouse=True)
def assets(tmp_path_factory):
    """A cache of its own. It is filled in this process, which has imported the exporter already."""
    folder = tmp_path_factory.mktemp("assets")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(constants, "HF_ASSETS_CACHE", str(folder))
        patch.setenv("HF_ASSETS_CACHE", str(folder))
        patch.setattr(
            cache, "_convert", lambda _, build, draft: exporting.write(pickle.loads(pickle.dumps(build))(), draft)
        )
        yield folder


@pytest.fixture(scope="module")
def folder(like_shipped, tmp_path_factory):
    """A tiny model that, like the package's own, answers in int8."""
    model = like_shipped()
    model.prefers_int8 = True
    model.save(folder := tmp_path_factory.mktemp("int8") / "model")
    Reader.from_pretrained(folder).warm_up()
    return folder


class Layer(Network):
    def __init__(self, outliers):
        super().__init__()
        self.linear = torch.nn.Linear(256, 24)
        self.outliers = outliers

    def forward(self, tokens):
        return (self.linear(tokens),)

    def example(self):
        return (torch.zeros(1, TOKENS, 256),)

    def has_outliers(self, layer_name):
        return self.outliers and layer_name == "linear"


def error_by_token(layer, tokens, folder):
    with torch.no_grad():
        [exact] = layer(tokens)
    exporting.write(Parts("", {}, {"layer": layer}), folder)
    [rounded] = Graph(folder / "layer.onnx")(tokens)
    return (rounded - exact).norm(dim=-1) / exact.norm(dim=-1)


def test_a_huge_or_empty_token_costs_the_others_no_precision(tmp_path):
    torch.manual_seed(0)
    tokens = torch.randn(2, 4, 256) * torch.tensor([[1e4], [1], [1e-3], [0]])
    errors = error_by_token(Layer(outliers=False), tokens, tmp_path / "layer")
    assert 0 < errors.max() < 0.02


def test_the_largest_products_are_summed_rightly_on_this_processor(tmp_path):
    layer = Layer(outliers=False)
    layer.linear.weight.data.fill_(1)
    assert error_by_token(layer, torch.ones(1, 20, 256), tmp_path / "layer").max() < 1e-4


def test_an_outlier_costs_only_its_own_block_precision_where_a_layer_is_known_to_have_them(tmp_path):
    errors = {}
    for outliers in (False, True):
        torch.manual_seed(0)
        layer = Layer(outliers)
        layer.linear.weight.data[:, :128] = 0
        tokens = torch.randn(1, 5, 256).index_fill(2, torch.tensor([0]), 1e4)
        errors[outliers] = error_by_token(layer, tokens, tmp_path / str(outliers)).max()
    assert errors[True] < 0.02 < 0.5 < errors[False]


def test_a_model_that_prefers_int8_comes_near_its_answers_in_fp32(folder):
    rounded, exact = (
        Reader.from_pretrained(folder, dtype=dtype, speed="exhaustive").ask(QUESTIONS, TEXTS, always_answer=True)
        for dtype in ("auto", "fp32")
    )
    differences = [abs(one.confidence - other.confidence) for one, other in zip(rounded, exact, strict=True)]
    assert 0 < max(differences) < 0.02


def test_the_judge_reads_texts_and_answers_of_any_length_as_in_fp32(folder, checker):
    rounded, exact = (Judge(Source(str(checker)), Runtime(is_int8=is_int8)) for is_int8 in (True, False))
    pairs = [("who", "A."), ("when was it", " ".join(TEXTS * 3))]
    for one, other in zip(rounded.judge(pairs), exact.judge(pairs), strict=True):
        assert np.linalg.norm(one.state - other.state) < 0.1 * np.linalg.norm(other.state)
    quizzes = [Quiz(*pair, ("yes", "14 days", "unanswerable"), wants_yes_no=False) for pair in pairs]
    for one, other in zip(rounded.check(quizzes), exact.check(quizzes), strict=True):
        assert one == pytest.approx(other, rel=0.05)


def test_neither_the_batch_size_nor_other_questions_change_a_confidence_at_all(folder):
    together = Reader.from_pretrained(folder, batch_size=64).ask(QUESTIONS, TEXTS, always_answer=True)
    reader = Reader.from_pretrained(folder, batch_size=1)
    alone = [reader.ask(question, TEXTS[::-1], always_answer=True) for question in QUESTIONS]
    assert [(answer.text, answer.confidence) for answer in alone] == [(a.text, a.confidence) for a in together]


def test_the_number_of_cores_changes_no_confidence(folder):
    expected = Reader.from_pretrained(folder).ask(QUESTIONS, TEXTS, always_answer=True)
    torch.set_num_threads(3)
    try:
        answers = Reader.from_pretrained(folder).ask(QUESTIONS, TEXTS, always_answer=True)
    finally:
        torch.set_num_threads(1)
    assert [answer.confidence for answer in answers] == pytest.approx([a.confidence for a in expected], abs=1e-6)


def test_a_converted_model_starts_without_the_slow_imports(folder):
    script = (
        "import sys, reflectnet; reflectnet.Reader.from_pretrained(sys.argv[1]).warm_up(); "
        "print(*{'transformers', 'peft', 'accelerate', 'scipy', 'sklearn', 'pyarrow', 'onnxscript'} & set(sys.modules))"
    )
    finished = subprocess.run([sys.executable, "-c", script, folder], capture_output=True, text=True, check=True)
    assert (finished.stdout.strip(), finished.stderr) == ("", "")


def test_a_copy_with_another_scorer_shares_the_graphs_and_uses_its_own_scorer(folder, assets, like_shipped, tmp_path):
    before = set(assets.rglob("*.onnx"))
    shutil.copytree(folder, tmp_path / "taught")
    model = like_shipped()
    model.reflection.scorer.output.bias.data += 3
    model.save(tmp_path / "other")
    shutil.copy(tmp_path / "other/reflection.safetensors", tmp_path / "taught")
    # Its encoder is the copy's own folder, and so is converted anew. That of the package's model is on the Hub.
    first, taught = (
        Reader.from_pretrained(name).ask(QUESTIONS[0], TEXTS, always_answer=True)
        for name in (folder, tmp_path / "taught")
    )
    assert taught.confidence > first.confidence + 0.2
    assert {path.name for path in set(assets.rglob("*.onnx")) - before} <= {"mrc.onnx"}


def test_the_papers_model_answers_in_int8_when_asked_to(finished_run):
    rounded, exact = (
        Reader.from_pretrained(finished_run / "model", dtype=dtype).ask(QUESTIONS[0], TEXTS[0], always_answer=True)
        for dtype in ("int8", "auto")
    )
    assert rounded.spans == exact.spans
    assert 0 < abs(rounded.confidence - exact.confidence) < 0.05


def test_a_conversion_runs_in_its_own_process_once_and_its_error_is_the_users_one_line(
    ranker, encoder, tmp_path, monkeypatch, capfd
):
    monkeypatch.setattr(cache, "_convert", CONVERT)
    monkeypatch.setattr(constants, "HF_ASSETS_CACHE", str(tmp_path))
    exact = Ranker(Source(str(ranker)), Runtime())("when", TEXTS)
    for _ in range(2):
        assert Ranker(Source(str(ranker)), Runtime(is_int8=True))("when", TEXTS) == pytest.approx(exact, abs=0.1)
    assert capfd.readouterr().err.count("Preparing the ranker") == 1
    with pytest.raises(UserError, match=r"^'.*' lacks 4 of the weights"):
        Ranker(Source(str(encoder)), Runtime(is_int8=True))
    assert len(list(tmp_path.glob("reflectnet/*/facts.json"))) == 1


def test_a_checkpoint_is_converted_at_the_revision_that_was_named(monkeypatch):
    monkeypatch.setattr(converted.Model, "named", lambda name: sys.exit(name))
    with pytest.raises(SystemExit, match=r"^me/tiny@older$"):
        converted.load_converted(Source("me/tiny", "older"))


def test_a_cache_that_cannot_be_written_is_named_and_the_model_is_not_blamed(folder, tmp_path, monkeypatch):
    (tmp_path / "a file").touch()
    monkeypatch.setattr(constants, "HF_ASSETS_CACHE", str(tmp_path / "a file"))
    with pytest.raises(UserError, match=r"^Cannot keep the converted networks in .*a file.*HF_ASSETS_CACHE"):
        Reader.from_pretrained(folder)


def test_changed_weights_in_a_folder_are_another_source(ranker, tmp_path):
    source = Source(str(shutil.copytree(ranker, tmp_path / "ranker")))
    before = identity(source)
    assert identity(source) == before
    weights = tmp_path / "ranker/model.safetensors"
    weights.write_bytes(weights.read_bytes())
    assert identity(source) != before


def test_a_damaged_graph_names_the_folder_to_delete(tmp_path):
    folder = tmp_path / "converted"
    exporting.write(Parts("", {}, {}), folder)  # with a sound probe, so that it is the graph that fails
    (folder / "ranker.onnx").write_bytes(b"no graph")
    with pytest.raises(UserError, match=f"{folder} is damaged. Delete it"):
        Graph(folder / "ranker.onnx")(torch.ones(1, 3))


def test_int8_is_for_a_cpu_and_only_by_default_where_the_model_prefers_it():
    assert Runtime.of(CPU, "auto", prefers_int8=True).is_int8
    assert not Runtime.of(CPU, "auto").is_int8 and not Runtime.of(CPU, "fp32", prefers_int8=True).is_int8
    assert not Runtime.of(torch.device("mps"), "auto", prefers_int8=True).is_int8
    with pytest.raises(UserError, match="only on a CPU"):
        Runtime.of(torch.device("mps"), "int8")
