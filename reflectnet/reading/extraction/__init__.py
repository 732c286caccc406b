"""Every question of every file, as a table. It answers through `Reader.ask` alone."""
