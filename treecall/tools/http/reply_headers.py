"""Decides which of a reply's headers the model is shown."""

import re
from collections import Counter
from collections.abc import Collection, Sequence

from treecall.tools.tool import Tool

_ALWAYS = re.compile(
    r"link|location|retry-after|content-range|content-disposition"
    r"|(x-)?(total|next|pagination)(-[a-z-]+)?|x-wp-total(pages)?|x-has-(more|next)(-page)?|x-cursor"
    r"|x-(ms-)?continuation(-token)?|operation-location|azure-asyncoperation"
)
_NEVER = re.compile(r"set-cookie2?|authorization|content-(type|encoding)|access-control-.*")
_VALIDATORS = {"if-match": "etag", "if-unmodified-since": "last-modified"}
_FEW_OPERATIONS = 4


def is_shown(name: str, declared: Collection[str]) -> bool:
    return name in declared or bool(_ALWAYS.fullmatch(name))


def declared_by(tools: Sequence[Tool]) -> frozenset[str]:
    """Gives the declared reply headers that are worth showing.

    One that most of a source's replies have, such as a rate limit, counts only if a call can use it.
    """
    counts = Counter(name for tool in tools for name in tool.endpoint.reply_headers)
    taken = {
        one.name.lower() for tool in tools for one in tool.endpoint.parameters if one.location == "header"
    }
    validators = {header for condition, header in _VALIDATORS.items() if condition in taken}
    most = max(len(tools) // 2, _FEW_OPERATIONS)
    telling = {name for name, count in counts.items() if count <= most or name in taken or name == "etag"}
    return frozenset(name for name in telling | validators if not _NEVER.fullmatch(name))
