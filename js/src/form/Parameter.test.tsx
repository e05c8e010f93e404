import { fireEvent, render, screen } from "@testing-library/preact";
import { expect, test, vi } from "vitest";
import type { ParameterSchema } from "../bridge";
import { Parameter } from "./Parameter";

const SCORES = { properties: { joy: { type: "number" } } };

test.each<[ParameterSchema, string, string, object]>([
  [{ type: "string" }, "p", "007", { path: ["p"], value: "007" }],
  [{ type: "integer" }, "p", "7", { path: ["p"], value: 7 }],
  [{ type: "array" }, "p", "a, b\n\nc\n", { path: ["p"], value: ["a, b", "c"] }],
  [{ type: "object" }, "p", '{"a"', { path: ["p"], value: '{"a"', as_json: true }],
  [SCORES, "joy", "0", { path: ["p", "joy"], value: 0 }],
])("the form for %j sends what was typed as its type", (schema, label, typed, change) => {
  const onChange = vi.fn();
  render(<Parameter path={["p"]} schema={schema} value={undefined} onChange={onChange} />);
  fireEvent.input(screen.getByLabelText(label), { target: { value: typed } });
  expect(onChange).toHaveBeenCalledWith(change);
});

test("a switch starts at its default", () => {
  const schema = { type: "boolean", default: true };
  render(<Parameter path={["p"]} schema={schema} value={undefined} onChange={() => {}} />);
  expect(screen.getByRole<HTMLInputElement>("switch").checked).toBe(true);
});
