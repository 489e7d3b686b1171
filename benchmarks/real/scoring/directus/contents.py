"""These are the data model and the records of a furniture wholesaler's Directus. All of it is invented.

Nothing depends on the clock or on chance. The labels in tasks.yaml hold only while this data is unchanged.
"""

import hashlib
import itertools
import uuid
from collections.abc import Sequence
from datetime import date, timedelta
from typing import Any, TypeVar

T = TypeVar("T")
Record = dict[str, Any]

TODAY = date(2025, 6, 30)
ADMIN_EMAIL = "admin@example.com"
SETTINGS = {"project_name": "Larkfield Interiors", "project_descriptor": "Trade shop and journal"}


def number(limit: int, *key: object) -> int:
    """Return a number below `limit` that looks random but depends only on `key`."""
    return int.from_bytes(hashlib.sha256(repr(key).encode()).digest()[:8]) % limit


def choice(options: Sequence[T], *key: object) -> T:
    """Return one of the options, depending only on `key`."""
    return options[number(len(options), *key)]


def fixed_id(kind: str, name: object) -> str:
    """Return the UUID of the record that has this kind and name."""
    return str(uuid.UUID(bytes=hashlib.sha256(f"{kind}/{name}".encode()).digest()[:16], version=4))


def _shuffled(values: Any, key: str) -> list:
    return sorted(values, key=lambda value: number(2**60, key, value))


def _day(days_ago: int) -> str:
    return (TODAY - timedelta(days=days_ago)).isoformat()


def _slug(text: str) -> str:
    return "-".join(text.lower().split())


def _numbered(records: list[Record]) -> list[Record]:
    return [{"id": position, **record} for position, record in enumerate(records, 1)]


# A field is a Directus type, a tuple of choices that starts with the default, or "-> collection".
MODEL: dict[str, tuple[str, dict[str, str | tuple[str, ...]]]] = {
    "categories": ("Sections of the shop", {"name": "string", "slug": "string"}),
    "suppliers": (
        "The companies that we buy from",
        {"name": "string", "country": "string", "email": "string", "lead_time_days": "integer"},
    ),
    "products": (
        "The catalogue",
        {
            "status": ("draft", "published", "archived"),
            "sku": "string",
            "name": "string",
            "description": "text",
            "price": "float",
            "stock": "integer",
            "category": "-> categories",
            "supplier": "-> suppliers",
            "image": "-> directus_files",
        },
    ),
    "campaigns": (
        "Promotions in the shop",
        {"name": "string", "discount_percent": "integer", "starts_on": "date", "ends_on": "date"},
    ),
    "campaigns_products": ("", {"campaigns_id": "-> campaigns", "products_id": "-> products"}),
    "customers": (
        "Trade accounts",
        {
            "name": "string",
            "email": "string",
            "city": "string",
            "country": "string",
            "tier": ("standard", "silver", "gold"),
            "credit_limit": "integer",
            "account_manager": "-> directus_users",
        },
    ),
    "orders": (
        "Sales orders, in euros",
        {
            "status": ("pending", "paid", "shipped", "delivered", "cancelled"),
            "number": "string",
            "customer": "-> customers",
            "placed_on": "date",
            "total": "float",
            "tracking_code": "string",
        },
    ),
    "order_lines": (
        "",
        {"order": "-> orders", "product": "-> products", "quantity": "integer", "unit_price": "float"},
    ),
    "reviews": (
        "Product reviews from the shop",
        {
            "status": ("pending", "approved", "rejected"),
            "product": "-> products",
            "reviewer": "string",
            "rating": "integer",
            "text": "text",
            "submitted_on": "date",
        },
    ),
    "articles": (
        "The journal",
        {
            "status": ("draft", "published", "archived"),
            "title": "string",
            "slug": "string",
            "author": "-> directus_users",
            "publish_date": "date",
            "tags": "json",
            "body": "text",
        },
    ),
}
LISTS = {
    ("order_lines", "order"): {"one_field": "lines"},
    ("campaigns_products", "campaigns_id"): {"one_field": "products", "junction_field": "products_id"},
}
"""Each of these references also appears as a list on the record that it refers to."""

