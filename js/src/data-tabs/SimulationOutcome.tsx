import { useQuery, useSend } from "../bridge";
import { useShell } from "../shell/state";
import { Undo } from "../shell/Undo";
import { Badge, counted, Notice } from "../ui";

const ENDINGS = {
  customer_done: ["neutral", "The customer ended it"],
  turn_limit: ["neutral", "Reached its turn limit"],
  agent_error: ["bad", "The agent raised an error"],
  model_error: ["warn", "A model call failed"],
} as const;

export function SimulationOutcome({ finished }: { finished: number }) {
  const shell = useShell();
  const { data } = useQuery("simulation.outcome", {}, [finished, shell.row, shell.dataVersion]);
  const send = useSend();
  if (!data) return null;
  const { error, cancelled, failed = [], row } = data;
  return (
    <>
      {error && <Notice tone="bad">{error}</Notice>}
      {cancelled && (
        <Notice>
          {cancelled.kept
            ? `Cancelled. Kept the ${cancelled.kept} of ${counted(cancelled.of, "conversation")} that had finished.`
            : "Cancelled before any conversation finished."}
        </Notice>
      )}
      {failed.length > 0 && (
        <Notice tone="warn">
          {failed.length} of {counted(shell.rows, "conversation")} failed.
          {failed.some(({ ended }) => ended === "agent_error") &&
            " One in which the agent raised an error fails every eval."}
          {failed.some(({ ended }) => ended === "model_error") &&
            " One in which a model call failed gets no score."}
          <span class="row wrap">
            {failed.map(({ row, scenario }) => (
              <button
                key={row}
                type="button"
                class="link"
                onClick={() => send("shell.show_row", { row })}
              >
                {scenario}
              </button>
            ))}
          </span>
        </Notice>
      )}
      <Undo place="simulation" />
      {row && (
        <p class="row wrap">
          <span class="label truncate">{row.scenario}</span>
          <Badge tone={ENDINGS[row.ended][0]}>{ENDINGS[row.ended][1]}</Badge>
          {row.error && <span class="note fault">{row.error}</span>}
        </p>
      )}
    </>
  );
}
