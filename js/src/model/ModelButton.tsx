import type { ModelName } from "../bridge";
import "./model.css";
import { useState } from "preact/hooks";
import { useShell } from "../shell/state";
import { Button, Icon, useUniqueId } from "../ui";
import { ModelPicker } from "./ModelPicker";

interface Props {
  model: ModelName | null;
  /** What applies when no model is chosen. */
  fallback: string;
  child?: number;
}

export function ModelButton({ model, fallback, child }: Props) {
  const [open, setOpen] = useState(false);
  const id = useUniqueId();
  if (!useShell().trusted) {
    return (
      <p class="row">
        <span class="muted">Model</span>
        <span class="truncate">{model?.name ?? fallback}</span>
      </p>
    );
  }
  return (
    <div class="row model-button">
      <label for={id} class="muted">
        Model
      </label>
      <Button
        id={id}
        small={child !== undefined}
        aria-haspopup="dialog"
        aria-describedby={`${id}-name`}
        onClick={() => setOpen(true)}
      >
        <span id={`${id}-name`} class="truncate">
          {model?.name ?? fallback}
          {model?.ownEndpoint && " · own endpoint"}
          {model?.batch && " · batch"}
        </span>
        <Icon name="down" />
      </Button>
      {open && <ModelPicker fallback={fallback} child={child} onClose={() => setOpen(false)} />}
    </div>
  );
}
