# nq-bert-large.yaml for cards of 80 GB, which need 32 windows at once to keep busy. See docs/scale.md.
# Its batches are four times as large, so that eight cards get 32 each, and its learning rates are twice as high.
encoder: deepset/bert-large-uncased-whole-word-masking-squad2
output: runs/nq-bert-large-80gb
speed: exhaustive
data: {train: data/nq/train, dev: data/nq/dev, holdout: 0.02}
mrc: {batch_size: 256, learning_rate: 4.0e-5, keep_best: 2}
# The paper's own setting, so that figures compare with its. Rivals have been tried only on NQ-mini: docs/method.md.
reflection: {batch_size: 256, learning_rate: 1.0e-5, rivals: false}
runtime: {micro_batch: 32, read_batch: 128, dev_every: 1000}