ROLES = {
    "Editor": ("Writes the journal and moderates reviews", ["articles", "reviews"]),
    "Merchandiser": (
        "Keeps the catalogue",
        ["products", "categories", "suppliers", "campaigns", "campaigns_products"],
    ),
    "Sales": ("Looks after trade accounts", ["customers", "orders", "order_lines"]),
    "Warehouse": ("Picks and ships orders", ["orders", "products"]),
    "Viewer": ("Reads everything and changes nothing", []),
}
"""Each role's name maps to its description and to the collections that it may change."""

_STAFF = {
    "Editor": ["copy-desk", "style-desk", "features", "guest-writer", "seo-desk", "translations"],
    "Merchandiser": ["buying-lead", "buying-lighting", "buying-textiles", "photo-studio"],
    "Sales": ["sales-north", "sales-south", "sales-west", "sales-east", "key-accounts", "sales-cover"],
    "Warehouse": ["dock-early", "dock-late", "returns-bay", "stock-control"],
    "Viewer": ["finance", "auditor", "summer-intern", "agency", "storefront"],
}
USERS = [
    {
        "id": fixed_id("user", handle),
        "first_name": handle,
        "email": f"{handle}@example.com",
        "role": fixed_id("role", role),
        "status": "suspended" if handle in ("auditor", "translations") else "active",
        "location": choice(["Utrecht", "Ghent", "Leipzig", "Lyon", "Porto"], "office", handle),
        "token": "storefront-reads-the-catalogue" if handle == "storefront" else None,
    }
    for role, handles in _STAFF.items()
    for handle in handles
]

_KINDS = {
    "Floor Lamp": ("Lighting", 140),
    "Pendant": ("Lighting", 90),
    "Desk Lamp": ("Lighting", 55),
    "Armchair": ("Seating", 420),
    "Bar Stool": ("Seating", 110),
    "Bench": ("Seating", 230),
    "Dining Table": ("Tables", 690),
    "Side Table": ("Tables", 120),
    "Bookcase": ("Storage", 310),
    "Sideboard": ("Storage", 560),
    "Rug": ("Textiles", 180),
    "Cushion": ("Textiles", 24),
    "Mirror": ("Decor", 95),
    "Vase": ("Decor", 30),
}
_SERIES = (
    "Alder Basalt Cove Delta Ember Fjord Grove Harbour Inlet Juniper "
    "Kestrel Lagoon Meadow Nimbus Orchard Pebble Quarry Ridge Summit Tundra"
)
_CATEGORY_NAMES = list(dict.fromkeys(category for category, _ in _KINDS.values()))
CATEGORIES = _numbered([{"name": name, "slug": _slug(name)} for name in _CATEGORY_NAMES])

_SUPPLIER_COUNTRIES = {
    "Nordlys Works": "Denmark",
    "Tejo Ceramics": "Portugal",
    "Baltic Joinery": "Latvia",
    "Vistula Frames": "Poland",
    "Lumen Forge": "Germany",
    "Loom and Shuttle": "Belgium",
    "Adriatic Oak": "Croatia",
    "Brianza Sedute": "Italy",
    "Ebro Metalworks": "Spain",
    "Lakeland Birch": "Finland",
    "Moravia Glass": "Czechia",
    "Polder Studio": "Netherlands",
    "Carpathian Timber": "Romania",
    "Jura Atelier": "France",
    "Oder Upholstery": "Poland",
    "Saltmarsh Weavers": "Ireland",
}
SUPPLIERS = _numbered(
    [
        {
            "name": name,
            "country": country,
            "email": f"{choice(['orders', 'trade', 'b2b', 'export'], name)}@{_slug(name)}.example",
            "lead_time_days": 12 + number(50, "lead", name),
        }
        for name, country in _SUPPLIER_COUNTRIES.items()
    ]
)


def _product(position: int, series: str, kind: str) -> Record:
    name, (category, price) = f"{series} {kind}", _KINDS[kind]
    finish = choice(["natural", "charcoal", "sand", "olive", "rust", "chalk"], "finish", name)
    sku = f"LK-{1000 + position}"
    return {
        "status": choice(["published"] * 8 + ["draft", "archived"], "status", name),
        "sku": sku,
        "name": name,
        "description": f"The {kind.lower()} of the {series} range, in {finish}. Made for contract use.",
        "price": price + number(price, "price", name) + choice([0, 0.5], "cents", name),
        "stock": 0 if number(7, "sold out", name) == 0 else 1 + number(240, "stock", name),
        "category": _CATEGORY_NAMES.index(category) + 1,
        "supplier": 1 + min(number(len(SUPPLIERS), draw, name) for draw in ("first", "second")),
        "image": fixed_id("file", f"{sku}.svg") if position <= 120 else None,
    }


