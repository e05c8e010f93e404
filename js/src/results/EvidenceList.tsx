import type { ShownEvidence } from "../bridge";
import { Badge, counted, type Tone } from "../ui";

function Entries({ entries }: { entries: ShownEvidence[] }) {
  return (
    <ul class="results-evidence stack tight">
      {entries.map(({ number, kind, caption, text, reason, passage, passageCaption }, at) => (
        <li key={at} class="stack results-cell">
          <span class="label small">
            {number && `${number}. `}
            {caption}
          </span>
          <p class="prose">{number ? <mark class={`evidence-${kind}`}>{text}</mark> : text}</p>
          {reason && <p class="muted small prose">{reason}</p>}
          {passage && (
            <p class="muted small prose">
              {passageCaption}: <q>{passage}</q>
            </p>
          )}
        </li>
      ))}
    </ul>
  );
}

const ITEM_TONES: Partial<Record<ShownEvidence["kind"], Tone>> = {
  passed_item: "good",
  failed_item: "bad",
  open_item: "warn",
};

function ChecklistItems({ items }: { items: ShownEvidence[] }) {
  return (
    <ul class="results-items" aria-label="Checklist items">
      {items.map(({ kind, caption, text }, at) => (
        <li key={at}>
          <Badge tone={ITEM_TONES[kind] ?? "neutral"}>{caption}</Badge>
          <span class="prose">{text}</span>
        </li>
      ))}
    </ul>
  );
}

/** What is marked in the row comes first, and the other sentences are folded away. */
export function EvidenceList({ evidence }: { evidence: ShownEvidence[] }) {
  const marked = evidence.filter((entry) => entry.number);
  const others = evidence.filter((entry) => !entry.number && !ITEM_TONES[entry.kind]);
  const items = evidence.filter((entry) => ITEM_TONES[entry.kind]);
  return (
    <>
      {items.length > 0 && <ChecklistItems items={items} />}
      {marked.length > 0 && <Entries entries={marked} />}
      {others.length > 0 && (
        <details class="results-more">
          <summary>{counted(others.length, marked.length ? "other sentence" : "sentence")}</summary>
          <Entries entries={others} />
        </details>
      )}
    </>
  );
}
