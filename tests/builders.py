"""Small examples, tokenizers and encoders for the tests. Nothing here needs a network."""

import json
from functools import cache
from pathlib import Path

import msgspec
import pytest
import torch
import transformers
from tokenizers import Tokenizer, decoders, models, normalizers, pre_tokenizers, processors, trainers

from reflectnet.config import AdapterConfig, WindowConfig
from reflectnet.datasets import nq
from reflectnet.models import migrations
from reflectnet.models.features import HeadFeatures
from reflectnet.models.model import DEFAULT_MODEL, MANIFEST, Companion, Model
from reflectnet.models.pretrained import Source, load_pretrained
from reflectnet.models.reflection import ReflectionModel, ReflectionShape
from reflectnet.reading import driver
from reflectnet.reading.policy import Policy
from reflectnet.scoring.verdict import SILENCE
from reflectnet.windows.tokenizer import MARKERS, WordTokenizer
from reflectnet.windows.tokens import Excerpt

ROOT = Path(__file__).parent.parent
SAMPLE_TRAIN, SAMPLE_DEV = ROOT / "data/sample-train.jsonl", ROOT / "data/sample-dev.jsonl"
SHARED = ROOT.parent / "shared/data"
ARCHITECTURES = ["bert", "roberta", "distilbert", "modernbert"]
CPU = torch.device("cpu")
SHIPPED = migrations.manifest(json.loads((DEFAULT_MODEL / MANIFEST).read_text()), DEFAULT_MODEL / MANIFEST)
"""The manifest of the package's own model, in today's format."""

needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="the reference data in ../shared/data is absent")


def record(text, short=(), long=None, yes_no="NONE", question="what is it", name=1):
    """A question in the simplified layout. Each <P> ... </P> is a candidate, and `long` numbers one of them."""
    words = text.split(" ")
    starts = [index for index, word in enumerate(words) if word == "<P>"]
    ends = [index + 1 for index, word in enumerate(words) if word == "</P>"]
    candidates = [{"start_token": s, "end_token": e, "top_level": True} for s, e in zip(starts, ends, strict=True)]
    if long is None and short:
        long = next(number for number, end in enumerate(ends) if end > short[0][0])
    annotation = {
        "long_answer": {"start_token": -1, "end_token": -1} if long is None else candidates[long],
        "short_answers": [{"start_token": start, "end_token": end} for start, end in short],
        "yes_no_answer": yes_no,
    }
    return {
        "example_id": name,
        "question_text": question,
        "document_text": text,
        "long_answer_candidates": candidates,
        "annotations": [annotation],
    }


def example(*arguments, **options):
    return nq.example(json.dumps(record(*arguments, **options)).encode())


def read_lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def write_lines(path, records):
    path.write_text("".join(json.dumps(item) + "\n" for item in records))
    return path


@cache
def backend(kind):
    """A tokenizer trained on the sample, small enough that most words fall into several sub-words."""
    special = (
        ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "<mask>"]
        if kind == "wordpiece"
        else ["<s>", "<pad>", "</s>", "<unk>", "<mask>"]
    )
    texts = [f"{item['question_text'].capitalize()}? ¶ {item['document_text']}" for item in read_lines(SAMPLE_TRAIN)]
    if kind == "wordpiece":
        # Built by hand, as the WordPiece trainer gives another vocabulary on each run.
        letters = sorted(set("".join(texts).lower()) - {" "})
        words = sorted(
            {word for text in texts for word in text.lower().split() if word.isalpha() and 1 < len(word) < 7}
        )
        vocabulary = [*special, *letters, *(f"##{letter}" for letter in letters), *words]
        tokenizer = Tokenizer(models.WordPiece({token: i for i, token in enumerate(vocabulary)}, unk_token="[UNK]"))
        tokenizer.add_special_tokens(special)
        tokenizer.normalizer, tokenizer.pre_tokenizer = normalizers.BertNormalizer(), pre_tokenizers.BertPreTokenizer()
        tokenizer.post_processor = processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
        return tokenizer
    if kind == "bytes":
        tokenizer = Tokenizer(models.BPE())
        tokenizer.pre_tokenizer, tokenizer.decoder = (
            pre_tokenizers.ByteLevel(add_prefix_space=False),
            decoders.ByteLevel(),
        )
        alphabet = pre_tokenizers.ByteLevel.alphabet()
        trainer = trainers.BpeTrainer(
            vocab_size=900, special_tokens=special, initial_alphabet=alphabet, show_progress=False
        )
    else:
        tokenizer = Tokenizer(models.Unigram())
        tokenizer.pre_tokenizer = pre_tokenizers.Sequence(
            [pre_tokenizers.WhitespaceSplit(), pre_tokenizers.Metaspace()]
        )
        tokenizer.decoder = decoders.Metaspace()
        trainer = trainers.UnigramTrainer(
            vocab_size=400, special_tokens=special, unk_token="<unk>", show_progress=False
        )
    tokenizer.train_from_iterator(texts, trainer)
    tokenizer.post_processor = processors.RobertaProcessing(("</s>", 2), ("<s>", 0))
    return tokenizer


def word_tokenizer(kind="bytes"):
    padding, unknown = (0, 1) if kind == "wordpiece" else (1, 3)
    return WordTokenizer(backend(kind).to_str(), padding, unknown, MARKERS)


