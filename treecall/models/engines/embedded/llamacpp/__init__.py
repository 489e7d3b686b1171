"""The embedded model on llama.cpp: converting its files, its server process, and the engine over that."""
