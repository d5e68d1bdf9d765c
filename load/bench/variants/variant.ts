import type { Sample } from "../sample.js";

/** What a variant adds to one run. */
export interface Setup {
  /** Added to the server's settings, and to its one level's. */
  readonly settings?: object;
  readonly level?: object;
  readonly nodeArguments?: readonly string[];
  readonly variables?: NodeJS.ProcessEnv;
  readonly driverTask?: "avoid-pillars" | "request";
  /** Its work repeats this often, so the measured window is rounded up to a multiple of it. */
  readonly periodMs?: number;
  /** Called as the measured window opens. What it returns is called as it closes, for figures of the variant's own. */
  watch?(serverPid: number): () => Promise<Partial<Sample>>;
  stop?(): Promise<void>;
}

/**
 * The walk on Zoneline with one thing changed. Code that it needs inside the server, such as hooks or a game, goes in
 * `NAME.server.ts` in this folder, which is compiled to `.cache/variants/NAME.server.js`.
 */
export interface Variant {
  readonly title: string;
  readonly players: number;
  /** The variant that it is compared with, if not the plain walk of the same size. */
  readonly against?: string;
  /** In a full run. The default is 2, and one is enough where a tenth either way would decide nothing. */
  readonly rounds?: number;
  start(): Promise<Setup>;
}
