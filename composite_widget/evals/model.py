"""Which model judges, and how hard it may be pressed."""

import inspect
import re
from collections.abc import Awaitable, Callable, Mapping
from typing import Annotated, Any

import msgspec
from attrs import field, frozen

from composite_widget.evals import validation
from composite_widget.evals.base import NEVER_STORED, Definition, changed_arguments, must_be
from composite_widget.evals.model_options import checked_headers, checked_params, refuse_ignored
from composite_widget.evals.validation import EMPTY, Count, FieldError, Positive
from composite_widget.text.remedies import Remedy

PROVIDERS = (
    "openai",
    "azure",
    "anthropic",
    "gemini",
    "bedrock",
    "vertex",
    "ollama",
    "systemone",
    "local",
)
BATCH_PROVIDERS = ("openai", "anthropic")

_VARIABLE_NAME = re.compile(r"[A-Za-z_]\w*", re.ASCII)
_FUNCTION_PART = re.compile(r"[\w.-]+")
_PART_OF_A_KEY = re.compile(r"[A-Za-z0-9]{24}")

TokenProvider = Callable[[], str | Awaitable[str]]
ChatFunction = Callable[[list[dict[str, Any]]], str | Awaitable[str]]

_Dollars = Annotated[float, msgspec.Meta(ge=0, le=1e6)]
_PRICE = must_be(
    Annotated[tuple[_Dollars, ...], msgspec.Meta(min_length=2, max_length=4)],
    "(input, output) or (input, output, cache read, cache write), in dollars a million tokens",
)


# People paste addresses and keys into these three arguments, so no message repeats one.
def _model_name(name: str) -> str:
    validation.checked(name, str, "model")
    if "://" in name:
        raise FieldError("A model's name holds no address. " + Remedy.MOVE_ADDRESS(), "model")
    provider, _, model_id = name.partition(":")
    if provider not in (*PROVIDERS, "function") or not (model_id.strip() or name == "local"):
        hosted = ", ".join(f"{provider}:NAME" for provider in PROVIDERS[:-1])
        raise FieldError(
            f"Unknown model {name!r}. Write one of {hosted}, local or local:FILE.gguf.", "model"
        )
    if provider == "openai" and model_id.strip() in ("decisions", "decisions:"):
        raise FieldError("Name the model too, as in openai:decisions:gpt-6-luna.", "model")
    return name


def _address(base_url: str | None) -> str | None:
    if base_url is None:
        return None
    if not str(base_url).lower().startswith(("http://", "https://")):
        raise FieldError(Remedy.FIX_ADDRESS(), "base_url")
    return str(base_url)


def _key_variable(name: str | None) -> str | None:
    if name is not None and (
        not (isinstance(name, str) and _VARIABLE_NAME.fullmatch(name))
        or (_PART_OF_A_KEY.search(name) and not name.isupper())
    ):
        raise FieldError(
            "Give the name of the environment variable that holds the key, such as "
            "GATEWAY_API_KEY, and not the key itself.",
            "api_key_env",
        )
    return name


def _token_provider(provider: TokenProvider | None) -> TokenProvider | None:
    if provider is not None and not callable(provider):
        raise FieldError(
            "token_provider must be a function that returns a token, and not the token itself.",
            "token_provider",
        )
    return provider


