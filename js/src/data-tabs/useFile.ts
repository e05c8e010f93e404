import { useRef, useState } from "preact/hooks";
import { type Call, useRequest } from "../bridge";

// Colab drops any message of more than 1 MB, and sends bytes as base64, a third larger.
const PIECE_BYTES = 600_000;

export interface FileStatus {
  /** What is going on, while it is. */
  busy?: { label: string; done?: number; total?: number };
  error?: string;
}

/** Loads a file into one of Python's file tabs. Of two loads at once, the later one counts. */
export function useFile(area: "dataset" | "tracing") {
  const request = useRequest();
  const [status, setStatus] = useState<FileStatus>({});
  const latest = useRef(0);

  async function attempt(work: (show: (status: FileStatus) => boolean) => Promise<unknown>) {
    const mine = ++latest.current;
    function show(next: FileStatus) {
      if (mine === latest.current) setStatus(next);
      return mine === latest.current;
    }
    try {
      await work(show);
      show({});
    } catch (error) {
      show({ error: (error as Error).message });
    }
  }

  const ask = (...[method, params]: Call) =>
    attempt((show) => {
      show({ busy: { label: "Reading…" } });
      return request(method, params);
    });
  const load = (name: string) => ask(`${area}.load`, { name });

  const upload = (file: File) =>
    attempt(async (show) => {
      const { name, size } = file;
      const upload = Math.random().toString(36).slice(2);
      for (let offset = 0; offset < size; offset += PIECE_BYTES) {
        if (!show({ busy: { label: `Uploading ${name}…`, done: offset, total: size } })) return;
        const piece = await file.slice(offset, offset + PIECE_BYTES).arrayBuffer();
        await request(`${area}.receive`, { upload, size, offset }, [piece]);
      }
      if (show({ busy: { label: "Reading…" } })) {
        await request(`${area}.load`, { name, upload, size });
      }
    });

  return { ...status, ask, load, upload };
}
