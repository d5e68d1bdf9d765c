import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";

/** For where port 0 will not do: Redis takes it to mean no TCP at all, and a node must know its public URL. */
export async function freePort(): Promise<number> {
  const scout = createServer().listen(0, "127.0.0.1");
  await once(scout, "listening");
  const { port } = scout.address() as AddressInfo;
  await once(scout.close(), "close");
  return port;
}
