import { useState } from "preact/hooks";
import { type Params, useSend } from "../bridge";
import { useShell } from "../shell/state";
import { Button, Select } from "../ui";
import { useFilter, useRuns } from "./state";

const SIZES = [5, 20, 50, 100, 500, 2000];
// With no more rows than this, a pass takes most of them anyway.
const ROWS_WORTH_SAVING = 100;

export function RunButtons({ onUntilSure }: { onUntilSure(): void }) {
  const { rows } = useShell();
  const { phase } = useRuns();
  const { filter, searching } = useFilter();
  const send = useSend();
  const [wanted, setWanted] = useState("20");

  const options = SIZES.filter((size) => size < rows).map((size) => ({
    value: String(size),
    label: `${size.toLocaleString("en")} random rows`,
  }));
  const fallback = options.slice(0, 2).at(-1)?.value;
  if (filter !== "all" || searching) options.push({ value: "filter", label: "Current filter" });
  const sample = options.some((o) => o.value === wanted) ? wanted : (fallback ?? options[0]?.value);
  const start = (params: Params<"runs.start">) => {
    if (phase === "idle" || phase === "confirming") send("runs.start", params);
  };
  const blocked = (phase !== "idle" && phase !== "confirming") || undefined;
  return (
    <>
      {sample && (
        <div class="row results-sample">
          <Select label="Sample" hideLabel value={sample} options={options} onChange={setWanted} />
          <Button
            aria-disabled={blocked}
            onClick={() =>
              start(sample === "filter" ? { rows: "filter" } : { rows: "sample", size: +sample })
            }
          >
            Run sample
          </Button>
        </div>
      )}
      {rows > ROWS_WORTH_SAVING && (
        <Button aria-disabled={blocked} onClick={() => blocked || onUntilSure()}>
          Run until sure
        </Button>
      )}
      <Button
        variant={phase === "confirming" ? "plain" : "primary"}
        icon="play"
        aria-disabled={blocked}
        onClick={() => start({ rows: "all" })}
      >
        Run all
      </Button>
    </>
  );
}
