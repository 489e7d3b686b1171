"""An example API over real data: countries and cities from GeoNames (geonames.org, CC BY 4.0)."""

from .api import app

QUESTION = "Which time zone is the city of Kisumu in?"
"""What `treecall demo` asks by default. One request finds the city's id, and another uses it."""

__all__ = ["QUESTION", "app"]
