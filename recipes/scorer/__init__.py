"""The scorer of the package's own model: its questions, stage one's candidates for them, and the fit."""
