import { useSend } from "../bridge";
import type { Kind, Output } from "../evals-list/entries";
import type { Schema } from "../form/state";
import { useShell } from "../shell/state";
import type { Typed } from "../ui";

interface Example {
  id: number;
  values: Record<string, unknown>;
  label: string;
  reason?: string;
}

export interface JudgeState {
  editor: "judge";
  instructions: string;
  variables: string[];
  /** The variables that find their columns most easily. */
  usual: string[];
  optional: string[];
  output: Output;
  labels: string[];
  choices: { id: number; label: string; score: Typed }[];
  multiple: boolean;
  use_levels: boolean;
  levels: string[];
  examples: Example[];
  use_questions: boolean;
  questions: { id: number; name: string; text: string }[];
  rule: { id: number; when: Record<string, boolean>; label: string }[];
}

export interface CheckState {
  editor: "check";
  source: string;
  faultLine: number | null;
  function: string | null;
  concurrency: number | null;
  timeout: number | null;
  version: string | null;
  output: Output | null;
}

export interface FixedState {
  editor: "fixed";
  name: string;
  kind: Kind;
  builtin: boolean;
  facts: { title: string; text: string; is_code: boolean }[];
  params: Record<string, unknown>;
  schema?: Schema;
  code?: string | null;
  whyFixed?: string;
}

export type SingleState = JudgeState | CheckState | FixedState | { editor: null };

type Path = (string | number)[];

/** Edits name one value by its path, so that two quick edits never undo each other. */
export function useJudgeForm() {
  const send = useSend();
  const { faults } = useShell();
  const fault = (...path: Path) => faults[path.join(".")];
  const set =
    (...path: Path) =>
    (value: unknown) =>
      send("single.edit", { path, value });
  return {
    fault,
    set,
    field: (...path: Path) => ({ error: fault(...path), onChange: set(...path) }),
    add: (part: string) => () => send("single.add", { part }),
    remove: (part: string, entry: number) => () => send("single.remove", { part, entry }),
  };
}

export function valueText(value: unknown): string {
  return typeof value === "string" ? value : (JSON.stringify(value) ?? "");
}
