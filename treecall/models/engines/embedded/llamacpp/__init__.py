"""Runs the embedded model on llama.cpp: converts its files, starts its server and asks for completions."""
