"""One HTTP exchange, in terms that belong to no client library."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Protocol


@dataclass(frozen=True, slots=True)
class Upload:
    """A file in a multipart form."""

    filename: str
    content: bytes
    content_type: str = "application/octet-stream"


@dataclass(frozen=True, slots=True, repr=False)
class HttpRequest:
    """Its body is `json`, already encoded, or else the multipart `form`, or else empty."""

    method: str
    url: str
    json: bytes | None = None
    form: Mapping[str, str | Upload] | None = None
    needs_sign_in: bool = True  # False where any response will do, so it need not wait for one.


@dataclass(frozen=True, slots=True, repr=False)
class HttpResponse:
    status: int
    headers: Mapping[str, str]  # Looked up by names in lower case.
    content: bytes


class Transport(Protocol):
    """Adds the credentials. It never retries, follows a redirect or limits the wait for a reply."""

    async def send(self, request: HttpRequest) -> HttpResponse:
        """The response, whatever its status. Raises Fault, and nothing else, if none came."""

    async def close(self) -> None: ...
