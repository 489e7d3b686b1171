"""Generates Postman's dynamic variables, such as `{{$guid}}`, in Postman's forms but with other words."""

import random
import string
import time
import uuid
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from functools import cache
from typing import TYPE_CHECKING
from urllib.parse import quote

if TYPE_CHECKING:
    from faker import Faker

_Maker = Callable[["Faker"], object]

_WITHOUT_FAKER: dict[str, Callable[[], object]] = {
    "$guid": uuid.uuid4,
    "$randomUUID": uuid.uuid4,
    "$timestamp": lambda: round(time.time()),
    "$isoTimestamp": lambda: datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z"),
    "$randomInt": lambda: random.randint(0, 1000),
    "$randomBoolean": lambda: random.choice(("true", "false")),
}
_ADJECTIVES = "Compact Durable Elegant Handy Modern Sturdy"
_MATERIALS = "Cotton Glass Leather Plastic Steel Wooden"
_PRODUCTS = "Bag Chair Clock Lamp Shoes Table"
_IMAGES = "Abstract Animals Avatar Business Cats City Fashion Food Nature Nightlife People Sports Transport"


def _one_of(words: str, separator: str = " ") -> _Maker:
    return lambda _: random.choice(words.split(separator))


def _joined(*makers: _Maker) -> _Maker:
    return lambda fake: " ".join(str(make(fake)) for make in makers)


def _date(earliest: int, latest: int) -> _Maker:
    """Gives a maker of dates between so many days from now, written as JavaScript writes them."""

    def make(_: "Faker") -> str:
        moment = datetime.now(UTC) + timedelta(days=random.uniform(earliest, latest))
        return f"{moment:%a %b %d %Y %H:%M:%S} GMT+0000 (Coordinated Universal Time)"

    return make


def _data_uri(fake: "Faker") -> str:
    image = f'<svg xmlns="http://www.w3.org/2000/svg"><circle r="99" fill="{fake.hex_color()}"/></svg>'
    return f"data:image/svg+xml;charset=UTF-8,{quote(image)}"


