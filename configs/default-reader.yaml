# The reader of the package's own model, tuned on whole files. recipes/default.py names its data.
encoder: deepset/tinyroberta-squad2@12b287c9df677e28b07f0a023850dba68c997dbf
ranker: cross-encoder/ms-marco-MiniLM-L6-v2
output: runs/default/reader
dropout: 0.0
data: {holdout: 0}
windows: {length: 256, step: 192, max_answer: 64}
adapters: {rank: 16, frozen_layers: 2}
mrc:
  {epochs: 2, batch_size: 12, learning_rate: 5.0e-4, head_learning_rate: 2.0e-3, negatives: 0.15, ranked: false, keep_best: 0}
runtime: {micro_batch: 4, checkpoint_seconds: 60, dev_questions: 0}
