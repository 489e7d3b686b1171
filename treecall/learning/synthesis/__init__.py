"""Makes up tools, and dialogues about them, by the method of ToolACE."""
