"""The ways to get from a question to scored answers: `paper`, `plain` and `ranked`, behind the protocol of `base`.

They never import one another. What they share lives beside them, and the rest of the package finds them by `registry`.
"""
