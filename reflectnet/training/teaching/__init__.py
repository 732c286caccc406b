"""Adapting a finished model to a user's labels, only as far as they can support: `calibrate` and `teach`."""
