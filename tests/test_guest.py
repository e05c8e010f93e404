"""The package runs in someone else's process, and leaves that process's settings alone."""

import json
import subprocess
import sys

from tests.support.scripted_server import ScriptedServer

PROGRAM = """
import csv, gc, io, json, logging, signal, sys, threading, warnings, weakref
import matplotlib, openai, pandas  # What these set when they load is their own affair.

LOGGERS = ["", "composite_widget", *logging.root.manager.loggerDict]

def settings():
    loggers = map(logging.getLogger, LOGGERS)
    return {
        "gc": (gc.isenabled(), gc.get_threshold(), gc.get_freeze_count(), gc.callbacks[:]),
        "logging": [(x.level, x.propagate, x.handlers[:], x.filters[:]) for x in loggers],
        "logging.disable": logging.root.manager.disable,
        "rcParams": matplotlib.rcParams.copy(),
        "signals": [signal.getsignal(number) for number in signal.Signals],
        "hooks": (sys.excepthook, threading.excepthook, warnings.showwarning),
        "interpreter": (sys.getrecursionlimit(), sys.getswitchinterval()),
    }

def compare(when):
    looked.add(when)
    faults.update(f"{name} {when}" for name, now in settings().items() if now != before[name])

def forbid(module, *names):
    # Catches a change that is undone before anyone looks. Other libraries may make their own.
    def spy_on(function):
        def spy(*args, **kwargs):
            caller = sys._getframe(1).f_globals["__name__"]
            if caller.startswith("composite_widget"):
                faults.add(f"{caller} calls {function.__name__}")
            return function(*args, **kwargs)
        return spy

    for name in names:
        setattr(module, name, spy_on(getattr(module, name)))

matplotlib.use("agg")
before, field_limit, faults, looked = settings(), csv.field_size_limit(), set(), set()
forbid(gc, "disable", "freeze", "set_threshold")
forbid(warnings, "filterwarnings", "simplefilter")

import composite_widget as cw

class Upload(io.BytesIO):
    def read(self):
        compare("while reading")
        return super().read()

@cw.check
def looks(output: str) -> bool:
    compare("while scoring")
    return True

table = cw.read_table(Upload(b"input,output\\nHi," + b"Hello " * 30_000 + b"\\nBye,Soon\\n"))
lines = cw.read_table(Upload(b'{"output": "Hello"}'), name="rows.jsonl")
traces = cw.read_traces(Upload(b'[{"trace_id": "1", "span_id": "2", "output": "Hello"}]'))
rows = pandas.concat([table[1:], lines, traces[["output"]]], ignore_index=True)
judge = cw.Judge(name="warm", instructions="Is {{output}} warm?")
model = cw.Model("openai:judge", base_url=sys.argv[1])
result = cw.Composite("all", [judge, "one_line", looks]).run(rows, model=model, progress=False)
result.plot().savefig(io.BytesIO())
compare("afterwards")
if csv.field_size_limit() != field_limit:
    faults.add("csv.field_size_limit")

scored, data = result.children.count().to_dict(), weakref.ref(result.record)
del result
gc.collect()
if data() is not None:
    faults.add("the result is kept alive")
print(json.dumps({"faults": sorted(faults), "looked": sorted(looked), "scored": scored}))
"""


def test_using_the_package_changes_none_of_the_process_s_settings():
    with ScriptedServer() as server:
        command = [sys.executable, "-c", PROGRAM, server.base_url]
        assert json.loads(subprocess.check_output(command)) == {
            "faults": [],
            "looked": ["afterwards", "while reading", "while scoring"],
            "scored": {"warm": 3, "one_line": 3, "looks": 3},
        }
