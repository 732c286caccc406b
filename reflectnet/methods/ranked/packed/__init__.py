"""What `reflectnet train` trains with a ranker: the best text is packed into windows, and reflection chooses an answer.

It reads stored sub-words, so a run can train its reader as well as its scorer. The package's reader is trained here.
"""
