import { type Part, useSend } from "../bridge";
import { useShell } from "../shell/state";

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
    add: (part: Part) => () => send("single.add", { part }),
    remove: (part: Part, entry: number) => () => send("single.remove", { part, entry }),
  };
}

export function valueText(value: unknown): string {
  return typeof value === "string" ? value : (JSON.stringify(value) ?? "");
}
