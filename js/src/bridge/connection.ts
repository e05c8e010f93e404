import type { Requests } from "./protocol";

/** The part of anywidget's model that the widget uses. */
export interface Model {
  get(key: string): unknown;
  on(event: string, callback: (message: never) => void): void;
  off(event: string, callback: (message: never) => void): void;
  send(content: unknown, callbacks?: undefined, buffers?: ArrayBuffer[]): void;
}

export type Method = keyof Requests;
export type Params<M extends Method> = Requests[M]["params"];
export type Result<M extends Method> = Requests[M]["reply"];

/** The params may be left out only when none is required. */
export type Arguments<M extends Method, Last = ArrayBuffer[]> =
  Record<string, never> extends Params<M>
    ? [params?: Params<M>, last?: Last]
    : [params: Params<M>, last?: Last];

/** One of these methods with its own params, for a function that passes a request on. */
export type Call<M extends Method = Method> = { [K in M]: [method: K, params: Params<K>] }[M];

interface Reply {
  id: string;
  result?: unknown;
  /** Requests that Python never received. It ignores one that arrives twice. */
  missing?: string[];
  error?: { message: string; field: string };
}

interface Waiting {
  since: number;
  send(): void;
  resolve(result: unknown): void;
  reject(error: Error): void;
}

export class RequestError extends Error {
  constructor(
    message: string,
    readonly field = "",
  ) {
    super(message);
  }
}

/** "silent": the kernel owes an answer. "lost": the host says that the kernel is gone. */
export type Health = "fine" | "silent" | "lost";

const REMINDER_MS = 1000;
const SILENCE_MS = 6000;
const LOSS_EVENTS = ["comm_live_update", "comm:close"];

/** One view's requests to Python. Every view hears every reply, so ids are unique to a view. */
export class Connection {
  onHealth: (health: Health) => void = () => {};

  private readonly prefix = Math.random().toString(36).slice(2);
  private readonly waiting = new Map<string, Waiting>();
  private readonly reminder = setInterval(() => this.remind(), REMINDER_MS);
  private sent = 0;
  private health: Health = "fine";
  private unansweredSince: number | undefined;

  constructor(readonly model: Model) {
    model.on("msg:custom", this.receive);
    for (const event of LOSS_EVENTS) model.on(event, this.lose);
  }

  request = <M extends Method>(method: M, ...[params, buffers]: Arguments<M>): Promise<Result<M>> =>
    new Promise((resolve, reject) => {
      const id = `${this.prefix}-${++this.sent}`;
      const send = () => this.send({ id, method, params: params ?? {} }, buffers);
      this.waiting.set(id, {
        since: Date.now(),
        send,
        resolve: resolve as Waiting["resolve"],
        reject,
      });
      send();
    });

  close(): void {
    clearInterval(this.reminder);
    this.model.off("msg:custom", this.receive);
    for (const event of LOSS_EVENTS) this.model.off(event, this.lose);
  }

  private send(message: unknown, buffers?: ArrayBuffer[]): void {
    this.unansweredSince ??= Date.now();
    try {
      this.model.send(message, undefined, buffers);
    } catch {
      this.setHealth("lost");
    }
  }

  private receive = ({ id, result, error, missing = [] }: Reply): void => {
    this.unansweredSince = undefined;
    this.setHealth("fine");
    for (const lost of missing) this.waiting.get(lost)?.send();
    const waiting = this.waiting.get(id);
    this.waiting.delete(id);
    if (error) waiting?.reject(new RequestError(error.message, error.field));
    else waiting?.resolve(result);
  };

  /** Jupyter sends the same event when a connection comes back, so ask: an answer undoes it. */
  private lose = (): void => {
    this.setHealth("lost");
    this.send({ waiting: [] });
  };

  private remind(): void {
    if (this.unansweredSince !== undefined) {
      const silence = Date.now() - this.unansweredSince;
      if (silence > SILENCE_MS && this.health === "fine") this.setHealth("silent");
      // One reminder is enough while a busy kernel queues them.
      if (silence > 2 * REMINDER_MS) return;
    }
    const late = [...this.waiting].filter(([, { since }]) => Date.now() - since >= REMINDER_MS);
    if (late.length) this.send({ waiting: late.map(([id]) => id) });
  }

  private setHealth(health: Health): void {
    if (health === this.health) return;
    this.health = health;
    this.onHealth(health);
  }
}
