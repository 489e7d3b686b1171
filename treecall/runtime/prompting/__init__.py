"""What the model is shown, and the calls to it."""
