"""From examples to encoder inputs: tokenise once, store, slice, label and sample."""
