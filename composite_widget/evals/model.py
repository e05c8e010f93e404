"""Which model judges, and how hard it may be pressed."""

import re
from dataclasses import dataclass, field

from composite_widget.evals import validation
from composite_widget.evals.base import Definition
from composite_widget.evals.validation import FieldError

PROVIDERS = ("openai", "azure", "anthropic", "gemini", "ollama", "local")
# Where rows go and which key goes with them is for the person running to say, never for a file.
NEVER_STORED = ("base_url", "api_key_env")

_VARIABLE_NAME = re.compile(r"[A-Za-z_]\w*", re.ASCII)
_PART_OF_A_KEY = re.compile(r"[A-Za-z0-9]{24}")


@dataclass(frozen=True, eq=False, repr=False)
class Model(Definition):
    """A judge model: `"openai:NAME"`, `"anthropic:NAME"`, `"local"`, `"local:PATH.gguf"`…

    `concurrency` fixes the calls in flight; left out, the endpoint's limit is found.
    `api_key_env` names the environment variable that holds the key for `base_url`.
    """

    name: str
    base_url: str | None = None
    concurrency: int | None = None
    requests_per_minute: float | None = None
    api_key_env: str | None = field(default=None, kw_only=True)
    # Dollars per million input and output tokens, for a model with no published price.
    price: tuple[float, float] | None = field(default=None, kw_only=True)
    # Seconds to wait for a reply. Left out, it follows how long the endpoint's replies take.
    timeout: float | None = field(default=None, kw_only=True)

    def __post_init__(self) -> None:
        validation.of_type(self.name, str, "model")
        if "://" in self.name:
            raise FieldError(
                "A model's name holds no address. Pass it as cw.Model(name, base_url=...).", "model"
            )
        if self.provider not in PROVIDERS or not (self.model_id.strip() or self.name == "local"):
            hosted = ", ".join(f"{provider}:NAME" for provider in PROVIDERS[:-1])
            raise FieldError(
                f"Unknown model {self.name!r}. Write one of {hosted}, local or local:FILE.gguf.",
                "model",
            )
        if self.base_url is not None:
            self._check_base_url()
        if self.api_key_env is not None:
            self._check_api_key_env(self.api_key_env)
        if self.concurrency is not None:
            count = validation.positive_number(self.concurrency, "concurrency")
            if not count.is_integer():
                raise FieldError("concurrency must be a whole number.", "concurrency")
            self._settle(concurrency=int(count))
        if self.requests_per_minute is not None:
            validation.positive_number(self.requests_per_minute, "requests_per_minute")
        if self.timeout is not None:
            validation.positive_number(self.timeout, "timeout")
        if self.price is not None:
            if not isinstance(self.price, tuple | list) or len(self.price) != 2:
                raise FieldError("price is (input, output), in dollars a million tokens.", "price")
            self._settle(
                price=tuple(validation.number_between(p, 0, 1e6, "price") for p in self.price)
            )

    def _check_base_url(self) -> None:
        if self.is_embedded:
            raise FieldError("The embedded model takes no base_url.", "base_url")
        # The address may hold a secret, so the message does not repeat it.
        if not str(self.base_url).lower().startswith(("http://", "https://")):
            raise FieldError("base_url must start with http:// or https://.", "base_url")
        self._settle(base_url=str(self.base_url))

    def _check_api_key_env(self, name: object) -> None:
        if self.is_embedded:
            raise FieldError("The embedded model takes no key.", "api_key_env")
        # People paste the key itself here, so the message does not repeat it.
        if not (isinstance(name, str) and _VARIABLE_NAME.fullmatch(name)) or (
            _PART_OF_A_KEY.search(name) and not name.isupper()
        ):
            raise FieldError(
                "Give the name of the environment variable that holds the key, such as "
                "GATEWAY_API_KEY, and not the key itself.",
                "api_key_env",
            )

    @property
    def provider(self) -> str:
        return self.name.partition(":")[0]

    @property
    def model_id(self) -> str:
        """What follows the provider; empty for the default embedded model."""
        return self.name.partition(":")[2]

    @property
    def is_embedded(self) -> bool:
        return self.provider == "local"

    def __repr__(self) -> str:
        return f"Model({self.name!r}{', base_url=…' if self.base_url else ''})"


@dataclass(frozen=True, eq=False, repr=False)
class StoredModel(Model):
    """A model named by a file. No row goes to it until the person running confirms it."""

    private_endpoint: bool = field(default=False, kw_only=True, compare=False)


def as_model(model: "Model | str | None") -> Model | None:
    return model if model is None or isinstance(model, Model) else Model(model)
