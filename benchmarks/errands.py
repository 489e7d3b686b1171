"""Measures how well the encoder finds errands and a speaker's own records: `python -m benchmarks.errands`.

A model wrote the sentences here. They and the development requests were used to choose the thresholds.
"""

import json
from collections import Counter
from pathlib import Path

from treecall.config import RetrievalConfig
from treecall.retriever.encoder import load_encoder
from treecall.retriever.errands import ErrandReader

_HERE = Path(__file__).parent
_ERRANDS = {
    "remember": (
        "Remember that the app is acme/billing",
        "remember: the depot is York Road",
        "Please remember that my manager is Priya.",
        "Remember that I prefer tables.",
        "Remember our sprints last two weeks",
        "Keep in mind that prod means the eu-west cluster",
        "From now on, the docs means acme/handbook",
        "Could you remember that I am on the platform team?",
        "Note for the future: I report to Lee",
        "Remember that closed issues need a label",
    ),
    "forget": (
        "Forget that the app is acme/billing",
        "Forget the app.",
        "forget what I said about the depot",
        "Please forget my manager",
        "Forget everything",
        "Forget fact 12",
        "Stop remembering the thing about sprints",
        "Delete what you remember about me",
    ),
    "recall": (
        "What do you remember about me?",
        "what have you remembered",
        "List my facts",
        "Which things did I tell you to remember?",
        "Show what you remember",
        "What do you remember about the app?",
    ),
    "changes": (
        "What did you change today?",
        "what did you change this week",
        "What have you changed for me today?",
        "Which changes did you make yesterday?",
        "What did you do this morning?",
        "List what you changed on 3 March 2026",
        "Have you changed anything this month?",
        "Show me your changes from today",
    ),
}
_IS_ONESELF = {
    "What's on my plate?": True,
    "How many open issues are assigned to me?": True,
    "Assign issue 4 in acme/billing to me": True,
    "Close my issues in acme/docs": True,
    "Which vans do I drive?": True,
    "How many pull requests did I open?": True,
    "Which repos are mine?": True,
    "Add me to the reviewers": True,
    "List the articles I wrote": True,
    "Show me my starred repos": True,
    "Show me the closed issues": False,
    "Give me the count of vans in repair": False,
    "I need the newest release": False,
    "Can you pause the DAG for me?": False,
    "I'd like to know who owns it": False,
    "Tell me which garage has van-017": False,
    "I want to close issue 4": False,
    "Can I have the list of labels?": False,
    "My teammate says the build is red": False,
    "Let me know how many there are": False,
}


def _ordinary_tasks() -> list[str]:
    files = sorted((_HERE / "retrieval/requests/held_out").glob("*.jsonl"))
    return [json.loads(line)["request"] for file in files for line in file.read_text().splitlines()]


def main() -> None:
    encoder = load_encoder(RetrievalConfig().encoder)
    reader = ErrandReader(encoder)

    def verdict(text: str, kind: str | None) -> str:
        if (errand := reader.errand_in(encoder, text)) is None:
            return "taken for a task"
        if errand.kind != kind:
            print(f"  {errand}: {text}")
        return ("found" if errand.kind == kind else "mistaken") + (
            "" if errand.is_sure else ", with a question"
        )

    for kind, texts in (*_ERRANDS.items(), (None, _ordinary_tasks())):
        print(f"{kind or 'ordinary tasks'}: {dict(Counter(verdict(text, kind) for text in texts))}")
    wrong = [text for text, is_own in _IS_ONESELF.items() if bool(reader.oneself_in(encoder, text)) != is_own]
    print(f"me: {len(_IS_ONESELF) - len(wrong)} of {len(_IS_ONESELF)} are right. The others: {wrong}")


if __name__ == "__main__":
    main()
