import type { Changes } from "./scratch.js";

/** The slots of some waiting objects that clients are brought up to date on in a tick. */
export class Picks {
  /** Made by the first client that needs them. */
  steps: Changes | undefined;
  absolute: Changes | undefined;

  constructor(
    /** Those that the clients have as they were at the last tick. */
    readonly stepped: number[] = [],
    /** Those that they may have in any version. */
    readonly uncertain: number[] = [],
  ) {}
}
