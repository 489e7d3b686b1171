"""Reads the operations of one document as resources, by their paths, methods and replies."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import takewhile

from treecall.tools.http.endpoint import is_json
from treecall.tools.http.paging.scheme import paging_of
from treecall.tools.resources import conventions, records
from treecall.tools.resources.conventions import (
    CREATE_ENDINGS,
    ITEM_ENDINGS,
    LIST_ENDINGS,
    are_alike,
    kind_of,
)
from treecall.tools.resources.paths import SLOT, Route, is_above, nouns, owners_in, parse, stems, without_key
from treecall.tools.resources.resource import Resource, Role, path_arguments
from treecall.tools.schema.shapes import ANY, Shape
from treecall.tools.tool import Tool

_MOST_KEY_PARTS = 4


class Inference:
    """Infers the resources of one document.

    An item is a route that ends in placeholders, and so names one record.
    """

    def __init__(self, tools: Iterable[Tool]) -> None:
        self.resources: list[Resource] = []
        self.routes: dict[Resource, Route] = {}
        """This is the route of each resource's collection, without an ending such as /search."""
        self.weights: Counter[Resource] = Counter()
        """This counts the operations that lie under a record of each resource."""
        self._methods = defaultdict[Route, dict[str, Tool]](dict)
        self._items: Counter[Route] = Counter()
        self._by_stems = defaultdict[Route, list[Route]](list)
        self._item_of: dict[Resource, Route] = {}
        self._homes: dict[Route, Resource] = {}
        self._lists: set[Tool] = set()
        self._claimed: set[Tool] = set()
        for tool in tools:
            route = parse(tool.path).route
            self._methods[route].setdefault(tool.method, tool)
            self._items.update(route[:end] for end, one in enumerate(route, 1) if one == SLOT)
        for item in self._items:
            self._by_stems[stems(without_key(item))].append(item)
        self._find_lists()
        self._find_items()
        for resource in self.resources:
            self._find_create_elsewhere(resource)
            self._find_parent(resource)
        self._find_actions()

    def _find_lists(self) -> None:
        by_collection = defaultdict[Route, list[Tool]](list)
        for route, methods in self._methods.items():
            for tool in methods.values():
                if _gives_records(tool) and nouns(route) and not self._is_item_read(tool, route):
                    by_collection[self._collection(route)].append(tool)
        for route, lists in by_collection.items():
            listing, *others = sorted(lists, key=lambda tool: _awkwardness(tool, route))
            resource = self._add(route, listing)
            set_listing(resource, listing, has_items=bool(self._own_item(route)))
            resource.variants += (("list", tool) for tool in others)
            self._lists.update(lists)
            if not self._own_item(route) and _is_edited_whole(resource, self._write(route, "PATCH")):
                resource.is_single = True
                resource.reasons.append("A PATCH to that path sets a record's fields, so it is one record.")
            if resource.is_single:
                self._take_single(resource, route)
            else:
                endings = (self._write((*route, ending), "POST") for ending in sorted(CREATE_ENDINGS))
                post = self._write(route, "POST")
                self._take(
                    resource, "create", None if post and repeats_a_read(post, listing) else post, *endings
                )

    def _is_item_read(self, tool: Tool, route: Route) -> bool:
        if route[-1] != SLOT:
            return route[-2:-1] == (SLOT,) and ITEM_ENDINGS.get(route[-1]) == "get" and not _is_list(tool)
        has_list = "GET" in self._methods.get(without_key(route), ())
        return not (isinstance(tool.returns, list) or (_is_list(tool) and not has_list))

    def _collection(self, route: Route) -> Route:
        front = route[:-1]
        if route[-1] not in LIST_ENDINGS or not nouns(front[-1:]):
            return route
        plain = self._methods.get(front, {}).get("GET")
        is_other_thing = plain and isinstance(plain.returns, dict) and not _is_list(plain)
        return route if is_other_thing and not conventions.is_plural(front[-1]) else front

    def _add(self, route: Route, tool: Tool) -> Resource:
        name = "api" if route[-1] == "api" else nouns(route)[-1]
        resource = Resource(name=name, source=tool.source, noun=conventions.noun_of(name))
        resource.home = route[: max((end for end, one in enumerate(route, 1) if one == SLOT), default=0)]
        self.resources.append(resource)
        self.routes[resource] = route
        return resource

    def _take_single(self, resource: Resource, route: Route) -> None:
        self._take(resource, "update", *(self._write(route, one, body=True) for one in ("PATCH", "PUT")))
        if resource.record:
            self._take(resource, "delete", self._write(route, "DELETE"))

    def _find_items(self) -> None:
        collections = [one for one in self.resources if not one.is_single]
        for resource in sorted(collections, key=lambda one: not conventions.is_plural(one.name)):
            if (item := self._own_item(self.routes[resource])) and item not in self._homes:
                self._settle(resource, item)
                resource.reasons.append("A record's path continues the list's.")
        by_noun = defaultdict[str, list[Route]](list)
        for item in self._items:
            if nouns(item) and (item in self._methods or (*item, SLOT) not in self._items):
                by_noun[kind_of(nouns(item)[-1])].append(item)
        borrowers = defaultdict[Route, list[Resource]](list)
        for resource in collections:
            fitting = (one for one in by_noun[kind_of(resource.noun)] if self._may_borrow(resource, one))
            near = partial(self._nearness, self.routes[resource])
            if resource not in self._item_of and (item := max(fitting, key=near, default=None)):
                borrowers[item].append(resource)
        for item, lists in borrowers.items():
            self._lend(item, lists)
        for resource in (one for one in collections if one not in self._item_of and not one.home):
            self._find_item_under_parents(resource, by_noun[kind_of(resource.noun)])
        # /projects/{id}/groups/{id} may have no operations but those under it, and be listed elsewhere.
        alike = {tuple(owners_in(item)): home for item, home in reversed(self._homes.items())}
        for item in [one for one in self._items if one not in self._homes and nouns(one)]:
            if item not in self._methods and (home := alike.get(tuple(owners_in(item)))):
                self._homes[item] = home
            else:
                self._add_without_list(item)

    def _own_item(self, route: Route) -> Route | None:
        """Finds a collection's item. It tries /books/{id}, then /book/{id}, then /books/isbn/{isbn}."""
        direct = [(*route, *[SLOT] * parts) for parts in range(1, _MOST_KEY_PARTS + 1)]
        found = [one for one in direct if one in self._items] or self._by_stems.get(stems(route), [])
        if not found and route[-1] != SLOT:
            found = [
                item
                for item in self._items
                if len(item) == len(route) + 2 and item[:-2] == route and item[:-1] not in self._methods
            ]
            found = [one for one in found if len(found) == 1 and "GET" in self._methods.get(one, ())]
        return max(found, key=self._worth, default=None)

    def _worth(self, item: Route) -> tuple[bool, int, int]:
        methods = self._methods.get(item, {})
        below = self._items[item] - self._items.get((*item, SLOT), 0)
        return "GET" in methods and methods["GET"] not in self._lists, below, -len(item)

    def _nearness(self, route: Route, item: Route) -> tuple[int, ...]:
        return len(list(takewhile(bool, map(str.__eq__, route, item)))), *self._worth(item)

    def _may_borrow(self, resource: Resource, item: Route) -> bool:
        """Says whether a list may use an item that lies elsewhere.

        The same noun may stand for other records, as the comments on issues and those on reviews do.
        """
        if not is_above(item, resource.home):
            return False
        get, home = self._methods.get(item, {}).get("GET"), self._homes.get(item)
        if get in self._lists:
            return False
        theirs = records.fields_of(records.unwrapped(get.returns, resource.noun)) if get else {}
        theirs = theirs | (home.record if home else {})
        if not theirs or not resource.record:
            return home is None and conventions.is_plural(resource.name)
        return are_alike(resource.record, theirs)

    def _lend(self, item: Route, lists: list[Resource]) -> None:
        """Gives an item to the lists whose records lie elsewhere, as /teams/{id} to /orgs/{org}/teams."""
        makers = [one for one in lists if one.create] or lists
        owners = [] if item in self._homes else sorted(makers, key=lambda one: len(one.scope))
        for resource in sorted(lists, key=lambda one: one not in owners[:1]):
            resource.owns_records = resource in owners and (len(lists) == 1 or resource.create is not None)
            removal = self._write(self.routes[resource], "DELETE")
            if removal and (removal.endpoint.body or set(_without_default(removal)) - set(resource.scope)):
                resource.owns_records = False  # That is how a record leaves this list.
            self._settle(resource, item)
            resource.reasons.append(
                "A record's path lies elsewhere, under the same noun."
                + ("" if resource.owns_records else " The list may only refer to it, so it has no delete.")
            )

    def _find_item_under_parents(self, resource: Resource, items: list[Route]) -> None:
        """Finds the item of a list across parents, such as /pods, whose records hold their parent's key."""
        for item in items:
            home = self._homes.get(item)
            if not home or not home.get or not are_alike(resource.record, home.record):
                continue
            address = path_arguments(home.get)
            above = address[: home.shared_scope]
            if above and all(conventions.holds(resource.record, one) for one in above):
                resource.owns_records = False
                self._settle(resource, item)
                resource.key_arguments, resource.shared_scope = address, 0
                resource.reasons.append("A record's path lies under that of a parent, whose key it holds.")
                return

    def _find_create_elsewhere(self, resource: Resource) -> None:
        """Looks for POST /book or /addBook beside /books, then for a POST /books that takes the parent."""
        if resource.create or resource.is_single or not resource.listing or not resource.owns_records:
            return
        if (route := self.routes[resource])[-1] == SLOT:
            return
        beside = ((*route[:-1], one) for one in conventions.creating_segments(resource.noun))
        posts = [self._write(one, "POST") for one in beside if "GET" not in self._methods.get(one, ())]
        if len(resource.scope) == 1 and route[-2:-1] == (SLOT,) and nouns(route[-3:-2]):
            flat = self._write((*route[:-3], route[-1]), "POST", body=True)
            fields = flat.schema.get("properties", ()) if flat else ()
            if any(kind_of(conventions.without_id(one)) == kind_of(route[-3]) for one in fields):
                posts.append(flat)
        self._take(resource, "create", *posts)

    def _add_without_list(self, item: Route) -> None:
        if (
            (tool := self._methods.get(item, {}).get("GET")) is None
            or tool in self._lists
            or not _gives_records(tool)
        ):
            return
        route = without_key(item)
        resource = self._add(route, tool)
        resource.scope = path_arguments(tool)[: route.count(SLOT)]
        resource.reasons.append("It has no list, so its records can only be fetched by their key.")
        if not any(self.routes[one] == route for one in self.resources[:-1]):
            self._take(resource, "create", self._write(route, "POST"))
        self._settle(resource, item)

    def _settle(self, resource: Resource, item: Route) -> None:
        """Gives a resource the operations on its item."""
        self._item_of[resource] = item
        self._homes.setdefault(item, resource)
        self.weights[resource] = self._items[item] if self._homes[item] is resource else 0
        ended = defaultdict[str, list[Tool]](list)
        for ending, role in ITEM_ENDINGS.items():
            ended[role] += self._methods.get((*item, ending), {}).values()
        reads = [*self._methods.get(item, {}).values(), *ended["get"]]
        gets = (one for one in reads if one.method == "GET" and _gives_records(one))
        self._take(resource, "get", *(one for one in gets if one not in self._lists))
        patch, put, post = (self._write(item, method, body=True) for method in ("PATCH", "PUT", "POST"))
        is_own = item[: len(resource.home)] == resource.home and resource.owns_records
        if is_own and not resource.create:
            # A PUT with no body can only add the record, as it does a member to a team.
            adds = self._write(item, "PUT") if not put or conventions.says_it_creates(put) else None
            self._take(resource, "create", post if post and conventions.says_it_creates(post) else None, adds)
        post = None if patch or put else post
        patch = patch or self._write(item, "PATCH")
        self._take(resource, "update", patch, put, post, *(one for one in ended["update"] if one.is_write))
        if resource.owns_records:
            others = (one for one in ended["delete"] if one.is_write)
            self._take(resource, "delete", self._write(item, "DELETE"), *others)
        parts = len(item) - len(without_key(item))
        example = next(iter(self._methods.get(item, {}).values()), None) or self._tool_under(item)
        names = parse(example.path).placeholders[: item.count(SLOT)]
        given = [name for name in path_arguments(example) if name in names]
        resource.key_arguments = tuple(name for name in names[-parts:] if name in given)
        resource.shared_scope = min(len(given) - len(resource.key_arguments), len(resource.scope))
        if resource.get:
            resource.details = records.fields_of(records.unwrapped(resource.get.returns, resource.noun))

    def _tool_under(self, item: Route) -> Tool:
        route = next(route for route in self._methods if route[: len(item)] == item)
        return next(iter(self._methods[route].values()))

    def _find_parent(self, resource: Resource) -> None:
        home = resource.home
        for end in range(len(home), 0, -1):
            if (parent := self._homes.get(home[:end])) and parent is not resource and parent.key_arguments:
                slots = parent.shared_scope + len(parent.key_arguments)
                if slots > len(resource.scope):
                    continue
                resource.parent, resource.parent_slots = parent, tuple(range(slots))
                resource.reasons.append(f"Its path lies under that of one {parent.noun}.")
                if len(self.routes[resource]) == end + 1:
                    parent.children[self.routes[resource][-1]] = resource
                return

    def _find_actions(self) -> None:
        for route, methods in self._methods.items():
            for tool in (one for one in methods.values() if one.is_write and one not in self._claimed):
                end = next((end for end in range(len(route), 0, -1) if route[:end] in self._homes), 0)
                if not end or route[-1] in LIST_ENDINGS:
                    continue
                actions, name = self._homes[route[:end]].actions, "_".join(nouns(route[end:]))
                is_second = len([one for one in methods.values() if one.is_write]) > 1
                if not name or tool.method == "DELETE" or (is_second and tool.method == "PATCH"):
                    name = f"{tool.method.lower()}_{name}".strip("_")
                actions.setdefault(f"{tool.method.lower()}_{name}" if name in actions else name, tool)

    def _write(self, route: Route, method: str, *, body: bool = False) -> Tool | None:
        tool = self._methods.get(route, {}).get(method)
        return tool if tool and tool.is_write and (tool.endpoint.body or not body) else None

    def _take(self, resource: Resource, role: Role, *candidates: Tool | None) -> None:
        """Gives a role to the first candidate that exists, and makes the others its variants."""
        if found := list(dict.fromkeys(filter(None, candidates))):
            setattr(resource, role, found[0])
            resource.variants += ((role, tool) for tool in found[1:])
            self._claimed.update(found)


