import type { SimulationInput } from "../bridge";
import { useShell } from "../shell/state";
import { Segmented, TextField } from "../ui";
import type { FaultAt } from "./simulation";

interface Props {
  setup: SimulationInput;
  agentFunction: string | null;
  faultAt: FaultAt;
  onChange: (changes: Partial<SimulationInput>) => void;
}

export function AgentFields({ setup, agentFunction, faultAt, onChange }: Props) {
  const { trusted } = useShell();
  const prompted = setup.agent === "prompt";
  const aboutFunction = agentFunction ? (
    <>
      <code>{agentFunction}</code>, as last defined in the notebook, answers each customer.
    </>
  ) : (
    <>
      Pass a function from the messages so far to the reply: <code>cw.Builder(agent=my_agent)</code>
    </>
  );
  return (
    <>
      {(trusted || agentFunction) && (
        <Segmented
          label="Agent"
          value={setup.agent}
          options={[
            { value: "prompt", label: "Prompt and model" },
            { value: "function", label: "Notebook function" },
          ]}
          hint={prompted ? undefined : aboutFunction}
          error={faultAt("agent")}
          onChange={(agent) => onChange({ agent })}
        />
      )}
      <TextField
        label="System prompt"
        rows={3}
        placeholder={prompted ? "You are the support agent of an online shop…" : "Optional"}
        hint={
          prompted ? undefined : "Judges read it as agent_prompt. The function is not given it."
        }
        error={faultAt("prompt")}
        value={setup.prompt}
        onChange={(prompt) => onChange({ prompt })}
      />
      {prompted && trusted && (
        <TextField
          label="Agent answers with"
          placeholder="The customers' model, or another such as openai:NAME"
          error={faultAt("agentModel")}
          value={setup.agentModel}
          onChange={(agentModel) => onChange({ agentModel })}
        />
      )}
    </>
  );
}
