import { useState } from "preact/hooks";
import { type AnalysisSpec, type AnalysisWords, useQuery } from "../bridge";
import { Button, counted, Notice, Progress } from "../ui";
import { Plot } from "./Plot";
import { useLabels, useScores } from "./state";
import { Tables } from "./Tables";
import { useShowRows } from "./useShowRows";

function Points({ words }: { words: AnalysisWords }) {
  const showRows = useShowRows();
  if (!words.points.length) return null;
  return (
    <ul class="results-points">
      {words.points.map(({ sentence, count }, index) => (
        <li key={index} class="row spread">
          <span class="prose">{sentence}</span>
          {count ? (
            <Button
              small
              onClick={(event) => showRows(event, "views.pick", { token: words.token, index })}
            >
              Show {counted(count, "row")}
            </Button>
          ) : null}
        </li>
      ))}
    </ul>
  );
}

export function Notes({ notes }: { notes: string[] }) {
  return notes.length ? <p class="muted small results-text">{notes.join(" ")}</p> : null;
}

/** The headline has already said it, so words are fetched only if the table is opened. */
export function Overview() {
  const spec: AnalysisSpec = { kind: "overview" };
  const { revision } = useScores();
  const [open, setOpen] = useState(false);
  const { data } = useQuery(open ? "views.words" : null, { spec }, revision);
  return (
    <div class="stack tight">
      <Plot spec={spec} version={revision} />
      <details class="results-more" onToggle={(event) => setOpen(event.currentTarget.open)}>
        <summary>Show as a table</summary>
        <Tables tables={data?.tables ?? []} />
      </details>
    </div>
  );
}

/** The conclusion comes first and the figure follows; the tables are a click away. */
export function Analysis({ spec, filters }: { spec: AnalysisSpec; filters?: boolean }) {
  const version = [useScores().revision, useLabels()];
  const { data: words, error } = useQuery("views.words", { spec }, version);
  if (error) return <Notice tone="warn">{error}</Notice>;
  if (!words) return <Progress label="Working it out…" />;
  return (
    <div class="stack tight">
      <p class="label results-text" role="status">
        {words.sentence}
      </p>
      <Points words={words} />
      <Notes notes={words.notes} />
      {words.hasPlot && <Plot spec={spec} version={version} filters={filters} />}
      {words.tables.length > 0 && (
        <details class="results-more">
          <summary>Show as a table</summary>
          <Tables tables={words.tables} />
        </details>
      )}
    </div>
  );
}
