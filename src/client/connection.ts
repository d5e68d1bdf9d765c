import type { Events } from "./events.js";
import { type Incoming, Link, type Outgoing, type Traffic } from "./link.js";
import { type Closed, isFinal, messageOf } from "./outcome.js";
import type { Cancel, Platform } from "./platform.js";
import { CloseCode, type Redirect, type Welcome } from "./protocol.js";
import { startTimeout } from "./timeout.js";

export interface ConnectionOptions {
  /** A server's `ws://` or `wss://` address, or those of several nodes of one cluster. */
  url: string | readonly string[];
  name?: string;
  /** A function is called before every connection, so it can hand out a fresh token. It has 15 s to answer. */
  token?: string | (() => string | Promise<string>);
  gameVersion?: string;
  /** Tries in a row before the client gives up: 40 by default, which take about two minutes. 0 never reconnects. */
  maxReconnects?: number;
}

export type Status = "closed" | "connecting" | "connected" | "reconnecting" | "closing";

export interface ConnectionOwner {
  receive(packet: Incoming): void;
  /** The link has ended, so no answer will come on it. */
  interrupted(): void;
  /** The connection has begun to close, so every request made until now has failed. */
  stopping(cause: Closed): void;
  /** The connection has closed, and the player has no seat. */
  stopped(): void;
}

const protocolVersion = 1;
const firstBackoffMs = 250;
const longestBackoffMs = 4000;
/**
 * A link that ends sooner than this counts as a failed try, so the backoff grows if a server welcomes and then drops.
 */
const stableLinkMs = 5000;
const tokenWaitMs = 15_000;
const maxRedirects = 4;
const maxHelloRetries = 3;
const normalClosure = 1000;
const socketUrl = /^wss?:\/\/\S+$/i;
const secureUrl = /^wss:/i;

/** Keeps one player connected. When a link, which is one WebSocket, ends or is redirected, it opens the next. */
export class Connection {
  readonly traffic: Traffic = { frames: 0, bytes: 0 };
  readonly #options: ConnectionOptions;
  readonly #urls: readonly string[];
  readonly #platform: Platform;
  readonly #events: Events;
  readonly #owner: ConnectionOwner;
  #status: Status = "closed";
  #link: Link | undefined;
  #cancelDial: Cancel | undefined;
  #closing: Promise<void> = Promise.resolve();
  /** `open` was called during a close, and takes effect when the close is done. */
  #reopen = false;
  /** The addresses to try, next first. */
  #urlOrder: string[] = [];
  #resumeKey = "";
  #welcomedAtMs = 0;
  #failures = 0;
  #redirects = 0;
  #helloRetries = 0;
  #lastRequestId = 0;

  constructor(options: ConnectionOptions, platform: Platform, events: Events, owner: ConnectionOwner) {
    this.#urls = [options.url].flat();
    if (this.#urls.length === 0 || !this.#urls.every((url) => socketUrl.test(url))) {
      throw new TypeError(`url must be one or more ws:// or wss:// addresses, not ${JSON.stringify(options.url)}`);
    }
    this.#options = options;
    this.#platform = platform;
    this.#events = events;
    this.#owner = owner;
  }

  get status(): Status {
    return this.#reopen ? "connecting" : this.#status;
  }

