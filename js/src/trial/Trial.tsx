import "./trial.css";
import { usePoll, useSend } from "../bridge";
import { Button, Notice, Progress } from "../ui";
import { useTrial } from "./state";
import { TrialOutcome } from "./TrialOutcome";

export function Trial() {
  const { status, version, setup, progress, stillRunning } = useTrial();
  const send = useSend();
  const stopping = status === "stopping";
  usePoll("trial.poll", status === "running" || stopping);
  if (status === "none") return null;
  if (status === "done" || status === "stopped") {
    return (
      <>
        {status === "done" && <TrialOutcome version={version} />}
        {stillRunning > 0 ? (
          <Notice tone="warn">
            The test has ended, but a check's code could not be stopped. It runs on in the kernel
            until it returns, or the kernel restarts.
          </Notice>
        ) : (
          status === "stopped" && <Notice>The test was stopped.</Notice>
        )}
      </>
    );
  }
  const [done = 0, total = 0] = progress ?? [];
  return (
    <div class="card row trial-progress">
      <div class="grow">
        {stopping ? (
          <Progress label="Stopping. Calls already sent are waited for, and cached…" />
        ) : setup ? (
          <Progress
            label={`${setup.note}…`}
            done={setup.done}
            total={setup.total > 1 ? setup.total : 0}
          />
        ) : (
          <Progress
            label={total > 1 ? `Scoring the row: ${done} of ${total} done` : "Scoring the row…"}
          />
        )}
      </div>
      <Button small busy={stopping} onClick={() => send("trial.cancel")}>
        Stop test
      </Button>
    </div>
  );
}
