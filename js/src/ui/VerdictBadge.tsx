import type { RowVerdict } from "../bridge";
import { Badge } from "./Badge";

const LOOKS = {
  passed: ["good", "Passed"],
  failed: ["bad", "Failed"],
  undecided: ["warn", "Undecided"],
  not_applicable: ["neutral", "Not applicable"],
} as const;

export function VerdictBadge({ verdict }: { verdict: RowVerdict }) {
  const [tone, label] = LOOKS[verdict];
  return <Badge tone={tone}>{label}</Badge>;
}
