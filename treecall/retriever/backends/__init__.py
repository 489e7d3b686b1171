"""An encoder runs in this process in one of two ways: on ONNX Runtime if it is a plain BERT, or else on
torch."""
