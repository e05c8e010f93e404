import type { ShownScore } from "../bridge";

const UNSCORED: Record<string, string> = {
  pending: "Not run",
  error: "Error",
  call_failed: "Call failed",
  declined: "Declined",
  skipped: "Skipped",
  not_applicable: "Does not apply",
};

/** A child's score. Its verdict is a sign as well as a colour. */
export function Score({ score, verdict, status }: ShownScore) {
  if (score === null) return <span class="muted">{UNSCORED[status ?? ""]}</span>;
  return (
    <span class={`number results-${verdict}`}>
      <span role="img" aria-label={verdict}>
        {verdict === "passed" ? "✓" : verdict === "failed" ? "✕" : "?"}
      </span>{" "}
      {score}
    </span>
  );
}