def set_listing(resource: Resource, listing: Tool, *, has_items: bool = False) -> None:
    """Makes an operation the one that lists a resource, and reads what its reply and arguments say."""
    resource.listing, paging = listing, paging_of(listing)
    in_path = path_arguments(listing)
    given = {*in_path, *(paging.arguments if paging else ())}
    resource.scope = (*in_path, *(name for name in _without_default(listing) if name not in given))
    resource.rows = records.rows_path(listing.returns, resource.noun)
    lists = [one for one in records.fields_of(listing.returns).items() if isinstance(one[1], list)]
    is_paged = bool(paging and paging.positions)
    if resource.rows is None and (has_items or is_paged) and len(lists) == 1:
        resource.rows = (lists[0][0],)
    shape: Shape = records.unwrapped(listing.returns, resource.noun)
    if resource.rows is not None:
        shape = records.at(listing.returns, resource.rows)[0]
        resource.reasons.append(f"The reply of {listing.method} {listing.path} is a list.")
    elif records.has_content(shape) and not (has_items and conventions.is_plural(resource.name)):
        resource.is_single = True
        resource.reasons.append(f"The reply of {listing.method} {listing.path} is one record.")
    else:
        is_search = parse(listing.path).route[-1] in LIST_ENDINGS
        resource.is_single = not (has_items or is_paged or is_search or conventions.is_plural(resource.name))
        taken = "one record" if resource.is_single else "a list"
        resource.reasons.append(f"The document shows no list in its reply. The path suggests {taken}.")
        shape = shape if records.has_content(shape) else ANY
    resource.record = records.fields_of(shape)


