"""Ctrl-C for a test, in its own process."""

import os
import signal
from contextlib import contextmanager

import pytest


@contextmanager
def ctrl_c():
    """Gives a function that presses it. One that the code lets through fails this test alone,
    where pytest would end the whole session, and one that comes too late is dropped."""
    is_open = True

    def press():
        if is_open:
            os.kill(os.getpid(), signal.SIGINT)

    # A shell starts its background jobs with interrupts ignored.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        yield press
    except KeyboardInterrupt as escaped:
        raise pytest.fail.Exception("The interrupt was not handled.") from escaped
    finally:
        is_open = False
        signal.signal(signal.SIGINT, before)
