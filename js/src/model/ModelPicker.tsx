import { useState } from "preact/hooks";
import { type ModelName, useAction, useQuery } from "../bridge";
import { Button, Drawer, FieldNote, Select, Switch, TextField } from "../ui";
import { Suggestions } from "./Suggestions";
import { PROVIDER_NAMES, useModels } from "./state";

interface Props {
  model: ModelName | null;
  fallback: string;
  child: number | undefined;
  onClose: () => void;
}

/** The endpoint's fields are the last in the panel, and may appear below its edge. */
function reveal(element: HTMLElement | null) {
  element?.parentElement?.scrollTo(0, element.parentElement.scrollHeight);
}

export function ModelPicker({ model, fallback, child, onClose }: Props) {
  const models = useModels();
  const [before = "", ...rest] = (model?.name ?? "").split(":");
  const [provider, setProvider] = useState(before);
  const [id, setId] = useState(rest.join(":"));
  const [ownEndpoint, setOwnEndpoint] = useState(model?.ownEndpoint ?? false);
  const [address, setAddress] = useState("");
  const [typedKey, setTypedKey] = useState<string | null>(null);
  const start = useQuery("model.providers", { child }).data;
  const choose = useAction("model.choose");
  const hosted = provider !== "" && provider !== "local";
  const name = provider && (id.trim() || hosted ? `${provider}:${id.trim()}` : provider);
  // A key is meant for one endpoint, so its variable does not follow a change of address.
  const sameEndpoint =
    provider === before && ownEndpoint === Boolean(model?.ownEndpoint) && !address.trim();
  const keyVariable = typedKey ?? (sameEndpoint ? (start?.keyVariable ?? "") : "");
  const priced = hosted && id.trim() !== "";
  const costs = useQuery(priced ? "model.costs" : null, {
    names: [name],
    child,
  });

  function pick(chosen: string, modelId = "") {
    if (chosen !== provider) {
      setOwnEndpoint(false);
      setAddress("");
      setTypedKey(null);
    }
    setProvider(chosen);
    setId(modelId);
  }

  async function use() {
    const endpoint = hosted && ownEndpoint ? address : null;
    const key_variable = hosted ? keyVariable : "";
    if ((await choose.run({ name, endpoint, key_variable, child })) !== undefined) onClose();
  }

  const usual = start?.providers[provider];
  const embeddedDefault = child === undefined && !models.default;
  const aboutKey =
    usual && !ownEndpoint && !keyVariable && provider !== "ollama"
      ? ` Its key is read from ${usual.key}${usual.isSet ? "" : ", which is not set"}.`
      : "";
  const hint = hosted
    ? `Rows are sent to this model.${aboutKey}`
    : provider
      ? "Rows stay on this machine. It runs any judge, even one that it has not been measured on."
      : embeddedDefault &&
        "A small model on this machine, fetched on first use. It runs only the judges that it is measured to handle.";
  const footer = (
    <div class="stack tight grow">
      <FieldNote error={choose.error} />
      <div class="row">
        <Button variant="primary" busy={choose.busy || !start} onClick={use}>
          Use this model
        </Button>
        <Button onClick={onClose}>Cancel</Button>
      </div>
    </div>
  );
  return (
    <Drawer title="Choose a model" footer={footer} onClose={onClose}>
      {start && (
        <Suggestions providers={start.providers} child={child} current={name} onPick={pick} />
      )}
      <Select
        label="Provider"
        value={provider}
        options={[
          { value: "", label: `${fallback} (default)` },
          ...Object.entries(PROVIDER_NAMES).map(([value, label]) => ({ value, label })),
        ]}
        hint={hint}
        onChange={(chosen) => pick(chosen)}
      />
      {provider && (
        <TextField
          label="Model name"
          mono
          value={id}
          hint={
            hosted
              ? (costs.data?.[name] ?? "As the provider spells it")
              : "Leave empty for the embedded model, or give a GGUF file's path or hub name."
          }
          onChange={setId}
          onEnter={use}
        />
      )}
      {hosted && (
        <Switch
          label="Own endpoint"
          hint="A gateway or a local server."
          checked={ownEndpoint}
          onChange={setOwnEndpoint}
        />
      )}
      {hosted && ownEndpoint && (
        <TextField
          label="Endpoint address"
          mono
          value={address}
          placeholder={
            model?.ownEndpoint && provider === before
              ? "Leave empty to keep it"
              : "http://localhost:8000/v1"
          }
          hint="It stays in the kernel, and is never saved in the notebook or an eval."
          onChange={setAddress}
          onEnter={use}
        />
      )}
      {hosted && (ownEndpoint || start?.keyVariable) && (
        <div ref={reveal}>
          <TextField
            label="Key variable"
            mono
            value={keyVariable}
            placeholder="GATEWAY_API_KEY"
            hint="The name of the environment variable that holds this endpoint's key, not the key. Leave it empty if it needs none."
            onChange={setTypedKey}
            onEnter={use}
          />
        </div>
      )}
    </Drawer>
  );
}
