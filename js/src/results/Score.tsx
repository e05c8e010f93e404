import type { Verdict } from "../ui";

export interface Scored {
  /** A range when some children have no score; null for a child that has none. */
  score: string | null;
  verdict: Verdict;
  status?: string;
}

export interface ChildScore extends Scored {
  name: string;
  label: string | null;
  category: string | null;
  reason: string | null;
  error: string | null;
  model: string | null;
  hasPrompt: boolean;
}

export interface RowScores {
  overall: Scored | null;
  /** The sum that gave the score. */
  working: string | null;
  children: ChildScore[];
}

const UNSCORED: Record<string, string> = {
  pending: "Not run",
  error: "Error",
  call_failed: "Call failed",
  declined: "Declined",
  skipped: "Skipped",
};

/** A child's score. Its verdict is a sign as well as a colour. */
export function Score({ score, verdict, status }: Scored) {
  if (score === null) return <span class="muted">{UNSCORED[status ?? ""]}</span>;
  return (
    <span class={`number results-${verdict}`}>
      <span role="img" aria-label={verdict}>
        {verdict === "passed" ? "✓" : "✕"}
      </span>{" "}
      {score}
    </span>
  );
}
