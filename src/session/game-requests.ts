import type { RequestLog, RequestOutcome } from "../accounts/request-log.js";
import { type Request, RequestFailure, ServerFrameSchema } from "../gen/zoneline/v1/packets_pb.js";
import { within } from "../jobs/waits.js";
import type { RequestMail } from "../room/port.js";
import type { Environment } from "../runtime/environment.js";
import { encodeFast } from "../transport/message-encoder.js";
import type { PlayerSaves } from "./player-saves.js";
import { RunningRequest } from "./running-request.js";

/** How long a player who leaves this node waits for their requests' promises. Those left are answered with RAN. */
const LEAVING_PROMISE_MS = 2000;

/** The player that a login's requests are for now. */
export interface Requester {
  readonly characterId: number;
  readonly saves: PlayerSaves | undefined;
  readonly mailbox: { expectAnswer(): void };
  tell(packet: Uint8Array): void;
}

/** One login's requests to games and shared handlers. Each runs at most once, and gets a reply. */
export class GameRequests {
  /** Those whose hooks returned a promise that has yet to settle. */
  private readonly awaited = new Set<RunningRequest>();
  /** Those of earlier logins that this client has sent again, and so is waiting for. */
  private readonly resent = new Set<string>();
  private isEnded = false;

  constructor(
    public player: Requester,
    private readonly session: number,
    readonly log: RequestLog,
    private readonly environment: Pick<Environment, "timer" | "stats">,
  ) {
    log.onSettled = (from, { id, outcome }): void => {
      if (from === session || this.resent.delete(`${from} ${id}`)) this.reply(id, outcome);
    };
  }

  /** Undefined if the request has been dealt with. Otherwise it is for a room or a handler to start. */
  receive(request: Request): RequestMail | undefined {
    const { handler, levelType } = request;
    this.log.forgetBelow(Number(request.session), request.answeredBelow);
    if (!this.isToRun(request)) return undefined;
    return {
      handler,
      levelType,
      // The payload is a view of the socket's buffer, which will be gone by the tick.
      payload: new Uint8Array(request.payload),
      start: () => (this.isToRun(request) ? this.start(request) : undefined),
      refuse: (failure) => void (this.isToRun(request) && this.reply(request.id, failure)),
    };
  }

  /** No more requests start. Resolves when those that have will change nothing more that could be saved. */
  async end(): Promise<void> {
    const { awaited, environment } = this;
    this.isEnded = true;
    if (awaited.size === 0) return;
    await within(environment.timer, LEAVING_PROMISE_MS, Promise.all([...awaited].map((each) => each.awaited)));
    for (const request of awaited) request.end(RequestFailure.RAN);
  }

  /** It is asked again when the request's turn comes, since a copy of it may have run while it waited. */
  private isToRun({ id, session: sent, character }: Request): boolean {
    const { log } = this;
    const session = Number(sent);
    // The client of a player who is changing nodes asks again there.
    if (this.isEnded || log.wasAnswered(session, id)) return false;
    const logged = log.find(session, id);
    if (logged?.isSettled) this.reply(id, logged.outcome);
    else if (logged) this.expect(session, id);
    else if (session !== this.session && !log.isWhole(session)) this.reply(id, RequestFailure.MAY_HAVE_RUN);
    else if (character !== this.player.characterId) this.reply(id, RequestFailure.OTHER_CHARACTER);
    else if (log.isFull(session)) this.reply(id, RequestFailure.BUSY);
    else return true;
    return false;
  }

  private expect(session: number, id: number): void {
    if (session !== this.session) this.resent.add(`${session} ${id}`);
  }

  private start({ id, session }: Request): RunningRequest {
    const { log, player, awaited, environment } = this;
    this.expect(Number(session), id);
    return new RunningRequest(Number(session), id, { log, saves: player.saves, awaited, timer: environment.timer });
  }

  private reply(id: number, outcome: RequestOutcome): void {
    const isFailure = typeof outcome === "number";
    const value = isFailure ? { id, failure: outcome } : { id, payload: outcome };
    this.environment.stats.count("requests", isFailure ? RequestFailure[outcome].toLowerCase() : "ok");
    this.player.mailbox.expectAnswer();
    this.player.tell(encodeFast(ServerFrameSchema, { packets: [{ kind: { case: "reply", value } }] }));
  }
}
