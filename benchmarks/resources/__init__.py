"""The collections of records in published OpenAPI documents, against a model-labelled sample."""
