import type { EvalEntry } from "../bridge";

export function Variables({ entry: { variables, missing } }: { entry: EvalEntry }) {
  const found = variables.filter((variable) => !missing.includes(variable));
  return (
    <span>
      {found.join(", ")}
      {found.length > 0 && missing.length > 0 && ", "}
      {missing.length > 0 && <i>{missing.join(", ")} (not in your data)</i>}
    </span>
  );
}
