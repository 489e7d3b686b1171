"""Fine-tunes the retriever's encoder."""