  open(): void {
    if (this.#status === "closing") this.#reopen = true;
    if (this.#status !== "closed") return;
    this.#status = "connecting";
    this.#urlOrder = [...this.#urls];
    this.#resumeKey = "";
    this.#failures = this.#helloRetries = 0;
    this.#dialNext();
  }

  /** Never repeats, so an answer to an earlier link's request cannot pass for a new one's. */
  nextRequestId(): number {
    return ++this.#lastRequestId;
  }

  /** False if there is no link to send on. */
  send(packet: Outgoing): boolean {
    if (this.#status !== "connected") return false;
    this.#link?.send(packet);
    return true;
  }

  close(cause: Closed): Promise<void> {
    if (this.#status === "closed") return this.#closing;
    this.#reopen = false;
    this.#owner.stopping(cause);
    if (this.#status === "closing") return this.#closing;
    this.#status = "closing";
    this.#cancelDial?.();
    // The view is emptied later, never in this call, since a listener may close the client in the middle of a tick.
    this.#closing = Promise.resolve(this.#link?.close(normalClosure)).then(() => this.#stop(cause));
    return this.#closing;
  }

  #dialNext(): void {
    const [url = "", ...rest] = this.#urlOrder;
    this.#urlOrder = [...rest, url];
    this.#redirects = 0;
    void this.#dial(url, { resumeKey: this.#resumeKey });
  }

  async #dial(url: string, credentials: { resumeKey: string; ticket?: string }): Promise<void> {
    let cancelled = false;
    const cancelWait = startTimeout(this.#platform.clock, tokenWaitMs, () => {
      cancelled = true;
      this.#lost({ reason: "token_failed", detail: "no answer" });
    });
    this.#cancelDial = () => {
      cancelled = true;
      cancelWait();
    };
    const { name, token: source, gameVersion } = this.#options;
    let reason: Closed["reason"] = "token_failed";
    try {
      const token = await (typeof source === "function" ? source() : source);
      cancelWait();
      if (cancelled) return;
      reason = "unreachable";
      const value = { name, token, gameVersion, protocolVersion, readsAbsoluteRows: true, ...credentials };
      const hello: Outgoing = { case: "hello", value };
      this.#link = new Link(url, hello, this.#platform, {
        traffic: this.traffic,
        receive: (packet) => this.#receive(url, packet),
        lost: (cause) => this.#lost(cause),
      });
    } catch (error) {
      cancelWait();
      if (!cancelled) this.#lost({ reason, detail: messageOf(error) });
    }
  }

  #receive(url: string, packet: Incoming): void {
    if (packet.case === "redirect") {
      this.#follow(url, packet.value);
      return;
    }
    if (packet.case === "welcome") this.#welcomed(url, packet.value);
    if (packet.case === "joined" || packet.case === "queued" || packet.case === "refused") this.#redirects = 0;
    this.#owner.receive(packet);
  }

  #welcomed(url: string, { resumeKey }: Welcome): void {
    if (this.#status === "connecting") this.#failures = 0;
    this.#status = "connected";
    this.#resumeKey = resumeKey;
    this.#welcomedAtMs = this.#platform.clock.now();
    this.#urlOrder = [url, ...this.#urls.filter((other) => other !== url)];
  }

  #follow(from: string, { url, ticket }: Redirect): void {
    this.#redirects += 1;
    // The new node is sent the token, so a redirect from wss:// to ws:// would expose it.
    const allowed = socketUrl.test(url) && (secureUrl.test(url) || !secureUrl.test(from));
    if (!allowed || this.#redirects > maxRedirects) {
      const detail = allowed ? `more than ${maxRedirects} redirects in a row` : `from ${from} to ${url}`;
      void this.close({ reason: "bad_redirect", detail });
      return;
    }
    // After a welcome, the ticket identifies the player.
    // Before one, the redirect answers a resume, which needs its key.
    const resumeKey = this.#status === "connected" ? "" : this.#resumeKey;
    void this.#link?.close(CloseCode.REDIRECTED);
    this.#dropLink();
    void this.#dial(url, { resumeKey, ticket });
    this.#events.emit("redirecting", { url });
  }

  #lost(cause: Closed): void {
    this.#dropLink();
    const first = this.#status === "connecting";
    // The address works, but the game stalled before it could send `hello`, so the same one is tried again.
    if (first && cause.reason === "hello_timeout" && this.#helloRetries++ < maxHelloRetries) {
      this.#urlOrder.unshift(...this.#urlOrder.splice(-1));
      this.#dialNext();
      return;
    }
    this.#failures += 1;
    // A first connection tries each address once, so that the caller soon hears of a wrong one.
    const retries = first ? this.#urls.length - 1 : (this.#options.maxReconnects ?? 40);
    if (isFinal(cause) || this.#failures > retries) {
      this.#owner.stopping(cause);
      this.#stop(cause);
    } else if (first) this.#dialNext();
    else this.#backOff(cause);
  }

  #backOff(cause: Closed): void {
    const { clock, random } = this.#platform;
    const ceilingMs = Math.min(firstBackoffMs * 2 ** (this.#failures - 1), longestBackoffMs);
    const delayMs = Math.round((ceilingMs * (1 + random())) / 2);
    this.#cancelDial = clock.after(delayMs, () => this.#dialNext());
    this.#events.emit("reconnecting", { cause, attempt: this.#failures, delayMs });
  }

  #dropLink(): void {
    this.#link = undefined;
    if (this.#status !== "connected") return;
    this.#status = "reconnecting";
    if (this.#platform.clock.now() - this.#welcomedAtMs >= stableLinkMs) this.#failures = 0;
    this.#owner.interrupted();
  }

  #stop(cause: Closed): void {
    this.#link = undefined;
    this.#status = "closing";
    this.#owner.stopped();
    this.#status = "closed";
    if (!this.#reopen) this.#events.emit("closed", cause);
    else {
      this.#reopen = false;
      this.open();
    }
  }
}
