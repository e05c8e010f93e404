import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { Connection } from "./connection";
import { FakeKernel } from "./fakeKernel";

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

function connect() {
  const kernel = new FakeKernel();
  const connection = new Connection(kernel);
  const health = vi.fn();
  connection.onHealth = health;
  return { kernel, connection, health };
}

test("two views of one builder each get their own reply, in any order", async () => {
  const { kernel, connection } = connect();
  const first = connection.request("shell.code");
  const second = new Connection(kernel).request("shell.code");
  kernel.answer(1, { result: "second" });
  kernel.answer(0, { error: { message: "Too heavy.", field: "weight" } });
  await expect(second).resolves.toBe("second");
  await expect(first).rejects.toMatchObject({ message: "Too heavy.", field: "weight" });
});

test("a kernel that stops answering is reported, and not flooded", () => {
  const { kernel, connection, health } = connect();
  connection.request("shell.code");
  vi.advanceTimersByTime(60_000);
  expect(health.mock.calls).toEqual([["silent"]]);
  expect(kernel.sent.length).toBeLessThan(5);
  kernel.answer(0, {});
  expect(health).toHaveBeenLastCalledWith("fine");
});

test("slow work in a live kernel is asked after, and is no silence", () => {
  const { kernel, connection, health } = connect();
  connection.request("cache.size");
  for (let second = 0; second < 20; second++) {
    vi.advanceTimersByTime(1000);
    kernel.emit("msg:custom", { id: "" });
  }
  expect(kernel.sent.at(-1)).toEqual({ waiting: [kernel.sent[0]?.id] });
  expect(health).not.toHaveBeenCalled();
});

test("a request that never arrived is sent again under its id", () => {
  const { kernel, connection } = connect();
  connection.request("shell.describe", { name: "mine" });
  kernel.emit("msg:custom", { id: "", missing: [kernel.sent[0]?.id, "another view's"] });
  expect(kernel.sent).toEqual([kernel.sent[0], kernel.sent[0]]);
});

test("a lost connection is reported at once, and undone by any answer", () => {
  const { kernel, health } = connect();
  kernel.emit("comm_live_update");
  kernel.emit("msg:custom", { id: "" });
  expect(health.mock.calls).toEqual([["lost"], ["fine"]]);
});
