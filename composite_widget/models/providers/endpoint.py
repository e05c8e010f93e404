"""Where a model is and which key opens it, and how both are kept out of messages."""

import base64
import ipaddress
import os
import re
from dataclasses import dataclass, field
from functools import cached_property
from urllib.parse import SplitResult, parse_qsl, unquote, urlencode, urlsplit

from composite_widget.evals.base import arguments_of
from composite_widget.evals.model import Model, StoredModel
from composite_widget.models.connection import ModelUnusable
from composite_widget.text.phrases import encodable
from composite_widget.text.remedies import Remedy

OLLAMA_PORT = 11434
MAX_QUOTED_CHARACTERS = 300


@dataclass(frozen=True)
class Provider:
    default_address: str | None
    address_variable: str
    key_variables: tuple[str, ...]
    # What its official client reads from the environment and sends as headers, besides the key.
    header_variables: tuple[str, ...] = ()
    # Each customer has an address of their own, so the key is meant for whichever is named.
    key_fits_any_address: bool = False


PROVIDERS = {
    "openai": Provider(
        "https://api.openai.com/v1",
        "OPENAI_BASE_URL",
        ("OPENAI_API_KEY",),
        ("OPENAI_ORG_ID", "OPENAI_PROJECT_ID", "OPENAI_CUSTOM_HEADERS"),
    ),
    "azure": Provider(
        None,
        "AZURE_OPENAI_ENDPOINT",
        ("AZURE_OPENAI_AD_TOKEN", "AZURE_OPENAI_API_KEY"),
        key_fits_any_address=True,
    ),
    "anthropic": Provider(
        "https://api.anthropic.com",
        "ANTHROPIC_BASE_URL",
        ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"),
        ("ANTHROPIC_CUSTOM_HEADERS",),
    ),
    "gemini": Provider(
        "https://generativelanguage.googleapis.com",
        "GOOGLE_GEMINI_BASE_URL",
        ("GOOGLE_API_KEY", "GEMINI_API_KEY"),
    ),
    "ollama": Provider(
        f"http://127.0.0.1:{OLLAMA_PORT}",
        "OLLAMA_HOST",
        ("OLLAMA_API_KEY",),
        key_fits_any_address=True,
    ),
    "systemone": Provider("https://api.typesafe.ai", "TYPESAFE_BASE_URL", ("TYPESAFE_API_KEY",)),
}

_SECRET_LOOKING = re.compile(
    r"\b[a-z]{2,10}://\S+|\b\d{1,3}(?:\.\d{1,3}){3}(?::\d+)?|\bBearer \S+"
    r"|\b(?:sk-|gsk_|AIza|org-|eyJ)[\w*.-]{6,}|[\w-]{0,20}\*{4,}[\w-]*"
)


def named_address(model: Model) -> str | None:
    """The address that the person gave, unless it is the provider's own."""
    provider = PROVIDERS[model.provider]
    address = (model.base_url or os.environ.get(provider.address_variable, "")).strip().rstrip("/")
    return address if address and address != provider.default_address else None


class _AtOwnEndpoint(Model):
    """Its `base_url` is the provider's own, by the environment of the process that made it."""


def for_another_process(model: Model) -> Model:
    """The model with its address written in, for a worker that may lack the base-URL variable."""
    if isinstance(model, StoredModel) or model.is_embedded or not named_address(model):
        return model
    endpoint = Endpoint.of(model)
    arguments = arguments_of(model)
    arguments["base_url"] = endpoint.url.geturl()
    kind = _AtOwnEndpoint if endpoint.is_providers_own else Model
    return kind(**arguments)


