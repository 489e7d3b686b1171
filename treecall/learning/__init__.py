"""Fine-tunes models and the retriever's encoder on a user's own tools."""
