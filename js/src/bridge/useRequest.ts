import { useCallback, useState } from "preact/hooks";
import type { Arguments, Method, Result } from "./connection";
import { useBridge } from "./context";

/** A request whose promise rejects with Python's error. */
export function useRequest() {
  return useBridge().connection.request;
}

/** A request whose error goes to the widget's banner. */
export function useSend() {
  const { connection, report } = useBridge();
  return useCallback(
    <M extends Method>(method: M, ...rest: Arguments<M>): Promise<unknown> =>
      connection.request(method, ...rest).catch(report),
    [connection, report],
  );
}

/** A request behind a button, with its progress and error to show beside it. */
export function useAction<M extends Method>(method: M) {
  const request = useRequest();
  const [status, setStatus] = useState<{ busy: boolean; error?: string }>({ busy: false });
  async function run(...rest: Arguments<M>): Promise<Result<M> | undefined> {
    setStatus({ busy: true });
    try {
      const result = await request(method, ...rest);
      setStatus({ busy: false });
      return result;
    } catch (error) {
      setStatus({ busy: false, error: (error as Error).message });
      return undefined;
    }
  }
  return { run, ...status, clear: () => setStatus({ busy: false }) };
}