@frozen(slots=False, eq=False, repr=False)
class Model(Definition):
    """A judge model: `"openai:NAME"`, `"anthropic:NAME"`, `"local"`, `"local:PATH.gguf"`…

    concurrency: fixes the calls in flight. Left out, the endpoint's limit is found.
    api_key_env: the environment variable that holds the key for `base_url`.
    token_provider: a function, plain or async, that returns a bearer token which is still valid.
    headers: sent with every request. They are never saved or shown.
    params: added to every request's body, in the provider's own terms. They are saved.
    price: dollars per million input and output tokens, for a model with no published price.
        Those of cache reads and cache writes may follow.
    timeout: seconds to wait for a reply. Left out, it follows how long replies have taken.
    batch: judge in OpenAI's or Anthropic's batch jobs, which cost half and can take a day.
    """

    name: str = field(converter=_model_name)
    # Where rows go and which key goes with them is for the person running to say, never a file.
    base_url: str | None = field(
        default=None, converter=_address, metadata=NEVER_STORED, repr=False
    )
    concurrency: int | None = field(default=None, metadata=must_be(Count))
    requests_per_minute: float | None = field(default=None, metadata=must_be(Positive))
    api_key_env: str | None = field(
        default=None, kw_only=True, converter=_key_variable, metadata=NEVER_STORED
    )
    token_provider: TokenProvider | None = field(
        default=None, kw_only=True, converter=_token_provider, metadata=NEVER_STORED, repr=False
    )
    headers: Mapping[str, str] | None = field(
        default=None, kw_only=True, converter=checked_headers, metadata=NEVER_STORED, repr=False
    )
    params: Mapping[str, Any] = field(default=EMPTY, kw_only=True, converter=checked_params)
    price: tuple[float, ...] | None = field(default=None, kw_only=True, metadata=_PRICE)
    timeout: float | None = field(default=None, kw_only=True, metadata=must_be(Positive))
    batch: bool = field(default=False, kw_only=True)

    def __attrs_post_init__(self) -> None:
        super().__attrs_post_init__()
        if self.is_function and type(self) is Model:
            raise FieldError(
                "A function is not found by its name. Give it in Python, as "
                "cw.Model.from_function(function).",
                "model",
            )
        if self.is_embedded and self.base_url is not None:
            raise FieldError(Remedy.DROP_ADDRESS(), "base_url")
        if self.is_embedded and self.api_key_env is not None:
            raise FieldError("The embedded model takes no key.", "api_key_env")
        for argument in ("token_provider", "headers", "params") if self.is_embedded else ():
            if getattr(self, argument):
                raise FieldError(f"The embedded model takes no {argument}.", argument)
        if self.token_provider and self.api_key_env:
            raise FieldError("Give api_key_env or token_provider, and not both.", "token_provider")
        refuse_ignored(self.params, self.provider)
        if self.batch and not self.has_batches:
            raise FieldError(
                f"Only OpenAI's and Anthropic's chat models judge in batch jobs, and {self.name} "
                "is not one. " + Remedy.DROP_BATCH(),
                "batch",
            )

    @staticmethod
    def from_function(
        function: ChatFunction,
        name: str | None = None,
        *,
        version: str | int | None = None,
        concurrency: int | None = None,
        timeout: float | None = None,
        price: tuple[float, ...] | None = None,
    ) -> "Model":
        """A model that is your own function, plain or async: OpenAI's messages in, text out.

        name: what results call it. Left out, the function's own name.
        version: promises the same replies until you change it, so they are cached and reused.
        concurrency: calls at once. Left out, it is called for one row at a time.
        """
        if name is None and version is not None and _may_share_its_name(function):
            raise FieldError(
                "Replies are cached by name and version, and other methods or closures may share "
                "this one's name and code. Give each its own, such as name='mine-large'.",
                "name",
            )
        name = getattr(function, "__name__", "") if name is None else name
        parts = [name] if version is None else [name, version]
        if not all(isinstance(p, str | int) and _FUNCTION_PART.fullmatch(str(p)) for p in parts):
            raise FieldError(
                "Give the function a name, and any version, of letters, digits, '.', '-' and '_', "
                "such as name='mine'.",
                "name",
            )
        return FunctionModel(
            "function:" + "@".join(map(str, parts)),
            function=function,
            concurrency=concurrency,
            timeout=timeout,
            price=price,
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

    @property
    def is_function(self) -> bool:
        return self.provider == "function"

    @property
    def is_repeatable(self) -> bool:
        """Whether its replies outlive a run. Only a version promises that of a user's function."""
        return not self.is_function or "@" in self.name

    @property
    def is_decision_model(self) -> bool:
        """Whether it answers typed questions with probabilities, and writes no text."""
        return self.name.startswith(("openai:decisions:", "systemone:"))

    @property
    def has_batches(self) -> bool:
        return self.provider in BATCH_PROVIDERS and not self.is_decision_model

    def __repr__(self) -> str:
        hidden = (f"{n}=…" for n in ("base_url", "token_provider", "headers") if getattr(self, n))
        params = [f"params={self.params!r}"] if self.params else []
        params += ["batch=True"] * self.batch
        return f"Model({', '.join([repr(self.name), *hidden, *params])})"


@frozen(slots=False, eq=False, repr=False)
class StoredModel(Model):
    """A model named by a file. No row goes to it until the person running confirms it."""

    private_endpoint: bool = field(default=False, kw_only=True, eq=False)


def _may_share_its_name(function: ChatFunction) -> bool:
    """One factory or class can make many functions, each for another model."""
    return inspect.ismethod(function) or bool(getattr(inspect.unwrap(function), "__closure__", 0))


def _chat_function(function: ChatFunction) -> ChatFunction:
    try:
        inspect.signature(function).bind([])
    except ValueError:  # A built-in may have no signature.
        pass
    except TypeError:
        raise FieldError(
            "Give a function that takes one argument, a list of messages, and returns text.",
            "function",
        ) from None
    return function


@frozen(slots=False, eq=False, repr=False)
class FunctionModel(Model):
    """What `Model.from_function` makes. Its name is `function:NAME`, or `function:NAME@VERSION`."""

    function: ChatFunction = field(
        kw_only=True, converter=_chat_function, metadata=NEVER_STORED, repr=False
    )

    def __attrs_post_init__(self) -> None:
        super().__attrs_post_init__()
        used = ("name", "function", "concurrency", "timeout", "price")
        for argument in (name for name in changed_arguments(self) if name not in used):
            raise FieldError(
                f"A function makes its own calls, so it takes no {argument}.", argument
            )


def as_model(model: Model | str | None) -> Model | None:
    return model if model is None or isinstance(model, Model) else Model(model)
