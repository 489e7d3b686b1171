import json

import pytest

from treecall.errors import StoreError
from treecall.runtime.log.encoding import VERSION, decoded, encoded
from treecall.runtime.log.events import CallFinished
from treecall.runtime.tree import Result

REFUSED = CallFinished(1, 0, Result("No.", fault="refused", is_write=True))


def test_an_event_carries_the_version_of_its_format():
    assert (json.loads(encoded(REFUSED))["version"], decoded(encoded(REFUSED))) == (VERSION, REFUSED)


def test_an_event_without_a_version_is_upgraded():
    old = json.loads(encoded(REFUSED))
    del old["version"], old["result"]["is_write"]

    assert decoded(json.dumps(old)) == REFUSED


def test_an_event_of_a_later_version_is_refused_with_advice():
    with pytest.raises(StoreError, match="newer treecall"):
        decoded(json.dumps(json.loads(encoded(REFUSED)) | {"version": VERSION + 1}))
