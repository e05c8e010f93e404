"""A run as JUnit XML: a test case for each gate, and one for each child that has none."""

import re
from collections.abc import Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from composite_widget.cli.advice import with_flags
from composite_widget.cli.outcome import Condition, RunOutcome

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def junit_xml(outcome: RunOutcome) -> str:
    result, conditions = outcome.result, [*outcome.conditions, *outcome.ungated_children()]
    return _xml(result.composite.name, conditions, outcome.notes, result.usage.seconds)


def unfinished_xml(name: str, why: str = "The run did not finish.") -> str:
    return _xml(name, [Condition("run", False, why, is_error=True)], [], 0.0)


def _xml(name: str, conditions: Sequence[Condition], notes: list[str], seconds: float) -> str:
    root = Element("testsuites")
    suite = SubElement(root, "testsuite", name=name, time=f"{seconds:.3f}")
    for condition in conditions:
        case = SubElement(suite, "testcase", classname=name, name=condition.name)
        sentence = with_flags(condition.sentence)
        if condition.holds:
            sentence = condition.details or sentence
        else:
            kind = "error" if condition.is_error else "failure"
            SubElement(case, kind, message=sentence).text = with_flags(condition.details)
        # Most viewers show only a case's own output, so each repeats the notes.
        SubElement(case, "system-out").text = "\n".join([sentence, *notes])
    for attribute, path in (("tests", "*"), ("failures", "*/failure"), ("errors", "*/error")):
        suite.set(attribute, str(len(suite.findall(path))))
    indent(root)
    text = _NOT_XML.sub("\ufffd", tostring(root, encoding="unicode"))
    return f'<?xml version="1.0" encoding="utf-8"?>\n{text}\n'
