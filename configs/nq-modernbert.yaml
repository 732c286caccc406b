# ModernBERT-base on all of NQ. Run configs/squad-modernbert.yaml first: this starts from its model.
encoder: runs/squad-modernbert/model
output: runs/nq-modernbert
speed: exhaustive
data: {train: data/nq/train, dev: data/nq/dev, holdout: 0.02}
windows: {length: 1024, step: 768}
mrc: {batch_size: 64, learning_rate: 5.0e-5, keep_best: 4}
# The paper's own setting, so that figures compare with its. Rivals have been tried only on NQ-mini: docs/method.md.
reflection: {batch_size: 64, rivals: false}
runtime: {micro_batch: 8, read_batch: 64}
