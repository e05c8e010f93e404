import type { JudgeState } from "../bridge";
import { Undo } from "../shell/Undo";
import { FieldNote, TextField } from "../ui";
import { Checkboxes } from "./Checkboxes";
import { LabelSelect } from "./LabelSelect";
import { RemoveButton } from "./RemoveButton";
import { useJudgeForm, valueText } from "./state";

export function Examples({ judge }: { judge: JudgeState }) {
  const form = useJudgeForm();
  const several = judge.multiple && judge.output === "choices";
  return (
    <>
      {judge.examples.map((example, at) => {
        const typed = Object.keys(example.values).filter((name) => example.values[name] !== "");
        const parts = example.label.split(",").map((part) => part.trim().toLowerCase());
        const picked = judge.labels.filter((label) => parts.includes(label.toLowerCase()));
        const pick = (label: string, on: boolean) => {
          const labels = judge.labels.filter((l) => (l === label ? on : picked.includes(l)));
          return form.set("examples", at, "label")(labels.join(", "));
        };
        return (
          <fieldset
            key={example.id}
            class="editor-part stack tight"
            aria-label={`Example ${at + 1}`}
          >
            <div class="row spread">
              <h4>Example {at + 1}</h4>
              <RemoveButton
                what={`example ${at + 1}`}
                onClick={form.remove("examples", example.id)}
              />
            </div>
            {[...new Set([...judge.variables, ...typed])].map((name) => (
              <TextField
                key={name}
                label={`Example ${name}`}
                rows={2}
                value={valueText(example.values[name])}
                {...form.field("examples", at, "values", name)}
              />
            ))}
            <TextField
              label="Why"
              placeholder="Optional"
              value={example.reason ?? ""}
              {...form.field("examples", at, "reason")}
            />
            <div class="row">
              {several ? (
                <Checkboxes
                  label="Labels"
                  options={judge.labels}
                  checked={picked}
                  onChange={pick}
                />
              ) : (
                <LabelSelect
                  label="Label"
                  value={example.label}
                  labels={judge.labels}
                  onChange={form.set("examples", at, "label")}
                />
              )}
            </div>
            <FieldNote error={form.fault("examples", at, "label") ?? form.fault("examples", at)} />
          </fieldset>
        );
      })}
      <Undo place="examples" />
    </>
  );
}
