import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { type SimulationState, usePoll, useQuery, useSend } from "../bridge";
import { Button, Conversation, counted, Progress, Select } from "../ui";

export function LiveSimulation({ simulation }: { simulation: SimulationState }) {
  const { turns, setup } = simulation;
  const send = useSend();
  const [position, setPosition] = useState(0);
  // Shown at once: the request waits while a cell is running.
  const [cancelled, setCancelled] = useState(false);
  const chat = useRef<HTMLDivElement>(null);
  const { data } = useQuery("simulation.watch", { position }, turns[position]);
  usePoll("simulation.poll", true);
  useLayoutEffect(() => chat.current?.scrollTo(0, chat.current.scrollHeight), [data]);

  function cancel() {
    setCancelled(true);
    send("simulation.cancel");
  }
  const cancelling = cancelled || simulation.phase === "cancelling";
  const total = turns.reduce((sum, count) => sum + count, 0);
  const soFar = `Simulating ${counted(turns.length, "conversation")}: ${counted(total, "turn")} so far`;
  return (
    <>
      <div class="row">
        <div class="grow">
          {setup ? (
            <Progress label={setup[0]} done={setup[1]} total={setup[2]} />
          ) : (
            <Progress label={soFar} />
          )}
        </div>
        <Button busy={cancelling} onClick={cancel}>
          {cancelling ? "Cancelling…" : "Cancel simulation"}
        </Button>
      </div>
      <Select
        label="Watch"
        inline
        value={`${position}`}
        options={turns.map((count, at) => ({
          value: `${at}`,
          label: `${data?.names[at] ?? at + 1} (${counted(count, "turn")})`,
        }))}
        onChange={(at) => setPosition(Number(at))}
      />
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
      <div ref={chat} class="simulation-chat card" role="log" aria-label="Turns" tabIndex={0}>
        {data?.turns.length ? (
          <Conversation turns={data.turns} />
        ) : (
          <p class="muted">Waiting for the customer's first message.</p>
        )}
      </div>
    </>
  );
}
