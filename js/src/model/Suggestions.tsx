import { type PickerStart, useQuery } from "../bridge";
import { PROVIDER_NAMES } from "./state";

interface Props {
  providers: PickerStart["providers"];
  child: number | undefined;
  /** The name in the picker's fields. */
  current: string;
  onPick: (provider: string, id: string) => void;
}

/** Models of the providers whose keys are set, each with what the run would cost. */
export function Suggestions({ providers, child, current, onPick }: Props) {
  const ready = Object.entries(providers).filter(([, { isSet }]) => isSet);
  const offered = ready.flatMap(([provider, { suggested }]) =>
    suggested.map((id) => ({ provider, id, name: `${provider}:${id}` })),
  );
  const names = offered.map(({ name }) => name);
  const costs = useQuery("model.costs", { names, child });
  if (!ready.length) {
    const keys = ["openai", "anthropic", "gemini"].map((name) => providers[name]?.key);
    return (
      <p class="muted">
        No provider's key is set in this kernel. Set <code>{keys.join(", ")}</code> or another to
        see its models here, or use a model on this machine or at your own endpoint.
      </p>
    );
  }
  if (!offered.length) return null;
  return (
    <fieldset class="stack tight" aria-label="With the keys that are set">
      <p class="label">With the keys that are set</p>
      <div class="model-offers">
        {offered.map(({ provider, id, name }) => (
          <button
            key={name}
            type="button"
            class="model-offer"
            aria-pressed={name === current}
            onClick={() => onPick(provider, id)}
          >
            <span class="truncate">
              <b>{id}</b> <span class="muted">{PROVIDER_NAMES[provider]?.split(" ")[0]}</span>
            </span>
            <span class="muted small number">
              {costs.data?.[name] ?? (costs.loading ? "Estimating…" : "")}
            </span>
          </button>
        ))}
      </div>
    </fieldset>
  );
}
