import { randomInt } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:net";

/** Below the range that systems hand out by themselves, so that none is given away before its server has started. */
const PORTS = { first: 20_000, count: 12_000 };

/** Random, so that test processes which run side by side are unlikely to try the same ports. */
let turn = randomInt(PORTS.count);

/** For where port 0 will not do: Redis takes it to mean no TCP at all, and a node must know its public URL. */
export async function freePort(): Promise<number> {
  const port = PORTS.first + (turn++ % PORTS.count);
  const scout = createServer().listen(port, "127.0.0.1");
  try {
    await once(scout, "listening");
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "EADDRINUSE") return freePort();
    throw error;
  }
  await once(scout.close(), "close");
  return port;
}
