// Checks every admin request's token and the size of its input, and logs the request.

import { createHash, timingSafeEqual } from "node:crypto";
import type { IncomingMessage } from "node:http";
import { Counter } from "prom-client";
import { z } from "zod";
import { type Rate, TokenBucket } from "../jobs/token-bucket.js";
import type { Sources } from "./census.js";
import { json, type Reply, type Route, type Routes } from "./http.js";
import { plainProblem } from "./input-problems.js";

const MAX_BODY_BYTES = 32 * 1024;

/** Limits log lines about wrong tokens. Anyone who reaches the port can cause them, and could fill a disk. */
const WRONG_TOKEN_LINES: Rate = { perSecond: 1, burst: 10 };

export interface Outcome {
  readonly status: number;
  readonly body: object;
}

export interface Action<Input = unknown> {
  /** A GET takes its input from the query, and a POST from its JSON body. */
  readonly method: "GET" | "POST";
  readonly input: z.ZodType<Input>;
  readonly maxBodyBytes?: number;
  /** The part of the input to log, if not all of it. */
  logged?(input: Input): unknown;
  run(input: Input): Promise<Outcome>;
}

export function action<Input>(
  method: Action["method"],
  input: z.ZodType<Input>,
  run: Action<Input>["run"],
): Action<Input> {
  return { method, input, run };
}

/** A whole number in a query. */
export const digits = z.string().regex(/^\d+$/, "expected a whole number").transform(Number);

export function pageLimit(most: number): z.ZodType<number, string> {
  return digits.pipe(z.int().min(1).max(most));
}

export function done(body: object): Outcome {
  return { status: 200, body };
}

export function failure(status: number, error: string): Outcome {
  return { status, body: { error } };
}

/** Runs actions on a part of the built-in database. They fail with `missing` if the server has no such part. */
export function withDatabase<Part>(
  part: Part | undefined,
  missing: string,
): (use: (part: Part) => Promise<Outcome>) => Promise<Outcome> {
  return async (use) => {
    if (!part) return failure(409, missing);
    return use(part).catch((error: Error) => failure(503, `The database failed: ${error.message}`));
  };
}

/** Tokens are compared by digest, since a constant-time comparison needs inputs of equal length. */
function digest(token: string): Buffer {
  return createHash("sha256").update(token).digest();
}

async function readInput(request: IncomingMessage, url: URL, maxBytes: number): Promise<{ given: unknown } | Outcome> {
  if (request.method !== "POST") return { given: Object.fromEntries(url.searchParams) };
  // Ignoring the query would turn `drain?node=other` into a drain of this node.
  if (url.search) return failure(400, "A POST takes a JSON body, and no query");
  try {
    const chunks: Buffer[] = [];
    let bytes = 0;
    for await (const chunk of request) {
      bytes += chunk.length;
      if (bytes <= maxBytes) chunks.push(chunk);
    }
    if (bytes > maxBytes) return failure(413, `A body is limited to ${maxBytes} bytes`);
    return { given: JSON.parse(new TextDecoder("utf-8", { fatal: true }).decode(Buffer.concat(chunks))) };
  } catch {
    return failure(400, "The body must be JSON, in UTF-8");
  }
}

async function perform(action: Action, request: IncomingMessage, url: URL): Promise<Outcome & { input?: unknown }> {
  const read = await readInput(request, url, action.maxBodyBytes ?? MAX_BODY_BYTES);
  if ("status" in read) return read;
  const { data: input, error } = action.input.safeParse(read.given, { error: plainProblem });
  if (!error) return { ...(await action.run(input)), input: action.logged?.(input) ?? input };
  const problems = error.issues.map(({ path, message }) => `${z.core.toDotPath(path) || "input"}: ${message}`);
  return failure(400, problems.join("; "));
}

/** Serves each action at `/admin/<name>`. */
export function adminRoutes(
  actions: Readonly<Record<string, Action>>,
  token: string | undefined,
  { zone, stats }: Sources,
): Routes {
  const { log, timer } = zone.environment;
  const expected = token === undefined ? undefined : digest(token);
  const wrongTokenLines = new TokenBucket(WRONG_TOKEN_LINES, timer.now());
  const requests = new Counter({
    name: "zoneline_admin_requests_total",
    help: "Requests to the admin API",
    labelNames: ["result"],
    registers: [stats.registry],
  });
  for (const result of ["done", "failed", "unauthorized"]) requests.inc({ result }, 0);

  const guarded = async (name: string, action: Action, request: IncomingMessage, url: URL): Promise<Reply> => {
    if (!expected) return json({ error: "The admin API is off: set ZONELINE_ADMIN_TOKEN" }, 404);
    const asked = { action: name, from: request.socket.remoteAddress };
    const given = /^Bearer +(\S+)$/i.exec(request.headers.authorization ?? "")?.[1] ?? "";
    if (!timingSafeEqual(digest(given), expected)) {
      requests.inc({ result: "unauthorized" });
      if (wrongTokenLines.take(timer.now())) log.warn(asked, "admin request without the token");
      return { ...json({ error: "Wrong or missing admin token" }, 401), headers: { "www-authenticate": "Bearer" } };
    }
    const { status, body, input } = await perform(action, request, url);
    requests.inc({ result: status < 400 ? "done" : "failed" });
    log.info({ ...asked, input, status }, "admin action");
    return json(body, status);
  };

  const routes: Record<string, Route> = {};
  for (const [name, action] of Object.entries(actions)) {
    routes[`${action.method} /admin/${name}`] = (request, url): Promise<Reply> => guarded(name, action, request, url);
  }
  return routes;
}
