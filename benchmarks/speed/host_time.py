"""What mining costs the host for each window, with stand-in logits in place of the encoder.

A GPU waits for whatever runs on the encoder's thread. The digest of the answers shows whether a change has kept them.
"""

import hashlib
import tempfile
import time
from pathlib import Path

import msgspec
import torch
import typer
from transformers import AutoTokenizer, BertConfig, BertModel

from reflectnet.config import AdapterConfig, WindowConfig
from reflectnet.datasets import read_examples
from reflectnet.documents.annotation import AnswerType
from reflectnet.methods.effort import EXHAUSTIVE
from reflectnet.models.batch import Batch
from reflectnet.models.model import Model
from reflectnet.models.mrc import MASKED, MrcModel, MrcOutput
from reflectnet.models.pretrained import Source, load_pretrained, quietly
from reflectnet.reading.predictor import Predictor
from reflectnet.system.hardware import CPU

_TOKEN_LOGITS = (1, 1, 3, 2)  # start, end, tags and whole


class StandIn(MrcModel):
    """Random logits that depend only on a window's sub-words and their positions. It keeps count of its own time."""

    def __init__(self, model: Model, kind: AnswerType) -> None:
        super().__init__(model.mrc.encoder, model.mrc.span_head)
        random = torch.Generator().manual_seed(0)
        self.by_subword = torch.randn(len(model.pretrained.tokenizer), sum(_TOKEN_LOGITS), generator=random)
        self.by_position = torch.randn(model.windows.length, sum(_TOKEN_LOGITS), generator=random)
        self.type_logits = torch.eye(len(AnswerType))[kind]
        self.windows = 0
        self.seconds = 0.0

    def forward(self, batch: Batch) -> MrcOutput:
        started = time.thread_time()
        window_count, length = batch.ids.shape
        logits = self.by_subword[batch.ids] + self.by_position[:length]
        start, end, tags, whole = logits.split(_TOKEN_LOGITS, dim=2)
        start, end = (head[..., 0].masked_fill(~batch.pointable, MASKED) for head in (start, end))
        self.windows += window_count
        self.seconds += time.thread_time() - started
        return MrcOutput(self.type_logits.repeat(window_count, 1), start, end, tags, whole)


def main(pages: Path, vocabulary: str = "google-bert/bert-base-uncased", batch_size: int = 64) -> None:
    """PAGES is a file of NQ. Only the tokenizer of --vocabulary is downloaded. Times are the processor's."""
    torch.set_num_threads(1)
    tokenizer = AutoTokenizer.from_pretrained(vocabulary)
    config = BertConfig(vocab_size=len(tokenizer), num_hidden_layers=1, hidden_size=12)
    with tempfile.TemporaryDirectory() as folder, quietly():
        tokenizer.save_pretrained(folder)
        BertModel(config).save_pretrained(folder)
        model = Model.from_encoder(load_pretrained(Source(folder)), WindowConfig(), AdapterConfig())
    queries = model.tokenizer.queries([(example.question, [example.document]) for example in read_examples([pages])])

    print("| type | windows read | ms a window on the encoder's thread | on all threads | answers |")
    print("|---|---|---|---|---|")
    for kind in list(AnswerType)[1:]:
        model.mrc = stand_in = StandIn(model, kind)
        method = Predictor(model, CPU, batch_size, "fp32").method
        thread_started, process_started = time.thread_time(), time.process_time()
        answers = method.propose(queries, EXHAUSTIVE)
        seconds = time.thread_time() - thread_started, time.process_time() - process_started
        on_thread, in_all = (1000 * (total - stand_in.seconds) / stand_in.windows for total in seconds)
        digest = hashlib.sha256(msgspec.msgpack.encode(answers)).hexdigest()[:8]
        print(f"| {kind.name.lower()} | {stand_in.windows:,} | {on_thread:.3f} | {in_all:.3f} | {digest} |")


if __name__ == "__main__":
    typer.run(main)
