import { useQuery } from "../bridge";
import { useShell } from "../shell/state";
import { Drawer, Notice, Progress } from "../ui";

export function PromptPreview({ onClose }: { onClose: () => void }) {
  const { row } = useShell();
  const { data, error } = useQuery("single.prompt");
  return (
    <Drawer title="Prompt preview" wide onClose={onClose}>
      {error && <Notice tone="bad">{error}</Notice>}
      {!data && !error && <Progress label="Building the prompt…" />}
      {data?.whyNotExact && <Notice>The row's values are left out. {data.whyNotExact}</Notice>}
      {data?.whyNotExact === null && (
        <p class="muted">What the model is sent for row {row + 1}. Previewing sends nothing.</p>
      )}
      {data?.messages.map(({ role, content }, position) => (
        <div key={position} class="field">
          <span class="speaker">{role.charAt(0).toUpperCase() + role.slice(1)}</span>
          <pre class="editor-part">{content}</pre>
        </div>
      ))}
    </Drawer>
  );
}
