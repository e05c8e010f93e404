import { useLayoutEffect, useMemo, useState } from "preact/hooks";
import type { Arguments, Method, Result } from "./connection";
import { Latest } from "./latest";
import { useRequest } from "./useRequest";

export interface Query<T> {
  /** The last answer, which stays while the next is on its way. */
  data: T | undefined;
  error: string | undefined;
  loading: boolean;
}

/** Fetches again whenever `params` or `version` differ as JSON. A null method fetches nothing. */
export function useQuery<M extends Method>(
  method: M | null,
  ...[params, version]: Arguments<M, unknown>
): Query<Result<M>> {
  const request = useRequest();
  const queue = useMemo(() => new Latest(), []);
  const key = JSON.stringify([method, params, version]);
  const [answer, setAnswer] = useState<{ key?: string; data?: Result<M>; error?: string }>({});
  useLayoutEffect(() => {
    if (method === null) return;
    queue.run(() =>
      request(method, ...([params] as Arguments<M>)).then(
        (data) => setAnswer({ key, data }),
        (error: Error) => setAnswer({ key, error: error.message }),
      ),
    );
  }, [key]);
  if (method === null) return { data: undefined, error: undefined, loading: false };
  return { data: answer.data, error: answer.error, loading: answer.key !== key };
}
