"""Random plans on the board, with rows left out, failing, edited meanwhile and retried, and then undone."""

import copy
import json
import random
from collections import Counter

from tests.support.board import BLANK
from tests.support.desk import program
from tests.support.scripted import call, calls, say

CARDS = 6
FIELDS = ("title", "state", "owner")


def random_turn(rng):
    """Gives a turn of plain calls, a program or a statement."""
    numbers, word = rng.sample(range(1, CARDS + 1), rng.randint(1, 5)), f"w{rng.randrange(10**6)}"
    if (kind := rng.choice(["calls", "program", "statement"])) == "statement":
        chosen, new = ", ".join(map(str, numbers)), ", ".join(f"('{word} {n}')" for n in numbers)
        statements = (
            f"UPDATE cards SET {rng.choice(FIELDS)} = '{word}' WHERE id IN ({chosen})",
            f"DELETE FROM cards WHERE id IN ({chosen})",
            f"INSERT INTO cards (title) VALUES {new}",
        )
        return call("run_sql", sql=rng.choice(statements))
    rows = []
    for n in numbers:
        edits = [("patch_card", {"id": n, rng.choice(FIELDS): f"{word} {step}"}) for step in range(2)]
        whole = "put_card", {"id": n, "title": f"Card {n}", "state": word, "owner": "ada"}
        deletion, creation = ("delete_card", {"id": n}), ("create_card", {"title": f"{word} {n}"})
        rows += rng.choice([edits[:1], edits, [whole], [deletion], [edits[0], deletion], [creation]])
    if kind == "calls":
        return calls(*rows)
    lines = []
    for name, arguments in rows:
        lines.append(f"made = {name}(**{arguments!r})")
        if name == "create_card" and rng.random() < 0.7:
            lines.append(f'patch_card(made["id"], owner="{word}")')
    return program("\n".join(lines))


class Trial:
    """`expected` is the board as it has to be, going by the effects and by a colleague's edits alone."""

    def __init__(self, rig, runtime, seed):
        self.rig, self.runtime, self.api, self.rng = rig, runtime, rig.shop, random.Random(seed)
        self.api.fill(CARDS)
        self.api.writes.clear()
        self.expected, self.last_id = copy.deepcopy(self.api.cards), CARDS
        self.start = copy.deepcopy(self.api.cards)
        self.applied, self.left_out, self.approved = 0, [], []
        self.counts = Counter()

    async def run(self):
        rng, turn = self.rng, random_turn(self.rng)
        tries = rng.choice([1, 1, 2])
        self.rig.model.script[:], self.rig.model.otherwise = [turn] * tries, lambda _: say("Done.")
        self.api.faults = {
            f"{method} {path}": [rng.choice([409, 422])]
            for n in range(1, CARDS + 1)
            for method, path in (("PATCH", f"/cards/{n}"), ("DELETE", f"/cards/{n}"), ("POST", "/cards"))
            if rng.random() < 0.08
        }
        run = await self.runtime.wait(await self.rig.start(self.runtime))
        while run.pending:
            self._follow(run)
            edit = self._edit() if rng.random() < 0.3 else None
            run = await self._decide(run)
            self._check_edit(edit)
        self._follow(run)
        self._check_rows(run)
        self.counts.update([*(one.effect for one in run.effects), f"{tries} tries"])
        self.api.faults = {}
        if self.api.writes:
            await self._undo(run)
        return self.counts

    async def _decide(self, run):
        batch = run.pending.batch
        kept = [one for one in batch if self.rng.random() < 0.8 and "already" not in (one.warning or "")]
        self.left_out += [one.request for one in batch if one not in kept]
        self.approved += [one.request for one in kept]
        self.counts["asked again"] += "meanwhile" in (run.pending.warning or "")
        await self.runtime.decide(
            run.id, *(one.id for one in kept or batch), approve=bool(kept), refuse_rest=True
        )
        return await self.runtime.wait(run.id)

    def _edit(self):
        """A colleague changes a card that the run has not written to."""
        touched = {number for _, number in self.api.writes}
        if not (free := [n for n in self.api.cards if n not in touched]):
            return None
        number, field, value = self.rng.choice(free), self.rng.choice(FIELDS), f"theirs {self.rng.random()}"
        for cards in (self.api.cards, self.expected, self.start):
            cards[number][field] = value
        self.counts["edits"] += 1
        return number, field, value

    def _check_edit(self, edit):
        """No approval that was given before the edit may overwrite it, or delete its card."""
        if edit:
            number, field, value = edit
            assert self.api.cards.get(number, {}).get(field) == value, f"the edit {edit} was lost"

    def _follow(self, run):
        made = [one.request for one in run.effects if one.effect == "succeeded"]
        for request in made[self.applied :]:
            body, end = json.loads(request.body or "{}"), request.url.rpartition("/")[2]
            if request.method == "POST":
                self.last_id += 1
                self.expected[self.last_id] = {"id": self.last_id, **BLANK, **body}
            elif request.method == "DELETE":
                del self.expected[int(end)]
            else:
                self.expected[int(end)] |= (BLANK if request.method == "PUT" else {}) | body
        self.applied = len(made)
        assert (self.api.cards, len(self.api.writes)) == (self.expected, len(made))

    def _check_rows(self, run):
        listed = [one.request for one in run.effects]
        made = [one.request for one in run.effects if one.effect == "succeeded"]
        assert not any(one in made for one in self.left_out if one not in self.approved), (
            "one that was left out was sent"
        )
        addresses = {(one.method, one.url) for one in listed if one}
        plain = [one for one in self.approved if "{write" not in one.url]
        assert all((one.method, one.url) in addresses for one in plain), "an approved write is not listed"
        created = [one.body for one in made if one.method == "POST"]
        assert len(created) == len(set(created)), "a card was created twice"
        assert run.status != "completed" or not self.left_out

    async def _undo(self, run):
        undo = await self.runtime.wait(await self.runtime.undo(run.id))
        while undo.pending:
            await self.runtime.decide(undo.id, *(one.id for one in undo.pending.batch), approve=True)
            undo = await self.runtime.wait(undo.id)
        self.counts[f"undo {undo.status}"] += 1
        if undo.status == "completed":
            assert _without_ids(self.api.cards) == _without_ids(self.start), undo.answer


def _without_ids(cards):
    return sorted(json.dumps(card | {"id": None}, sort_keys=True) for card in cards.values())


async def try_plans(rig, seeds):
    counts = Counter()
    async with rig.runtime(retries=0) as runtime:
        for seed in seeds:
            try:
                counts += await Trial(rig, runtime, seed).run()
            except AssertionError as error:
                raise AssertionError(f"seed {seed}: {error}") from error
            rig.model.requests.clear()
    return counts
