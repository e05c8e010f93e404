import { useState } from "preact/hooks";
import { useQuery } from "../bridge";
import { Button, counted, Notice, Progress } from "../ui";
import { Plot } from "./Plot";
import { type Spec, useLabels, useScores } from "./state";
import { type Table, Tables } from "./Tables";
import { useShowRows } from "./useShowRows";

/** Some rows that a sentence speaks of. `count` is null when there are none to show. */
interface Point {
  sentence: string;
  count: number | null;
}

export interface Words {
  sentence: string;
  notes: string[];
  tables: Table[];
  points: Point[];
  token: number;
  hasPlot: boolean;
}

function Points({ words }: { words: Words }) {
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
  const spec = { kind: "overview" };
  const { revision } = useScores();
  const [open, setOpen] = useState(false);
  const { data } = useQuery<Words>(open ? "views.words" : null, { spec }, revision);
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
export function Analysis({ spec, filters }: { spec: Spec; filters?: boolean }) {
  const version = [useScores().revision, useLabels()];
  const { data: words, error } = useQuery<Words>("views.words", { spec }, version);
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
