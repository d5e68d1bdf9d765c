/** The objects that a client gets at the full rate, however far they are. */
export class Focus {
  /** The same for equal lists, so that neighbours who all focus on one boss can still share a frame. */
  readonly key: string;

  constructor(readonly ids: ReadonlySet<bigint>) {
    this.key = [...ids].map(String).sort().join();
  }
}

export function isSameFocus(a: Focus | undefined, b: Focus | undefined): boolean {
  return a === b || a?.key === b?.key;
}
