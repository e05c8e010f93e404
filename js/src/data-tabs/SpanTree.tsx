import { useLayoutEffect, useRef } from "preact/hooks";
import { type SpanBar, useQuery, useSend } from "../bridge";
import { useShell } from "../shell/state";
import { Badge, counted, duration, Notice } from "../ui";

const MAX_INDENTS = 10;

export function SpanTree() {
  const { row, dataVersion } = useShell();
  const send = useSend();
  const list = useRef<HTMLOListElement>(null);
  const { data, error } = useQuery("tracing.tree", {}, [row, dataVersion]);

  // Not scrollIntoView, which would move the notebook too.
  useLayoutEffect(() => {
    const box = list.current;
    const current = box?.querySelector<HTMLElement>("[aria-current=true]");
    if (!box || !current) return;
    const above = current.getBoundingClientRect().top - box.getBoundingClientRect().top;
    if (above < 0 || above > box.clientHeight - current.offsetHeight) {
      box.scrollTop += above - box.clientHeight / 2;
    }
  }, [data]);

  if (error) return <Notice tone="bad">{error}</Notice>;
  if (!data?.total) return null;
  const { spans, total } = data;
  return (
    <details open>
      <summary>
        <span class="label">Span tree</span>{" "}
        <span class="muted">
          {spans.length < total && `${spans.length} of `}
          {counted(total, "span")}
        </span>
      </summary>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
      <ol ref={list} class="span-tree small" aria-label="Span tree" tabIndex={0}>
        {spans.map((span, position) => (
          <li key={position}>
            {span.row === null ? (
              <div class="span-line">{line(span)}</div>
            ) : (
              // The row stepper is the keyboard's way here, without a tab stop for every span.
              <button
                type="button"
                class="span-line"
                tabIndex={-1}
                aria-current={span.row === row}
                onClick={() => send("shell.show_row", { row: span.row ?? row })}
              >
                {line(span)}
              </button>
            )}
          </li>
        ))}
      </ol>
    </details>
  );
}

function line({ name, kind, depth, latency_ms, error, offset, share }: SpanBar) {
  return (
    <>
      <span class="row" style={{ paddingLeft: `${Math.min(depth, MAX_INDENTS) * 10}px` }}>
        <span class="visually-hidden">Level {depth + 1}:</span>
        <span class="truncate" title={name}>
          {name || "(no name)"}
        </span>
        {kind !== "other" && <Badge tone={kind === "llm" ? "accent" : "neutral"}>{kind}</Badge>}
        {error && (
          <Badge tone="bad" title={error}>
            error
          </Badge>
        )}
      </span>
      <span class="span-bar">
        <span style={{ marginLeft: `${offset * 98}%`, width: `${share * 98}%` }} />
      </span>
      <span class="muted number">{latency_ms === null ? "" : duration(latency_ms / 1000)}</span>
    </>
  );
}