@dataclass(frozen=True, repr=False)
class Endpoint:
    model: Model
    url: SplitResult
    is_private: bool
    # Only such an endpoint gets the provider's usual key, and its headers from the environment.
    is_providers_own: bool
    key_variable: str | None  # The one named, else the one that is set, else the usual one.
    key: str = field(compare=False)

    @classmethod
    def of(cls, model: Model) -> "Endpoint":
        provider, named = PROVIDERS[model.provider], named_address(model)
        address = named or provider.default_address
        if address is None:
            raise ModelUnusable(
                f"{model.name} needs an endpoint. "
                + Remedy.GIVE_ADDRESS(variable=provider.address_variable)
            )
        url = _parsed(address, model)
        is_own = named is None or _is_providers_own(url, model)
        variable = model.api_key_env
        if variable is None and is_own:
            is_set = (name for name in provider.key_variables if os.environ.get(name, "").strip())
            variable = next(is_set, provider.key_variables[0])
        key = os.environ.get(variable, "").strip() if variable else ""
        return cls(model, url, named is not None, is_own, variable, key)

    @property
    def address(self) -> str:
        """Without the query, so that a path can follow, and without a user and password."""
        host = self.url.netloc.rpartition("@")[2]
        return self.url._replace(netloc=host, query="", fragment="").geturl().rstrip("/")

    @property
    def login_header(self) -> dict[str, str]:
        """For a proxy whose user and password are in the address."""
        if self.url.username is None:
            return {}
        login = unquote(f"{self.url.username}:{self.url.password or ''}")
        return {"Authorization": "Basic " + base64.b64encode(login.encode()).decode()}

    @property
    def header_variables(self) -> tuple[str, ...]:
        """The environment variables whose values this endpoint gets as headers."""
        return PROVIDERS[self.model.provider].header_variables if self.is_providers_own else ()

    @property
    def query(self) -> dict[str, str]:
        return dict(parse_qsl(self.url.query))

    def with_query(self, url: str, more: dict[str, str] | None = None) -> str:
        query = urlencode(self.query | (more or {}))
        return f"{url}?{query}" if query else url

    @property
    def is_on_this_machine(self) -> bool:
        try:
            host = ipaddress.ip_address(self.url.hostname or "")
        except ValueError:
            return self.url.hostname == "localhost"
        return host.is_loopback or host.is_unspecified

    @property
    def where_to_look(self) -> str:
        if self.model.base_url:
            return Remedy.CHECK_ADDRESS()
        if self.is_private or self.model.provider == "ollama":
            variable = PROVIDERS[self.model.provider].address_variable
            return f"Check {variable}, and that the server is running."
        return "Check your network connection."

    @property
    def key_advice(self) -> str:
        if self.key_variable:
            return f"{'Check' if self.key else 'Set'} {self.key_variable}."
        provider = PROVIDERS[self.model.provider]
        return (
            f"None was sent: {provider.key_variables[0]} goes only to its provider's own endpoint, "
            f"or the one in {provider.address_variable}. " + Remedy.NAME_KEY_VARIABLE()
        )

    def require_key(self) -> None:
        may_be_open = self.is_private or self.model.provider == "ollama"
        if not self.key and (self.model.api_key_env or not may_be_open):
            raise ModelUnusable(f"{self.model.name} needs a key. Set {self.key_variable}.")
        if not (self.key.isascii() and self.key.isprintable()):
            raise ModelUnusable(f"{self.key_variable} holds characters that no key has.")

    def quote(self, text: str) -> str:
        """The start of what the endpoint said, on one line, with no key or address in it."""
        text = text[: 20 * MAX_QUOTED_CHARACTERS]
        text = self._own_secrets.sub("…", _SECRET_LOOKING.sub("…", text))
        text = encodable(" ".join(text.split()))
        return text if len(text) <= MAX_QUOTED_CHARACTERS else text[:MAX_QUOTED_CHARACTERS] + "…"

    @cached_property
    def _own_secrets(self) -> re.Pattern[str]:
        url = self.url
        parts = [url.netloc, url.hostname, url.username, url.password, *self.query.values()]
        parts += [part for part in url.path.split("/") if part not in ("openai", "v1beta")]
        for name in PROVIDERS[self.model.provider].header_variables:
            # One value, or lines of `Name: value`. A value may be `Scheme credential`.
            for line in os.environ.get(name, "").splitlines():
                value = line.split(":", 1)[-1].strip()
                parts += [value, value.rpartition(" ")[2]]
        parts.append(self.login_header.get("Authorization", "").removeprefix("Basic "))
        secrets = {form for p in [self.key, *parts] if p and len(p) > 3 for form in (p, unquote(p))}
        longest_first = sorted(secrets, key=len, reverse=True)
        return re.compile("|".join(map(re.escape, longest_first)) or "(?!)", re.IGNORECASE)


def _is_providers_own(url: SplitResult, model: Model) -> bool:
    provider = PROVIDERS[model.provider]
    if provider.key_fits_any_address or not model.base_url or isinstance(model, _AtOwnEndpoint):
        return True
    # OpenAI's regional endpoints are subdomains, such as eu.api.openai.com.
    public_host = re.escape(urlsplit(provider.default_address or "").netloc)
    host = url.netloc.rpartition("@")[2].lower()
    if url.scheme == "https" and re.fullmatch(rf"([a-z0-9-]+\.)*{public_host}(:\d+)?", host):
        return True
    # The path counts too: one gateway often serves many vendors, each under its own.
    try:
        return _place(url) == _place(
            urlsplit(os.environ.get(provider.address_variable, "").strip())
        )
    except ValueError:
        return False


def _place(url: SplitResult) -> tuple[object, ...]:
    """Equal for two spellings of one endpoint."""
    path = url.path.rstrip("/").removesuffix("/chat/completions").removesuffix("/v1")
    return url.scheme, url.hostname, url.port or {"http": 80, "https": 443}.get(url.scheme), path


def _parsed(address: str, model: Model) -> SplitResult:
    bare_ollama_host = model.provider == "ollama" and "://" not in address
    try:
        url = urlsplit(f"http://{address}" if bare_ollama_host else address)
        if bare_ollama_host:
            host = url.netloc if url.hostname else f"127.0.0.1{url.netloc}"
            url = url._replace(netloc=host if url.port else f"{host}:{OLLAMA_PORT}")
        if (
            url.scheme in ("http", "https")
            and url.hostname
            # Parsers disagree on which host such an address names.
            and "\\" not in url.netloc
            and url.port != 0
            and address.isprintable()
        ):
            return url
    except ValueError:
        pass
    if model.base_url:
        raise ModelUnusable(Remedy.REPLACE_ADDRESS())
    variable = PROVIDERS[model.provider].address_variable
    raise ModelUnusable(f"{variable} is not a valid http:// or https:// address.")
