"""Everyday tasks on real, large services. Each service is a package under `development` or `scoring`."""
