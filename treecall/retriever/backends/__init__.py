"""Runs an encoder in this process: on ONNX Runtime if it is a plain BERT, or else on torch."""
