import { useEffect, useLayoutEffect } from "preact/hooks";
import { useRequest, useSlice } from "../bridge";
import { useBridge } from "../bridge/context";

const PATIENCE_MS = 3000;

interface Output {
  data?: Record<string, unknown>;
}

/** The part of a JupyterLab cell's outputs that is used here. */
interface Outputs {
  length: number;
  get(index: number): { data: Record<string, unknown>; toJSON(): Output };
  set(index: number, output: Output): void;
}

interface HostedModel {
  widget_manager?: { context?: { model?: { cells?: Iterable<{ outputs?: Outputs }> } } };
}

/** The notebook's copies of the snapshot that are not of this version. Other hosts give none. */
function staleCopies(model: HostedModel, marker: string, version: number) {
  const found: [Outputs, number][] = [];
  for (const { outputs } of model.widget_manager?.context?.model?.cells ?? []) {
    for (let at = 0; outputs && at < outputs.length; at++) {
      const html = String(outputs.get(at).data["text/html"] ?? "");
      const opening = `<div class="${marker} snapshot-version-`;
      if (html.startsWith(opening) && Number.parseInt(html.slice(opening.length), 10) < version) {
        found.push([outputs, at]);
      }
    }
  }
  return found;
}

/** Looks after the builder's static snapshot, a second output that the notebook saves. */
export function Snapshot() {
  const { marker, version } = useSlice("snapshot");
  const model = useBridge().connection.model as HostedModel;
  const request = useRequest();

  // It is hidden for as long as a kernel answers.
  useLayoutEffect(() => {
    const style = document.head.appendChild(document.createElement("style"));
    const rule = `.${marker}, .jp-OutputArea-child:has(> * > .${marker}) { display: none !important }`;
    style.textContent = rule;
    // A view can also be drawn from state saved in the notebook, and then nothing answers.
    const givingUp = setTimeout(() => style.replaceChildren(), PATIENCE_MS);
    request("snapshot.ping").then(
      () => {
        clearTimeout(givingUp);
        style.textContent = rule;
      },
      () => {},
    );
    return () => style.remove();
  }, [marker, request]);

  // A reloaded page has forgotten which output the kernel's updates are for.
  useEffect(() => {
    if (!staleCopies(model, marker, version).length) return;
    request("snapshot.html").then(
      (html) => {
        for (const [outputs, at] of staleCopies(model, marker, version)) {
          const output = outputs.get(at).toJSON();
          outputs.set(at, { ...output, data: { ...output.data, "text/html": html } });
        }
      },
      () => {},
    );
  }, [model, marker, version, request]);
  return null;
}