# By what follows `$random`. Text is the name of a method of Faker.
_RANDOM: dict[str, str | _Maker] = {
    "AlphaNumeric": lambda _: random.choice(string.ascii_lowercase + string.digits),
    "Color": "safe_color_name",
    "HexColor": "hex_color",
    "Abbreviation": _one_of("API CPU CSS DNS HTTP JSON RAM SQL TCP XML"),
    # The internet
    "IP": "ipv4",
    "IPV6": "ipv6",
    "MACAddress": "mac_address",
    "Password": lambda fake: fake.password(15, special_chars=False),
    "Locale": "language_code",
    "UserAgent": "user_agent",
    "Protocol": _one_of("http https"),
    "Semver": lambda fake: fake.numerify("#.#.#"),
    "DomainName": "domain_name",
    "DomainSuffix": "tld",
    "DomainWord": "domain_word",
    "Email": "safe_email",  # An API may write to it, so it must be nobody's.
    "ExampleEmail": "safe_email",
    "UserName": "user_name",
    "Url": lambda fake: f"https://{fake.domain_name()}",
    # People and places
    "FirstName": "first_name",
    "LastName": "last_name",
    "FullName": lambda fake: f"{fake.first_name()} {fake.last_name()}",
    "NamePrefix": "prefix",
    "NameSuffix": "suffix",
    "JobArea": _one_of("Accounts Marketing Operations Quality Research Security"),
    "JobDescriptor": _one_of("Chief Junior Lead Principal Regional Senior"),
    "JobTitle": "job",
    "JobType": _one_of("Analyst Consultant Designer Engineer Manager Planner"),
    "PhoneNumber": lambda fake: fake.numerify("%##-%##-####"),
    "PhoneNumberExt": lambda fake: fake.numerify("%#-%##-%##-####"),
    "City": "city",
    "StreetName": "street_name",
    "StreetAddress": "street_address",
    "Country": "country",
    "CountryCode": "country_code",
    "Latitude": lambda _: f"{random.uniform(-90, 90):.4f}",
    "Longitude": lambda _: f"{random.uniform(-180, 180):.4f}",
    # Images
    **{f"{subject}Image": "image_url" for subject in _IMAGES.split()},
    "ImageUrl": "image_url",
    "ImageDataUri": _data_uri,
    # Money and business
    "BankAccount": lambda fake: fake.numerify("%#######"),
    "BankAccountName": _one_of("Checking Account,Investment Account,Savings Account", ","),
    "CreditCardMask": lambda fake: fake.numerify("%###"),
    "BankAccountBic": "swift",
    "BankAccountIban": "iban",
    "TransactionType": _one_of("deposit invoice payment withdrawal"),
    "CurrencyCode": "currency_code",
    "CurrencyName": "currency_name",
    "CurrencySymbol": "currency_symbol",
    "Bitcoin": lambda fake: fake.lexify("1" + "?" * 33, "123456789ABCDEFGHJKMNPQRSTabcdefghjkmnpqrst"),
    "CompanyName": "company",
    "CompanySuffix": "company_suffix",
    "Bs": "bs",
    "BsBuzz": lambda fake: fake.bs().split()[0],
    "BsAdjective": lambda fake: fake.bs().split()[1],
    "BsNoun": lambda fake: fake.bs().split()[-1],
    "CatchPhrase": "catch_phrase",
    "CatchPhraseAdjective": lambda fake: fake.catch_phrase().split()[0],
    "CatchPhraseDescriptor": lambda fake: fake.catch_phrase().split()[1],
    "CatchPhraseNoun": lambda fake: fake.catch_phrase().split()[-1],
    "Price": lambda _: f"{random.uniform(0, 1000):.2f}",
    "Product": _one_of(_PRODUCTS),
    "ProductAdjective": _one_of(_ADJECTIVES),
    "ProductMaterial": _one_of(_MATERIALS),
    "ProductName": _joined(*map(_one_of, (_ADJECTIVES, _MATERIALS, _PRODUCTS))),
    "Department": _one_of("Books Clothing Electronics Garden Music Toys"),
    # Databases and files
    "DatabaseColumn": _one_of("createdAt email id name status title"),
    "DatabaseType": _one_of("bigint boolean date decimal text varchar"),
    "DatabaseCollation": _one_of("ascii_bin utf8_bin utf8_general_ci utf8_unicode_ci"),
    "DatabaseEngine": _one_of("ARCHIVE CSV InnoDB MEMORY MyISAM"),
    **dict.fromkeys(("FileName", "CommonFileName"), "file_name"),
    **dict.fromkeys(("FileExt", "CommonFileExt"), "file_extension"),
    **dict.fromkeys(("FileType", "CommonFileType"), _one_of("application audio image text video")),
    "FilePath": "file_path",
    "DirectoryPath": lambda fake: fake.file_path(depth=2).rpartition("/")[0],
    "MimeType": "mime_type",
    # Dates
    "DateFuture": _date(1, 365),
    "DatePast": _date(-365, -1),
    "DateRecent": _date(-1, 0),
    "Weekday": "day_of_week",
    "Month": "month_name",
    # Words
    "Noun": lambda fake: fake.word(part_of_speech="noun"),
    "Verb": lambda fake: fake.word(part_of_speech="verb"),
    "Adjective": lambda fake: fake.word(part_of_speech="adjective"),
    "Ingverb": _one_of("building copying indexing loading parsing sending"),
    **dict.fromkeys(("Word", "LoremWord"), "word"),
    "Words": lambda fake: " ".join(fake.words(random.randint(2, 5))),
    "LoremWords": lambda fake: " ".join(fake.words(3)),
    **dict.fromkeys(("Phrase", "LoremSentence"), "sentence"),
    "LoremSentences": lambda fake: " ".join(fake.sentences(random.randint(2, 6))),
    "LoremParagraph": "paragraph",
    "LoremParagraphs": lambda fake: "\n".join(fake.paragraphs(3)),
    "LoremText": "text",
    "LoremSlug": "slug",
    "LoremLines": lambda fake: "\n".join(fake.sentences(random.randint(1, 5))),
}

NAMES = frozenset((*_WITHOUT_FAKER, *(f"$random{name}" for name in _RANDOM)))


def generate(name: str) -> str:
    if name in _WITHOUT_FAKER:
        return str(_WITHOUT_FAKER[name]())
    maker = _RANDOM[name.removeprefix("$random")]
    return str(getattr(_faker(), maker)() if isinstance(maker, str) else maker(_faker()))


@cache
def _faker() -> "Faker":
    from faker import Faker

    fake = Faker("en_US")
    fake.seed_instance()  # Or a plugin that seeds Faker for itself would make these values repeat.
    return fake
