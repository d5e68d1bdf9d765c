import { randomUUID } from "node:crypto";
import { setTimeout as delay } from "node:timers/promises";
import { WebSocket } from "ws";
import { Walker } from "../../src/cli/bots/walker.js";
import { mintToken } from "../../src/cli/mint.js";
import { ChatScope, createZoneClient, LevelType, type ZoneClient } from "../../src/client/node.js";
import { systemClock } from "../../src/client/platform.js";
import { field } from "../../src/games/messages.js";

const GAIT = { speedCmPerSecond: 500, movesPerSecond: 2, roamCm: 1500 };
const MEAN_PAUSE_MS = 3000;

export interface Target {
  readonly url: string;
  readonly secret: string;
}

interface Login {
  readonly account: string;
  readonly client: ZoneClient;
  /** Ends the link with no goodbye. */
  cut(): void;
}

function logIn({ url, secret }: Target, account: string): Login {
  let socket: WebSocket | undefined;
  class Cuttable extends WebSocket {
    constructor(address: string) {
      super(address);
      socket = this;
    }
  }
  const token = (): Promise<string> => mintToken({ secret, account, ttlSeconds: 300 });
  const client = createZoneClient({ url, token, WebSocket: Cuttable });
  const walker = new Walker(client, GAIT, systemClock, () => undefined);
  walker.wander();
  client.on("closed", () => walker.stop());
  void client.connect();
  void client.join({ level: LevelType.BASE });
  return { account, client, cut: (): void => socket?.terminate() };
}

const below = (limit: number): number => Math.floor(Math.random() * limit);

/** Each is as likely as any other. One that returns an account has ended its login, and that account logs in next. */
const ACTS: readonly ((login: Login) => unknown)[] = [
  ({ client }) => client.join({ level: LevelType.BASE }),
  ({ client }) => client.join({ level: LevelType.BASE, channel: below(50) }),
  ({ client }) => client.join({ level: LevelType.BASE, party: { key: randomUUID(), size: 3 } }),
  ({ client }) => client.join({ level: LevelType.TEST, instanceKey: below(2) ? randomUUID() : undefined }),
  ({ client }) => client.join({ level: LevelType.VIRUS_WAR }),
  ({ client }) => client.leave().then(() => client.join({ level: LevelType.BASE })),
  ({ client }) => client.chat(randomUUID(), below(100) ? ChatScope.CHANNEL : ChatScope.WORLD),
  ({ client }) => client.listChannels(LevelType.BASE),
  ({ client }) =>
    client
      .game({ input: field.FieldRequestSchema, output: field.FieldEventSchema, levels: [LevelType.BASE] })
      .send({ kind: { case: "cast", value: {} } }),
  ({ cut }) => cut(),
  ({ account }) => account,
  ({ client }) => {
    void client.close();
    return randomUUID();
  },
  ({ client, cut }) => {
    cut();
    void client.close();
    return randomUUID();
  },
];

/** One player's place in the crowd, until `signal`. Accounts never come back, so what is kept for each one adds up. */
export async function churn(target: Target, signal: AbortSignal): Promise<void> {
  const pause = (): Promise<boolean> => delay(below(2 * MEAN_PAUSE_MS), true, { signal }).catch(() => false);
  await pause();
  let login = logIn(target, randomUUID());
  let replaced: Login | undefined;
  while (await pause()) {
    // A login that was between links when its account logged in again would otherwise come back and take it over.
    void replaced?.client.close();
    const next = login.client.status === "closed" ? login.account : ACTS[below(ACTS.length)]?.(login);
    if (typeof next === "string") [replaced, login] = [login, logIn(target, next)];
  }
  await Promise.all([login.client.close(), replaced?.client.close()]);
}
