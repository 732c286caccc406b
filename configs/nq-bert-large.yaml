# BERT-large on all of NQ, from a checkpoint tuned on SQuAD 2.0. See docs/scale.md.
encoder: deepset/bert-large-uncased-whole-word-masking-squad2
output: runs/nq-bert-large
speed: exhaustive
data: {train: data/nq/train, dev: data/nq/dev, holdout: 0.02}
mrc: {batch_size: 64, learning_rate: 2.0e-5, keep_best: 4}
# The paper's own setting, so that figures compare with its. Rivals have been tried only on NQ-mini: docs/method.md.
reflection: {batch_size: 64, learning_rate: 5.0e-6, rivals: false}
runtime: {micro_batch: 8, read_batch: 64}
