import { useSlice } from "../bridge";
import { Segmented } from "../ui";
import { FileChooser } from "./FileChooser";
import { SpanTree } from "./SpanTree";
import { useFile } from "./useFile";

const LEVELS = [
  { value: "span", label: "Span" },
  { value: "trace", label: "Trace" },
  { value: "session", label: "Session" },
] as const;

const FORMATS = "An export from OpenTelemetry (OTLP), Jaeger, Phoenix, Langfuse or LangSmith.";

export function TracingTab() {
  const { level, loaded } = useSlice("tracing");
  const file = useFile("tracing");
  return (
    <div class="stack">
      <FileChooser
        label="Traces path"
        placeholder="Path of a file, such as traces.json"
        formats={FORMATS}
        file={file}
      />
      <div class="row wrap">
        <span class="label" aria-hidden="true">
          One row for each
        </span>
        <Segmented
          label="One row for each"
          hideLabel
          value={level}
          options={LEVELS}
          onChange={(level) => file.ask("tracing.set_level", { level })}
        />
      </div>
      {loaded && <SpanTree />}
    </div>
  );
}
