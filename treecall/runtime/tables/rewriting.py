"""Turns a query about records into one that SQLite can run, with hidden columns beside names and lists.

Beside a column `c`, `c#key` has the key, `c#json` the record that it names, `c#raw` the field as it came, and
`c#set` the number of a set in the table `#sets`, which holds everything that the column equals.
"""

from typing import Literal

from sqlglot import exp

from treecall.errors import InvalidCall
from treecall.runtime.tables.engine import wide
from treecall.runtime.tables.scans import Found, NameResolver, Scan, first_select, sources_of
from treecall.runtime.tables.syntax import Node, called, column, function
from treecall.tools.resources.columns import Column

Facet = Literal["", "#key", "#set", "#json", "#raw"]
Needs = dict[Scan, dict[str, tuple[Column, Facet]]]
"""These are the columns that have to be filled for each scan, by their names in SQLite."""

SETS = "#sets"

_JSON_FUNCTIONS = frozenset(
    {"json", "json_extract", "json_type", "json_tree", "json_set", "json_insert", "json_replace"}
    | {"json_remove", "json_patch"}
)
_LONGEST_NUMBER = 100
_ARITHMETIC = (exp.Add, exp.Sub, exp.Mul, exp.Div, exp.Mod, exp.Sum, exp.Avg)


def compared(first: Found | None, other: Found | Node | None) -> Facet:
    """Says which facet of a name or a list an equality is about, given what stands on its other side."""
    if first is None or first.column is None or first.column.kind not in ("name", "list"):
        return ""
    own = first.column
    if isinstance(other, Found) and other.column:
        if own.kind == "list":
            return "" if other.column.kind == "list" else "#set"
        if other.column.kind == "name":
            return "#key" if _has_key(own) and _has_key(other.column) else ""
        is_key = other.column.kind == "key" or other.column.type == "integer"
        return "#key" if is_key and _has_key(own) else "" if other.column.kind == "list" else "#set"
    if own.kind == "list":
        return "" if isinstance(other, Node) and called(other) == "json_array" else "#set"
    return "#key" if isinstance(other, Node) and other.is_number and _has_key(own) else "#set"


def _has_key(own: Column) -> bool:
    return own.key is not None or own.slot is not None


