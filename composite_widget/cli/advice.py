"""Messages advise Python's arguments. Here that advice is put in terms of flags."""

import re

from composite_widget.engine.mapping import MappingError
from composite_widget.judging.choice import UnconfirmedModel

# Whole phrases, as these are also replaced in text that quotes rows.
_PHRASES = {
    "model=cw.Model(..., price=(input, output))": "--price INPUT,OUTPUT",
    "cw.Model(..., price=(input, output))": "--price INPUT,OUTPUT",
    "cw.Model(..., timeout=SECONDS)": "--timeout SECONDS",
    "cw.Model(name, base_url=...)": "--base-url URL",
    "key with api_key_env=": "key with --api-key-env",
    'media="omit" (--media omit)': "--media omit",
    'pass media="omit"': "pass --media omit",
    "pass allow_missing=True": "pass --allow-missing",
    "Run or rescore both alike, or pass allow_different=True": (
        "Make a new baseline with this eval, or choose the baseline's with --version"
    ),
    "For an ordinary table, use cw.read_table": "For an ordinary table, leave out --traces",
    "Stopped at max_cost": "Stopped at --max-cost",
    "; see result.errors": "; --out has them all",
    "; to_frame() has them all": "; --json has them all",
}
_FLAGS = (
    "model|confirm|base_url|api_key_env|max_cost|verdict_only|requests_per_minute|concurrency|"
    "sheet|header_row|delimiter|encoding|decimal|quoting|text_columns|level|on|trials"
)
_ARGUMENT = re.compile(
    rf"(?i:\b(pass|with|as in|such as|or|choose|to|set) )({_FLAGS})="
    r"""(?:True|\[?('[^']*'|"[^"]*"|\d+)\]?|(?!\w))"""
)
_UNDERSCORED = re.compile(r"(?<![\w'\"/])(max_cost|max_drop|header_row|api_key_env|base_url)(?= )")
_SPANS = re.compile("span|trace|observations|batches", re.IGNORECASE)


def with_flags(text: str) -> str:
    for phrase, replacement in _PHRASES.items():
        text = text.replace(phrase, replacement)
    return text


def flag(argument: str) -> str:
    return "--" + argument.replace("_", "-")


def explained(error: BaseException) -> str:
    if isinstance(error, MappingError) and error.variable:
        traces = " For a trace export, add --traces." if _SPANS.search(error.problem) else ""
        return f"{error.problem} Choose one with --map {error.variable}=COLUMN.{traces}"
    if isinstance(error, UnconfirmedModel):
        address = " --base-url URL" if error.private_endpoint else ""
        return (
            f"This eval would send your rows to {error.model_name}, a model named in its file. "
            f"To agree, pass --confirm {error.model_name}{address}."
        )
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}."
    message = _ARGUMENT.sub(_as_flag, with_flags(str(error)))
    return _UNDERSCORED.sub(lambda found: flag(found[1]), message)


def _as_flag(found: re.Match[str]) -> str:
    verb, argument, value = found.groups()
    return " ".join(filter(None, (verb, flag(argument), value)))
