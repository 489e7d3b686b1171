"""Finds the failure that a 2xx reply may hold. It goes by structure, never by a message's words.

A record's own `status` or `error`, such as that of a job that failed, says nothing about the request.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from typing import Any
from urllib.parse import unquote, urlsplit

from treecall.parsing import wire
from treecall.tools.http.endpoint import essence, is_json
from treecall.tools.http.messages import Failure, Reply, Request
from treecall.tools.http.paging.bodies import read_body
from treecall.tools.resources.conventions import id_field, is_id
from treecall.tools.resources.words import folded

MOST_BYTES_OF_A_READ = 2**16
"""A read's reply that is longer than this has data in it, and is not parsed to look for a failure."""

_CREATED, _MULTI_STATUS = 201, 207
_FLAGS = ("ok", "success", "succeeded", "successful", "issuccess")
_ERRORS = ("error", "errors", "usererrors", "fault", "errcode", "errorcode", "errormessage", "errormessages")
_MESSAGES = ("error", "errors", "usererrors", "fault", "message", "detail", "msg", "errormessage", "errmsg")
_TEXTS = (*_MESSAGES, "errormessages", "faultstring", "reason", "description")
_STATUSES = ("status", "statuscode", "httpstatus", "code")
_OF_A_REQUEST, _OF_A_JOB = ("error", "fail"), ("failed", "failure")
_ABOUT_THE_REQUEST = re.compile(
    r"err(or.*|no)?|(request|trace|correlation|log)id|time(stamp)?|took|path|type|title|details|instance|warnings?"
    r"|meta(data)?|extensions|jsonrpc|(api)?version|documentationurl|xmlns.*"
)
_NOTHING: tuple[Any, ...] = (None, "", 0, "false", "0", [], {})
_HTTP_STATUS = re.compile(r"(?:HTTP/[\d.]+ )?([1-5]\d\d)(?: .*)?")
_WEB_PAGE = re.compile(rb"<!doctype html|<(html|head|body|form)[\s>]", re.IGNORECASE)
_SIGN_IN_FORM = re.compile(
    rb"""type=["']?password|name=["']?SAMLRequest|<title>[^<]{0,80}\b(sign|log)[ -]?(in|on)\b""",
    re.IGNORECASE,
)
_MOST_MESSAGE_CHARS = 200
_DEEPEST = 6


def failure_in(
    request: Request, reply: Reply, write: bool, promises_data: Callable[[], bool]
) -> Failure | None:
    """Judges a 2xx reply. `promises_data` says whether the API's document describes this reply as data."""
    if _is_page_in_place_of_data(request, reply, write, promises_data):
        return Failure("unknown", "is a web page in place of data, perhaps one to sign in")
    if not write and len(reply.body) > MOST_BYTES_OF_A_READ:
        return None
    value, is_xml = _parsed(reply)
    if reply.status == _MULTI_STATUS or write:
        parts = list(_outcomes(value, by_status=reply.status == _MULTI_STATUS))
        if False in parts and write:
            # WebDAV lists only the parts that failed.
            is_whole = not any(parts) and not is_xml
            return Failure(
                "failed" if is_whole else "unknown", "reports that some or all of its parts failed"
            )
        if parts and not any(parts):
            return Failure("failed", "reports that all of its parts failed")
    said = Envelope(value, is_xml=is_xml)
    path = [unquote(one) for one in urlsplit(request.url).path.split("/") if one]
    if write:
        return said.failure_of_a_write(path, request.body or "")
    return said.failure_of_a_read(path)


