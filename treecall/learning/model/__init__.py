"""Fine-tunes a language model."""
