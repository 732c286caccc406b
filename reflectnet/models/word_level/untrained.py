"""A new BiDAF or QANet, with the tokenizer that goes with its word vectors."""

import string
from pathlib import Path
from typing import Any

import numpy as np
import torch
from tokenizers import Tokenizer, decoders, models, normalizers, pre_tokenizers, processors
from torch import Tensor
from transformers import PreTrainedTokenizerFast

from reflectnet.errors import UserError
from reflectnet.models.pretrained import Pretrained, Source, load_pretrained
from reflectnet.models.word_level import ARCHITECTURES
from reflectnet.models.word_level.glove import read_glove

_SPECIAL = {"pad_token": "[PAD]", "unk_token": "[UNK]", "cls_token": "[CLS]", "sep_token": "[SEP]"}


def untrained(architecture: str, word_vectors: str, dropout: float | None = None, **sizes: int) -> Pretrained:
    """`word_vectors` is a GloVe file or an encoder. `sizes` replace those of the architecture's paper."""
    path = Path(word_vectors).expanduser()
    if path.is_file():
        tokenizer, vectors = _from_glove(path)
    elif path.suffix in (".txt", ".vec", ".zip", ".gz") and not path.is_dir():
        raise UserError(f"{path}: no such file (word_vectors). Name a GloVe text file, or an encoder")
    else:
        tokenizer, vectors = _from_encoder(str(path) if path.is_dir() else word_vectors)
    _mark_segments(tokenizer)

    network_class = ARCHITECTURES[architecture]
    vocabulary_size, word_size = vectors.shape
    config = network_class.config_class(
        architectures=[network_class.__name__], vocab_size=vocabulary_size, word_size=word_size, **sizes
    )
    if dropout is not None:
        config.update({key: float(dropout) for key in config.to_dict() if "dropout" in key})
    network = network_class(config)
    network.get_input_embeddings().fill(tokenizer.convert_ids_to_tokens(range(vocabulary_size)), vectors)
    return Pretrained(Source(architecture), tokenizer, network)


def _mark_segments(tokenizer: Any) -> None:
    """Use BERT's pair format. The network finds the context by its segment, which RoBERTa's format does not mark."""
    cls = tokenizer.cls_token
    sep = tokenizer.sep_token
    tokenizer.backend_tokenizer.post_processor = processors.TemplateProcessing(
        single=[cls, "$A", sep],
        pair=[cls, "$A", sep, "$B:1", f"{sep}:1"],
        special_tokens=[(cls, tokenizer.cls_token_id), (sep, tokenizer.sep_token_id)],
    )


def _from_encoder(name: str) -> tuple[Any, Tensor]:
    """An encoder's tokenizer, and its input embeddings as the word vectors."""
    encoder = load_pretrained(Source(name))
    special_tokens = {role: getattr(encoder.tokenizer, role) for role in _SPECIAL}
    tokenizer = _as_transformers_tokenizer(encoder.tokenizer.backend_tokenizer, special_tokens)
    embeddings = encoder.transformer.get_input_embeddings().weight.detach()
    return tokenizer, _standardised(embeddings[: len(tokenizer)])


def _from_glove(path: Path) -> tuple[Any, Tensor]:
    """A word without a vector is read as its longest known start, and then letter by letter."""
    glove = read_glove(path)
    letters = sorted({*string.printable.strip(), "¶", *"".join(glove)})
    continuations = [f"##{letter}" for letter in letters]
    tokens = list(dict.fromkeys([*glove, *_SPECIAL.values(), *letters, *continuations]))  # without repeats

    backend = Tokenizer(models.WordPiece({token: index for index, token in enumerate(tokens)}, unk_token="[UNK]"))
    is_uncased = all(word == word.lower() for word in glove)
    backend.normalizer = normalizers.BertNormalizer(lowercase=is_uncased, strip_accents=False)
    backend.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    backend.decoder = decoders.WordPiece()

    # GloVe's words come first. The tokens that were added after them have vectors of zeros.
    glove_vectors = _standardised(torch.from_numpy(np.stack(list(glove.values()))))
    added_vectors = torch.zeros(len(tokens) - len(glove), glove_vectors.shape[1])
    return _as_transformers_tokenizer(backend, _SPECIAL), torch.cat([glove_vectors, added_vectors])


def _as_transformers_tokenizer(backend: Tokenizer, special_tokens: dict[str, str]) -> Any:
    inputs = ["input_ids", "token_type_ids", "attention_mask"]
    return PreTrainedTokenizerFast(tokenizer_object=backend, model_input_names=inputs, **special_tokens)


def _standardised(vectors: Tensor) -> Tensor:
    """Tables differ tenfold in scale, and one learning rate must suit them all."""
    centred = vectors - vectors.mean(0)
    return centred / centred.std(correction=0).clamp(min=1e-12)