class Envelope:
    """Holds the top level of a reply, which is where an API says how a request went."""

    def __init__(self, value: Any, *, is_xml: bool = False) -> None:
        fields = _inside_root(value) if is_xml else value
        self._fields = _by_folded_name(fields)
        if "jsonrpc" in self._fields:
            self._fields.pop("id", None)  # It is the request's, and no record's.
        self._has_own_id = id_field(self._fields) is not None
        self._has_any_id = isinstance(fields, dict) and any(
            is_id(name) and not _is_about_the_request(folded(name)) for name in fields
        )
        self._payload = {
            name: one
            for name, one in self._fields.items()
            if not (_is_about_the_request(name) or _is_empty(one))
        }

    @property
    def message(self) -> str:
        """Gives what the API says in words, which is an empty text for most replies."""
        value: Any = self._fields
        while isinstance(value, dict | list) and value:
            if isinstance(value, list):
                value = value[0]
            else:
                fields = _by_folded_name(value)
                value = next((fields[name] for name in _TEXTS if fields.get(name)), None)
        return value[:_MOST_MESSAGE_CHARS].rstrip(".") if isinstance(value, str) else ""

    def fails_as_a_list(self, rows: str = "") -> bool:
        """Says whether a reply that should be a list reports a failure. `rows` names its rows' field."""
        if self.denies_success:
            return True
        if self._has_own_id:
            return False
        return bool(self._errors - {folded(rows)}) or self._status in (*_OF_A_REQUEST, *_OF_A_JOB)

    def failure_of_a_read(self, path: list[str]) -> Failure | None:
        if self._has_own_id or self._is_record_at(path):
            return None
        if self.denies_success:
            is_failure = not self._payload or (bool(self.message) and not _has_rows(self._payload))
        elif self._payload:
            is_failure = False
        elif self._status in _OF_A_REQUEST or self._error_status:
            is_failure = bool(self.message)
        else:
            # The errors may be the very thing that was asked for, and any other status is that of a job.
            asked_for = "".join(map(folded, path[-1:]))
            is_failure = not self._status and any(not asked_for.endswith(one) for one in self._errors)
        return self._failure(is_certain=True) if is_failure else None

    def failure_of_a_write(self, path: list[str], sent: str) -> Failure | None:
        """Judges a write's reply. A field that the request `sent` is part of the record, not a report."""
        flags = [name for name in _FLAGS if name in self._fields]
        if self.denies_success and not any(_has_field(sent, name) for name in flags):
            if self._has_own_id:
                return self._failure(is_certain=False) if len(self._payload) == 1 else None
            return self._failure(
                is_certain=not any(isinstance(one, dict | list) for one in self._payload.values())
            )
        if self._has_own_id or self._is_record_at(path):
            return None
        if any(not _has_field(sent, name) for name in self._errors):
            if self._has_any_id and self._status not in ("", *_OF_A_REQUEST):
                return None  # It has made a job, and the job has failed.
            # GraphQL has `data`, if only a null, once it has begun to carry a request out.
            return self._failure(is_certain=not self._payload and "data" not in self._fields)
        if not self._payload and not _has_field(sent, "status"):
            if self._status in (*_OF_A_REQUEST, *_OF_A_JOB) or self._error_status:
                return self._failure(is_certain=True)
        elif self._status in _OF_A_REQUEST and self._payload.keys() == {"data"}:
            return self._failure(is_certain=False)
        return self._failure_of_a_mutation()

    @property
    def denies_success(self) -> bool:
        return any(self._fields.get(name) in (False, "false") for name in _FLAGS)

    @property
    def _errors(self) -> set[str]:
        return {name for name in _ERRORS if self._fields.get(name) not in _NOTHING}

    @property
    def _status(self) -> str:
        status = self._fields.get("status")
        return status.lower() if isinstance(status, str) else ""

    @property
    def _error_status(self) -> int:
        """Gives the HTTP status that the reply states in its body, if that is an error's, or else 0."""
        return max((code for code in _statuses_in(self._fields) if code >= 400), default=0)

    def _is_record_at(self, path: list[str]) -> bool:
        """Says whether the reply has the key that the request's path ends in, as a job has its name."""
        return any(str(one) in path[-1:] for one in self._payload.values() if isinstance(one, str | int))

    def _failure_of_a_mutation(self) -> Failure | None:
        """Finds a refused GraphQL mutation, which many schemas report in its result, beside a null record."""
        data = self._payload.get("data")
        for result in data.values() if isinstance(data, dict) else ():
            inner = Envelope(result)
            if inner._errors & {"errors", "usererrors"} and not inner._payload:
                return inner._failure(is_certain=False)
        return None

    def _failure(self, *, is_certain: bool) -> Failure:
        reason = f"is an error: {self.message}" if self.message else "is an error"
        return Failure("failed" if is_certain and self._error_status < 500 else "unknown", reason)


