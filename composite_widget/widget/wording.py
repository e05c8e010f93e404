"""Advice written for Python callers, reworded to name the widget's controls."""

import re

# It ends the error of a cell whose media a judge would not see.
MEDIA_ADVICE = 'pass media="omit"'

_CONTROLS = {
    r" Choose one with mapping=.*": " Choose its column in Test Data.",
    r"Give it again: pass model=.*": "Enter it beside “Confirm model”.",
    r"To agree, pass model=.*": "To agree, press “Confirm model”.",
    r'Name one, such as model=.*model="local" to use it regardless': "Choose one under “Model”",
    r"Pass it as cw\.Model\(name, base_url=\.\.\.\)": "Enter it under “Own endpoint”",
    r"or give base_url": "or turn on “Own endpoint” under “Model”",
    r"^base_url must": "The endpoint address must",
    r"Check base_url": "Check the endpoint address under “Model”",
    r"takes no base_url": "takes no endpoint address",
    r"give it cw\.Model\(\.\.\., timeout=SECONDS\)": "its time limit can be raised in the cell",
    r"with api_key_env=": "in “Key variable”, under “Model”",
    r"max_cost needs a price, and none is known for (\S+)\. Give it as .*": (
        r"Spending is limited here, and no price is known for \1, so it cannot be used."
    ),
    r"Stopped at max_cost": "Stopped at the cost limit",
    r"set the parameter any_of=True": "turn on “Any of”",
    r'set arguments="ignore"': "set “Arguments” to ignore",
    r", which child_type=\S+ does not admit\. Use child_type='mixed'": (
        ", which the child evaluation type does not admit. Press “Allow any type”"
    ),
    r"value: cw\.Column\(.*\)\.": "value in its “Settings”.",
    r"pass higher_is_better=False": "turn off “Higher is better”",
    r"with Child\(params=\.\.\.\)": "as a parameter in the child's “Settings”",
    r"^header_row\b": "“Header row”",
    r"use cw\.read_table": "use the Dataset tab",
    rf"To judge the text alone, {MEDIA_ADVICE} \(--media omit\)": (
        "“Judge the text alone” leaves it out"
    ),
    r"pass trials=True": "turn on “Average repeated keys as trials” under More options",
    r"pass allow_different=True": "turn on “Allow a different composite” under More options",
    r"(, as in|,? with) on=('id')?": " under “Pair rows on”",
    r"\bto on=": "to “Pair rows on”",
    r"give pass_mark=, the lowest that passes": "set “Lowest passing rating”",
    r", as in pass_mark=4": " under “Lowest passing rating”",
    r"label a random sample in the widget, or label result\.sample_to_label.*": (
        "set “Rows to mark” to a random sample, and mark those."
    ),
    r"Pass a Series or a column's name, or mark rows in the widget": (
        "Mark some rows, or choose a column under “Labels from”"
    ),
    r"Convert the labels first, for example with .*": "Choose another column under “Labels from”.",
    r"Choose a function first, as in result\.rescore.*": "Turn on “Aggregate child eval scores”.",
    r"; to_frame\(\) has them all": "; Export has every row",
    r"; see result\.errors": "; the Unscored filter shows their rows",
}


def on_screen(text: str) -> str:
    for argument, control in _CONTROLS.items():
        text = re.sub(argument, control, text)
    return text
