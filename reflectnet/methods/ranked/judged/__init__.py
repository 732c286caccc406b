"""The package's own way of answering: find chunks by words and by meaning, read and judge the best, and reflect."""
