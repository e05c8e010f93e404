"""Finding personal data by its form. RE2 picks the cells worth reading, and `re` reads them."""

import re
from collections.abc import Callable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from composite_widget.catalog.checks.helpers.column_types import Texts, replace_pattern

# Word processors and models use other spaces and dashes, and JSON writes a line break as \n.
_PLAIN = {
    r"[\x{200b}-\x{200d}\x{2060}\x{feff}\x{ad}]": "",
    r"[\p{Zs}\t]|\\[nrt]": " ",
    r"\\@|＠|%40": "@",
    r"[\x{2010}-\x{2013}\x{2212}\x{ff0d}]": "-",
}
_NARROW = str.maketrans("０１２３４５６７８９（）＋", "0123456789()+")
_BYTE = r"(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)"
_ADDRESS = rf"{_BYTE}(?:\.{_BYTE}){{3}}"
# Not part of a longer number, code or version.
_ALONE = r"(?:^|[^A-Za-z\d.-]|(?:^|\D)[.-])(?:{})(?:$|[^A-Za-z\d.-]|[.-](?:\D|$))"
# The label may be a key, as in "user_ssn" or "phoneNumber".
_LABELLED = (
    r"(?i:(?:^|[^a-z])(?:{})(?:[ _-]?(?:number|num|no)| (?:is|me|us|at|on))*)"
    r"\W{{0,4}}(?:{})(?:$|[^\d.]|\.(?:\D|$))"
)
_PHONE = (
    r"(?:(?:\+?1[ .-]?)?(?:\(\d{3}\)[ -]?\d{3}[ .-]?|\d{3}[.-]\d{3}[ .-]|[2-9]\d\d \d{3}[ .-]"
    r"|[2-9]\d\d(?: - \d{3} - |/\d{3}-))\d{4}|07\d{3} \d{6}"
    r"|\+[1-9](?:[ ()-]{0,2}\d){7,14}|\+[1-9]\d{0,2}(?:\.\d{1,4}){3,5}"
    r"|\(?0[1-9]\d{1,3}\)?[ -]\d{3,4}[ -]\d{3,4}|0[1-9](?:[ .]\d\d){4})"
    r"(?:(?i:x|ext\.?)\d{1,6})?"
)
_FORMS = {
    "email address": r"[\pL\d._%+-]@[\pL\d-]+(?:\.[\pL\d-]+)*\.\pL{2,}",
    "phone number": "|".join(
        [
            _ALONE.format(_PHONE),
            _LABELLED.format(
                "(?:tele|cell|mobile|home|work)?phone|tel|mobile|cell|fax|whatsapp|call|text me"
                "|(?:my|contact) number|telefon|teléfono|téléphone|телефон|电话|電話|手机号?",
                r"\d(?:[ ()./-]{0,2}\d){9,11}",
            ),
        ]
    ),
    "Social Security number": "|".join(
        [
            _ALONE.format(r"\d{3}-\d\d-\d{4}"),
            _LABELLED.format("ssn|social[ _]?security", r"\d{3}[ .-]?\d\d[ .-]?\d{4}"),
        ]
    ),
    "payment card": r"\d(?:[ .-]{0,2}\d){12}",
    "IBAN": r"(?i)\b[a-z]{2}\d\d(?:[ -]?[a-z\d]){11}",
    "IP address": _ALONE.format(rf"{_ADDRESS}(?:-{_ADDRESS})?"),
}
# These have the form of personal data, and say that they are something else.
_LOOKALIKES = (
    r"(?i)\b(?:version|release|build|section|clause)\W{0,3}\d+(?:\.\d+){3}"
    r"|\b(?:order|invoice|ticket|item|sku|part) ?#[\d-]{1,12}(?:[^\d -]|$| \D)"
    r"|\b(?:Chrome|Edg|OPR)/[\d.]+|\bgit@|\d{4}-\d\d-\d\d[ T]\d\d:\d\d"
    r"|\b(?:127\.0\.0\.1|0\.0\.0\.0|255\.255\.\d+\.\d+)\b"  # Every machine has these.
    r"|@\d+(?:\.\d+){2}\.tgz\b|@\dx\.(?:png|jpe?g|gif|webp|svg)\b"
)

