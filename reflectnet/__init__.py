"""ReflectNet: an extractive reader for long documents that knows when it is wrong."""