def tokens_of(tokenizer, item):
    return Excerpt(tokenizer.question(item.question), tokenizer.document(item.document))


def predict(predictor, items, score="reflection"):
    items = list(items)
    results = driver.answer([predictor], driver.questions_of(items, reads_everything=True), Policy(score))
    verdicts = [result.answers[0].verdict if result.answers else SILENCE for result in results]
    return [verdict.prediction(item) for verdict, item in zip(verdicts, items, strict=True)]


def save_encoder(folder, architecture, head=transformers.AutoModel):
    """A two-layer encoder with random weights."""
    names = ["pad_token", "unk_token", "cls_token", "sep_token"]
    if architecture in ("bert", "distilbert"):
        source, special = backend("wordpiece"), ["[PAD]", "[UNK]", "[CLS]", "[SEP]"]
    else:
        source, special = backend("bytes"), ["<pad>", "<unk>", "<s>", "</s>"]
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=source, **dict(zip(names, special, strict=True)))
    sizes = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "max_position_embeddings": 514}
    sizes |= {"hidden_dim" if architecture == "distilbert" else "intermediate_size": 64}
    ids = {"pad_token_id": tokenizer.pad_token_id}
    if architecture == "modernbert":
        ids |= dict.fromkeys(["bos_token_id", "cls_token_id"], 0) | dict.fromkeys(["eos_token_id", "sep_token_id"], 2)
    config = transformers.AutoConfig.for_model(architecture, vocab_size=len(tokenizer), **sizes, **ids)
    torch.manual_seed(0)
    head.from_config(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


def save_ranker(folder, labels=1):
    """A cross-encoder with random weights."""
    save_encoder(folder, "bert")
    config = transformers.AutoConfig.from_pretrained(folder, num_labels=labels, initializer_range=0.3)
    transformers.AutoModelForSequenceClassification.from_config(config).save_pretrained(folder)
    return folder


def save_checker(folder):
    """A T5 with random weights. It would never stop writing by itself, so it is made to write nothing."""
    source = Tokenizer.from_str(backend("bytes").to_str())
    source.post_processor = processors.TemplateProcessing("$A </s>", special_tokens=[("</s>", 2)])
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=source, pad_token="<pad>", eos_token="</s>")
    sizes = {"d_model": 32, "d_kv": 8, "d_ff": 32, "num_layers": 1, "num_heads": 2, "vocab_size": len(tokenizer)}
    config = transformers.T5Config(pad_token_id=1, decoder_start_token_id=1, eos_token_id=2, **sizes)
    torch.manual_seed(0)
    network = transformers.T5ForConditionalGeneration(config)
    network.generation_config.sequence_bias = [[[config.eos_token_id], 100.0]]
    network.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


def with_shipped_settings(model, companions):
    """Gives a tiny model the package's method and settings, and a new scorer. `companions` has tiny folders by name."""
    model.method, model.settings, model.speed = SHIPPED["method"], dict(SHIPPED["settings"]), SHIPPED["speed"]
    model.companions = {name: Companion(Source(str(companions[name]))) for name in SHIPPED["companions"]}
    torch.manual_seed(0)
    shape = msgspec.convert(SHIPPED["reflection"], ReflectionShape)
    shape = msgspec.structs.replace(
        shape, given_state_size=transformers.AutoConfig.from_pretrained(companions["judge"]).d_model
    )
    model.reflection = ReflectionModel(model.mrc.encoder, shape).eval()
    model.reflection.scorer.feature_scale.fill_(10)  # so that its logits lie near 0, as an untrained model's do
    return model


def untrained_model(encoder, rank=0, **windows):
    """Of the paper's method."""
    torch.manual_seed(0)
    config = WindowConfig(**{"length": 64, "step": 32, "max_answer": 12} | windows)
    model = Model.from_encoder(load_pretrained(Source(str(encoder))), config, AdapterConfig(rank))
    model.reflection = ReflectionModel(model.mrc.encoder, ReflectionShape(8, HeadFeatures._fields)).eval()
    return model


def tiny_settings(encoder, output, **changes):
    """Overrides that turn the sample recipe into a run of a second or two."""
    settings = {
        "encoder": encoder,
        "output": output,
        "data.train": SAMPLE_TRAIN,
        "data.dev": SAMPLE_DEV,
        "adapters.rank": 0,
        "adapters.frozen_layers": 0,
        "windows.length": 64,
        "windows.step": 32,
        "mrc.epochs": 1,
        "mrc.batch_size": 16,
        "reflection.epochs": 1,
        "reflection.batch_size": 16,
        "runtime.micro_batch": 16,
        "runtime.read_batch": 64,
        "runtime.dev_questions": 5,
    } | {key.replace("__", "."): value for key, value in changes.items()}
    return [str(ROOT / "configs/sample.yaml"), *(f"{key}={value}" for key, value in settings.items())]


def arbitrary_text(rng, longest):
    """Any code points, lone surrogates among them, with a bias to those that have tripped readers."""
    awkward = "ab 1,\n\r\t\0\x1b\x1c\x85\u00a0\u0301\u200b\u200d\u202e\u2029\ufeff\ufffd\ud800日👩🇳ß"
    return "".join(
        rng.choice([rng.choice(awkward), chr(rng.randrange(0x3000)), chr(rng.randrange(0x110000))])
        for _ in range(rng.randint(0, longest))
    )
