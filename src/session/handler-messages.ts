import { RefusalReason } from "../gen/zoneline/v1/codes_pb.js";
import { RequestFailure, RequestKind } from "../gen/zoneline/v1/packets_pb.js";
import type { RequestMail } from "../room/port.js";
import type { Refusal } from "../transport/packets.js";
import type { RoomStay } from "./room-stay.js";
import type { Seating } from "./seating.js";

/** What a player may send while between rooms. Past either limit, more is refused. */
const MAX_WAITING_HANDLER_MESSAGES = 1000;
const MAX_WAITING_HANDLER_BYTES = 256 * 1024;

export interface HandlerMessage {
  readonly handler: string;
  readonly payload: Uint8Array;
}

interface Sender {
  readonly seating: Seating;
  readonly activeRoom: RoomStay | undefined;
  refuseIf(request: RequestKind, refusal: Refusal): void;
  requestWithoutRoom(mail: RequestMail): void;
}

interface Waiting {
  readonly mail: HandlerMessage | RequestMail;
  readonly number: number;
}

/** What a client sends that can wait for its next room, in order: messages to shared handlers, and requests. */
export class HandlerMessages {
  private readonly waiting: Waiting[] = [];
  private waitingBytes = 0;
  private lastNumber = 0;
  private forward: ((message: HandlerMessage) => void) | undefined;

  constructor(private readonly player: Sender) {}

  /** Its `payload` must be the caller's own copy. */
  add(mail: Waiting["mail"]): void {
    if (this.waiting.length >= MAX_WAITING_HANDLER_MESSAGES || this.waitingBytes >= MAX_WAITING_HANDLER_BYTES) {
      if ("start" in mail) mail.refuse(RequestFailure.BUSY);
      else this.player.refuseIf(RequestKind.GAME, { reason: RefusalReason.TOO_FREQUENT });
      return;
    }
    this.keep({ mail, number: ++this.lastNumber });
    // A forwarded message stays in `waiting`, so that the limits bound what crosses to the other node too.
    if (!this.forward) this.deliver();
    else if (!("start" in mail)) this.forward(mail);
  }

  /** Passes on what is waiting if the player has a room. Call it after each change of their seating. */
  deliver(): void {
    if (this.waiting.length === 0) return;
    const { activeRoom } = this.player;
    // Not at once: "unseated" is also a step on the way from one room to the next.
    if (!activeRoom) return void queueMicrotask(() => this.endIfUnseated());
    const { room, member, seat } = activeRoom;
    for (const waiting of this.takeAll()) {
      const { mail } = waiting;
      const missed = (): void => this.keep(waiting);
      if (!("start" in mail)) room.message(member, mail.handler, mail.payload, missed);
      else if (mail.handler || [0, seat.level.config.type].includes(mail.levelType)) room.request(member, mail, missed);
      else mail.refuse(RequestFailure.NOT_SEATED);
    }
  }

  /** The player is on another node now. Their client goes on sending here until it hears of that, and sends its requests again there. */
  forwardTo(forward: (message: HandlerMessage) => void): void {
    this.forward = forward;
    for (const { mail } of this.waiting) if (!("start" in mail)) forward(mail);
  }

  /** The login has changed character, so nothing that is waiting will run. */
  refuseAll(): void {
    for (const { mail } of this.takeAll()) this.refuse(mail);
  }

  private keep(waiting: Waiting): void {
    this.waiting.push(waiting);
    this.waitingBytes += waiting.mail.handler.length + waiting.mail.payload.length;
  }

  /** Sorted, since a room that ends gives its messages back after later ones have begun to wait. */
  private takeAll(): Waiting[] {
    this.waitingBytes = 0;
    return this.waiting.splice(0).sort((a, b) => a.number - b.number);
  }

  private endIfUnseated(): void {
    const { player } = this;
    if (player.seating.state.kind !== "unseated") return;
    for (const { mail } of this.takeAll()) {
      if ("start" in mail && mail.handler) player.requestWithoutRoom(mail);
      else this.refuse(mail);
    }
  }

  private refuse(mail: Waiting["mail"]): void {
    if ("start" in mail) mail.refuse(RequestFailure.NOT_SEATED);
    else this.player.refuseIf(RequestKind.GAME, { reason: RefusalReason.NOT_SEATED });
  }
}
