"""Advice written for Python callers, reworded to name the widget's controls."""

import re

from composite_widget.text.remedies import Remedy, Wording, advice_in, worded

# It ends the error of a cell whose media a judge would not see.
MEDIA_ADVICE = 'pass media="omit"'

CONTROLS: Wording = {
    Remedy.CONFIRM_MODEL: "To agree, press “Confirm model”.",
    Remedy.CONFIRM_ENDPOINT: "Enter it beside “Confirm model”.",
    Remedy.NAME_LARGER_MODEL: "Choose one under “Model”.",
    Remedy.MOVE_ADDRESS: "Enter it under “Own endpoint”.",
    Remedy.GIVE_ADDRESS: "Set {variable} or turn on “Own endpoint” under “Model”.",
    Remedy.CHECK_ADDRESS: (
        "Check the endpoint address under “Model”, and that the server is running."
    ),
    Remedy.FIX_ADDRESS: "The endpoint address must start with http:// or https://.",
    Remedy.REPLACE_ADDRESS: "The endpoint address is not a valid http:// or https:// address.",
    Remedy.DROP_ADDRESS: "The embedded model takes no endpoint address.",
    Remedy.NAME_KEY_VARIABLE: (
        "Name the environment variable that holds this endpoint's key in “Key variable”, "
        "under “Model”."
    ),
    Remedy.RAISE_TIMEOUT: "If the model is only slow, its time limit can be raised in the cell.",
    Remedy.GIVE_PRICE: None,
    Remedy.GIVE_PRICE_FOR_LIMIT: (
        "Spending is limited here, and no price is known for {model}, so it cannot be used."
    ),
    Remedy.RAISE_COST_LIMIT: "Stopped at the cost limit, {limit}.",
    Remedy.OMIT_MEDIA: "“Judge the text alone” leaves it out.",
    Remedy.MAP_VARIABLE: "Choose its column in Test Data.",
    Remedy.ACCEPT_ANY_ANSWER: "If any of them will do, turn on “Any of”.",
    Remedy.IGNORE_ARGUMENTS: "set “Arguments” to ignore",
    Remedy.ALLOW_ANY_TYPE: (
        "the child evaluation type does not admit. "
        "Press “Allow any type” to combine different types."
    ),
    Remedy.GIVE_SCALE: "Give its lowest and highest possible value in its “Settings”.",
    Remedy.REVERSE_SCALE: "For a column where lower is better, turn off “Higher is better”.",
    Remedy.PASS_AS_PARAMETER: (
        "pass a value that is no secret as a parameter in the child's “Settings”."
    ),
    Remedy.CHOOSE_FUNCTION: "Turn on “Aggregate child eval scores”.",
    # The Dataset tab opens the option's control, with the candidates as its choices.
    Remedy.SET_OPTION: "",
    Remedy.SET_OPTION_TO: "",
    Remedy.SET_OPTION_TO_EITHER: "",
    Remedy.FIX_HEADER_ROW: "“Header row” counts rows from 1",
    Remedy.READ_AS_TABLE: "For an ordinary table, use the Dataset tab.",
    Remedy.ALLOW_DIFFERENT: (
        "Run or rescore both alike, or turn on “Allow a different composite” under More options."
    ),
    Remedy.ALLOW_MISSING: None,
    Remedy.PAIR_ROWS: "under “Pair rows on”.",
    Remedy.PAIR_ROWS_ON: "choose {column} under “Pair rows on”.",
    Remedy.NAME_ROW_KEY: "Name the columns that identify a row under “Pair rows on”.",
    Remedy.ADD_KEY_OR_AVERAGE: (
        "Add a column to “Pair rows on”, or, if the repeats are trials of one case, "
        "turn on “Average repeated keys as trials” under More options to average them."
    ),
    Remedy.GIVE_LABELS: "Mark some rows, or choose a column under “Labels from”.",
    Remedy.CONVERT_LABELS: "Choose another column under “Labels from”.",
    Remedy.LABEL_RANDOM_SAMPLE: "set “Rows to mark” to a random sample, and mark those.",
    Remedy.GIVE_PASS_MARK: "Give the lowest rating that passes under “Lowest passing rating”.",
    Remedy.GIVE_PASS_MARK_TO_FIT: "To fit one, set “Lowest passing rating”.",
    Remedy.SEE_ALL_ROWS: "Export has every row",
    Remedy.SEE_ALL_CAUSES: "the Unscored filter shows their rows",
}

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
    if advice_in(text):
        return worded(text, CONTROLS)
    for argument, control in _CONTROLS.items():
        text = re.sub(argument, control, text)
    return text
