"""Carries out runs: their trees, moves, budgets, writes and logs. The names here are what a planner needs."""

from treecall.runtime.moves import Moves, Planner
from treecall.runtime.tree import Answer, Node, Proposal, Result

__all__ = ["Answer", "Moves", "Node", "Planner", "Proposal", "Result"]
