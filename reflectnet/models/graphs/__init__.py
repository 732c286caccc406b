"""Networks in eight bits under ONNX Runtime, for answering on a CPU.

Each network has one definition, in torch. `exporting` traces it, `quantising` rewrites its linear layers, and `cache`
keeps the result, so that later starts import neither transformers nor the exporter. `graph` runs it.
"""
