"""Makes tools by self-evolution: it grows a tree of domains, writes a tool for a subtree, and varies it."""
