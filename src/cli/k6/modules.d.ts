// The part of k6's API that the script uses. Its own types declare globals that clash with Node's.

declare module "k6/data" {
  export const SharedArray: new <Item>(name: string, load: () => Item[]) => readonly Item[];
}

declare module "k6/execution" {
  const execution: { scenario: { startTime: number }; vu: { idInTest: number } };
  export default execution;
}

declare module "k6/metrics" {
  export class Counter {
    constructor(name: string);
    add(count: number, tags?: Record<string, string>): void;
  }
  export class Trend {
    constructor(name: string, isTime: boolean);
    add(value: number): void;
  }
}

declare module "k6/websockets" {
  export class WebSocket {
    constructor(url: string);
    binaryType: string;
    readonly readyState: number;
    send(data: ArrayBuffer): void;
    close(code: number): void;
    addEventListener(type: string, listener: (event: { data: unknown; error: string; code?: number }) => void): void;
  }
}
