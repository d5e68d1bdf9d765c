import type { Arguments, Calls, Handlers, Result } from "./calls.js";
import type { Directory } from "./directory.js";
import { type Envelope, Streams } from "./streams.js";

type Message =
  | { readonly name: keyof Calls; readonly level?: string; readonly call: object; readonly id?: number }
  | { readonly answers: number; readonly result?: unknown };

/** Finds the handlers for a call: those of `level` if the call names one, and otherwise the node's own. */
export type Router = (name: keyof Calls, level: string | undefined) => Partial<Handlers<Calls>> | undefined;

/** Calls between nodes, until `View.era` changes. A call resolves with undefined if its node dies or this is closed. */
export class Rpc {
  readonly streams: Streams;
  private readonly waiting = new Map<number, { node: string; resolve: (result: unknown) => void }>();
  private calls = 0;
  private closed = false;

  constructor(
    directory: Directory,
    self: string,
    readonly era: number,
    private readonly route: Router,
    private readonly onError: (error: unknown) => void,
  ) {
    this.streams = new Streams(directory, self, era, (from, body) => this.deliver(from, JSON.parse(body) as Message));
  }

  call<Name extends keyof Calls>(
    node: string,
    name: Name,
    call: Arguments<Name>,
    level?: string,
  ): Promise<Result<Name>> {
    if (this.closed || this.streams.isDead(node)) return Promise.resolve(undefined);
    return new Promise((resolve) => {
      const id = ++this.calls;
      this.waiting.set(id, { node, resolve: resolve as (result: unknown) => void });
      this.post(node, { name, level, call, id });
    });
  }

  /** A call that wants no answer. */
  tell<Name extends keyof Calls>(node: string, name: Name, call: Arguments<Name>, level?: string): void {
    this.post(node, { name, level, call });
  }

  receive(envelope: Envelope): void {
    if (!this.closed) this.streams.receive(envelope);
  }

  markDead(node: string): void {
    this.streams.markDead(node);
    for (const [id, waiter] of this.waiting) if (waiter.node === node) this.answer(id, undefined);
  }

  close(): void {
    this.closed = true;
    for (const id of this.waiting.keys()) this.answer(id, undefined);
  }

  private post(node: string, message: Message): void {
    if (!this.closed) this.streams.send(node, JSON.stringify(message));
  }

  private answer(id: number, result: unknown): void {
    this.waiting.get(id)?.resolve(result);
    this.waiting.delete(id);
  }

  private deliver(from: string, message: Message): void {
    if (this.closed) return;
    if ("answers" in message) this.answer(message.answers, message.result);
    else void this.handle(from, message);
  }

  /** A handler starts at once, so that calls take effect in the order that they were made. */
  private async handle(from: string, { name, level, call, id }: Extract<Message, { name: string }>): Promise<void> {
    let result: unknown;
    try {
      result = await this.route(name, level)?.[name]?.(call as never, from);
    } catch (error) {
      this.onError(error);
    }
    if (id !== undefined) this.post(from, { answers: id, result });
  }
}
