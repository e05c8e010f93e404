import type { NamedCell, RowDetail } from "../bridge";
import { CellValue, counted } from "../ui";

function Cells({ cells }: { cells: NamedCell[] }) {
  return (
    <div class="stack">
      {cells.map(({ name, cell }) => (
        <div key={name} class="stack results-cell">
          <span class="mono muted">{name}</span>
          <CellValue cell={cell} />
        </div>
      ))}
    </div>
  );
}

export function RowInputs({ inputs, others }: Pick<RowDetail, "inputs" | "others">) {
  if (!inputs.length) return <Cells cells={others} />;
  return (
    <>
      <Cells cells={inputs} />
      {others.length > 0 && (
        <details class="results-more">
          <summary>{counted(others.length, "other column")}</summary>
          <Cells cells={others} />
        </details>
      )}
    </>
  );
}
