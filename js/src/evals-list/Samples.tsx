import { useQuery } from "../bridge";
import { Badge, CellValue, Notice, Progress } from "../ui";

export function Samples({ name }: { name: string }) {
  const { data, error } = useQuery("evals.samples", { name });
  if (error) return <Notice tone="bad">{error}</Notice>;
  if (!data) return <Progress label="Loading…" />;
  return (
    <div class="stack tight">
      <p class="muted small">These examples are model-written and model-labelled.</p>
      {data.map(({ label, reason, fields }, position) => (
        <div key={position} class="card stack tight">
          <p>
            <Badge tone={label === "pass" ? "good" : label === "fail" ? "bad" : "neutral"}>
              {label}
            </Badge>{" "}
            {reason}
          </p>
          {fields.map(({ name, cell }) => (
            <div key={name}>
              <p class="mono muted">{name}</p>
              <CellValue cell={cell} />
            </div>
          ))}
        </div>
      ))}
    </div>
  );
}
