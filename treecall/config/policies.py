"""Defines the policies that say what happens to a write."""

from typing import Literal, get_args

from pydantic import Field

from treecall.config.section import Section

Policy = Literal["allow", "requested", "ask", "deny"]
"""The policies are listed from the most lenient to the strictest."""


class WriteRule(Section):
    match: str = Field(min_length=1)
    """Give a tool's name, or a method and a path. `*` stands for any text."""
    policy: Policy


def stricter(one: Policy, other: Policy) -> Policy:
    return max(one, other, key=get_args(Policy).index)
