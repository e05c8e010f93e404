"""Several models that judge as one: a cascade and a jury."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Any, ClassVar, Final, Self

from attrs import Attribute, field, frozen

from composite_widget.evals.base import Definition, changed_arguments, must_be
from composite_widget.evals.model import Model, as_model
from composite_widget.evals.model_options import fixes_sampling
from composite_widget.evals.validation import FieldError, between
from composite_widget.scoring.confidence import MIN_CONFIDENCE
from composite_widget.text.remedies import Remedy

# The member that stands for the default: local models, on the judges that they are measured on.
EMBEDDED: Final = "embedded"
MAX_CALLS_A_CELL = 99
MAX_DEPTH = 8

# The only text among a panel's members is EMBEDDED.
Member = Model | str

_OPENING = re.compile(r"\s*(cascade|jury)\s*\(")
_PROVIDER = re.compile(r"(?:^|\(|, )([\w-]+):")
_SETTING = re.compile(r"(\w+)\s*=\s*(.*)", re.DOTALL)


def _without_models_arguments(_: type, declared: "list[Attribute[Any]]") -> "list[Attribute[Any]]":
    """An address, a price or a limit belongs to a member, so here each keeps its default."""
    changes = {"init": False, "eq": False, "inherited": False}
    return [each.evolve(**changes) for each in declared]


@frozen(slots=False, eq=False, repr=False, init=False, field_transformer=_without_models_arguments)
class Panel(Model):
    """Goes wherever a model does. Its name is the text that `as_model_or_panel` reads."""

    members_argument: ClassVar[str]

    name: str = field(init=False, eq=False)

    def __attrs_post_init__(self) -> None:
        Definition.__attrs_post_init__(self)
        if self.depth > MAX_DEPTH or self.most_calls > MAX_CALLS_A_CELL:
            raise FieldError(
                f"A {self.provider} may take up to {MAX_CALLS_A_CELL} calls for one cell, and "
                f"nest up to {MAX_DEPTH} deep.",
                "model",
            )
        names = [member if isinstance(member, str) else member.name for member in self.members]
        self._settle(name=self.spelled_with(names))

    @property
    def members(self) -> tuple[Member, ...]:
        members: tuple[Member, ...] = getattr(self, self.members_argument)
        return members

    @property
    def settings(self) -> dict[str, Any]:
        """The arguments besides the members that differ from their defaults."""
        return {k: v for k, v in changed_arguments(self).items() if k != self.members_argument}

    @property
    def provider(self) -> str:
        return type(self).__name__.lower()

    @property
    def is_embedded(self) -> bool:
        return all(map(is_local, self.members))

    @property
    def depth(self) -> int:
        return 1 + max(m.depth if isinstance(m, Panel) else 0 for m in self.members)

    @property
    def most_calls(self) -> int:
        """For one cell."""
        return sum(m.most_calls if isinstance(m, Panel) else 1 for m in self.members)

    def with_members(self, members: Sequence[Member]) -> Self:
        return self.replace(**{self.members_argument: members})

    def spelled_with(self, names: Sequence[str]) -> str:
        settings = (f"{name}={value}" for name, value in self.settings.items())
        return f"{self.provider}({', '.join([*names, *settings])})"

    def __repr__(self) -> str:
        settings = (f"{name}={value!r}" for name, value in self.settings.items())
        return f"{type(self).__name__}({', '.join([repr(list(self.members)), *settings])})"


def _members(given: Sequence[Member]) -> tuple[Member, ...]:
    is_list = isinstance(given, list | tuple)
    if not (is_list and given and all(isinstance(member, Member) for member in given)):
        raise FieldError(
            f"Give a list of one or more models, such as [{EMBEDDED!r}, 'openai:NAME'].", "model"
        )
    return tuple(m if m == EMBEDDED else as_model_or_panel(m) or m for m in given)


@frozen(slots=False, eq=False, repr=False, init=False)
class Cascade(Panel):
    """Asks each step only about the cells that the one before declined, failed or doubted.

    steps: models, cheapest first. `"embedded"` is the default, with its limits.
    min_confidence: an answer that is less sure goes on to the next step. A model that gives no
        confidence is taken as sure, and the last step's answer always stands.
    """

    members_argument: ClassVar[str] = "steps"

    steps: Sequence[Member] = field(default=(), converter=_members)
    min_confidence: float = field(default=MIN_CONFIDENCE, metadata=must_be(between(0, 1)))

    def __init__(self, steps: Sequence[Member], min_confidence: float = MIN_CONFIDENCE) -> None:
        self.__attrs_init__(steps=steps, min_confidence=min_confidence)


@frozen(slots=False, eq=False, repr=False, init=False)
class Jury(Panel):
    """Takes the label that more than half of the votes give, or on a scale their median.

    models: asked in order, until the outcome is settled. A failed one is an unknown vote, and a
        tie is undecided.
    samples: the votes that each model has. Each is a separate call, at the provider's default
        temperature.
    """

    members_argument: ClassVar[str] = "models"

    models: Sequence[Member] = field(default=(), converter=_members)
    samples: int = field(default=1, metadata=must_be(between(1, MAX_CALLS_A_CELL, int)))

    def __init__(self, models: Sequence[Member], samples: int = 1) -> None:
        self.__attrs_init__(models=models, samples=samples)

    def __attrs_post_init__(self) -> None:
        super().__attrs_post_init__()
        batched = [s for s in self.seats if any(getattr(one, "batch", 0) for one in leaves(s))]
        if len(batched) > 1:
            raise FieldError(
                "A jury asks for one vote after another, and a batch job can take a day, so only "
                "one vote may come from a batch model. " + Remedy.DROP_BATCH(),
                "model",
            )
        voters: list[str] = []
        for seat in self.seats:
            voters += {_voter(leaf) for leaf in leaves(seat) if _has_one_answer(leaf)}
        refuse_second_votes(voters)

    @property
    def seats(self) -> tuple[Member, ...]:
        """A member for each vote, in the order asked."""
        return self.members * self.samples

    @property
    def most_calls(self) -> int:
        return super().most_calls * self.samples


def refuse_second_votes(voters: Sequence[str]) -> None:
    """`voters` names, once for each of its seats, every model that has only one answer."""
    for name in (name for name, seats in Counter(voters).items() if seats > 1):
        raise FieldError(
            f"{name} gives the same answer every time, so its votes would only agree with "
            "themselves. Give it one vote, or take samples of a hosted chat model.",
            "model",
        )


def is_local(member: Member) -> bool:
    return isinstance(member, str) or member.is_embedded


def numbered(name: str, place: int) -> str:
    """What results call a member that is the first, second… to have `name`."""
    return name if place == 1 else f"{name} #{place}"


def unnumbered(name: str) -> str:
    return re.sub(r" #\d+$", "", name)


def names_only_local(name: str) -> bool:
    """Whether a model's or a panel's name, as a result has it, holds no hosted provider."""
    return set(_PROVIDER.findall(name)) <= {"local"}


def _has_one_answer(member: Member) -> bool:
    """Local and decision models give probabilities, and take no samples."""
    if isinstance(member, str) or member.is_embedded:
        return True
    return member.is_decision_model or fixes_sampling(member.params)


def _voter(member: Member) -> str:
    if isinstance(member, str) or member.name == "local":
        return "The embedded model"
    return f"{member.name} with {member.params}" if member.params else member.name


def leaves(member: Member) -> Iterator[Member]:
    """Every single model and EMBEDDED that it is or holds."""
    if not isinstance(member, Panel):
        yield member
        return
    for inner in member.members:
        yield from leaves(inner)


def single_models(model: Model | None) -> list[Model]:
    """The model itself, or the models that a panel names at any depth."""
    return [leaf for leaf in leaves(model or EMBEDDED) if isinstance(leaf, Model)]


def with_each_model(model: Model, change: Callable[[Model], Model]) -> Model:
    """`change(model)`, or a panel with each of its `single_models` changed."""
    if not isinstance(model, Panel):
        return change(model)
    members = [m if isinstance(m, str) else with_each_model(m, change) for m in model.members]
    return model.with_members(members)


def as_model_or_panel(model: Model | str | None) -> Model | None:
    """Text is a model's name, or such as `cascade(embedded, openai:NAME, min_confidence=0.9)`."""
    opening = _OPENING.match(model) if isinstance(model, str) else None
    if not opening:
        return as_model(model)
    word = opening[1]
    kind, setting = (Cascade, "min_confidence") if word == "cascade" else (Jury, "samples")
    members: list[str] = []
    settings: dict[str, Any] = {}
    for part in _arguments(opening.string[opening.end() :].rstrip(), word):
        given = _SETTING.fullmatch(part)
        if not given:
            members.append(part)
        elif given[1] == setting and not settings and re.fullmatch(r"\d*\.?\d+", given[2]):
            settings[setting] = float(given[2])
        else:  # It may be an address or a key, so it is not repeated.
            raise FieldError(f"{word}(…) takes models, and {setting}=NUMBER once.", "model")
    return kind(members, **settings)


def _arguments(text: str, word: str) -> list[str]:
    """What the commas part, in text that follows an opening bracket and ends with its partner."""
    parts, start, depth = [], 0, 1
    for mark in re.finditer(r"[(),]", text):
        depth += {"(": 1, ")": -1}.get(mark[0], 0)
        if depth > MAX_DEPTH:
            raise FieldError(f"A {word} may nest up to {MAX_DEPTH} deep.", "model")
        if depth == 0 or (depth == 1 and mark[0] == ","):
            parts.append(text[start : mark.start()].strip())
            start = mark.end()
        if depth == 0:
            break
    if depth or start < len(text):
        raise FieldError(f"The brackets of {word}(…) do not match.", "model")
    return [part for part in parts if part]
