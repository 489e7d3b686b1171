import random

import pytest

from treecall.tools.formats.decoding import decode


@pytest.mark.parametrize(
    ("text", "encoding", "content_type"),
    [
        ("東京", "shift_jis", "application/json; charset=Shift_JIS"),
        ("€5", "cp1252", "text/plain; charset=ISO-8859-1"),
        ("café", "utf-8-sig", "text/plain; charset=ISO-8859-1"),
        ("café", "utf-16", "application/json"),
        ("name\nMüller, café", "cp1252", "text/csv"),
        ("item,price\nTea,£5\nCoffee,£3\n", "cp1252", "text/csv"),
        ("<p>¼ m³ for ¥5, à la crème</p>", "cp1252", "text/html"),
        ("Привет, как твои дела?", "cp1251", "text/plain"),
        ('<meta charset="windows-1251">Привет', "cp1251", "text/html"),
        ('<meta charset="utf-16">café', "utf-8", "text/html"),
        ('<?xml version="1.0" encoding="ISO-8859-2"?><a>Łódź</a>', "iso8859-2", "application/atom+xml"),
        ('{"page": "<meta charset=latin1>café"}', "utf-8", "application/json"),
        ("café", "utf-8", "text/plain; charset=hex"),
        ("", "utf-8", ""),
    ],
)
def test_a_reply_is_read_in_its_own_encoding(text, encoding, content_type):
    assert decode(text.encode(encoding), content_type) == text


def test_one_broken_character_does_not_spoil_the_rest_of_json():
    assert decode('["Zürich", "'.encode() + b'\xe6"]', "application/json") == '["Zürich", "\ufffd"]'


@pytest.mark.parametrize("content_type", ["", "text/plain", "application/octet-stream"])
def test_binary_is_not_text_whatever_its_type_says(content_type):
    assert decode(random.Random(0).randbytes(2000), content_type) is None
