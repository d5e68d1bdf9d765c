import { z } from "zod";

const count = (value: number): z.ZodDefault<z.ZodInt> => z.int().min(1).default(value);

function rate(perSecond: number, burst: number) {
  return z.strictObject({ perSecond: z.number().positive().default(perSecond), burst: count(burst) }).prefault({});
}

export const limitsSchema = z.strictObject({
  maxConnections: count(20_000),
  maxMessageBytes: z
    .int()
    .min(1024)
    .max(2 ** 24)
    .default(16 * 1024),
  // A little over 300, so that a burst of 300 is fine straight after `hello` and `join`.
  packets: rate(150, 320),
  maxBacklogBytes: count(2 ** 20),
  readPauseMs: z.int().min(0).max(100).default(16),
  // Any less leaves a slow link too little time to answer a ping.
  deadLinkMs: z.int().min(3000).default(12_000),

  helloTimeoutMs: count(5000),
  loginTimeoutMs: count(15_000),
  maxPendingLogins: count(5000),
  maxPendingLoginsPerAddress: count(128),
  logins: rate(5, 200),
  resumeGraceMs: z.int().min(0).default(15_000),

  maxNameLength: count(64),
  maxChatLength: count(500),
  chat: rate(2, 10),
  levelChat: rate(20, 60),
  worldChat: rate(10, 30),
  channelLists: rate(10, 50),
  newChannels: rate(0.1, 20),

  maxGuestsPerAddress: count(512),
  guestLoginsPerAddress: rate(5, 1000),
  guestNewChannelsPerAddress: rate(1, 100),
  guestChatPerAddress: rate(50, 500),
  // Well under `worldChat`, so that one address cannot silence the others.
  guestWideChatPerAddress: rate(4, 20),

  // With up to a second for the save itself, a crash loses at most 5 s.
  saveIntervalMs: z.int().min(100).default(4000),
  shutdownDeadlineMs: count(25_000),
});

export type Limits = z.output<typeof limitsSchema>;

/** In code points, which is how people count more nearly than bytes or UTF-16 do. */
export function isTooLong(text: string, limit: number): boolean {
  return text.length > limit && [...text].length > limit;
}

export function truncate(text: string, limit: number): string {
  return isTooLong(text, limit) ? [...text].slice(0, limit).join("") : text;
}
