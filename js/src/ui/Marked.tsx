import { Fragment } from "preact";
import type { MarkedText } from "../bridge";

const SPOKEN: Record<string, string> = { unsupported: "Unsupported: ", quote: "Deciding quote: " };

/** A text with its evidence marked: by an underline and a number, as well as a colour. */
export function Marked({ text, pieces }: { text: string; pieces?: MarkedText[] | undefined }) {
  if (!pieces) return <>{text}</>;
  return (
    <>
      {pieces.map(({ text, kind, title, numbers }, at) => (
        <Fragment key={at}>
          {kind && <span class="visually-hidden">{SPOKEN[kind]}</span>}
          {kind ? (
            <mark class={`evidence-${kind}`} title={title}>
              {text}
            </mark>
          ) : (
            text
          )}
          {numbers.length > 0 && <sup class="evidence-number">{numbers.join(",")}</sup>}
        </Fragment>
      ))}
    </>
  );
}
