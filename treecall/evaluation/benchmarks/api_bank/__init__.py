"""The API-Bank benchmark asks for the next call in a recorded dialogue."""
