# Adapters on a six-layer encoder, for two CPU cores and a few thousand questions. Name data.train and data.dev.
encoder: deepset/tinyroberta-squad2
output: runs/small
dropout: 0.0  # slow on a CPU, and adapters have few weights to overfit
windows: {length: 256, step: 192}
adapters: {rank: 16, frozen_layers: 2}
mrc: {epochs: 2, batch_size: 8, learning_rate: 3.0e-4, head_learning_rate: 2.0e-3}
reflection: {epochs: 1, batch_size: 8, learning_rate: 2.0e-4, head_learning_rate: 1.0e-3, hidden_size: 128}
runtime: {micro_batch: 4, read_batch: 4, checkpoint_seconds: 60, mining_chunk: 32, dev_questions: 60}
