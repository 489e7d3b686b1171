"""Tools by self-evolution: a tree of domains, a tool for a subtree, and variations of it."""
