"""The invented workplace that Label Studio is seeded with.

The answers in tasks.yaml depend on every value here and on the order of the random draws.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from random import Random
from typing import Any, TypeVar

T = TypeVar("T")
Json = dict[str, Any]

ORGANIZATION = "Harbourlight Data Ops"
# In the order of their ids, from 1. The first owns the organization and the credential.
USERS = [
    "labeling-lead",
    "annotator1",
    "annotator2",
    "annotator3",
    "annotator4",
    "annotator5",
    "qa-desk",
    "ml-team",
    "finance-ops",
]
LEAD, A1, A2, A3, A4, A5, QA, ML, FINANCE = range(1, len(USERS) + 1)

PRODUCTS = [
    "espresso grinder",
    "desk lamp",
    "camping stove",
    "yoga mat",
    "rain jacket",
    "bread maker",
    "bike pump",
    "travel kettle",
    "garden hose",
]
TICKETS = {
    "Billing": ["I was charged twice for the {}.", "The invoice for my {} shows the wrong tax."],
    "Shipping": ["My {} has not arrived yet.", "Tracking for the {} stopped updating."],
    "Returns": ["I want to send the {} back.", "Can I exchange the {} for another one?"],
    "Account": ["I cannot sign in to see my {} order.", "Please merge the profile I used for the {}."],
    "Technical": ["The page for the {} will not load.", "The app crashes when I register my {}."],
}
REVIEWS = {
    "Positive": ["Better than I expected.", "I use it every day and love it.", "Worth every penny."],
    "Neutral": ["It does the job.", "About what you get for the price.", "Too early to say."],
    "Negative": ["It broke within a week.", "Cheaply made.", "I would not buy it again."],
}
GERMAN_REVIEWS = {
    "Positive": ["Besser als erwartet.", "Jeden Cent wert."],
    "Neutral": ["Erfüllt seinen Zweck.", "Für den Preis in Ordnung."],
    "Negative": ["Nach einer Woche kaputt.", "Schlecht verarbeitet."],
}
POSTS = {
    "Fine": ["Has anyone tried the {}?", "Here is how I clean my {}.", "Thanks, that fixed my {}."],
    "Spam": ["Cheapest {} anywhere, message me!", "Win a free {} now!!!"],
    "Abusive": ["Only a fool would buy that {}."],
    "Off-topic": ["Forget the {}, who saw the match?"],
}
DOCUMENTS = ["Invoice", "Credit note", "Receipt", "Reminder"]
SHELF_LABELS = ["Product", "Price tag", "Empty slot", "Promo sign"]


@dataclass
class Project:
    """A project: what it is created with, who created it, and what it holds."""

    settings: Json
    tasks: list[Json]
    creator: int = LEAD
    views: list[Json] = field(default_factory=list)
    snapshots: list[str] = field(default_factory=list)


# Project id, path on 127.0.0.1, whether it is active, and its events (none = all).
WEBHOOKS: list[tuple[int, str, bool, list[str]]] = [
    (1, "helpdesk-sync", True, []),
    (1, "retrain-triage", True, ["ANNOTATION_CREATED", "ANNOTATION_UPDATED"]),
    (2, "review-dashboard", True, []),
    (2, "old-warehouse", False, ["TASKS_CREATED"]),
    (5, "planogram-check", False, []),
    (8, "trust-safety-queue", True, ["ANNOTATION_CREATED"]),
    (9, "ledger-import", True, ["ANNOTATION_CREATED", "ANNOTATIONS_DELETED"]),
]


def pick(rng: Random, options: Sequence[T]) -> T:
    """Draw with random() alone, the one method whose sequence Python keeps across versions."""
    return options[int(rng.random() * len(options))]


def choices_config(key: str, name: str, labels: Sequence[str]) -> str:
    options = "".join(f'    <Choice value="{label}"/>\n' for label in labels)
    return (
        f'<View>\n  <Text name="{key}" value="${key}"/>\n'
        f'  <Choices name="{name}" toName="{key}" choice="single">\n{options}  </Choices>\n</View>'
    )


def regions_config(tag: str, control: str, labels: Sequence[str]) -> str:
    key = tag.lower()
    options = "".join(f'    <Label value="{label}"/>\n' for label in labels)
    return (
        f'<View>\n  <{tag} name="{key}" value="${key}"/>\n'
        f'  <{control} name="label" toName="{key}">\n{options}  </{control}>\n</View>'
    )


def region(name: str, key: str, kind: str, **value: Any) -> Json:
    return {"from_name": name, "to_name": key, "type": kind, "value": value}


def chosen(name: str, key: str, label: str) -> list[Json]:
    return [region(name, key, "choices", choices=[label])]


def annotation(rng: Random, user: int, result: list[Json], **more: Any) -> Json:
    seconds = round(4 + 80 * rng.random(), 1)
    # An import marks annotations as ground truth unless told otherwise.
    return {"completed_by": user, "result": result, "lead_time": seconds, "ground_truth": False, **more}


def prediction(rng: Random, version: str, result: list[Json]) -> Json:
    return {"model_version": version, "result": result, "score": round(0.311 + 0.68 * rng.random(), 3)}


def task(data: Json, annotations: Sequence[Json] = (), predictions: Sequence[Json] = ()) -> Json:
    return {"data": data, "annotations": list(annotations), "predictions": list(predictions)}


def rows(seed: int, count: int, make: Callable[[Random, int], Json]) -> list[Json]:
    rng = Random(seed)
    return [make(rng, n) for n in range(count)]


def view(title: str, *filters: tuple[str, str, str, Any]) -> Json:
    items = [
        {"filter": f"filter:tasks:{column}", "operator": operator, "type": kind, "value": value}
        for column, operator, kind, value in filters
    ]
    return {"title": title, "type": "list", "filters": {"conjunction": "and", "items": items}}


def ticket(rng: Random, n: int) -> Json:
    topic = pick(rng, [*TICKETS, "Shipping", "Billing", "Shipping"])
    data = {
        "ticket": f"TK-{40100 + 7 * n}",
        "text": pick(rng, TICKETS[topic]).format(pick(rng, PRODUCTS)),
        "channel": pick(rng, ["email", "email", "chat", "chat", "phone"]),
    }
    guess = topic if rng.random() < 0.78 else pick(rng, list(TICKETS))
    done = annotation(rng, pick(rng, [A1, A2, A3]), chosen("topic", "text", topic))
    return task(
        data,
        [done] if rng.random() < 0.82 else [],
        [prediction(rng, "triage-bert-2", chosen("topic", "text", guess))],
    )


def review(rng: Random, n: int) -> Json:
    mood = pick(rng, [*REVIEWS, "Positive"])
    data = {"review": pick(rng, REVIEWS[mood]), "product": pick(rng, PRODUCTS)}
    done = annotation(rng, pick(rng, [A1, A2, A3, A4]), chosen("sentiment", "review", mood))
    return task(data, [done] if rng.random() < 0.9 else [])


def german_review(rng: Random, n: int) -> Json:
    mood = pick(rng, list(GERMAN_REVIEWS))
    data = {"review": pick(rng, GERMAN_REVIEWS[mood]), "product": pick(rng, PRODUCTS)}
    done = annotation(rng, A4, chosen("sentiment", "review", mood))
    return task(data, [done] if n < 58 else [])


def headline(rng: Random, n: int) -> Json:
    company = pick(rng, ["Kestrel Freight", "Bluefen Energy", "Oakmere Foods", "Tidewell Bank"])
    city = pick(rng, ["Lisbon", "Nairobi", "Osaka", "Calgary", "Tallinn"])
    text = f"{company} {pick(rng, ['opens an office', 'cuts prices', 'hires 200 staff'])} in {city}"
    spans = [
        region(
            "label",
            "text",
            "labels",
            start=text.index(words),
            end=text.index(words) + len(words),
            text=words,
            labels=[label],
        )
        for words, label in [(company, "Company"), (city, "City")]
    ]
    done = annotation(rng, pick(rng, [A2, A5, A5]), spans)
    return task({"text": text}, [done] if n < 97 else [])


def shelf(rng: Random, n: int) -> Json:
    boxes = [
        region(
            "label",
            "image",
            "rectanglelabels",
            x=4 + 18 * column,
            y=pick(rng, range(5, 60)),
            width=pick(rng, range(8, 17)),
            height=pick(rng, range(10, 35)),
            rotation=0,
            rectanglelabels=[pick(rng, [*SHELF_LABELS, "Product"])],
        )
        for column in range(pick(rng, range(1, 6)))
    ]
    data = {"image": f"/shelves/shelf-{n + 1:04}.jpg", "store": pick(rng, ["North", "Quay", "Airport"])}
    done = annotation(rng, pick(rng, [A1, A3]), boxes)
    return task(data, [done] if n < 139 else [])


def call(rng: Random, n: int) -> Json:
    words = f"Hello, I am calling about the {pick(rng, PRODUCTS)} I ordered."
    done = annotation(rng, A5, [region("transcript", "audio", "textarea", text=[words])])
    skipped = annotation(rng, A5, [], was_cancelled=True)
    data = {"audio": f"/calls/call-{n + 1:03}.wav"}
    return task(data, [] if n >= 35 else [skipped] if n % 8 == 5 else [done])


def reply(rng: Random, n: int) -> Json:
    data = {
        "question": f"Is the {pick(rng, PRODUCTS)} in stock?",
        "reply": pick(rng, ["Yes, it ships tomorrow.", "It is back next week.", "I did not understand."]),
    }
    stars = [region("quality", "reply", "rating", rating=pick(rng, range(1, 6)))]
    done = annotation(rng, pick(rng, [A1, A2, A4]), stars)
    done["lead_time"] = {23: 188.2, 96: 241.5, 171: 263.9}.get(n, done["lead_time"])
    return task(data, [done] if n < 203 else [])


def post(rng: Random, n: int) -> Json:
    verdict = pick(rng, [*POSTS, "Fine", "Fine"])
    second = verdict if rng.random() < 0.75 else pick(rng, list(POSTS))
    data = {
        "post": pick(rng, POSTS[verdict]).format(pick(rng, PRODUCTS)),
        "board": pick(rng, ["general", "repairs", "marketplace"]),
    }
    both = [
        annotation(rng, pick(rng, [A1, A2]), chosen("verdict", "post", verdict)),
        annotation(rng, pick(rng, [A3, A4]), chosen("verdict", "post", second)),
    ]
    guess = prediction(rng, "modguard-4", chosen("verdict", "post", verdict))
    return task(data, both if n < 221 else both[:1] if n < 240 else [], [guess])


def document(rng: Random, n: int) -> Json:
    kind = pick(rng, DOCUMENTS)
    data = {"text": f"{kind} {7300 + n}, total {pick(rng, range(20, 900))} EUR"}
    result = chosen("kind", "text", kind)
    versions = ["docsort-beta", "docsort-1"] if n % 4 == 2 else ["docsort-1"]
    return task(
        data,
        [annotation(rng, FINANCE, result)] if n < 22 else [],
        [prediction(rng, version, result) for version in versions],
    )


def search(rng: Random, n: int) -> Json:
    wanted = pick(rng, PRODUCTS)
    found = wanted if rng.random() < 0.6 else pick(rng, PRODUCTS)
    result = chosen("relevance", "pair", "Relevant" if found == wanted else "Irrelevant")
    done = annotation(rng, QA if n % 3 == 1 else A3, result)
    return task({"pair": f"Query: {wanted}. Result: {found}."}, [done] if n < 19 else [])


def feedback(rng: Random, n: int) -> Json:
    if n in (9, 17, 30, 31, 44, 58):
        return task({"text": "asdf asdf", "source": "smoke-test"})
    kind, text = pick(
        rng,
        [
            ("Bug", "The basket empties itself."),
            ("Bug", "The barcode test screen freezes."),
            ("Idea", "Please add a dark theme."),
            ("Praise", "Checkout is so quick now."),
        ],
    )
    done = annotation(rng, A2, chosen("kind", "text", kind))
    return task({"text": text, "source": pick(rng, ["ios", "android"])}, [done] if n < 40 else [])


def projects() -> list[Project]:
    """The projects, in the order of their ids, from 1."""
    sentiment = choices_config("review", "sentiment", list(REVIEWS))
    unlabeled = ("total_annotations", "equal", "Number", 0)
    return [
        Project(
            {
                "title": "Support Ticket Triage",
                "description": "Sort incoming tickets by topic.",
                "label_config": choices_config("text", "topic", list(TICKETS)),
                "expert_instruction": "Pick the one topic that the customer most needs help with.",
                "model_version": "triage-bert-2",
            },
            rows(1, 437, ticket),
            views=[
                view("Everything"),
                view("Phone backlog", ("data.channel", "equal", "String", "phone")),
                view("Still open", unlabeled),
                view("Chat leftovers", ("data.channel", "equal", "String", "chat"), unlabeled),
            ],
            snapshots=["Training set A", "Audit handover"],
        ),
        Project(
            {
                "title": "Product Review Sentiment",
                "description": "Reviews from the English shop.",
                "label_config": sentiment,
            },
            rows(2, 352, review),
            views=[view("Everything"), view("Scratch", unlabeled)],
            snapshots=["Baseline"],
        ),
        Project(
            {
                "title": "German Review Sentiment",
                "description": "Reviews from the German shop.",
                "label_config": sentiment,
            },
            rows(3, 86, german_review),
            views=[view("Everything"), view("Scratch", unlabeled)],
        ),
        Project(
            {
                "title": "News Entities",
                "description": "Names in business headlines.",
                "label_config": regions_config("Text", "Labels", ["Company", "City", "Currency", "Statute"]),
            },
            rows(4, 126, headline),
            creator=ML,
        ),
        Project(
            {
                "title": "Shelf Photos",
                "description": "Boxes on photos of store shelves.",
                "label_config": regions_config("Image", "RectangleLabels", SHELF_LABELS),
            },
            rows(5, 164, shelf),
            views=[
                view("Airport store", ("data.store", "equal", "String", "Airport")),
                view("Quay store", ("data.store", "equal", "String", "Quay")),
                view("Awaiting boxes", unlabeled),
            ],
        ),
        Project(
            {
                "title": "Call Transcription",
                "description": "Openings of calls to the service line.",
                "label_config": '<View>\n  <Audio name="audio" value="$audio"/>\n'
                '  <TextArea name="transcript" toName="audio"/>\n</View>',
                "expert_instruction": "Type what you hear. Write GARBLED for words you cannot make out, "
                "and REDACTED in place of card numbers.",
                "show_instruction": True,
            },
            rows(6, 48, call),
        ),
        Project(
            {
                "title": "Chatbot Reply Rating",
                "description": "One to five stars for each reply of the shop assistant.",
                "label_config": '<View>\n  <Text name="question" value="$question"/>\n'
                '  <Text name="reply" value="$reply"/>\n'
                '  <Rating name="quality" toName="reply" maxRating="5"/>\n</View>',
            },
            rows(7, 215, reply),
            creator=ML,
        ),
        Project(
            {
                "title": "Forum Moderation",
                "description": "Each post is judged twice.",
                "label_config": choices_config("post", "verdict", list(POSTS)),
                "maximum_annotations": 2,
                "model_version": "modguard-4",
            },
            rows(8, 273, post),
            views=[view("Marketplace", ("data.board", "equal", "String", "marketplace"))],
        ),
        Project(
            {
                "title": "Supplier Documents",
                "description": "What kind of paper a supplier sent.",
                "label_config": choices_config("text", "kind", DOCUMENTS),
                "model_version": "docsort-1",
            },
            rows(9, 37, document),
            creator=FINANCE,
        ),
        Project(
            {
                "title": "Search Relevance Pilot",
                "description": "A trial on shop search results.",
                "label_config": choices_config("pair", "relevance", ["Relevant", "Irrelevant"]),
            },
            rows(10, 24, search),
            creator=ML,
        ),
        Project(
            {
                "title": "App Feedback",
                "description": "Messages from the feedback form in the app.",
                "label_config": choices_config("text", "kind", ["Bug", "Idea", "Praise"]),
            },
            rows(11, 63, feedback),
        ),
        Project(
            {
                "title": "Onboarding Practice",
                "description": "For new annotators to try the tool.",
                "label_config": choices_config("text", "tone", ["Polite", "Rude"]),
            },
            [task({"text": text}) for text in ["Thank you kindly.", "Hurry up.", "Good morning!"]],
            creator=QA,
        ),
    ]
