"""Whether a text is well-formed XML or HTML."""

import re
from typing import NoReturn
from xml.parsers import expat

_VOID = "area base br col embed hr img input link meta param source track wbr"
_END_IS_OPTIONAL = (
    "html head body p li dt dd rt rp optgroup option colgroup caption thead tbody tfoot tr td th"
)
_OTHERS = (
    "a abbr address article aside audio b blockquote button canvas center cite code dl del details "
    "dialog div em fieldset figcaption figure font footer form h1 h2 h3 h4 h5 h6 header i iframe "
    "ins kbd label legend main mark nav noscript ol picture pre progress q s script section select "
    "small span strong style sub summary sup svg table template textarea time title u ul video "
    "bdi bdo data datalist dfn hgroup map math menu meter object output ruby samp search slot var"
)
VOID, END_IS_OPTIONAL = frozenset(_VOID.split()), frozenset(_END_IS_OPTIONAL.split())
KNOWN = VOID | END_IS_OPTIONAL | frozenset(_OTHERS.split())
RAW_TEXT = frozenset({"script", "style", "textarea", "title"})

# html.parser accepts anything, and takes quadratic time on unfinished tags before Python 3.13.
_MARKUP = re.compile(
    r"""<(?:
        !--.*?--> | (?!!--)[!?][^>]*+>
      | (?P<closing>/?)(?P<name>[a-zA-Z][\w:.-]*+)(?=[\s/>])
        (?P<attributes>(?:=\s*+"[^"]*+"|=\s*+'[^']*+'|=(?!\s*+["'])|[^<>=])*+)>
      | (?P<broken>[!?]|/?[a-zA-Z])
    )""",
    re.VERBOSE | re.DOTALL,
)


def xml_fault(text: str) -> str | None:
    parser = expat.ParserCreate()
    parser.EntityDeclHandler = _refuse_entities
    try:
        parser.Parse(text.lstrip(), True)
    except expat.ExpatError as error:
        return f"not XML: {error}"
    return None


def _refuse_entities(name: str, *_: object) -> NoReturn:
    raise ValueError(f"The XML declares the entity {name!r}. Entities are never expanded.")


def html_fault(text: str) -> str | None:
    if text.lstrip().startswith("```"):
        return "not HTML: it is in a Markdown fence"
    open_elements: list[str] = []
    has_an_element, position = False, 0
    while tag := _MARKUP.search(text, position):
        position = tag.end()
        if tag["broken"]:
            return f"not HTML: the tag at character {tag.start()} is malformed"
        name = (tag["name"] or "").lower()
        has_an_element |= name in KNOWN
        if not name or name in VOID or tag["attributes"].endswith("/"):
            continue
        if not tag["closing"]:
            open_elements.append(name)
            if name in RAW_TEXT:
                end = re.compile(rf"</{name}[\s>]", re.IGNORECASE).search(text, position)
                position = end.start() if end else len(text)
        elif fault := _close(name, open_elements):
            return f"not HTML: {fault}"
    if unclosed := [name for name in open_elements if name not in END_IS_OPTIONAL]:
        return f"not HTML: <{unclosed[-1]}> is never closed"
    return None if has_an_element else "not HTML: no HTML element"


def _close(name: str, open_elements: list[str]) -> str | None:
    if name not in reversed(open_elements):
        return f"</{name}> closes nothing"
    while (inner := open_elements.pop()) != name:
        if inner not in END_IS_OPTIONAL:
            return f"<{inner}> is still open at </{name}>"
    return None
