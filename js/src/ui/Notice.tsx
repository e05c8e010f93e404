import type { ComponentChildren } from "preact";
import type { Tone } from "./Badge";

interface Props {
  tone?: Tone;
  /** Buttons that resolve it. */
  action?: ComponentChildren;
  children: ComponentChildren;
}

export function Notice({ tone = "neutral", action, children }: Props) {
  return (
    <div class={`notice tone-${tone}`} role={tone === "bad" ? "alert" : "status"}>
      <div class="notice-text prose">{children}</div>
      {action && <div class="row wrap">{action}</div>}
    </div>
  );
}
