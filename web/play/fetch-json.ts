import { toast } from "./toast.js";

const ANSWER_MS = 15_000;
const RETRY_MS = 2000;

/** Asks until it gets an answer, and tells the person meanwhile. Undefined if `signal` gives up first. */
export async function fetchJson<Body>(path: string, what: string, signal?: AbortSignal): Promise<Body | undefined> {
  while (!signal?.aborted) {
    try {
      const response = await fetch(path, { signal: AbortSignal.timeout(ANSWER_MS) });
      if (!response.ok) throw new Error(response.statusText);
      return await response.json();
    } catch {
      if (!signal?.aborted) toast(`${what} did not load. Trying again…`);
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  }
  return undefined;
}
