"""The real throttle and retry rules against an endpoint that exists only in virtual time."""

import asyncio
import heapq
import random
from dataclasses import dataclass, field

from composite_widget.evals.model import Model
from composite_widget.models.connection import CallFailed, ModelUnusable, Spent
from composite_widget.models.providers.endpoint import Endpoint
from composite_widget.models.providers.faults import Fault, Kind
from composite_widget.models.providers.sender import PlainCall, Sender
from composite_widget.models.providers.throttle import clock
from composite_widget.models.providers.transport import HttpRequest, HttpResponse
from composite_widget.runtime.control import Outbox
from tests.support.rate_limits import Limits
from tests.support.virtual_time import in_virtual_time, work_for


@dataclass
class SimulatedEndpoint:
    """`latency` may be a function of the call's row; `fault` is one, and gives a Fault or None."""

    latency: object = 0.2
    limit: int = 10**6
    queue: bool = False
    retry_after: float | None = None
    fault: object = None
    answers_probes: bool = True
    client_cpu: float = 0.0  # Seconds a call.
    limits: Limits = field(default_factory=Limits)
    sizes: list | None = None  # Each row's tokens, as the client reckons them.
    miscount: float = 1.0  # The endpoint counts so many times as many.
    refusal_seconds: float = 0.0  # How long it takes to decide on one.
    round_trip: float = 0.004  # Each way varies by a fifth.
    stall: float = 0.0  # The client often stops for about so many seconds. The endpoint goes on.
    connect_seconds: float = 0.0  # A new connection takes up to so long.
    seed: int = 0

    arrivals: list = field(default_factory=list)  # Each request's time and row.
    turned_away: int = 0
    outstanding: int = 0
    peak: int = 0
    outcomes: dict = field(default_factory=dict)  # For each row: None, or what it raised.
    seconds: float = 0.0

    def run(self, rows, **settings):
        random.seed(self.seed)
        host = "localhost" if self.round_trip < 0.03 else "endpoint.invalid"
        model = Model("openai:simulated", base_url=f"http://{host}", **settings)
        in_virtual_time(self._run(rows, model), self.stall)
        return self

    @property
    def failures(self):
        return {row: error for row, error in self.outcomes.items() if error}

    async def _run(self, rows, model):
        self._slots = asyncio.Semaphore(self.limit if self.queue else 10**6)
        self._ends, self._idle_connections = [], 0
        sender = Sender(Endpoint.of(model), Outbox())
        # Opening a transport takes a thread, which a virtual clock would not wait for.
        sender._transport, self.throttle = self, sender._throttle

        async def call(row):
            asked = PlainCall(HttpRequest("POST", "", b"%d" % row))
            asked.input_tokens = self._size(row)
            try:
                await sender.send(asked, Spent())
                self.outcomes[row] = None
            except (CallFailed, ModelUnusable) as error:
                self.outcomes[row] = error

        await asyncio.gather(*map(call, range(rows)))
        self.seconds = clock()
        await sender.close()

    async def send(self, request):
        if request.method == "GET":
            await asyncio.sleep(self.round_trip if self.answers_probes else 10**6)
            return HttpResponse(405, {}, b"")
        row = int(request.json)
        await work_for(0.6 * self.client_cpu)
        if self._idle_connections:
            self._idle_connections -= 1
        elif self.connect_seconds:
            await asyncio.sleep(random.uniform(0, self.connect_seconds))
        await self._travel()
        self.arrivals.append((clock(), row))
        fault = self.fault and self.fault(row)
        while self._ends and self._ends[0] <= clock():
            heapq.heappop(self._ends)
        if len(self._ends) >= self.limit and not self.queue:
            fault = Fault(Kind.RATE_LIMIT, status=429, wait=self.retry_after)
        is_taken, headers = False, {}
        if not fault:
            is_taken, headers = self.limits.admit(clock(), self._size(row) * self.miscount)
        if is_taken:
            await self._work(row)
        else:
            self.turned_away += 1
            await asyncio.sleep(self.refusal_seconds)
        await self._travel()
        await work_for(0.4 * self.client_cpu)
        self._idle_connections += 1
        if fault:
            raise fault
        return HttpResponse(200 if is_taken else 429, headers, b"")

    def _size(self, row):
        return self.sizes[row] if self.sizes else 100

    async def _travel(self):
        await asyncio.sleep(self.round_trip / 2 * random.uniform(0.9, 1.1))

    async def _work(self, row):
        self.outstanding += 1
        self.peak = max(self.peak, self.outstanding)
        try:
            async with self._slots:
                seconds = self.latency(row) if callable(self.latency) else self.latency
                heapq.heappush(self._ends, clock() + seconds)
                await asyncio.sleep(seconds)
        finally:
            self.outstanding -= 1

    async def close(self):
        pass
