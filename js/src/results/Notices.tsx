import { type Filter, type ResultHeadline, type ShownGate, useQuery, useSend } from "../bridge";
import { Button, counted, Notice } from "../ui";
import { useRuns, useScores } from "./state";
import { useShowRows } from "./useShowRows";

function ShowRows({ filter }: { filter: Filter }) {
  const showRows = useShowRows();
  return (
    <Button small onClick={(event) => showRows(event, "rows.set_filter", { name: filter })}>
      Show {filter}
    </Button>
  );
}

function Unscored({ numbers }: { numbers: ResultHeadline }) {
  const { scope, shape, usage, unscoredCells, failedCalls } = numbers;
  const send = useSend();
  const basis = [scope, shape, usage, unscoredCells];
  const cause = useQuery("rows.commonest_cause", {}, basis).data;
  const actions = (
    <>
      <ShowRows filter="unscored" />
      {cause?.media && (
        <Button small onClick={() => send("runs.start", { rows: "shown", omit_media: true })}>
          Judge the text alone
        </Button>
      )}
      {failedCalls > 0 && (
        <Button small onClick={() => send("runs.start", { rows: "shown" })}>
          Retry failed
        </Button>
      )}
    </>
  );
  return (
    <Notice tone="warn" action={actions}>
      <b>{counted(unscoredCells, "cell has", "cells have")} no score.</b> {cause?.sentence}
    </Notice>
  );
}

function Caveats({ numbers: { caveats, doubtful, mediaOmitted } }: { numbers: ResultHeadline }) {
  const send = useSend();
  if (!caveats.length) return null;
  const undo = mediaOmitted && (
    <Button small onClick={() => send("runs.start", { rows: "shown", omit_media: false })}>
      Leave those cells unscored
    </Button>
  );
  const actions = (doubtful > 0 || undo) && (
    <>
      {doubtful > 0 && <ShowRows filter="doubtful" />}
      {undo}
    </>
  );
  return (
    <Notice tone="warn" action={actions}>
      {caveats.join(" ")}
    </Notice>
  );
}

const GATE_TONES = { holds: "good", fails: "bad", unknown: "warn" } as const;

function GateVerdict({ gate }: { gate: ShownGate }) {
  return (
    <Notice tone={GATE_TONES[gate.verdict]}>
      <b>{gate.sentence}</b> {gate.certainty}
    </Notice>
  );
}

export function Notices({ numbers }: { numbers: ResultHeadline }) {
  const { outOfDate } = useScores();
  const { phase } = useRuns();
  const { unscoredCells, compared, changed } = numbers;
  if (outOfDate) {
    return (
      <Notice tone="warn">
        <b>Out of date.</b> {outOfDate} {numbers.caveats.join(" ")}
      </Notice>
    );
  }
  if (phase !== "idle") return null;
  return (
    <>
      {numbers.gate && <GateVerdict gate={numbers.gate} />}
      <Caveats numbers={numbers} />
      {unscoredCells > 0 && <Unscored numbers={numbers} />}
      {compared > 0 && (
        <p class="row wrap muted small" role="status">
          {changed ? counted(changed, "verdict") : "No verdict"} changed since the last run, among{" "}
          {counted(compared, "row")} in both.
          {changed > 0 && <ShowRows filter="changed" />}
        </p>
      )}
    </>
  );
}
