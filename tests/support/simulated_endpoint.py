"""The real throttle and retry rules against an endpoint that exists only in virtual time."""

import asyncio
import json
import random
from dataclasses import dataclass, field

from composite_widget.evals.model import Model
from composite_widget.models.connection import CallFailed, ModelUnusable, Spent
from composite_widget.models.providers.api import Question
from composite_widget.models.providers.chat_completions import ChatCompletions
from composite_widget.models.providers.endpoint import Endpoint
from composite_widget.models.providers.faults import Fault, Kind
from composite_widget.models.providers.hosted import ChatCall
from composite_widget.models.providers.sender import Sender
from composite_widget.models.providers.throttle import Throttle, clock
from composite_widget.models.providers.transport import HttpResponse
from composite_widget.runtime.control import Outbox
from tests.support.virtual_time import in_virtual_time, work_for

ROUND_TRIP = 0.004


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

    arrivals: list = field(default_factory=list)  # Each request's time and row.
    turned_away: int = 0
    outstanding: int = 0
    peak: int = 0
    outcomes: dict = field(default_factory=dict)  # For each row: None, or what it raised.
    seconds: float = 0.0

    def run(self, rows, **settings):
        random.seed(0)
        model = Model("openai:simulated", base_url="http://endpoint.invalid", **settings)
        in_virtual_time(self._run(rows, model))
        return self

    @property
    def failures(self):
        return {row: error for row, error in self.outcomes.items() if error}

    async def _run(self, rows, model):
        self._slots = asyncio.Semaphore(self.limit)
        self.throttle = Throttle(fixed=model.concurrency, per_minute=model.requests_per_minute)
        sender = Sender(Endpoint.of(model), Outbox())
        sender._transport, sender._throttle = self, self.throttle
        api = ChatCompletions(sender.endpoint)

        async def call(row):
            question = Question([{"role": "user", "content": str(row)}], None)
            try:
                await sender.send(ChatCall(api, question), Spent())
                self.outcomes[row] = None
            except (CallFailed, ModelUnusable) as error:
                self.outcomes[row] = error

        await asyncio.gather(*map(call, range(rows)))
        self.seconds = clock()
        await sender.close()

    async def send(self, request):
        if request.method == "GET":
            await asyncio.sleep(ROUND_TRIP if self.answers_probes else 10**6)
            return HttpResponse(405, {}, b"")
        row = int(json.loads(request.json)["messages"][0]["content"])
        await work_for(0.6 * self.client_cpu)
        await asyncio.sleep(ROUND_TRIP / 2)
        self.arrivals.append((clock(), row))
        fault = self.fault and self.fault(row)
        if self._slots.locked() and not self.queue:
            fault = Fault(Kind.RATE_LIMIT, status=429, wait=self.retry_after)
        if fault:
            self.turned_away += 1
        else:
            await self._work(row)
        await asyncio.sleep(ROUND_TRIP / 2)
        await work_for(0.4 * self.client_cpu)
        if fault:
            raise fault
        return HttpResponse(200, {}, b'{"choices": [{"message": {"content": "Yes."}}]}')

    async def _work(self, row):
        self.outstanding += 1
        self.peak = max(self.peak, self.outstanding)
        try:
            async with self._slots:
                await asyncio.sleep(self.latency(row) if callable(self.latency) else self.latency)
        finally:
            self.outstanding -= 1

    async def close(self):
        pass
