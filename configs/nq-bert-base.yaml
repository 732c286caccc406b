# BERT-base on all of NQ, from a checkpoint tuned on SQuAD 2.0. See docs/scale.md.
encoder: deepset/bert-base-uncased-squad2
output: runs/nq-bert-base
speed: exhaustive
data: {train: data/nq/train, dev: data/nq/dev, holdout: 0.02}
mrc: {batch_size: 64, keep_best: 4}
# The paper's own setting, so that figures compare with its. Rivals have been tried only on NQ-mini: docs/method.md.
reflection: {batch_size: 64, rivals: false}
runtime: {read_batch: 128}
