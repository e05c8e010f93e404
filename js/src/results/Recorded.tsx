import { useState } from "preact/hooks";
import { type RunListing, useAction, useQuery, useSlice } from "../bridge";
import { useShell } from "../shell/state";
import { Badge, Button, counted, Empty, Notice, Switch, TextField } from "../ui";
import { Notes } from "./Analysis";
import { Plot } from "./Plot";
import { useRuns, useScores } from "./state";
import { Head, side } from "./Tables";

const PAGE = 10;
const TEXT_COLUMNS = 2;

/** The recorded runs of the eval in view. Another process may add one, so `when` fetches again. */
export function useRecordedRuns(when: unknown) {
  const { name, libraryVersion } = useShell();
  const version = [useSlice("recorded"), useScores().headline?.name ?? name, libraryVersion, when];
  return useQuery("recorded.listing", {}, version).data;
}

function RecordForm() {
  const record = useAction("recorded.record");
  const [name, setName] = useState("");
  const [asBaseline, setAsBaseline] = useState(false);
  const [said, setSaid] = useState<string>();
  const { phase } = useRuns();
  const { trusted } = useShell();
  async function submit() {
    if (record.busy) return;
    const sentence = await record.run({ name, as_baseline: asBaseline });
    setSaid(sentence);
    if (!sentence) return;
    setName("");
    setAsBaseline(false);
  }
  return (
    <div class="stack tight">
      <div class="results-controls">
        <TextField
          label="Run name"
          placeholder="prompt-v7"
          value={name}
          onChange={setName}
          onEnter={submit}
        />
        <Button once busy={record.busy} disabled={phase !== "idle"} onClick={submit}>
          Record this result
        </Button>
        {trusted && (
          <Switch label="Accept as “last”" checked={asBaseline} onChange={setAsBaseline} />
        )}
      </div>
      {record.error && <Notice tone="bad">{record.error}</Notice>}
      {said && <Notice tone="good">{said}</Notice>}
    </div>
  );
}

interface Props {
  listing: RunListing;
  /** `after` is empty for the result on screen. */
  onCompare(before: string, after: string): void;
}

function RunTable({ listing: { header, runs }, onCompare }: Props) {
  const hasResult = Boolean(useScores().headline);
  const [ticked, setTicked] = useState<string[]>([]);
  const [shown, setShown] = useState(PAGE);
  const [newer, older] = runs.filter(({ id }) => ticked.includes(id));
  const tick = (id: string, on: boolean) =>
    setTicked(on ? [...ticked.slice(-1), id] : ticked.filter((other) => other !== id));
  return (
    <div class="stack tight">
      <div class="results-scroll">
        <table class="results-table results-runs" aria-label="Recorded runs">
          <Head header={header} textColumns={TEXT_COLUMNS} />
          <tbody>
            {runs.slice(0, shown).map(({ id, label, cells, changed }) => (
              <tr key={id}>
                <td>
                  <div class="row">
                    <label class="row">
                      <input
                        type="checkbox"
                        checked={ticked.includes(id)}
                        onChange={(event) => tick(id, event.currentTarget.checked)}
                      />
                      {label}
                    </label>
                    {changed && <Badge title={changed}>new rule</Badge>}
                  </div>
                </td>
                {cells.slice(1).map((cell, at) => (
                  <td key={at} class={side(at + 1, TEXT_COLUMNS)}>
                    {cell}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      <div class="row wrap">
        <Button
          disabled={!(older || (newer && hasResult))}
          onClick={() => newer && onCompare((older ?? newer).id, older ? newer.id : "")}
        >
          {newer && !older && hasResult ? "Compare with this result" : "Compare the two"}
        </Button>
        <span class="muted small grow">
          Tick two runs{hasResult && ", or one to compare with the result on screen"}.
        </span>
        {shown < runs.length && (
          <Button variant="quiet" onClick={() => setShown(shown + 5 * PAGE)}>
            Show more ({counted(runs.length - shown, "earlier run")})
          </Button>
        )}
      </div>
    </div>
  );
}

export function Recorded({ listing, onCompare }: Props) {
  const { headline } = useScores();
  return (
    <>
      {headline && <RecordForm />}
      {listing.runs.length ? (
        <>
          <RunTable listing={listing} onCompare={onCompare} />
          <Plot spec={{ kind: "runs" }} version={[listing.runs[0]?.id, listing.runs.length]} />
        </>
      ) : (
        <Empty title="No recorded runs">
          Record this result to keep it, rows and all, and to compare later runs with it.
        </Empty>
      )}
      <Notes notes={listing.notes} />
    </>
  );
}
