import pytest
from pydantic import ValidationError

from tests.support.sources import opened
from treecall.errors import InvalidCall, SourceError

HTTP = {"url": "http://127.0.0.1:1/users/{id}/notes/?v=2", "description": "Add a note"}


async def test_an_endpoint_is_a_tool_named_after_its_source(tmp_path):
    keys = {"method": "post", "query": {"draft": "boolean"}, "body": {"id": "integer"}, "required": "id"}
    async with opened(tmp_path, name="add_note", http=HTTP | keys) as api:
        request = api.request("add_note", id="a b", draft=True, body_id="7")
        assert (request.method, request.body) == ("POST", '{"id":7}')
        assert request.url == "http://127.0.0.1:1/users/a%20b/notes/?v=2&draft=true"
        with pytest.raises(InvalidCall, match="Missing required argument `id`"):
            api.request("add_note", body_id=7)


async def test_a_last_slash_is_kept(tmp_path):
    async with opened(tmp_path, http=HTTP | {"url": "http://127.0.0.1:1/notes/"}) as api:
        assert api.request("api").url.endswith("/notes/")


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"url": "http://{host}/x"}, "cannot choose the host"),
        ({"required": "q"}, "`required` has `q`"),
        ({"path": {"q": "string"}}, "the URL has no {q}"),
        ({"body": {"q": "string"}}, "give the `method`"),
        ({"query": {"q": "text"}}, "`q` has no valid type"),
    ],
)
async def test_a_slip_is_named(tmp_path, keys, words):
    with pytest.raises((ValidationError, SourceError), match=words):
        async with opened(tmp_path, http=HTTP | keys):
            pass


async def test_a_key_in_the_url_is_refused_without_being_quoted(tmp_path):
    http = {"url": "http://127.0.0.1:1/x?api_key=hunter2hunter2", "description": "X"}
    with pytest.raises(SourceError, match=r"move it to auth\.api_key") as raised:
        async with opened(tmp_path, http=http):
            pass
    assert "hunter2" not in str(raised.value)
