"""Each command's options and help. A command imports its work when it runs, so that `--help` never waits for torch."""