def _is_edited_whole(resource: Resource, patch: Tool | None) -> bool:
    """Says whether a PATCH shows that a list is one record, as a user's settings may be in a document."""
    if patch is None or resource.is_single or conventions.id_field(resource.record, resource.noun):
        return False
    fields = patch.schema.get("properties", {}).keys() - set(resource.scope)
    return bool(fields) and fields <= resource.record.keys()


def _without_default(tool: Tool) -> Iterator[str]:
    fields = tool.schema.get("properties", {})
    return (name for name in tool.schema.get("required", ()) if fields.get(name, {}).get("default") is None)


def _gives_records(tool: Tool) -> bool:
    """Says whether an operation reads records. A POST may write, so it counts only under `read_only`."""
    if tool.is_write or tool.method not in ("GET", "POST", "QUERY"):
        return False
    return not isinstance(tool.returns, str) or is_json(tool.endpoint.accept.partition(",")[0])


def _is_list(tool: Tool) -> bool:
    return records.rows_path(tool.returns, "".join(nouns(parse(tool.path).route)[-1:])) is not None


def _awkwardness(tool: Tool, collection: Route) -> tuple[int, bool, int]:
    route = parse(tool.path).route
    ending = LIST_ENDINGS.index(route[-1]) if route != collection else -1
    return len(list(_without_default(tool))), tool.method != "GET", ending


def repeats_a_read(post: Tool, read: Tool) -> bool:
    """Says whether a POST takes the very arguments of a GET, as it does for queries too long for a URL."""
    arguments = read.schema.get("properties", {}).keys()
    return (
        len(arguments - set(path_arguments(read))) > 1
        and post.schema.get("properties", {}).keys() == arguments
    )