class Rewriter:
    def __init__(self, names: NameResolver) -> None:
        self.needs: Needs = {}
        self._names = names
        self._found: dict[int, Found | None] = {}
        self._kept: list[exp.Column] = []
        """This keeps the nodes in `_found` alive, so that their ids are not used again for others."""

    def rewrite(self, query: Node) -> None:
        """Rewrites a query in place, and notes the columns that it needs. Raises `InvalidCall`."""
        self._kept = list(query.find_all(exp.Column))
        self._found = {id(node): self._names.resolve(node) for node in self._kept}
        for literal in list(query.find_all(exp.Literal)):
            self._widen(literal)
        for node in list(query.walk(bfs=False))[::-1]:
            if (changed := self._rewritten(node)) is not None:
                node.replace(changed)
        for node in list(query.find_all(exp.Column)):
            if found := self._found.get(id(node)):
                self._check_ambiguity(node, found)
                node.replace(self._facet(found, ""))
            elif id(node) in self._found:  # If several tables have it, SQLite has to see that.
                self._need_by_name(self._names.candidates(node), node.name)
        for select in query.find_all(exp.Select):
            self._need_unnamed(select)

    def _widen(self, literal: exp.Literal) -> None:
        """Gives an integer that is too large for SQLite the form that it has in columns."""
        digits, holder = literal.name, literal.parent
        blob = wide(int(digits)) if digits.isdecimal() and len(digits) < _LONGEST_NUMBER else None
        if blob is None or holder is None:
            return
        is_wanted = literal.is_number and isinstance(holder, exp.Alias | exp.Tuple)
        for side in holder.iter_expressions() if isinstance(holder, exp.Predicate) else ():
            if (found := self._found.get(id(side))) and (own := found.column):
                is_wanted |= own.type == "integer" or (own.kind != "value" and literal.is_number)
        if is_wanted:
            literal.replace(exp.cast(exp.Literal.string(blob.decode()), "BLOB"))

    def _rewritten(self, node: Node) -> Node | None:
        match node:
            case exp.EQ() | exp.NEQ():
                return self._equality(node)
            case exp.In() if found := self._special(node.this):
                return self._membership(node, found)
            case exp.Like() | exp.ILike() | exp.Glob() if found := self._special(node.this):
                return self._likeness(node, found)
            case exp.Is() if (found := self._special(node.this)) and isinstance(node.expression, exp.Null):
                if found.column and found.column.kind == "list":
                    node.set("this", function("nullif", self._facet(found, ""), exp.Literal.string("[]")))
                elif found.column and _has_key(found.column) and found.column.field is not None:
                    node.set("this", self._facet(found, "#raw"))
            case exp.Between() | exp.GT() | exp.GTE() | exp.LT() | exp.LTE():
                self._ordering(node)
            case exp.Column() if found := self._special(node):
                return self._in_context(node, found)
        return None

    def _equality(self, node: Node) -> Node | None:
        sides = [node.this, node.expression]
        found = [self._found.get(id(one)) for one in sides]
        facets = [compared(found[at], found[1 - at] or sides[1 - at]) for at in (0, 1)]
        for at, (own, facet) in enumerate(zip(found, facets, strict=True)):
            other = sides[1 - at]
            if own and facet == "#set" and (member := self._hidden(own, facet)):
                test = _in_sets(member, exp.EQ(this=column("#value"), expression=_untyped(other)))
                test = test if found[1 - at] else self._or_null(own, member, test)
                return exp.Not(this=exp.Paren(this=test)) if isinstance(node, exp.NEQ) else test
            if own and facet == "#set" and own.column and own.column.kind == "list":
                test = _holds(self._facet(own, ""), exp.EQ(this=column("value", "#each"), expression=other))
                return exp.Not(this=test) if isinstance(node, exp.NEQ) else test
            if own and facet == "#key":
                sides[at].replace(self._facet(own, facet))
            is_flag = own and own.column and own.column.type == "boolean"
            if is_flag and other.is_string and other.name.lower() in ("true", "false"):
                other.replace(exp.Boolean(this=other.name.lower() == "true"))
        return None

    def _membership(self, node: exp.In, found: Found) -> Node | None:
        assert found.column is not None
        inner = first_select(node.args["query"]) if node.args.get("query") else None
        selected = inner.expressions[0].unalias() if inner else None
        others = [self._found.get(id(selected)) or selected] if inner else node.expressions
        if found.column.kind == "name" and {compared(found, one) for one in others} == {"#key"}:
            if selected and (other := self._special(selected)):
                selected.replace(self._facet(other, "#key"))
            node.set("this", self._facet(found, "#key"))
            return None
        member = self._hidden(found, "#set")
        if member is None and found.column.kind == "name":
            return None
        test = exp.In(**{**node.args, "this": column("#value") if member else column("value", "#each")})
        if member is None:
            return _holds(self._facet(found, ""), test)
        return self._or_null(found, member, _in_sets(member, test))

    def _likeness(self, node: Node, found: Found) -> Node | None:
        assert found.column is not None
        is_list = found.column.kind == "list"
        member = self._hidden(found, "#set") if found.column.slot is not None else None
        if not is_list and member is None:
            return None
        test: Node = type(node)(
            this=column("#value") if member else column("value", "#each"), expression=node.expression
        )
        whole = node.parent if isinstance(node.parent, exp.Escape) else node
        if whole is not node:
            test = exp.Escape(this=test, expression=whole.expression)
        test = _in_sets(member, test) if member else _holds(self._facet(found, ""), test)
        whole.replace(exp.Not(this=exp.Paren(this=test)) if node.args.get("negate") else test)
        return None

    def _ordering(self, node: Node) -> None:
        """Has a name beside a number stand for its key, and a text for the number that it spells."""
        sides = list(node.iter_expressions())
        for side in sides if any(one.is_number for one in sides) else ():
            if (found := self._found.get(id(side))) and found.column:
                self._check_ambiguity(side, found)
                if found.column.kind == "name" and _has_key(found.column):
                    side.replace(self._facet(found, "#key"))
                elif found.column.type == "text":
                    side.replace(exp.cast(self._facet(found, ""), "REAL"))

    def _in_context(self, node: exp.Column, found: Found) -> Node | None:
        holder = node.parent
        assert found.column is not None and holder is not None
        is_first = node.index in (0, None) and node.arg_key in ("this", "expressions")
        if called(holder) == "json_array_length":
            return self._facet(found, "#raw")
        if isinstance(holder, exp.Count) and found.column.kind == "list":
            return function("nullif", self._facet(found, ""), exp.Literal.string("[]"))
        if is_first and (called(holder) in _JSON_FUNCTIONS or _opens_records(holder)):
            return self._facet(found, "#json")
        if found.column.kind == "list" and isinstance(holder, (exp.DPipe, *_ARITHMETIC)) and holder.parent:
            if isinstance(holder.parent, exp.Alias) and not holder.find_ancestor(exp.Subquery):
                fix = f"list_add({node.name}, 'x') or list_remove({node.name}, 'x')"
                raise InvalidCall(f"`{node.name}` is a list. To change it, write {fix}.")
        elif isinstance(holder, _ARITHMETIC) and _has_key(found.column):
            return self._facet(found, "#key")
        return None

    def _special(self, node: Node) -> Found | None:
        found = self._found.get(id(node))
        return found if found and found.column and found.column.kind in ("name", "list") else None

    def _or_null(self, found: Found, member: Node, test: Node) -> Node:
        """Makes a test of a missing name unknown, as for NULL. An empty list simply holds nothing."""
        if found.column and found.column.kind == "list":
            return test
        return exp.Case(ifs=[exp.If(this=exp.Not(this=member.copy().is_(exp.Null())), true=test)])

    def _facet(self, found: Found, facet: Facet) -> exp.Column:
        """Gives the hidden column for a facet. Behind a DISTINCT or a UNION there is only what is shown."""
        return self._hidden(found, facet) or self._hidden(found, "") or found.node

    def _hidden(self, found: Found, facet: Facet) -> exp.Column | None:
        if found.scan is None or found.column is None:
            return None
        if found.inner and facet:
            select, inside = found.inner.parent_select, self._found.get(id(found.inner))
            if (
                not select
                or not inside
                or select.args.get("distinct")
                or isinstance(select.parent, exp.SetOperation)
            ):
                return None
            if (inner := self._hidden(inside, facet)) is None:
                return None
            if found.name + facet not in select.named_selects:
                select.append("expressions", exp.alias_(inner, found.name + facet, quoted=True))
        elif not found.inner:
            self.needs.setdefault(found.scan, {})[found.name + facet] = found.column, facet
        return column(found.name + facet, found.source.alias_or_name)

    def _need_unnamed(self, select: exp.Select) -> None:
        """Sees to the columns that `*` and USING take."""
        scans = {
            one.alias_or_name.lower(): scan
            for one in sources_of(select)
            if (scan := self._names.scan_of(one))
        }
        for star in (one for one in select.expressions if one.is_star):
            for alias, scan in scans.items():
                if star.text("table").lower() in ("", alias):
                    self.needs[scan] = _starred(scan) | self.needs.get(scan, {})
        for join in select.args.get("joins") or ():
            for shared in join.args.get("using") or ():
                self._need_by_name(list(scans.values()), shared.name)

    def _need_by_name(self, scans: list[Scan], name: str) -> None:
        for scan in scans:
            if own := scan.table.column(name):
                self.needs.setdefault(scan, {})[own.name] = own, ""

    def _check_ambiguity(self, node: Node, found: Found) -> None:
        reason = found.scan and found.column and found.scan.ambiguous.get(found.column.name)
        if reason and not (isinstance(node.parent, exp.Alias) and isinstance(node.parent.parent, exp.Select)):
            raise InvalidCall(reason)


