import "./data-tabs.css";
import { useSlice } from "../bridge";
import { LiveSimulation } from "./LiveSimulation";
import { SimulationOutcome } from "./SimulationOutcome";
import { SimulationSetup } from "./SimulationSetup";

export function SimulationTab() {
  const simulation = useSlice("simulation");
  return (
    <div class="stack">
      {simulation.phase === "idle" ? (
        <>
          <SimulationSetup agentFunction={simulation.function} />
          <SimulationOutcome finished={simulation.finished} />
        </>
      ) : (
        <LiveSimulation simulation={simulation} />
      )}
    </div>
  );
}
