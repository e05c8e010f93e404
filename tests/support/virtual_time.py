"""An event loop whose clock jumps over every wait, so minutes of back-off take no time."""

import asyncio
import random
import selectors


class _Selector(selectors.DefaultSelector):
    now = stall = stalls_at = 0.0

    def select(self, timeout=None):
        assert timeout is not None, "Every task is waiting, and nothing is due."
        self.now += timeout
        if self.stall and self.now > self.stalls_at:
            self.now += random.expovariate(1 / self.stall)
            self.stalls_at = self.now + random.expovariate(1 / self.stall) * 2
        return []


class _Loop(asyncio.SelectorEventLoop):
    def __init__(self):
        self._clock = _Selector()
        super().__init__(self._clock)

    def time(self):
        return self._clock.now


async def work_for(seconds, steps=4):
    """Hold up the loop, as real work does, giving it a turn between steps."""
    for _ in range(steps if seconds else 0):
        asyncio.get_running_loop()._clock.now += seconds / steps
        await asyncio.sleep(0)


def in_virtual_time(work, stall=0.0):
    """With `stall`, the loop stops now and then for about so many seconds, as on a busy machine."""
    with asyncio.Runner(loop_factory=_Loop) as runner:
        runner.get_loop()._clock.stall = stall
        return runner.run(work)
