import json
import random

import pytest
import torch

from reflectnet.config import AdapterConfig, WindowConfig
from reflectnet.errors import UserError
from reflectnet.models.batch import collate
from reflectnet.models.model import Model
from reflectnet.models.mrc import MrcLabels, mrc_loss
from reflectnet.models.word_level import ARCHITECTURES, glove
from reflectnet.models.word_level.attention import Similarity
from reflectnet.models.word_level.bidaf import BidafConfig, BiLstm
from reflectnet.models.word_level.untrained import untrained
from reflectnet.windows.labels import IGNORED
from tests.builders import CPU, example, tiny_settings, tokens_of

NAMES, THINGS = ["anna", "berg", "carl", "dorn", "eva", "falk"], ["hats", "maps", "pens", "cups", "keys", "figs"]
SMALL = {"width": 32, "character_size": 4, "character_filters": 8}
SIZES = {"bidaf": SMALL, "qanet": SMALL | {"heads": 2, "model_blocks": 1}}
each_architecture = pytest.mark.parametrize("architecture", ARCHITECTURES)


@pytest.fixture
def vectors(tmp_path):
    rng, path = random.Random(0), tmp_path / "glove.txt"
    words = [*NAMES, *THINGS, "who", "sells", ".", "?"]
    path.write_text("".join(f"{word} {' '.join(f'{rng.gauss():.3f}' for _ in range(16))}\n" for word in words))
    return path


def small_model(architecture, vectors):
    torch.manual_seed(0)
    network = untrained(architecture, str(vectors), **SIZES[architecture])
    return Model.from_encoder(network, WindowConfig(64, 32), AdapterConfig())


def batch_of(model, *pairs):
    examples = [example(f"<P> {text} </P>", question=question) for question, text in pairs]
    windows = [model.slicer.window(tokens_of(model.tokenizer, each), 0) for each in examples]
    return collate(windows, model.tokenizer.pair.padding, CPU)


def shops(path, count, seed):
    """Three people sell a thing each, and the question names one of the things."""
    rng, passages = random.Random(seed), {}
    for number in range(count):
        pairs = list(zip(rng.sample(NAMES, 3), rng.sample(THINGS, 3), strict=True))
        name, thing = rng.choice(pairs)
        asked = {"query_id": f"{seed}-{number}", "question": f"Who sells {thing}?", "answer": {"spans": [name]}}
        passages[number] = {"passage": " ".join(f"{a} sells {b}." for a, b in pairs), "qa_pairs": [asked]}
    path.write_text(json.dumps(passages))
    return path


@each_architecture
def test_it_learns_to_look_up_what_the_question_names(command, architecture, vectors, tmp_path):
    small_model(architecture, vectors).save(tmp_path / "start")
    train, dev = shops(tmp_path / "train.json", 400, 0), shops(tmp_path / "dev.json", 50, 1)
    epochs = {"bidaf": 20, "qanet": 9}[architecture]  # BiDAF stays at chance for its first hundred steps or more
    rates = {"mrc__learning_rate": 1e-2, "mrc__epochs": epochs, "runtime__dev_questions": 0, "dropout": 0}
    settings = tiny_settings(tmp_path / "start", tmp_path / "run", data__train=train, data__dev=dev, **rates)
    [predictions] = command("members", *settings, "--seeds", 1).out.split()
    figures = json.loads(command("evaluate", dev, "--predictions", predictions, "--json").out)
    assert figures["exact_match"] >= 0.9  # a third without reading the question


@each_architecture
def test_padding_of_the_question_or_the_context_changes_nothing(architecture, vectors):
    model = small_model(architecture, vectors)
    pairs = [("who", "anna sells hats . berg sells maps ."), ("who sells pens keys figs and cups", "carl")]
    together = model.mrc(batch_of(model, *pairs))
    for row, pair in enumerate(pairs):
        for alone, beside in zip(model.mrc(batch_of(model, pair)), together, strict=True):
            torch.testing.assert_close(alone[0], beside[row, : alone.shape[1]], atol=1e-4, rtol=1e-4)


@each_architecture
@pytest.mark.parametrize("source", ["glove", "bert", "roberta"])
def test_it_is_the_same_when_loaded_and_needs_its_vectors_no_more(architecture, source, vectors, encoders, tmp_path):
    model = small_model(architecture, vectors if source == "glove" else encoders(source))
    model.save(tmp_path / "model")
    vectors.unlink()
    loaded = Model.from_pretrained(tmp_path / "model")
    pair, other = ("who sells hats", "Anna and Zoë sell hats"), ("who sells maps", "Anna and Zoë sell hats")
    output = model.mrc(batch_of(model, pair))
    torch.testing.assert_close(loaded.mrc(batch_of(loaded, pair)), output, atol=0, rtol=0)
    assert not torch.equal(loaded.mrc(batch_of(loaded, other)).type, output.type)


