import type { ShownCell } from "../bridge";
import { Conversation } from "./Conversation";

export function CellValue({ cell }: { cell: ShownCell }) {
  return (
    <div class="stack tight">
      {cell.turns && <Conversation turns={cell.turns} />}
      {cell.text && <p class="prose">{cell.text}</p>}
      {cell.note && <p class="muted small">{cell.note}</p>}
    </div>
  );
}
