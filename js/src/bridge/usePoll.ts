import { useEffect } from "preact/hooks";
import type { Method } from "./connection";
import { useRequest } from "./useRequest";

/** Repeats a request while `active`. Some hosts deliver a thread's updates only when asked. */
export function usePoll(
  method: Extract<Method, `${string}.poll`>,
  active: boolean,
  pauseMs = 250,
): void {
  const request = useRequest();
  useEffect(() => {
    if (!active) return;
    let stopped = false;
    const poll = () => {
      if (!stopped) request(method).then(again, again);
    };
    const again = () => setTimeout(poll, pauseMs);
    again();
    return () => {
      stopped = true;
    };
  }, [request, method, active, pauseMs]);
}
