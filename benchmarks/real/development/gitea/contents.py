"""This module describes what the benchmark's Gitea holds: the code hosting of an invented company in 2025.

The answers in tasks.yaml depend on every value here.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from benchmarks.real.service import pick

ME = "ops-lead"
"""This user is the site's administrator, owns every organization and makes the benchmark's calls."""

# Each handle has a display name and a location.
USERS = {
    ME: ("Operations Lead", "Leeds"),
    "api-dev": ("API Developer", "Porto"),
    "billing-dev": ("Billing Developer", "Tallinn"),
    "web-dev": ("Web Developer", "Lyon"),
    "mobile-dev": ("Mobile Developer", "Krakow"),
    "data-eng": ("Data Engineer", "Utrecht"),
    "qa-lead": ("Quality Lead", "Valencia"),
    "sre-oncall": ("Site Reliability", "Cork"),
    "docs-writer": ("Technical Writer", "Bergen"),
    "product-mgr": ("Product Manager", "Ghent"),
    "support-desk": ("Support Desk", "Graz"),
    "contractor": ("External Contractor", "Turin"),
}

# Each organization has a display name, a description and a website.
ORGANIZATIONS = {
    "acme": ("Acme", "The shop and everything behind it", "https://www.acme.example"),
    "acme-labs": ("Acme Labs", "Experiments that may never ship", "https://research.acme.example"),
    "acme-infra": ("Acme Infrastructure", "Servers, networks and alerts", "https://status.acme.example"),
}

# Each team has a permission, members and repositories.
TEAMS = {
    "acme/backend": ("write", "api-dev billing-dev data-eng", "billing api-gateway legacy-crm"),
    "acme/frontend": ("write", "web-dev mobile-dev contractor", "storefront mobile-app"),
    "acme/quality": ("write", "qa-lead", "billing api-gateway storefront mobile-app docs"),
    "acme/writers": ("write", "docs-writer product-mgr", "docs"),
    "acme/support": ("read", "support-desk product-mgr", "billing storefront mobile-app docs"),
    "acme-labs/research": ("write", "data-eng api-dev", "recommender search-prototype"),
    "acme-infra/on-call": ("write", "sre-oncall api-dev", "terraform monitoring"),
}


@dataclass(frozen=True)
class Repository:
    """A repository has this many generated issues, whose titles name its comma-separated `parts`."""

    description: str
    topics: str
    issues: int = 0
    parts: str = ""
    private: bool = False


REPOSITORIES = {
    "acme/billing": Repository(
        "Invoices, payments and refunds",
        "payments go pci backend",
        137,
        "Invoice list, Refund form, Tax report, Card update, Dunning job, Credit note, Plan change,"
        " Receipt page, Usage meter, Ledger export, Coupon check, Payout summary",
        private=True,
    ),
    "acme/docs": Repository(
        "The public documentation site",
        "documentation markdown website",
        38,
        "Quick start, API reference, Search box, Changelog page, Sidebar, Glossary",
    ),
    "acme/storefront": Repository(
        "The web shop that customers see",
        "typescript react frontend jquery",
        112,
        "Basket, Checkout, Product page, Wish list, Gift finder, Order history, Size guide, Store locator,"
        " Review form, Home page",
    ),
    "acme/mobile-app": Repository(
        "The shopping app for phones",
        "kotlin swift frontend",
        64,
        "Barcode scanner, Onboarding, Order tracker, Settings screen, Inbox, Loyalty card, Photo upload",
    ),
    "acme/api-gateway": Repository(
        "Routes and rate-limits requests from partners",
        "go backend proxy",
        43,
        "Token refresh, Health check, Request log, Quota page, Route table",
        private=True,
    ),
    "acme/legacy-crm": Repository("The old customer database", "php backend", 6, "Contact list, Mail merge"),
    "acme-labs/recommender": Repository(
        "Suggests products from past purchases", "python ml", 21, "Training job, Feature cache, Ranker"
    ),
    "acme-labs/search-prototype": Repository("A trial of typo-tolerant search", "rust ml"),
    "acme-infra/terraform": Repository(
        "Cloud resources as code", "terraform cloud", 17, "Plan step, State backup, Cost report", private=True
    ),
    "acme-infra/monitoring": Repository(
        "Dashboards and alert rules", "alerts cloud", 12, "Latency board, Alert digest", private=True
    ),
    "ops-lead/runbooks": Repository("What to do when things break", "documentation", private=True),
}
# These settings are applied last, as an archived repository takes no more changes.
SETTINGS = {
    "acme/docs": {"website": "https://docs.acme.example"},
    "acme/legacy-crm": {"archived": True},
    "acme/api-gateway": {
        "has_wiki": True,
        "external_wiki": {"external_wiki_url": "https://handbook.acme.example/gateway"},
    },
}

# Each label has a colour, a description and the percentage of generated issues that carry it.
LABELS = {
    "bug": ("d73a4a", "Something does not work", 45),
    "enhancement": ("a2eeef", "A new feature or an improvement", 20),
    "urgent": ("b60205", "Drop everything else", 9),
    "customer": ("fbca04", "Reported by a customer", 22),
    "security": ("5319e7", "Needs a security review", 4),
    "duplicate": ("cfd3d7", "Already reported", 5),
}

# Each milestone has a title, a due date and a description. The first of a repository is closed.
MILESTONES = {
    "acme/billing": [
        ("Winter cleanup", "2025-02-28", "Pay off old debts in the code"),
        ("SEPA launch", "2025-09-19", "Direct debits in the euro area"),
        ("Usage pricing", "2025-11-14", "Charge by what is used"),
    ],
    "acme/storefront": [
        ("Spring sale", "2025-03-21", "Be ready for the sale"),
        ("Checkout redesign", "2025-08-29", "One page in place of four"),
        ("Accessibility audit", "2025-10-10", "Fix what the audit found"),
        ("Holiday season", "2025-11-21", "Be ready for the peak"),
    ],
    "acme/mobile-app": [
        ("Beta", "2025-01-31", "The first build for testers"),
        ("Offline mode", "2025-10-24", "Browse without a connection"),
    ],
}

_SYMPTOMS = (
    "is slow on large accounts",
    "shows the wrong date",
    "fails after a session expires",
    "ignores the chosen language",
    "needs clearer error messages",
    "times out at night",
    "should remember its filters",
    "logs too much",
    "breaks on very long names",
    "lacks automated tests",
    "runs twice on a retry",
    "uses a deprecated library",
)
_REMARKS = (
    "I can reproduce this on staging.",
    "This came up again today.",
    "Could you add the steps that lead to it?",
    "I will look at it after the current work.",
    "The logs show nothing unusual.",
)


@dataclass(frozen=True)
class Issue:
    """An issue's `comments` are pairs of an author and a text."""

    repository: str
    number: int
    title: str
    author: str
    body: str
    labels: Sequence[str] = ()
    assignees: Sequence[str] = ()
    milestone: str | None = None
    closed: bool = False
    comments: Sequence[tuple[str, str]] = ()