# A lookahead tries every start, so that a number just before a card does not hide it.
_CARD = re.compile(
    r"(?<![A-Za-z\d])(?<!\d\.)(?<!\b0,)"
    r"(?=(\d{13,19}|\d{4}(?:[ .-]{1,2}\d{4}){3}|\d{4}[ -]\d{6}[ -]\d{4,5})([ -]\d{3}\b)?"
    r"(?![A-Za-z\d]|\.\d))",
    re.ASCII,
)
# Each network's first digits, and its lengths.
_is_issued = re.compile(
    r"4\d{12}(?:\d{3}){0,2}|(?:5\d{3}|220[0-4]|22[2-9]\d|2[3-6]\d\d|27[01]\d|2720)\d{12}"
    r"|3[47]\d{13}|3[0689]\d{12}|(?:35|6\d)\d{14,17}"
).fullmatch
_IBAN_START = re.compile(r"\b[A-Z]{2}\d\d", re.ASCII | re.IGNORECASE)
_IBAN_COUNTRIES = {
    15: "NO", 16: "BE", 18: "DK FI FK FO GL NL SD", 19: "MK SI",
    20: "AT BA EE KZ LT LU MN XK", 21: "CH HR LI LV", 22: "BG BH CR DE GB GE IE ME RS VA",
    23: "AE GI IL IQ OM SO TL", 24: "AD CZ ES MD PK RO SA SE SK TN VG", 25: "LY PT ST",
    26: "IS TR", 27: "BI DJ FR GR IT MC MR SM", 28: "AL AZ BY CY DO GT HN HU LB NI PL SV",
    29: "BR EG PS QA UA", 30: "JO KW MU YE", 31: "MT SC", 32: "LC", 33: "RU",
}  # fmt: skip
_IBAN_LENGTHS = {code: n for n, codes in _IBAN_COUNTRIES.items() for code in codes.split()}


def personal_data(texts: Texts) -> list[list[str]]:
    """The kinds of personal data in each text."""
    kinds: list[list[str]] = [[] for _ in texts]
    suspects = np.flatnonzero(texts.matches(r"@|＠|%40|\p{Nd}(?:\D{0,2}\p{Nd}){3}"))
    plain = texts.arrow.take(suspects)
    if pc.any(pc.match_substring_regex(plain, "[０-９]")).as_py():
        plain = pa.array([text.translate(_NARROW) for text in plain.to_pylist()], plain.type)
    for pattern, replacement in (*_PLAIN.items(), (_LOOKALIKES, " ")):
        plain = replace_pattern(plain, pattern, replacement)
    for kind, pattern in _FORMS.items():
        is_real = _CHECKSUMS.get(kind)
        for found in np.flatnonzero(pc.match_substring_regex(plain, pattern)).tolist():
            if not is_real or is_real(plain[found].as_py()):
                kinds[suspects[found]].append(kind)
    return kinds


def _holds_a_card(text: str) -> bool:
    for found in _CARD.finditer(text):
        # Three more digits may end a long number, or be its security code.
        for spelled in (found[1], found[1] + (found[2] or "")):
            number = re.sub(r"\D", "", spelled)
            if _is_issued(number) and _passes_luhn(number):
                return True
    return False


def _passes_luhn(number: str) -> bool:
    digits = [int(digit) for digit in reversed(number)]
    return (sum(digits[::2]) + sum(sum(divmod(2 * d, 10)) for d in digits[1::2])) % 10 == 0


def _holds_an_iban(text: str) -> bool:
    """Whether the text has a valid IBAN. Each country's has a fixed length, so more may follow."""
    for found in _IBAN_START.finditer(text):
        length = _IBAN_LENGTHS.get(found[0][:2].upper(), 0)
        iban = re.sub("[ -]", "", text[found.start() : found.start() + 2 * length])[:length]
        is_whole = len(iban) == length and iban.isascii() and iban.isalnum()
        if is_whole and int("".join(str(int(c, 36)) for c in iban[4:] + iban[:4])) % 97 == 1:
            return True
    return False


# A checksum tells these from order numbers of the same shape.
_CHECKSUMS: dict[str, Callable[[str], bool]] = {
    "payment card": _holds_a_card,
    "IBAN": _holds_an_iban,
}
