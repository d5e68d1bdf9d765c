// What the supervisor of `zoneline dev` and its runners tell each other. A runner is a process that holds one version
// of the project's code. It answers once when it has loaded that code, and then once for each order.

import type { Places } from "../../server/development.js";
import type { Flags } from "../settings.js";

export interface DevFlags extends Pick<Flags, "config" | "port" | "opsPort" | "database"> {
  readonly logLevel: string;
}

/** How long a runner has to save and stop before it is killed, as one that is stuck in a loop must be. */
export const STOP_WAIT_MS = 10_000;

export interface Urls {
  readonly url: string;
  readonly opsUrl: string;
}

export type Order =
  | { readonly kind: "start"; readonly secret: Uint8Array; readonly places: Places; readonly last: Urls | undefined }
  | { readonly kind: "stop" }
  /** Opens a room of each level, in memory. The runner is of no other use afterwards. */
  | { readonly kind: "try" };

/** What a game threw in a trial. `description` adds its file and line. */
export interface Thrown {
  readonly message: string;
  readonly description: string;
}

export type Answer =
  | { readonly kind: "loaded" }
  | ({ readonly kind: "listening" } & Urls)
  | { readonly kind: "stopped"; readonly places: Places }
  | { readonly kind: "tried"; readonly thrown: readonly Thrown[] }
  | { readonly kind: "failed"; readonly problem: string };
