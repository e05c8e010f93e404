import { type Call, useSend } from "../bridge";

/** Sends a request that filters the table, and brings the table into view: it may be far below. */
export function useShowRows() {
  const send = useSend();
  return async (event: Event, ...[method, params]: Call<"views.pick" | "rows.set_filter">) => {
    const results = (event.currentTarget as Element).closest(".results");
    await send(method, params);
    results?.querySelector(".results-filters")?.scrollIntoView({ block: "nearest" });
  };
}