# Each of these takes the place of the generated issue that has its number.
_WRITTEN = (
    Issue(
        "acme/billing",
        23,
        "Swiss franc totals are rounded the wrong way",
        "support-desk",
        "Totals should be rounded to five centimes.",
        ("bug", "customer"),
        ("billing-dev",),
        "SEPA launch",
        comments=(
            ("qa-lead", "Confirmed with invoice INV-20417."),
            ("billing-dev", "The cause is in the currency table."),
            ("data-eng", "Finance tracks the corrections as FIN-7731."),
        ),
    ),
    Issue(
        "acme/billing",
        58,
        "Card numbers appear in debug output",
        "qa-lead",
        "The last eight digits are written out.",
        ("bug", "urgent"),
        ("api-dev",),
        "SEPA launch",
    ),
    Issue(
        "acme/billing",
        91,
        "Let customers download a yearly statement",
        "product-mgr",
        "Accountants ask for it every January.",
        ("enhancement",),
        ("billing-dev", "data-eng", "qa-lead"),
        "Usage pricing",
    ),
    Issue(
        "acme/storefront",
        17,
        "Cookie banner covers the pay button",
        "support-desk",
        "It happens on small screens.",
        ("bug", "customer"),
        ("web-dev",),
        "Accessibility audit",
    ),
    Issue(
        "acme/docs", 12, "Broken links in the migration guide", "qa-lead", "Four links give 404.", ("bug",)
    ),
    Issue(
        "acme/mobile-app",
        29,
        "App crashes when dark mode is switched on",
        "product-mgr",
        "It closes without a message.",
        ("bug", "urgent"),
        ("mobile-dev",),
    ),
)

