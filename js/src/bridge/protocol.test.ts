import { expect, test } from "vitest";
import { Connection } from "./connection";
import { FakeKernel } from "./fakeKernel";

// `tsc` is what holds these: each marked line must fail to compile.
test("a request is sent only as Python declares it", async () => {
  const kernel = new FakeKernel();
  const connection = new Connection(kernel);
  const { request } = connection;
  const reply = request("versions.history", { name: "mine" });
  kernel.answer(0, { result: { locked: true } });
  expect((await reply).locked).toBe(true);
  // @ts-expect-error: no such field in the reply
  (await reply).lock;
  // @ts-expect-error: no such request
  request("versions.story", { name: "mine" });
  // @ts-expect-error: a missing argument
  request("versions.history");
  // @ts-expect-error: an unknown argument
  request("shell.describe", { title: "mine" });
  // @ts-expect-error: a wrong value
  request("shell.show", { screen: "home" });
  connection.close();
});
