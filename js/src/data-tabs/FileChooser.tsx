import "./data-tabs.css";
import type { ComponentChildren } from "preact";
import { useRef, useState } from "preact/hooks";
import { useShell } from "../shell/state";
import { Button, counted, Notice, Progress, TextField } from "../ui";
import type { useFile } from "./useFile";

interface Props {
  label: string;
  placeholder: string;
  /** What can be loaded, shown until something is. */
  formats: string;
  /** Shown beside the name of the file in use. */
  children?: ComponentChildren;
  file: ReturnType<typeof useFile>;
  /** Buttons that would settle the file's error. */
  answers?: ComponentChildren;
}

export function FileChooser({ label, placeholder, formats, file, answers, children }: Props) {
  const shell = useShell();
  const [path, setPath] = useState("");
  const picker = useRef<HTMLInputElement>(null);
  const load = () => file.load(path);

  async function onPicked(event: Event) {
    const input = event.currentTarget as HTMLInputElement;
    const picked = input.files?.[0];
    if (!picked) return;
    setPath("");
    await file.upload(picked);
    input.value = ""; // Or picking the same file again would do nothing.
  }

  return (
    <div class="stack tight">
      <div class={shell.trusted ? "file-chooser" : "row"}>
        {shell.trusted && (
          <>
            <TextField
              label={label}
              hideLabel
              placeholder={shell.label ? "Path of another file" : placeholder}
              value={path}
              onChange={setPath}
              onEnter={load}
            />
            <Button onClick={load}>Load</Button>
          </>
        )}
        <Button icon="upload" onClick={() => picker.current?.click()}>
          Upload
        </Button>
        <input ref={picker} type="file" hidden onChange={onPicked} />
      </div>
      {shell.label || (file.error && shell.rows) ? (
        <div class="row spread wrap">
          <p class="note">
            Showing <b class="label">{shell.label || "the data passed in"}</b>,{" "}
            {counted(shell.rows, "row")}
          </p>
          {children}
        </div>
      ) : (
        !shell.rows && <p class="note">{formats}</p>
      )}
      {file.busy && <Progress {...file.busy} />}
      {file.error && (
        <Notice tone={answers ? "warn" : "bad"} action={answers}>
          {file.error}
        </Notice>
      )}
    </div>
  );
}
