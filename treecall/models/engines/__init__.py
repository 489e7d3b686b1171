"""What runs a model: a server, or treecall itself."""
