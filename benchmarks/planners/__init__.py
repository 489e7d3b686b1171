"""The planners against each other, and our step against the model card's, with a real model."""
