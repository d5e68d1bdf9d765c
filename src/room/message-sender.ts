import type { DescMessage, MessageInitShape } from "@bufbuild/protobuf";
import type { Contact, Game, Locate, Player, SharedHandler, Who } from "../game/game.js";
import { ServerFrameSchema } from "../gen/zoneline/v1/packets_pb.js";
import type { Journal } from "../persistence/journal.js";
import { encodeFast } from "../transport/message-encoder.js";
import type { Cause, MessageBudget } from "./message-budget.js";
import { encodePayload } from "./payloads.js";
import type { JobMail, PlayerFinder, Recipient } from "./port.js";

/** Whose code is sending: a room's game, a shared handler, or the program that runs the server. */
export interface MessageSource {
  /** Senders of one name share the limits on what waits for a player. */
  readonly name: string;
  readonly output?: DescMessage | undefined;
  readonly privateState?: DescMessage | undefined;
  /** A game's messages reach only rooms that run it. */
  readonly game?: Game;
  readonly handler?: string;
  readonly poster?: NonNullable<JobMail["poster"]> & { readonly ownCause: Cause };
}

/** A copy, since the message may wait for its hook to end. A mistake must throw in the hook, and not after it. */
function checkWho(who: Who): Who {
  if ("id" in who) return { id: who.id };
  if ("account" in who) return { account: who.account };
  if (typeof who.name !== "string") throw new TypeError("A player is named by an `id`, an `account` or a `name`");
  return { name: who.name };
}

/** Sends one source's messages and jobs to players, wherever they are. */
export class MessageSender {
  private readonly ownCause: Cause;

  constructor(
    private readonly source: MessageSource,
    private readonly players: PlayerFinder,
    private readonly budget: MessageBudget,
    private readonly journal: Journal,
  ) {
    this.ownCause = source.poster?.ownCause ?? {};
  }

  /** A `game` packet, which counts against the sender's limit. */
  encode(message: MessageInitShape<DescMessage>): Uint8Array {
    const { output, handler } = this.source;
    const payload = encodePayload("output", output, message);
    this.budget.charge(this.ownCause);
    return encodeFast(ServerFrameSchema, { packets: [{ kind: { case: "game", value: { payload, handler } } }] });
  }

  /** Keeps the state with the player, and gives `send` its packet unless it is what they have. */
  setPrivateState(
    to: Recipient,
    state: MessageInitShape<DescMessage>,
    send: (packet: Uint8Array) => void,
    { privateState, handler = "" }: Pick<MessageSource, "privateState" | "handler"> = this.source,
  ): void {
    const value = { payload: encodePayload("privateState", privateState, state), handler };
    this.budget.charge(this.ownCause);
    const packet = encodeFast(ServerFrameSchema, { packets: [{ kind: { case: "privateState", value } }] });
    this.journal.defer(() => {
      const last = to.privateStates?.get(handler);
      if (last && Buffer.compare(last, packet) === 0) return;
      to.privateStates ??= new Map();
      to.privateStates.set(handler, packet);
      send(packet);
    });
  }

  /** A shared handler's private state, whoever's code sets it. */
  setStateOf({ name, privateState }: SharedHandler, to: Recipient, state: MessageInitShape<DescMessage>): void {
    this.setPrivateState(to, state, (packet) => to.tell(packet), { privateState, handler: name });
  }

  sendTo(who: Who, message: MessageInitShape<DescMessage>): void {
    const { name, game } = this.source;
    const to = checkWho(who);
    const packet = this.encode(message);
    const sender = { name, playerId: this.budget.cause?.id };
    this.journal.defer(() => this.players.deliver(to, packet, sender, game));
  }

  post(to: Recipient, job: (player: Player<never, never>) => void, name = this.source.name): Promise<boolean> {
    const { poster } = this.source;
    const { cause = this.ownCause } = this.budget;
    const { witness } = this.journal;
    return new Promise((done) => {
      const mail = { job: job as JobMail["job"], poster, cause, done };
      this.journal.onUndo(() => done(false));
      this.journal.defer((origin = cause.origin ?? witness?.unit) => {
        to.mailbox.post({ origin, ...mail }, { name, playerId: cause.id });
        witness?.changed(origin);
      });
    });
  }

  locate(accounts: Parameters<Locate>[0]): ReturnType<Locate> {
    return this.players.locate(accounts);
  }

  find(who: Who): Contact<DescMessage> | undefined {
    const recipient = this.players.find(who);
    if (!recipient) return undefined;
    const { id, name } = recipient;
    return {
      id,
      name,
      post: (job): Promise<boolean> => this.post(recipient, job),
      send: (message): void => this.sendTo({ id }, message),
    };
  }
}
