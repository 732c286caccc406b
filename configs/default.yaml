# The scorer of the package's own model, over the reader of default-reader.yaml. recipes/default.py names that and the data.
ranker: cross-encoder/ms-marco-MiniLM-L6-v2
output: runs/default/scorer
data: {holdout: 0.25}
windows: {length: 384, step: 256, max_answer: 64}
adapters: {rank: 16, frozen_layers: 2}
mrc: {epochs: 0}
checker: {name: google/flan-t5-base, every_window: false}
reflection:
  candidates: 8
  without: [encoder]
  folds: 5
  exact_spans: true
  epochs: 10
  batch_size: 64
  head_learning_rate: 3.0e-3
  hidden_size: 32
  keep_best: 0
runtime: {micro_batch: 32, mining_chunk: 16, dev_questions: 0}
