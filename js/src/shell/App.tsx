import "./shell.css";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useMemo, useState } from "preact/hooks";
import type { Connection, Health } from "../bridge/connection";
import { BridgeContext } from "../bridge/context";
import { Snapshot } from "../results/Snapshot";
import { Button, Notice } from "../ui";
import { Alerts } from "./Alerts";
import { Boundary } from "./Boundary";
import { DraftNotices } from "./DraftNotices";
import { KernelNotice } from "./KernelNotice";
import { Screen } from "./Screen";
import { useShell } from "./state";
import { ThemeContext, useHostTheme } from "./theme";

function Content({ health, alert }: { health: Health; alert: ComponentChildren }) {
  const { replaced } = useShell();
  return (
    <>
      <Alerts active={health !== "fine" || Boolean(alert)}>
        {!replaced && <KernelNotice health={health} />}
        {alert}
      </Alerts>
      <div class="shell-notices stack tight">
        {(replaced || health !== "lost") && <DraftNotices />}
      </div>
      <Boundary>{!replaced && <Screen dimmed={health === "lost"} />}</Boundary>
      <Snapshot />
    </>
  );
}

export function App({ connection, host }: { connection: Connection; host: HTMLElement }) {
  const theme = useHostTheme(host);
  const [error, report] = useState<Error | null>(null);
  const [health, setHealth] = useState<Health>("fine");
  const bridge = useMemo(() => ({ connection, report }), [connection]);
  useLayoutEffect(() => {
    connection.onHealth = setHealth;
  }, [connection]);
  const dismiss = (
    <Button small onClick={() => report(null)}>
      Dismiss
    </Button>
  );
  const alert = error && (
    <Notice tone="bad" action={dismiss}>
      {error.message}
    </Notice>
  );
  return (
    <BridgeContext.Provider value={bridge}>
      <ThemeContext.Provider value={theme}>
        <div class="app" data-theme={theme} tabIndex={-1}>
          <Content health={health} alert={alert} />
        </div>
      </ThemeContext.Provider>
    </BridgeContext.Provider>
  );
}