def _starred(scan: Scan) -> dict[str, tuple[Column, Facet]]:
    """Gives the columns that `*` takes: those that cost no further request, so a foreign key stays a key."""
    has_details = bool(scan.rows) and all(row.is_whole for row in scan.rows or ())
    columns = (one for one in scan.table.columns.values() if not one.is_derived)
    found: dict[str, tuple[Column, Facet]] = {}
    for one in (one for one in columns if has_details or not one.is_detail):
        is_foreign = one.kind in ("name", "list") and one.slot is None and not scan.table.is_nested(one)
        found[one.name] = one, "#raw" if is_foreign else ""
    return found


def _opens_records(holder: Node) -> bool:
    """Says whether a `json_each` needs a list's records, and not its names, since a path goes into them."""
    select = holder.parent_select
    if called(holder) != "json_each" or holder.parent is None or select is None:
        return False
    values = (one for one in select.find_all(exp.Column) if one.name.lower() == "value")
    own = (one for one in values if one.table.lower() in ("", holder.parent.alias.lower()))
    return len(holder.expressions) > 1 or any(
        one.parent and called(one.parent) in _JSON_FUNCTIONS for one in own
    )


def _untyped(node: Node) -> Node:
    """Keeps a column's type from turning the name '5' into the key 5."""
    return function("coalesce", node, exp.Null()) if isinstance(node, exp.Column) else node


def _in_sets(member: Node, test: Node) -> Node:
    sets = exp.Select(expressions=[column("#number")], from_=exp.From(this=exp.table_(SETS, quoted=True)))
    sets.set("where", exp.Where(this=test))
    return exp.In(this=member, query=exp.Subquery(this=sets))


def _holds(values: Node, test: Node) -> Node:
    each = exp.Table(
        this=function("json_each", values), alias=exp.TableAlias(this=exp.to_identifier("#each", True))
    )
    return exp.Exists(
        this=exp.Select(
            expressions=[exp.Literal.number(1)], from_=exp.From(this=each), where=exp.Where(this=test)
        )
    )
