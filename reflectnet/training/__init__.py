"""Training: one loop for both stages, mining between them, and the run that puts them in order."""
