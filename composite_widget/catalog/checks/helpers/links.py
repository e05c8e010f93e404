"""Web and email addresses, judged by their form. Nothing is ever fetched."""

import ipaddress
import re
from collections.abc import Iterator
from urllib.parse import urlsplit

# The ranges add the combining marks and vowel signs that \w leaves out.
_LABEL = re.compile(r"(?!-)[\w\u0300-\u036f\u0900-\u0eff-]{1,63}(?<!-)")
_NOT_IN_A_URL = re.compile(r'[\s<>"\\\x00-\x1f\x7f]|%(?![0-9A-Fa-f]{2})')
_ATOM = r"[\w!#$%&'*+/=?^`{|}~-]++"
_MAILBOX = re.compile(rf"{_ATOM}(?:\.{_ATOM})*+")
# A link stops before Markdown's target, a citation such as [1], "'s" or the next link in a list.
_LINK = re.compile(
    r"(?i)(?<![a-z])(?:https?:/|www\.(?=\w))"
    r"""(?:(?!\]\(|\[\d++\](?!=)|['’]s\b|[,;]https?:)[^\s<>"`|\\—…“”«»，。；：！？、（）「」【】])*+"""
)
_OPENERS = {")": "(", "]": "[", "}": "{"}


def url_fault(url: str) -> str | None:
    if not url[:8].lower().startswith(("http://", "https://")):
        return "does not start with http:// or https://"
    if bad := _NOT_IN_A_URL.search(url):
        return f"holds {bad[0]!r}"
    try:
        parts = urlsplit(url)
        host, _ = parts.hostname or "", parts.port
    except ValueError:
        return "has a malformed host or port"
    is_valid = host == "localhost" or _is_domain(host.removesuffix(".")) or _is_ip_address(host)
    return None if is_valid else "has no valid host"


def email_fault(address: str) -> str | None:
    mailbox, at, domain = address.rpartition("@")
    if not at:
        return "has no @"
    if len(mailbox) > 64 or not _MAILBOX.fullmatch(mailbox):
        return "has no valid name before the @"
    return None if _is_domain(domain) and "_" not in domain else "has no valid domain after the @"


def links_in(text: str) -> Iterator[tuple[str, str | None]]:
    """Each link in prose or Markdown, and what is wrong with it."""
    lowered = text.lower()
    for match in _LINK.finditer(text) if "http" in lowered or "www." in lowered else ():
        link = _without_closing_marks(match[0])
        yield link, url_fault(f"http://{link}" if link[0] in "wW" else link)


def _without_closing_marks(link: str) -> str:
    """A bracket belongs to the link only if it was opened in it."""
    unopened = {closer: link.count(closer) - link.count(o) for closer, o in _OPENERS.items()}
    end = len(link)
    while (last := link[end - 1]) in ".,;:!?'*_”’" or unopened.get(last, 0) > 0:
        unopened[last] = unopened.get(last, 0) - 1
        end -= 1
    return link[:end]


def _is_domain(host: str) -> bool:
    labels = host.split(".")
    if len(host) > 253 or len(labels) < 2 or len(labels[-1]) < 2 or labels[-1].isdigit():
        return False
    return all(map(_LABEL.fullmatch, labels))


def _is_ip_address(host: str) -> bool:
    try:
        ipaddress.ip_address(host)
    except ValueError:
        return False
    return True
