"""Serves /v1/me and /v1/accounts, which say who the caller is and which sources they have signed in to."""

from fastapi import APIRouter
from pydantic import BaseModel, Field

from treecall.api.access import TheClient
from treecall.api.inputs import TheRuntime
from treecall.config import SourceConfig
from treecall.errors import NotFound
from treecall.runtime.access import Access
from treecall.runtime.service import Runtime

router = APIRouter(prefix="/v1")


class Account(BaseModel):
    source: str
    connected: bool
    url: str | None = Field(description="Where to sign in, if not connected.")


class Disconnected(Account):
    warning: str | None = Field(description="Says so if the provider did not revoke the tokens.")


class Me(BaseModel):
    key: str | None = Field(description="The name of the key or the OIDC provider. Null if there are none.")
    person: str | None
    may_write: bool
    may_approve: bool
    is_admin: bool
    is_auditor: bool = Field(description="It sees everyone's audit entries and usage.")
    may_save: bool = Field(description="It may save, change and schedule tasks.")
    webhooks: list[str] = Field(description="The names of those that its schedules may use.")
    accounts: list[Account]
    headers: list[str] = Field(description="Those in which sources take the caller's own credentials.")


class SignedOut(BaseModel):
    sessions: int = Field(description="How many were ended.")


@router.get("/me")
async def me(runtime: TheRuntime, client: TheClient) -> Me:
    access, saved = client.access, runtime.config.saved
    sources = [one for one in runtime.catalog.personal.values() if access.reaches(one.name)]
    return Me(
        key=client.name,
        person=access.person,
        may_write=access.write,
        may_approve=client.may_approve and access.write,
        is_admin=client.is_admin,
        is_auditor=client.is_auditor,
        may_save=not access.is_guest,
        webhooks=[one.name for one in saved.webhooks if saved.webhook_for(one.name, client.name)],
        accounts=[await _account(runtime, access, one) for one in sources if one.auth.sign_in],
        headers=list(dict.fromkeys(name for one in sources for name in one.passed_headers)),
    )


@router.post("/sign-out")
async def sign_out(runtime: TheRuntime, client: TheClient) -> SignedOut:
    """Ends the caller's console sessions, in every browser. An API key has none, and stays valid."""
    return SignedOut(sessions=await runtime.accounts.sessions.end_all(client.access.owner or ""))


@router.delete("/accounts/{source}")
async def disconnect(source: str, runtime: TheRuntime, client: TheClient) -> Disconnected:
    """Erases the caller's tokens, and revokes them if the source has a `revocation_url`."""
    found = runtime.catalog.personal.get(source)
    if found is None or found.auth.sign_in is None or not client.access.reaches(source):
        raise NotFound(
            f"Nobody signs in to {source[:80]!r}; GET /v1/me lists the accounts.", code="no_account"
        )
    warning = None
    if cause := await runtime.accounts.disconnect(client.access.account, found):
        warning = (
            f"treecall has erased your token for {source}, but could not revoke it: {cause}. "
            f"To end its access, remove treecall in the settings of your account at {source}."
        )
    return Disconnected(**dict(await _account(runtime, client.access, found)), warning=warning)


async def _account(runtime: Runtime, access: Access, source: SourceConfig) -> Account:
    connected = await runtime.accounts.is_connected(access.account, source)
    url = None if connected else runtime.accounts.link(access, source.name)
    return Account(source=source.name, connected=connected, url=url)
