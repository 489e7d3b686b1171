"""Countries, and cities of over 15,000 people, from the extract of GeoNames in data/."""

import csv
import gzip
import unicodedata
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel

_DATA = Path(__file__).with_name("data")


class CountryMatch(BaseModel):
    code: str
    name: str


class Country(CountryMatch):
    capital: str
    population: int
    area_km2: int
    continent: str
    currency: str
    currency_code: str
    calling_code: str
    neighbours: list[str]


class CityMatch(BaseModel):
    id: int
    name: str
    country_code: str


class CitySize(BaseModel):
    id: int
    name: str
    population: int


class City(CityMatch):
    population: int
    timezone: str
    latitude: float
    longitude: float


Place = TypeVar("Place", Country, City)


class Atlas:
    """Every list of places comes largest first, as the files do."""

    def __init__(self) -> None:
        with (_DATA / "countries.csv").open(encoding="utf-8", newline="") as file:
            rows = (row | {"neighbours": row["neighbours"].split()} for row in csv.DictReader(file))
            self.countries = {country.code: country for country in map(Country.model_validate, rows)}
        with gzip.open(_DATA / "cities.csv.gz", "rt", encoding="utf-8", newline="") as file:
            self.cities = {city.id: city for city in map(City.model_validate, csv.DictReader(file))}
        self._country_names = [(_fold(country.name), country) for country in self.countries.values()]
        self._city_names = [(_fold(city.name), city) for city in self.cities.values()]

    def find_countries(self, name: str) -> list[Country]:
        return _find(name, self._country_names)

    def find_cities(self, name: str) -> list[City]:
        return _find(name, self._city_names)

    def cities_of(self, country: Country) -> list[City]:
        return [city for city in self.cities.values() if city.country_code == country.code]


def _find(name: str, places: list[tuple[str, Place]]) -> list[Place]:
    """Places of exactly that name or, if there is none, those whose names contain it."""
    wanted = _fold(name)
    exact = [place for folded, place in places if folded == wanted]
    return exact or [place for folded, place in places if wanted in folded]


def _fold(name: str) -> str:
    """Without case and accents, so that "sao paulo" finds São Paulo."""
    letters = unicodedata.normalize("NFKD", name.strip().casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))
