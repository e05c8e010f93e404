"""Credentials that expire: a user's token provider, and the sign-ins of AWS, Google and Entra.

Each cloud's own library finds and renews its credentials, and botocore signs for AWS.
"""

import asyncio
import time
from collections.abc import Callable
from functools import partial
from typing import Any, ClassVar

from composite_widget.models.connection import ModelUnusable
from composite_widget.models.providers.cloud_addresses import BEDROCK_HOST, aws_region, from_extra
from composite_widget.models.providers.endpoint import Endpoint
from composite_widget.models.providers.transport import HttpRequest
from composite_widget.runtime.user_calls import call_once

# The clouds' libraries renew a credential some minutes before it expires, once they are asked.
ASK_AGAIN_SECONDS = 60.0
FETCH_SECONDS = 60.0
# A failed renewal would stop the run, so it is tried again after each of these waits.
RENEWAL_WAITS = (0.5, 2.0, 8.0)
ENTRA_SCOPE = "https://cognitiveservices.azure.com/.default"
GOOGLE_SCOPE = "https://www.googleapis.com/auth/cloud-platform"


class Credentials:
    """Keeps the latest credential, and fetches another when that is old or was refused."""

    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        self._held: Any = None
        self._ask_at = 0.0
        self._fetches = 0
        self._has_given_up = False
        self._failure: str | None = None
        self._fetching = asyncio.Lock()

    def fetch(self, was_refused: bool) -> object:
        """Runs on a thread, and may return an awaitable."""
        raise NotImplementedError

    def secrets_in(self, credential: Any) -> list[str]:
        """Raises ModelUnusable for what is not a credential."""
        raise NotImplementedError

    def headers(self, credential: Any, request: HttpRequest) -> dict[str, str]:
        raise NotImplementedError

    async def current(self) -> Any:
        if self._held is None or time.monotonic() >= self._ask_at:
            await self._renew(was_refused=False)
        return self._held

    async def other_than(self, refused: object) -> Any:
        """A credential to try in place of one that was refused, or None."""
        if self._held == refused:
            await self._renew(was_refused=True)
        return None if self._held == refused else self._held

    async def _renew(self, was_refused: bool) -> None:
        """Calls that wait together share one fetch. If it fails, what is held may still be good."""
        before = self._fetches
        async with self._fetching:
            if self._fetches == before:
                waits = RENEWAL_WAITS if was_refused and not self._has_given_up else ()
                await self._fetch(was_refused)
                for wait in waits:
                    if self._failure:
                        await asyncio.sleep(wait)
                        await self._fetch(was_refused)
                self._has_given_up = was_refused and bool(self._failure)
                self._fetches += 1
                self._ask_at = time.monotonic() + ASK_AGAIN_SECONDS
        if self._failure and (was_refused or self._held is None):
            raise ModelUnusable(self._failure)

    async def _fetch(self, was_refused: bool) -> None:
        fetch = partial(self.fetch, was_refused)
        try:
            credential = await call_once(fetch, concurrent=True, time_limit=FETCH_SECONDS)
        except Exception as error:
            # Its own words may quote a secret or an address.
            self._failure = (
                f"{self._endpoint.model.name} could not get its credentials "
                f"({type(error).__name__}). {self._endpoint.key_advice}"
            )
        else:
            self._endpoint.issued.update(self.secrets_in(credential))
            self._held, self._failure = credential, None


class BearerToken(Credentials):
    def __init__(self, endpoint: Endpoint, provider: Callable[[], object]) -> None:
        super().__init__(endpoint)
        self._provider = provider

    def fetch(self, was_refused: bool) -> object:
        return self._provider()

    def secrets_in(self, credential: object) -> list[str]:
        token = credential.strip() if isinstance(credential, str) else ""
        if not (token and token.isascii() and token.isprintable()):
            raise ModelUnusable(
                f"The token provider of {self._endpoint.model.name} must return a token, as one "
                f"line of text. It returned a {type(credential).__name__} that is not one."
            )
        return [token]

    def headers(self, credential: str, request: HttpRequest) -> dict[str, str]:
        return {"authorization": f"Bearer {credential.strip()}"}


class EntraSignIn(BearerToken):
    def __init__(self, endpoint: Endpoint) -> None:
        identity = from_extra("azure.identity", "With no AZURE_OPENAI_API_KEY, signing in to Azure")
        credential = identity.DefaultAzureCredential()
        super().__init__(endpoint, identity.get_bearer_token_provider(credential, ENTRA_SCOPE))


class GoogleSignIn(Credentials):
    """Application Default Credentials. They give headers, as a quota project is one too."""

    _found: Any = None

    def __init__(self, endpoint: Endpoint) -> None:
        super().__init__(endpoint)
        self._auth = from_extra("google.auth", "Signing in to Vertex")
        self._http = from_extra("google.auth.transport.requests", "Signing in to Vertex")

    def fetch(self, was_refused: bool) -> dict[str, str]:
        if self._found is None:
            self._found, _ = self._auth.default(scopes=[GOOGLE_SCOPE])
        if was_refused or not self._found.valid:
            self._found.refresh(self._http.Request())
        headers: dict[str, str] = {}
        self._found.apply(headers)
        return headers

    def secrets_in(self, credential: dict[str, str]) -> list[str]:
        return [value.removeprefix("Bearer ") for value in credential.values()]

    def headers(self, credential: dict[str, str], request: HttpRequest) -> dict[str, str]:
        return credential


class AwsSignIn(Credentials):
    SERVICE: ClassVar[str] = "bedrock"

    def __init__(self, endpoint: Endpoint) -> None:
        super().__init__(endpoint)
        self._session, self._auth, self._requests, self._errors = (
            from_extra(f"botocore.{module}", "Signing in to Bedrock")
            for module in ("session", "auth", "awsrequest", "exceptions")
        )
        host = BEDROCK_HOST.fullmatch(endpoint.url.hostname or "")
        self._region = host["region"] if host else aws_region()
        self._found: Any = None

    def fetch(self, was_refused: bool) -> object:
        # A new session reads the credentials file again, which another tool may have renewed.
        if self._found is None or was_refused:
            self._found = self._session.Session().get_credentials()
        if self._found is None:
            raise self._errors.NoCredentialsError
        return self._found.get_frozen_credentials()

    def secrets_in(self, credential: Any) -> list[str]:
        return list(filter(None, (credential.access_key, credential.secret_key, credential.token)))

    def headers(self, credential: Any, request: HttpRequest) -> dict[str, str]:
        described = {} if request.json is None else {"content-type": "application/json"}
        signed = self._requests.AWSRequest(request.method, request.url, described, request.json)
        self._auth.SigV4Auth(credential, self.SERVICE, self._region).add_auth(signed)
        return {name.lower(): value for name, value in signed.headers.items()}


_SIGN_INS: dict[str, Callable[[Endpoint], Credentials]] = {
    "azure": EntraSignIn,
    "vertex": GoogleSignIn,
    "bedrock": AwsSignIn,
}


def credentials_for(endpoint: Endpoint) -> Credentials | None:
    """None where the endpoint has a fixed key, or none at all. Nothing is fetched yet."""
    if endpoint.model.token_provider:
        return BearerToken(endpoint, endpoint.model.token_provider)
    return _SIGN_INS[endpoint.model.provider](endpoint) if endpoint.signs_in else None
