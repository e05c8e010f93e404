import { useQuery, useSend } from "../bridge";
import { useModels } from "../model/state";
import { useShell } from "../shell/state";
import { Badge, useUniqueId } from "../ui";

const WITH_NO_MODEL = {
  nothing: "Needs no model",
  model: "Needs no key",
  "larger model": "Needs a larger model",
};

export function StartFrom() {
  const { dataVersion, rows } = useShell();
  const models = useModels();
  const model = models.chosen?.name ?? models.default;
  const { data } = useQuery("starters.offered", {}, [dataVersion, model]);
  const send = useSend();
  const id = useUniqueId();
  if (!data?.length) return null;
  return (
    <section class="stack tight evals-start" aria-labelledby={id}>
      <div class="row">
        <h3 id={id}>Start from</h3>
        <span class="muted">
          {rows ? "Composites for your data" : "Ready composites"}, each yours to edit.
        </span>
      </div>
      <div class="evals-starters">
        {data.map(({ name, title, description, children, needs }) => (
          <button
            key={name}
            type="button"
            class="card stack tight evals-starter"
            aria-label={title}
            aria-describedby={`${id}-${name}`}
            onClick={() => send("starters.open", { name })}
          >
            <span class="row spread wrap">
              <b>{title}</b>
              {model && needs !== "nothing" ? (
                <Badge title={model}>Uses the model</Badge>
              ) : (
                <Badge tone={needs === "larger model" ? "warn" : "good"}>
                  {WITH_NO_MODEL[needs]}
                </Badge>
              )}
            </span>
            <span id={`${id}-${name}`}>{description}</span>
            <span class="muted small prose">{children.join(" · ")}</span>
          </button>
        ))}
      </div>
    </section>
  );
}
