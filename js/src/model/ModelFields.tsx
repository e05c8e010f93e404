import { type PickerStart, useQuery } from "../bridge";
import { Select, Switch, TextField } from "../ui";
import {
  blankMember,
  isHosted,
  keepsProvider,
  keyVariableOf,
  type MemberForm,
  nameOf,
} from "./memberForm";
import { Suggestions } from "./Suggestions";
import { PROVIDER_NAMES, SIGN_INS } from "./state";

interface Props {
  form: MemberForm;
  providers: PickerStart["providers"];
  /** What choosing no provider is called, and what it does. */
  fallback: { label: string; hint: string | false };
  child: number | undefined;
  onChange: (form: MemberForm) => void;
  onEnter: () => void;
}

/** The endpoint's fields are the last in the panel, and may appear below its edge. */
function reveal(element: HTMLElement | null) {
  element?.parentElement?.scrollTo(0, element.parentElement.scrollHeight);
}

/** The fields of one model, alone or in a cascade or a jury. */
export function ModelFields({ form, providers, fallback, child, onChange, onEnter }: Props) {
  const { provider, id, ownEndpoint, address, batch } = form;
  const [name, keyVariable] = [nameOf(form), keyVariableOf(form)];
  // A function comes only from code, so it can be kept or replaced, and has no fields.
  const ownFunction = form.was?.name.match(/^function:(.+)/)?.[1];
  const isFunction = provider === "function";
  const hosted = isHosted(form) && !isFunction;
  const costs = useQuery(hosted && id.trim() ? "model.costs" : null, {
    names: [name],
    child,
    batch,
  });
  const change = (changes: Partial<MemberForm>) => onChange({ ...form, ...changes });

  function pick(chosen: string, modelId = "") {
    const kept = chosen === provider ? form : { ...blankMember(chosen), was: form.was };
    onChange({ ...kept, id: modelId });
  }

  const usual = providers[provider];
  const signIn = !usual?.isSet && SIGN_INS[provider];
  const aboutKey =
    usual && !ownEndpoint && !keyVariable && provider !== "ollama"
      ? signIn
        ? ` It uses ${signIn}.`
        : ` Its key is read from ${usual.key}${usual.isSet ? "" : ", which is not set"}.`
      : "";
  const aboutDecisions =
    provider === "systemone" || name.startsWith("openai:decisions:")
      ? " It answers a row's judges in one request, for input price alone, and gives no reasons."
      : "";
  const hint = hosted
    ? `Rows are sent to this model.${aboutDecisions}${aboutKey}`
    : provider === "local"
      ? "Rows stay on this machine. It runs any judge, even one that it has not been measured on."
      : !isFunction && fallback.hint;
  return (
    <>
      <Suggestions providers={providers} child={child} current={name} onPick={pick} />
      <Select
        label="Provider"
        value={provider}
        options={[
          { value: "", label: fallback.label },
          ...Object.entries(PROVIDER_NAMES).map(([value, label]) => ({ value, label })),
          ...(ownFunction ? [{ value: "function", label: `Your function, ${ownFunction}` }] : []),
        ]}
        hint={hint}
        onChange={(chosen) => pick(chosen, chosen === "function" ? ownFunction : "")}
      />
      {provider && !isFunction && (
        <TextField
          label="Model name"
          mono
          value={id}
          hint={
            hosted
              ? (costs.data?.[name] ?? "As the provider spells it")
              : "Leave empty for the embedded model, or give a GGUF file's path or hub name."
          }
          onChange={(id) => change({ id })}
          onEnter={onEnter}
        />
      )}
      {usual?.hasBatches && (
        <Switch
          label="Batch"
          hint="Half price, and a run can take a day. Tests and simulations make ordinary calls."
          checked={batch}
          onChange={(batch) => change({ batch })}
        />
      )}
      {hosted && (
        <Switch
          label="Own endpoint"
          hint="A gateway or a local server."
          checked={ownEndpoint}
          onChange={(ownEndpoint) => change({ ownEndpoint })}
        />
      )}
      {hosted && ownEndpoint && (
        <TextField
          label="Endpoint address"
          mono
          value={address}
          placeholder={
            form.was?.ownEndpoint && keepsProvider(form)
              ? "Leave empty to keep it"
              : "http://localhost:8000/v1"
          }
          hint="It stays in the kernel, and is never saved in the notebook or an eval."
          onChange={(address) => change({ address })}
          onEnter={onEnter}
        />
      )}
      {hosted && (ownEndpoint || form.was?.keyVariable) && (
        <div ref={form.was?.ownEndpoint ? undefined : reveal}>
          <TextField
            label="Key variable"
            mono
            value={keyVariable}
            placeholder="GATEWAY_API_KEY"
            hint="The name of the environment variable that holds this endpoint's key, not the key. Leave it empty if it needs none."
            onChange={(typedKey) => change({ typedKey })}
            onEnter={onEnter}
          />
        </div>
      )}
    </>
  );
}
