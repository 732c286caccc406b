# Every stage on the built-in sample, in a few minutes on two CPU cores. It shows the machinery, not the method's quality.
encoder: deepset/tinyroberta-squad2
output: runs/sample
dropout: 0.0
data: {train: data/sample-train.jsonl, dev: data/sample-dev.jsonl, holdout: 0.3}
windows: {length: 192, step: 128}
adapters: {rank: 8, frozen_layers: 2}
mrc: {epochs: 4, batch_size: 4, learning_rate: 3.0e-4, head_learning_rate: 3.0e-3}
reflection: {epochs: 2, batch_size: 4, learning_rate: 1.0e-4, head_learning_rate: 1.0e-3, hidden_size: 32}
runtime: {micro_batch: 4, read_batch: 4, checkpoint_seconds: 30, dev_questions: 12}
