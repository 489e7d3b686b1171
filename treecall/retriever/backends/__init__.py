"""The two ways to run an encoder in this process: ONNX Runtime for a plain BERT, and torch for the rest."""
