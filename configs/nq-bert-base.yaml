# BERT-base on all of NQ, from a checkpoint tuned on SQuAD 2.0. See docs/scale.md.
encoder: deepset/bert-base-uncased-squad2
output: runs/nq-bert-base
speed: exhaustive
data: {train: data/nq/train, dev: data/nq/dev, holdout: 0.02}
mrc: {batch_size: 64, keep_best: 4}
# The paper's top-1 answers alone: rivals have not yet been shown to raise a score. See docs/method.md.
reflection: {batch_size: 64, rivals: false}
runtime: {read_batch: 128}
