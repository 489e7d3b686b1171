"""The service under load, with a scripted model. None of this says anything about answers."""