def _is_page_in_place_of_data(
    request: Request, reply: Reply, write: bool, promises_data: Callable[[], bool]
) -> bool:
    wanted, start = request.headers.get("Accept", "").partition(",")[0], reply.body[:MOST_BYTES_OF_A_READ]
    if reply.status == _CREATED or not (is_json(wanted) or essence(wanted).endswith("/xml")):
        return False
    if not (start.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<") and _WEB_PAGE.search(start)):
        return False
    if "html" in reply.content_type:
        return write or _SIGN_IN_FORM.search(start) is not None or promises_data()
    return is_json(wanted) and promises_data()


def _parsed(reply: Reply) -> tuple[Any, bool]:
    """Gives the body's value, or None if it is neither JSON nor XML, and whether it is XML."""
    with suppress(ValueError):
        return wire.load(reply.body), False
    if reply.body.lstrip(b"\xef\xbb\xbf \t\r\n").startswith((b"<", b"{")):
        body = read_body(reply)
        if not isinstance(body, str):
            return body.value, body.format == "xml"
    return None, False


def _outcomes(value: Any, *, by_status: bool, depth: int = 0, in_list: bool = False) -> Iterator[bool]:
    """Says of each part of a batch whether it succeeded. Its `status` counts only with `by_status`."""
    if depth > (_DEEPEST if by_status else 2):
        return
    if isinstance(value, list):
        for item in value:
            yield from _outcomes(item, by_status=by_status, depth=depth + 1, in_list=True)
    elif isinstance(value, dict):
        said, fields = Envelope(value), _by_folded_name(value)
        statuses = [code for code in _statuses_in(fields) if by_status and code != _MULTI_STATUS]
        if statuses and depth:
            yield max(statuses) < 400
        elif in_list and by_status and said.fails_as_a_list():
            yield False
        elif in_list and fields.keys() & _FLAGS:
            yield not (said.denies_success and (by_status or (said.message and id_field(value) is None)))
        elif by_status or id_field(value) is None:
            for name, inner in fields.items():
                is_batch = by_status or (name == "responses" and not depth)
                yield from _outcomes(inner, by_status=is_batch, depth=depth + 1)


def _statuses_in(fields: Mapping[str, Any]) -> Iterator[int]:
    for name in _STATUSES:
        value = fields.get(name)
        if isinstance(value, str | int) and (found := _HTTP_STATUS.fullmatch(str(value).strip())):
            yield int(found[1])


def _inside_root(document: Any) -> Any:
    """Gives the fields of an XML document's root, or those of the body if it is a SOAP envelope."""
    for name, inner in _by_folded_name(document).items():
        if name in _ERRORS:
            return {"error": inner or name}
        return _by_folded_name(inner).get("body") if name == "envelope" else inner
    return None


def _by_folded_name(value: Any) -> dict[str, Any]:
    """Gives an object's fields by their folded names, without the prefixes of XML namespaces."""
    if not isinstance(value, dict):
        return {}
    return {folded(name.rpartition(":")[2]): one for name, one in value.items() if "xmlns" not in name}


def _is_about_the_request(name: str) -> bool:
    return name in (*_FLAGS, *_ERRORS, *_TEXTS, *_STATUSES) or _ABOUT_THE_REQUEST.fullmatch(name) is not None


def _is_empty(value: Any) -> bool:
    if isinstance(value, dict):
        return all(one is None for one in value.values())
    return value is not False and value in (None, "", 0, [])


def _has_rows(payload: Mapping[str, Any]) -> bool:
    data = payload.get("data")
    values = [*payload.values(), *(data.values() if isinstance(data, dict) else ())]
    return any(isinstance(one, list) and one for one in values)


def _has_field(body: str, name: str) -> bool:
    """Says whether a JSON or form body has a field whose folded name is this."""
    spelled = "[_-]?".join(name)
    return re.search(rf'"{spelled}"\s*:|(^|&){spelled}=', body, re.IGNORECASE) is not None
