"""All of the package's HTML is made here, from Jinja templates that escape every value."""

import re
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from jinja2 import Environment


def render(package: str, template: str, /, **values: object) -> str:
    """Fill in a template from the `templates` folder of `package`.

    No value is trusted as markup, so templates share their parts by `include`, not by macros.
    Line breaks and indentation in an HTML template are for its reader, and are left out.
    """
    return _environment(package).get_template(template).render(values)


@cache
def _environment(package: str) -> "Environment":
    import jinja2

    def source(name: str) -> str:
        text = files(package).joinpath("templates", name).read_text("utf-8")
        return re.sub(r"\n *", "", text) if name.endswith(".html") else text

    return jinja2.Environment(
        loader=jinja2.FunctionLoader(source),
        autoescape=True,
        finalize=_plain_text,
        undefined=jinja2.StrictUndefined,
        keep_trailing_newline=True,
    )


def _plain_text(value: object) -> str:
    # Jinja would not escape a subclass of str that calls itself safe, and a cell can hold one.
    return str.__str__(str(value))
