import { WebSocket } from "k6/websockets";
import type { Cancel, Clock, Socket } from "../../client/index.js";

const open = 1;
const abnormalClosure = 1006;

export const clock: Clock = {
  now: () => Date.now(),
  after(delayMs: number, callback: () => void): Cancel {
    const timer = setTimeout(callback, delayMs);
    return () => clearTimeout(timer);
  },
};

/** k6's WebSocket, made to act like the standard one. */
export class K6Socket implements Socket {
  binaryType = "arraybuffer";
  readonly #socket: WebSocket;
  #error = "";

  constructor(url: string) {
    this.#socket = new WebSocket(url);
    this.#socket.binaryType = this.binaryType;
    this.#socket.addEventListener("error", (event: { error: string }) => {
      this.#error = event.error;
    });
  }

  send(data: Uint8Array<ArrayBuffer>): void {
    // k6 throws where the standard drops the message.
    if (this.#socket.readyState === open) this.#socket.send(data.slice().buffer);
  }

  close(code: number): void {
    this.#socket.close(code);
  }

  addEventListener(type: string, listener: (event: { data: unknown; message: string; code: number }) => void): void {
    this.#socket.addEventListener(type, ({ data, code }: { data: unknown; code?: number }) => {
      // In k6 1.2 the close code shows only in the text of the error before it.
      const codeInText = type === "close" ? /close (\d{4})/.exec(this.#error)?.[1] : undefined;
      listener({ data, message: this.#error, code: code ?? Number(codeInText ?? abnormalClosure) });
    });
  }
}
