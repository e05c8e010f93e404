"""Choosing the judge model, and confirming one that an eval's file names."""

import contextlib
import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Self, TypedDict

from composite_widget.analysis.given_labels import labelling_sample
from composite_widget.engine.judges import model_for
from composite_widget.engine.run import Run
from composite_widget.evals.base import Eval
from composite_widget.evals.composite import Inherited
from composite_widget.evals.judge import Judge
from composite_widget.evals.model import Model, StoredModel
from composite_widget.evals.validation import FieldError
from composite_widget.models.connect import named_model
from composite_widget.models.pricing import listing_of
from composite_widget.models.providers.endpoint import PROVIDERS
from composite_widget.text.errors import message_of
from composite_widget.text.phrases import count, dollars
from composite_widget.widget.evals_list.offers import needs_larger_model
from composite_widget.widget.protocol.requests import request
from composite_widget.widget.state.composite_draft import ChildDraft
from composite_widget.widget.state.session import Area, Session


class ModelName(TypedDict):
    name: str
    ownEndpoint: bool


class ModelState(TypedDict):
    chosen: ModelName | None
    default: str | None  # The model that the environment names.
    fault: str | None
    tooHard: list[str]  # Judges that the embedded model will not run by default.
    unconfirmed: list[ModelName]
    confirmed: list[ModelName]  # Stored models that the user has agreed to, and may take back.


class ProviderKey(TypedDict):
    key: str  # The environment variable that it is read from.
    isSet: bool
    suggested: Sequence[str]


class PickerStart(TypedDict):
    providers: dict[str, ProviderKey]
    keyVariable: str


def show_model(model: Model) -> ModelName:
    """The model's name, and whether it has its own endpoint. The address may hold a secret."""
    stored_private = isinstance(model, StoredModel) and model.private_endpoint
    return {"name": model.name, "ownEndpoint": bool(model.base_url) or stored_private}


class ModelArea(Area):
    name = "model"
    watches = ("draft", "model")

    def state(self) -> ModelState:
        try:
            default, fault = named_model(None), None
        except FieldError as error:
            default, fault = None, message_of(error)
        chosen = self.session.model or default
        children = list(self._children())
        return {
            "chosen": show_model(self.session.model) if self.session.model else None,
            "default": default.name if default else None,
            "fault": None if self.session.model else fault,
            "tooHard": [] if chosen else self._too_hard(children),
            "unconfirmed": [show_model(model) for model in self._unconfirmed(children)],
            "confirmed": [show_model(model) for model in self._confirmed_in_use(children)],
        }

    def take_over(self, earlier: Self) -> None:
        """Keep the picked model, unless the cell's `model=` has changed."""
        session, before = self.session, earlier.session
        if session.given_model == before.given_model:
            session.model = before.model
        session.confirmed = list(before.confirmed)

    def require_usable(self) -> None:
        """Raise if a model is unconfirmed or too small, in terms of the widget's controls."""
        state = self.state()
        if state["unconfirmed"]:
            name = state["unconfirmed"][0]["name"]
            self.session.require_owner(f"send rows to {name}")
            raise ValueError(f"Confirm the model {name} first.")
        if state["tooHard"]:
            name = state["tooHard"][0]
            self.session.require_owner(f"choose the larger model that {name} needs")
            raise ValueError(f"{name} needs a larger model. Choose one under Model.")

    def _children(self) -> Iterator[tuple[Eval, Model | None]]:
        """Each eval at any level, with the model that it or a parent names."""
        session = self.session
        if session.mode == "single":
            yield from [(session.eval, None)] if session.eval else []
            return
        for child in session.composite.children:
            for source, _, inherited in Inherited(model=child.model).leaves(child.eval):
                yield source, inherited.model

    def _too_hard(self, children: list[tuple[Eval, Model | None]]) -> list[str]:
        names = (e.name for e, model in children if model is None and needs_larger_model(e))
        return list(dict.fromkeys(names))

    def _unconfirmed(self, children: list[tuple[Eval, Model | None]]) -> list[Model]:
        waiting = {
            model.name: model
            for source, model in children
            if isinstance(source, Judge) and model and not self._is_confirmed(source, model)
        }
        return list(waiting.values())

    def _confirmed_in_use(self, children: list[tuple[Eval, Model | None]]) -> list[Model]:
        stored = {model.name for _, model in children if isinstance(model, StoredModel)}
        return [model for model in self.session.confirmed if model.name in stored]

    def _is_confirmed(self, judge: Judge, model: Model) -> bool:
        try:
            model_for(judge, model, self.session.run_options())
        except ValueError:
            return False
        return True

    def _owner(self, child: int | None) -> Session | ChildDraft:
        return self.session if child is None else self.session.composite.child(child)

    @request
    def providers(self, child: int | None = None) -> PickerStart:
        """Each provider's key variable, and whether it is set. Variable names are never synced."""
        current = self._owner(child).model
        providers: dict[str, ProviderKey] = {}
        for name, provider in PROVIDERS.items():
            is_set = [key for key in provider.key_variables if os.environ.get(key, "").strip()]
            providers[name] = {
                "key": (is_set or provider.key_variables)[0],
                "isSet": bool(is_set),
                "suggested": SUGGESTED.get(name, ()),
            }
        return {"providers": providers, "keyVariable": (current and current.api_key_env) or ""}

    @request(slow=True)
    def costs(self, names: list[str], child: int | None = None) -> dict[str, str]:
        """What scoring every row would cost with each of these models. Nothing is sent."""
        return {name: cost_of_run(self.session, Model(name), child) for name in names}

    @request
    def choose(
        self,
        name: str | None,
        endpoint: str | None = None,
        key_variable: str = "",
        child: int | None = None,
    ) -> None:
        """Pick a model, or with no name the default. An endpoint of "" keeps the current one."""
        owner = self._owner(child)
        owner.model = _chosen_model(name, endpoint, key_variable, owner.model) if name else None
        if child is None and owner.model:
            # An address confirmed earlier for this model would come before the new one.
            self.withdraw(owner.model.name)
        self.session.changed("model" if child is None else "draft")

    @request
    def confirm(self, name: str, endpoint: str | None = None, key_variable: str = "") -> None:
        address = (endpoint or "").strip() or None
        model = Model(name, address, api_key_env=key_variable.strip() or None)
        self.withdraw(name)
        self.session.confirmed.append(model)
        if any(stored.name == name for stored in self._unconfirmed(list(self._children()))):
            self.withdraw(name)
            raise FieldError(
                f"{name} was saved with an endpoint of its own. Enter its address.", "base_url"
            )
        self.session.changed("model")

    @request
    def withdraw(self, name: str) -> None:
        """Take back a confirmation, so that it can be given again with another address."""
        self.session.confirmed = [model for model in self.session.confirmed if model.name != name]
        self.session.changed("model")


