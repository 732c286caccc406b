# ModernBERT-base on SQuAD 2.0, as the start for configs/nq-modernbert.yaml. Put SQuAD's two files in data/squad/.
encoder: answerdotai/ModernBERT-base
output: runs/squad-modernbert
data: {train: data/squad/train-v2.0.json, dev: data/squad/dev-v2.0.json, holdout: 0.02}
mrc: {learning_rate: 5.0e-5}
reflection: {epochs: 1}