# Each pull request has a repository, a branch, a title, an author, a reviewer who approved, and a state.
PULL_REQUESTS = (
    ("acme/billing", "fix/vat-rates", "Update the VAT rates", "billing-dev", "api-dev", "merged"),
    ("acme/billing", "feature/mandates", "Store direct debit mandates", "billing-dev", "data-eng", "open"),
    ("acme/billing", "feature/pdf-fonts", "Embed fonts in PDF invoices", "api-dev", None, "open"),
    ("acme/docs", "fix/install-typos", "Fix typos in the install guide", "docs-writer", "qa-lead", "open"),
    ("acme/docs", "feature/tutorial", "Add a tutorial for partners", "product-mgr", None, "open"),
    ("acme/storefront", "feature/lazy-images", "Load images lazily", "web-dev", None, "open"),
    ("acme/storefront", "feature/carousel", "Try a carousel on the home page", "contractor", None, "closed"),
    ("acme/api-gateway", "fix/timeouts", "Shorten upstream timeouts", "api-dev", "qa-lead", "merged"),
)
BRANCHES = {
    "acme/billing": "release/2.4 tmp/load-test",
    "acme/storefront": "staging tmp/banner-test tmp/debug-basket tmp/old-fonts templates-v2",
    "acme/mobile-app": "release/5.1",
}
PROTECTIONS = {"acme/billing": {"rule_name": "release/*", "required_approvals": 3}}

# Each release has a tag, a title and a kind. They are in the order in which they were made.
RELEASES = {
    "acme/billing": [
        ("v2.2.0", "Credit notes", "final"),
        ("v2.3.0", "Dunning emails", "final"),
        ("v2.3.1", "Rounding fixes", "final"),
        ("v2.4.0-rc1", "Direct debit preview", "prerelease"),
    ],
    "acme/storefront": [("v7.0.0", "New product page", "final"), ("v7.1.0", "Gift finder", "final")],
    "acme/mobile-app": [
        ("v5.0.0", "Loyalty card", "final"),
        ("v5.0.3", "Scanner fixes", "final"),
        ("v5.1.0", "Offline mode", "draft"),
    ],
    "acme/api-gateway": [("v1.8.0", "Quotas", "final"), ("v1.9.2", "Faster routing", "final")],
}

STARS = {
    "acme/storefront": "web-dev mobile-dev product-mgr qa-lead",
    "acme/docs": f"{ME} docs-writer support-desk",
    "acme/billing": "billing-dev",
    "acme-labs/recommender": "data-eng api-dev web-dev product-mgr qa-lead sre-oncall docs-writer",
    "acme-labs/search-prototype": "data-eng web-dev",
    "acme-infra/monitoring": f"{ME} sre-oncall",
}
COLLABORATORS = {"acme/docs": {"contractor": "read"}, "ops-lead/runbooks": {"sre-oncall": "write"}}
SECRETS = {"acme/billing": {"PAYMENT_API_KEY": "an invented value"}}


def members(repository: str, *permissions: str) -> list[str]:
    """List the users whose teams have one of these permissions on the repository."""
    owner, name = repository.split("/")
    found = {ME}
    for team, (permission, handles, repositories) in TEAMS.items():
        if team.startswith(f"{owner}/") and permission in permissions and name in repositories.split():
            found.update(handles.split())
    return sorted(found)


def issues() -> list[Issue]:
    """List all issues in the order of their creation, which mixes the repositories."""
    written = {(issue.repository, issue.number): issue for issue in _WRITTEN}
    found = [written.get((one.repository, one.number), one) for name in REPOSITORIES for one in _issues(name)]
    return sorted(found, key=lambda issue: issue.number / REPOSITORIES[issue.repository].issues)


def _issues(name: str) -> Iterator[Issue]:
    repository = REPOSITORIES[name]
    titles = [f"{part} {symptom}" for part in repository.parts.split(", ") for symptom in _SYMPTOMS]
    titles.sort(key=lambda title: pick(10**9, name, title))
    for number, title in enumerate(titles[: repository.issues], 1):
        yield _issue(name, number, title)


def _issue(repository: str, number: int, title: str) -> Issue:
    def chance(percent: int, key: str) -> bool:
        return pick(100, repository, number, key) < percent

    def one_of(choices: Sequence[str], key: str) -> str:
        return choices[pick(len(choices), repository, number, key)]

    readers, writers = members(repository, "read", "write"), members(repository, "write")
    assignees = {
        one_of(writers, key) for key, percent in (("first", 60), ("second", 10)) if chance(percent, key)
    }
    remarks = max(0, pick(7, repository, number, "remarks") - 3)
    issue = Issue(
        repository,
        number,
        title,
        author=one_of(readers, "author"),
        body=f"{title}. It was first seen in build {1000 + pick(900, repository, number)}.",
        labels=[label for label, (_, _, percent) in LABELS.items() if chance(percent, label)],
        assignees=sorted(assignees),
        closed=repository == "acme/legacy-crm" or chance(38, "closed"),
        comments=[(one_of(readers, f"by {n}"), one_of(_REMARKS, f"says {n}")) for n in range(remarks)],
    )
    if repository not in MILESTONES or not chance(55, "planned"):
        return issue
    milestones = [milestone for milestone, _, _ in MILESTONES[repository]]
    return replace(issue, milestone=one_of(milestones if issue.closed else milestones[1:], "milestone"))