def _chosen_model(
    name: str, endpoint: str | None, key_variable: str, before: Model | None
) -> Model:
    """The model that the picker describes. An earlier key variable is never carried over."""
    model = Model(name.strip())
    same_provider = before if before and before.provider == model.provider else None
    base_url = endpoint and endpoint.strip()
    if base_url == "":
        base_url = same_provider.base_url if same_provider else None
        if not base_url:
            raise FieldError("Enter the endpoint's address, or switch it off.", "base_url")
    where = {"base_url": base_url, "api_key_env": key_variable.strip() or None}
    if same_provider is None or isinstance(same_provider, StoredModel):
        return model.replace(**where)
    # Limits set in code belong to the endpoint and stay. A price belongs to the model.
    price = same_provider.price if same_provider.name == model.name else None
    return same_provider.replace(name=model.name, price=price, **where)


# A small and a larger model of each provider, offered when its key is set and never chosen.
SUGGESTED = {
    "openai": ("gpt-6-luna", "gpt-6-sol"),
    "anthropic": ("claude-haiku-4-5", "claude-sonnet-4-6"),
    "gemini": ("gemini-3.1-flash-lite", "gemini-3.5-flash"),
}
MAX_ROWS_ESTIMATED = 200


def cost_of_run(session: Session, model: Model, child: int | None) -> str:
    """What running every row would cost, for the composite or one child.

    If there is nothing to run, it gives the model's price instead.
    """
    current = session.model
    if current and current.name == model.name:
        model = model.replace(price=current.price)
    rates = listing_of(model).rates
    if rates is None:
        return "No price is known"
    with contextlib.suppress(ValueError):  # The form is at fault, or a variable is not mapped.
        if estimated := _estimated(session, model, child):
            return estimated
    price = rates(0)
    if not (price.input or price.output):
        return "No cost"
    return f"${price.input:g} in, ${price.output:g} out for a million tokens"


def _estimated(session: Session, model: Model, child: int | None) -> str | None:
    with session.lock:
        composite, frame, options = session.runnable(), session.frame, session.run_options()
        if child is not None:
            only = composite.children[composite.names.index(session.composite.child(child).name)]
            composite = composite.replace(children=[only.replace(model=None)], aggregation=None)
    if frame.empty:
        return None
    sample = frame.iloc[labelling_sample(len(frame), MAX_ROWS_ESTIMATED)]
    # Models are compared on the whole job, whatever is in the cache.
    estimate = Run(composite, sample, replace(options, model=model, cache=False)).estimate()
    if not estimate.cost:
        return None
    cost = estimate.cost * len(frame) / len(sample)
    return f"About {dollars(cost)} for {count(len(frame), 'row')}"