PRODUCTS = _numbered(
    [
        _product(position, series, kind)
        for position, (series, kind) in enumerate(
            _shuffled(itertools.product(_SERIES.split(), _KINDS), "products"), 1
        )
    ]
)
_ON_SALE = [product for product in PRODUCTS if product["status"] == "published"]

CAMPAIGNS = _numbered(
    [
        {"name": name, "discount_percent": percent, "starts_on": _day(start), "ends_on": _day(start - 28)}
        for name, percent, start in [
            ("Winter Clearance", 30, 175),
            ("Spring Refresh", 10, 110),
            ("Hotel Fit-Out", 12, 70),
            ("Terrace Season", 15, 14),
            ("Back to the Office", 18, -55),
            ("Autumn Evenings", 20, -95),
        ]
    ]
)
CAMPAIGN_PRODUCTS = _numbered(
    [
        {"campaigns_id": campaign["id"], "products_id": product}
        for campaign in CAMPAIGNS
        for product in _shuffled([one["id"] for one in _ON_SALE], campaign["name"])[: 5 + campaign["id"]]
    ]
)

_PLACES = (
    "Amber Anchor Beacon Bramble Canal Citadel Clover Copper Foxglove Granite Heron Lantern "
    "Linden Magpie Maple Millpond Northgate Otter Poppy Saffron Thistle Tidewater Willow Windmill"
)
_TRADES = "Hotel Bistro Studios Coworking Clinic Library Hostel Architects Bakery Spa"
_CITIES = {
    "Netherlands": ["Amsterdam", "Rotterdam", "Groningen"],
    "Germany": ["Hamburg", "Cologne", "Dresden"],
    "Belgium": ["Antwerp", "Namur"],
    "France": ["Lille", "Nantes", "Toulouse"],
    "Spain": ["Bilbao", "Valencia"],
    "Austria": ["Graz", "Linz"],
}


def _customer(name: str) -> Record:
    country = choice(list(_CITIES), "country", name)
    manager = choice(_STAFF["Sales"][:5] * 5 + ["sales-cover"], "manager", name)
    return {
        "name": name,
        "email": f"purchasing@{_slug(name)}.example",
        "city": choice(_CITIES[country], "city", name),
        "country": country,
        "tier": choice(["standard"] * 4 + ["silver"] * 2 + ["gold"], "tier", name),
        "credit_limit": 2500 * (2 + number(16, "credit", name)),
        "account_manager": fixed_id("user", manager),
    }


CUSTOMERS = _numbered(
    [
        _customer(" ".join(words))
        for words in _shuffled(itertools.product(_PLACES.split(), _TRADES.split()), "customers")
    ]
)


def _lines(order: int) -> list[Record]:
    products = [choice(_ON_SALE, "line", order, line) for line in range(1 + number(4, "lines", order))]
    return [
        {"order": order, "product": key, "quantity": 1 + number(12, order, key), "unit_price": price}
        for key, price in {product["id"]: product["price"] for product in products}.items()
    ]


def _order(position: int) -> Record:
    age = (640 - position) * 9 // 16
    if number(14, "cancelled", position) == 0:
        status = "cancelled"
    elif age < 12:
        status = choice(["pending", "paid"], "new", position)
    else:
        status = "shipped" if age < 24 else "delivered"
    has_left = status in ("shipped", "delivered")
    return {
        "status": status,
        "number": f"SO-{24000 + position}",
        "customer": choice(CUSTOMERS, "buyer", position)["id"],
        "placed_on": _day(age),
        "total": sum(line["quantity"] * line["unit_price"] for line in _lines(position)),
        "tracking_code": f"TRK{10**7 + number(9 * 10**7, 'parcel', position)}" if has_left else None,
    }


ORDERS = _numbered([_order(position) for position in range(1, 641)])
ORDER_LINES = _numbered([line for order in ORDERS for line in _lines(order["id"])])

_VERDICTS = [
    "It arrived damaged, and the replacement took weeks.",
    "The colour is quite different from the photos.",
    "It does the job, but assembly was slow.",
    "Solid and well finished. We would order it again.",
    "Our guests keep asking where it is from.",
]


