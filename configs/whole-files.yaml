# Both readers and reflection, trained on whole files. It needs a GPU. recipes/whole-files.sh names the data.
encoder: deepset/tinyroberta-squad2
ranker: cross-encoder/ms-marco-MiniLM-L6-v2
output: runs/whole-files
data: {holdout: 0.13}
windows: {length: 384, step: 256, max_answer: 64}
adapters: {rank: 16}
mrc: {epochs: 3, learning_rate: 4.0e-4, head_learning_rate: 2.0e-3, negatives: 0.3, folds: 2, keep_best: 0}
checker: {name: google/flan-t5-base, epochs: 1, learning_rate: 1.0e-3}
reflection:
  candidates: 4
  exact_spans: true
  epochs: 1
  batch_size: 64
  learning_rate: 3.0e-4
  head_learning_rate: 1.0e-3
  hidden_size: 96
  keep_best: 0
runtime: {micro_batch: 32, read_batch: 64, dev_questions: 0}
