import { useState } from "preact/hooks";
import { type RequestError, type SimulationInput, useQuery, useRequest, useSend } from "../bridge";
import { useModels } from "../model/state";
import { useShell } from "../shell/state";
import { Button, counted, Notice, Progress } from "../ui";
import { AgentFields } from "./AgentFields";
import { Scenarios } from "./Scenarios";

export function SimulationSetup({ agentFunction }: { agentFunction: string | null }) {
  const { data: form, error } = useQuery("simulation.form");
  const model = useModels();
  const { rows, trusted } = useShell();
  const request = useRequest();
  const send = useSend();
  const [edited, setEdited] = useState<SimulationInput>();
  const [fault, setFault] = useState<RequestError>();
  const [open, setOpen] = useState(rows === 0);
  if (error) return <Notice tone="bad">{error}</Notice>;
  if (!form) return <Progress label="Loading…" />;

  const setup = edited ?? form.setup;
  function change(changes: Partial<SimulationInput>) {
    const next = { ...setup, ...changes };
    setEdited(next);
    setFault(undefined);
    send("simulation.keep", { setup: next });
  }
  const start = () =>
    request("simulation.start", { setup }).catch((refusal: RequestError) => {
      setFault(refusal);
      setOpen(true);
    });
  const faultAt = (field: string) => (fault?.field === field ? fault.message : undefined);
  const hasField = Boolean(fault && fault.field.replace(/\..*/, "") in setup);
  const customer = model.chosen?.name ?? model.default ?? "local";

  return (
    <>
      <details open={open} onToggle={(event) => setOpen(event.currentTarget.open)}>
        <summary>
          <span class="label">Setup</span>{" "}
          <span class="muted">{counted(setup.scenarios.length, "scenario")}</span>
        </summary>
        <div class="simulation-setup stack">
          <AgentFields
            setup={setup}
            agentFunction={agentFunction}
            faultAt={faultAt}
            onChange={change}
          />
          <Scenarios
            scenarios={setup.scenarios}
            form={form}
            faultAt={faultAt}
            onChange={(scenarios) => change({ scenarios })}
          />
        </div>
      </details>
      {fault && !hasField && <Notice tone="bad">{fault.message}</Notice>}
      <div class="row">
        <Button variant={rows ? "plain" : "primary"} icon="play" onClick={start}>
          Simulate
        </Button>
        <p class="note">
          {customer.startsWith("local")
            ? `The embedded model plays the customers, on this machine.${trusted ? " To use another, set Model below." : ""}`
            : `${customer} plays the customers, and is sent the conversations.`}
        </p>
      </div>
    </>
  );
}
