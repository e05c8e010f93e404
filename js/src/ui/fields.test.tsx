import { fireEvent, render, screen, waitFor } from "@testing-library/preact";
import { useState } from "preact/hooks";
import { expect, test, vi } from "vitest";
import { flushEdit } from "../bridge/useEcho";
import { NumberField, Tabs, TextField, type Typed } from ".";

test("typing shows at once, and only the latest edit waits for a slow kernel", async () => {
  const answers: (() => void)[] = [];
  const onChange = vi.fn((_: string) => new Promise<void>((answer) => answers.push(answer)));
  render(<TextField label="Name" value="" onChange={onChange} />);
  const input = screen.getByLabelText<HTMLInputElement>("Name");
  for (const value of ["a", "ab", "abc"]) fireEvent.input(input, { target: { value } });
  answers[0]?.();
  await waitFor(() => expect(onChange.mock.calls).toEqual([["a"], ["abc"]]));
  expect(input.value).toBe("abc");
  answers[1]?.();
  await waitFor(() => expect(input.value).toBe(""));
});

test("a held-back edit is sent before the user's next action", () => {
  const onChange = vi.fn((_: string) => new Promise(() => {}));
  render(<TextField label="Name" value="" onChange={onChange} />);
  for (const value of ["a", "ab"])
    fireEvent.input(screen.getByLabelText("Name"), { target: { value } });
  flushEdit();
  expect(onChange.mock.calls).toEqual([["a"], ["ab"]]);
});

test("a number keeps its spelling, and an empty field is not 0", async () => {
  const seen: Typed[] = [];
  function Weight() {
    const [value, setValue] = useState<Typed>(1);
    seen.push(value);
    return <NumberField label="Weight" value={value} onChange={setValue} />;
  }
  render(<Weight />);
  const input = screen.getByLabelText<HTMLInputElement>("Weight");
  fireEvent.input(input, { target: { value: "2.0" } });
  await waitFor(() => expect(seen.at(-1)).toBe(2));
  expect(input.value).toBe("2.0");
  fireEvent.input(input, { target: { value: "" } });
  await waitFor(() => expect(seen.at(-1)).toBe(""));
});

test("what is not one number is passed on as typed, and marked", async () => {
  const onChange = vi.fn();
  render(<NumberField label="Most words" value="1-5" onChange={onChange} />);
  const input = screen.getByRole("spinbutton", { description: /Enter one number/ });
  fireEvent.input(input, { target: { value: "0x10" } });
  await waitFor(() => expect(onChange).toHaveBeenCalledWith("0x10"));
});

test("a fault is tied to its field", () => {
  render(<TextField label="Name" value="A" error="Lowercase only." onChange={() => {}} />);
  const input = screen.getByRole("textbox", { name: "Name", description: "Lowercase only." });
  expect(input.getAttribute("aria-invalid")).toBe("true");
});

test("arrow keys move between tabs and wrap", () => {
  const onChange = vi.fn();
  const tabs = ["a", "b", "c"].map((value) => ({ value, label: value }));
  render(
    <Tabs label="Data" value="a" tabs={tabs} onChange={onChange}>
      rows
    </Tabs>,
  );
  fireEvent.keyDown(screen.getByRole("tab", { name: "a" }), { key: "ArrowLeft" });
  expect(onChange).toHaveBeenCalledWith("c");
});