@each_architecture
def test_every_weight_but_the_word_vectors_gets_a_gradient_in_half_precision_too(architecture, vectors):
    model = small_model(architecture, vectors)
    batch, zero = batch_of(model, ("who", "anna sells hats")), torch.zeros(1, dtype=torch.long)
    model.mrc.train().unfreeze()
    model.mrc.encoder.checkpoint_gradients()
    with torch.autocast("cpu", torch.bfloat16):
        output = model.mrc(batch)
    mrc_loss(output, MrcLabels(zero, zero, zero, torch.full_like(batch.ids, IGNORED), zero)).sum().backward()
    without = [name for name, weight in model.mrc.tuned().items() if weight.grad is None]
    assert without == ["encoder.embedding.vectors", "encoder.embedding.spellings"]


@each_architecture
def test_named_as_the_encoder_it_goes_through_both_stages_and_answers(command, architecture, vectors, tmp_path):
    settings = tiny_settings(architecture, tmp_path / "run", word_vectors=vectors, data__limit=3, data__holdout=0)
    assert "Set adapters.rank=0" in command("train", *settings, "adapters.rank=4", fails=True).error
    command("train", *settings, "windows.length=512", "data.dev=" + str(dev := shops(tmp_path / "dev.json", 2, 0)))
    command("predict", dev, "--model", tmp_path / "run/model", "--always-answer", "--output", tmp_path / "p.json")
    assert list(json.loads((tmp_path / "p.json").read_text())) == ["0-0", "0-1"]


def test_the_similarity_is_the_papers_trilinear_function():
    similarity, c, q = Similarity(3), torch.randn(1, 4, 3), torch.randn(1, 2, 3)
    weights = torch.cat([torch.nn.init.normal_(weight) for weight in similarity.parameters()])
    expected = [torch.stack([weights @ torch.cat([a, b, a * b]) for b in q[0]]) for a in c[0]]
    torch.testing.assert_close(similarity(c, q, c[..., 0] < 99, q[..., 0] < 99)[0], torch.stack(expected))


def test_the_lstm_equals_torchs_own_bidirectional_one():
    ours, theirs = BiLstm(3, BidafConfig(width=2)).eval(), torch.nn.LSTM(3, 2, bidirectional=True)
    reverse = {f"{name}_reverse": weight for name, weight in ours.backward.state_dict().items()}
    theirs.load_state_dict(ours.onward.state_dict() | reverse)
    inputs = torch.randn(1, 6, 3)
    torch.testing.assert_close(ours(inputs, torch.arange(6)[None] < 4)[0, :4], theirs(inputs[0, :4])[0])


def test_a_word_without_a_vector_is_spelled_and_case_is_kept_only_if_the_file_has_it(vectors):
    assert untrained("bidaf", str(vectors)).tokenizer.tokenize("Anna bergs") == ["anna", "berg", "##s"]
    vectors.write_text("anna 1 2\nAnna 3 1\n")
    assert untrained("bidaf", str(vectors)).tokenizer.tokenize("Anna anna") == ["Anna", "anna"]


def test_a_glove_file_is_read_as_people_have_it(tmp_path, monkeypatch):
    path = tmp_path / "vectors.vec"
    path.write_bytes("\ufeff4 2\r\nthe 1 -2.5 \r\n\r\n. . . 3 4e-1\r\nthe 9 9\r\na\u00a0b 5 6\r\nlate 7 8".encode())
    monkeypatch.setattr(glove, "MAX_WORDS", 3)
    read = {word: vector.tolist() for word, vector in glove.read_glove(path).items()}
    assert read == {"the": [1, -2.5], ". . .": [3, pytest.approx(0.4)], "a\u00a0b": [5, 6]}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "holds no words"),
        (b"a 1 2\nb 1\n", "line 2: 1 numbers, where the first word has 2"),
        (b"a 1 2\nb 1 nan\n", "line 2: a number is not finite"),
        (b"some plain prose\n", "line 1: not a word followed by numbers"),
        (b"PK\x03\x04\xff\xfe", "line 1: no numbers. word_vectors must be an unpacked text file"),
        (None, "no such file"),
    ],
)
def test_a_bad_glove_file_is_named(tmp_path, content, message):
    if content is not None:
        (tmp_path / "glove.txt").write_bytes(content)
    with pytest.raises(UserError, match=message):
        untrained("qanet", str(tmp_path / "glove.txt"))
