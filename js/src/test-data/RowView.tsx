import { type NamedCell, useQuery } from "../bridge";
import { useShell } from "../shell/state";
import { CellValue, counted, Notice, Progress } from "../ui";
import { useVariables } from "./state";

function cells(fields: NamedCell[]) {
  return fields.map(({ name, cell }, position) => (
    <div key={position} class="data-cell">
      <p class="mono muted">{name}</p>
      <CellValue cell={cell} />
    </div>
  ));
}

export function RowView() {
  const { row, dataVersion } = useShell();
  const read = useVariables().map(({ variable, column }) => [variable, column]);
  const { data, error } = useQuery("data_pane.row", {}, [row, dataVersion, read]);
  if (error) return <Notice tone="bad">{error}</Notice>;
  const others = data && (
    <>
      {cells(data.others)}
      {data.leftOut > 0 && <p class="muted small">And {counted(data.leftOut, "more column")}.</p>}
    </>
  );
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
    <fieldset class="card stack data-row" aria-label="Row in view" tabIndex={0}>
      {data ? cells(data.read) : <Progress label="Loading the row…" />}
      {!data?.read.length
        ? others
        : data.others.length > 0 && (
            <details>
              <summary class="muted">
                {counted(data.others.length + data.leftOut, "other column")}
              </summary>
              <div class="stack data-others">{others}</div>
            </details>
          )}
    </fieldset>
  );
}
