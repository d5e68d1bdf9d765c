// Both servers' players are bare WebSockets, since their CPU is taken from the servers' two cores.

import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { fromBinary, type MessageInitShape } from "@bufbuild/protobuf";
import { WebSocket } from "ws";
import { ClientPacketSchema, ServerFrameSchema } from "../../../src/gen/zoneline/v1/packets_pb.js";
import { seededRandom } from "../../../src/runtime/random.js";
import { encode, packet } from "../../../src/transport/packets.js";
import { PLAYERS, TELLER } from "./workload.js";

const WARM_UP_MS = 2500;
const JOINING_AT_ONCE = 99;

interface Trader {
  send(request: number): void;
  close(): void;
}

type Answered = (ok: boolean) => void;
type Connect = (url: string, player: number, answered: Answered) => Promise<Trader>;

export const connectPlain: Connect = async (url, player, answered) => {
  const socket = new WebSocket(url).on("message", () => answered(true));
  await once(socket, "open");
  return { send: (request) => socket.send(Int32Array.of(player, request)), close: () => socket.terminate() };
};

function clientPacket(kind: MessageInitShape<typeof ClientPacketSchema>["kind"]): Uint8Array {
  return encode(ClientPacketSchema, { kind });
}

const { handler, input, output } = TELLER;
const CONFIRMED = packet({ case: "game", value: { handler, payload: encode(output, { value: true }) } });
const requests = new Map<number, Uint8Array>();

function requestPacket(value: number): Uint8Array {
  const bytes =
    requests.get(value) ?? clientPacket({ case: "game", value: { handler, payload: encode(input, { value }) } });
  requests.set(value, bytes);
  return bytes;
}

/** A player whose seat is on another node is redirected there, with a ticket. */
export const connectZone = (url: string, player: number, answered: Answered, ticket = ""): Promise<Trader> =>
  new Promise((resolve, reject) => {
    const socket = new WebSocket(url);
    const trader: Trader = { send: (request) => socket.send(requestPacket(request)), close: () => socket.terminate() };
    socket.on("close", (code) => reject(new Error(`a player was closed with ${code} before they had joined`)));
    socket.on("open", () => {
      socket.send(clientPacket({ case: "hello", value: { token: `p${player}`, ticket } }));
      if (!ticket) socket.send(clientPacket({ case: "join", value: { levelType: 1 } }));
    });
    socket.on("message", (frame: Buffer) => {
      if (frame.equals(CONFIRMED)) return answered(true);
      for (const { kind } of fromBinary(ServerFrameSchema, frame).packets) {
        if (kind.case === "game") answered(fromBinary(output, kind.value.payload).value);
        else if (kind.case === "joined") resolve(trader);
        else if (kind.case === "redirect") resolve(connectZone(kind.value.url, player, answered, kind.value.ticket));
        else if (kind.case === "refused") throw new Error(`a player was refused: ${JSON.stringify(kind.value)}`);
      }
    });
  });

/** Each player puts a coin in a bank, takes it out again, and goes on to another. Gives the transfers confirmed a second. */
export async function trade(
  connect: Connect,
  urls: string[],
  banks: number,
  seconds: number,
  stop: () => Promise<unknown>,
): Promise<number> {
  const random = seededRandom(1);
  const players: { trader: Trader; next(): void }[] = [];
  const counts = { confirmed: 0, refused: 0 };
  const add = async (player: number): Promise<void> => {
    let request = 0;
    const next = (): void => {
      request = request > 0 ? -request : 1 + Math.floor(random() * banks);
      trader.send(request);
    };
    const trader = await connect(urls[player % urls.length] as string, player, (ok) => {
      counts[ok ? "confirmed" : "refused"]++;
      next();
    });
    players.push({ trader, next });
  };
  for (let first = 1; first <= PLAYERS; first += JOINING_AT_ONCE) {
    await Promise.all(Array.from({ length: JOINING_AT_ONCE }, (_, at) => add(first + at)));
  }
  for (const { next } of players) next();
  await sleep(WARM_UP_MS);
  const [before, startMs] = [counts.confirmed, performance.now()];
  await sleep(seconds * 1000);
  const rate = ((counts.confirmed - before) * 1000) / (performance.now() - startMs);
  if (counts.refused > 0) throw new Error(`${counts.refused} transfers were refused`);
  await stop();
  for (const { trader } of players) trader.close();
  return rate;
}