def _review(position: int) -> Record:
    rating = choice([1, 2, 3, 3, 4, 4, 4, 5, 5, 5], "rating", position)
    review = {
        "status": choice(["approved"] * 7 + ["pending"] * 2 + ["rejected"], "moderation", position),
        "product": choice(_ON_SALE, "reviewed", position)["id"],
        "reviewer": f"{choice(_PLACES.split(), 'reviewer', position).lower()}_{10 + number(90, position)}",
        "rating": rating,
        "text": _VERDICTS[rating - 1],
        "submitted_on": _day((420 - position) * 4 // 5),
    }
    if number(45, "spam", position) == 0:
        review |= {"status": "pending", "reviewer": "dealz4u", "text": "The same for less on my profile!"}
    return review


REVIEWS = _numbered([_review(position) for position in range(1, 421)])

_TOPICS = {
    "How to light a": "lighting",
    "Choosing seats for a": "seating",
    "Storage ideas for a": "storage",
    "Colour schemes for a": "colour",
    "Taming the noise in a": "acoustics",
    "Budgeting for a": "budget",
    "Rugs that last in a": "textiles",
    "Planning the layout of a": "layout",
    "Cleaning and care in a": "care",
    "Five mistakes in a": "advice",
    "Before and after in a": "projects",
}
_ROOMS = [
    *("hotel lobby", "guest room", "wine bar", "meeting room", "waiting room", "reading room"),
    *("roof terrace", "staff kitchen", "breakfast room", "showroom", "home office", "corridor"),
]


def _article(topic: str, room: str) -> Record:
    title = f"{topic} {room}"
    status = choice(["published"] * 6 + ["draft"] * 2 + ["archived"], "status", title)
    return {
        "status": status,
        "title": title,
        "slug": _slug(title),
        "author": fixed_id("user", choice(_STAFF["Editor"][:5], "author", title)),
        "publish_date": None if status == "draft" else _day(number(700, "published", title)),
        "tags": [_TOPICS[topic], choice(["guide", "inspiration", "checklist"], "form", title)],
        "body": f"<p>Every {room} is used differently. Here is what we learned from recent projects.</p>",
    }


ARTICLES = _numbered([_article(*pair) for pair in _shuffled(itertools.product(_TOPICS, _ROOMS), "articles")])

ITEMS = {
    "categories": CATEGORIES,
    "suppliers": SUPPLIERS,
    "products": PRODUCTS,
    "campaigns": CAMPAIGNS,
    "campaigns_products": CAMPAIGN_PRODUCTS,
    "customers": CUSTOMERS,
    "orders": ORDERS,
    "order_lines": ORDER_LINES,
    "reviews": REVIEWS,
    "articles": ARTICLES,
}

FOLDERS = ["Product images", "Price lists", "Legal", "Press kit"]
FILES = [
    *((f"{one['sku']}.svg", one["name"], "Product images") for one in PRODUCTS if one["image"]),
    ("trade-prices-2024.txt", "Trade prices 2024", "Price lists"),
    ("trade-prices-2025.txt", "Trade prices 2025", "Price lists"),
    ("delivery-rates.txt", "Delivery rates", "Price lists"),
    ("terms.txt", "Terms of sale", "Legal"),
    ("returns.txt", "Returns policy", "Legal"),
    ("warranty.txt", "Warranty", "Legal"),
]
"""Each file has a name, a title and a folder."""

FLOWS = {
    "Request proofreading": ("active", "articles"),
    "Resend order confirmation": ("active", "orders"),
    "Marketplace export": ("inactive", "products"),
    "Reorder from supplier": ("active", "products"),
    "Loyalty voucher": ("inactive", "customers"),
}
"""Each flow's name maps to its status and to the collection from which it is started by hand."""

COMMENTS = [
    ("articles", 7, "seo-desk", "The title is too close to last year's piece."),
    ("articles", 41, "copy-desk", "The photo rights run out next year, see ticket LEGAL-318."),
    ("articles", 88, "style-desk", "New photos are on their way, see ticket PHOTO-127."),
    ("orders", 41, "dock-late", "One carton was short, see ticket SHIP-552."),
    ("orders", 602, "sales-west", "They can only take deliveries in the morning."),
    ("products", 15, "buying-lead", "The supplier has announced a new finish."),
    ("customers", 63, "finance", "Review the credit limit in September."),
]
"""Each comment has a collection, an item, an author and a text."""
