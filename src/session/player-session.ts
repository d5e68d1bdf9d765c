import type { Logger } from "pino";
import type { AccountLease } from "../accounts/accounts.js";
import type { Quota } from "../accounts/quotas.js";
import { RequestLog } from "../accounts/request-log.js";
import type { ResumeKeys } from "../accounts/resume-keys.js";
import type { AccountHolder, SaveTrouble } from "../accounts/stored-account.js";
import type { Trails } from "../accounts/trails.js";
import type { CharacterActions, Identity, Party, PlayerData, PlayerPlace } from "../game/game.js";
import { CloseCode } from "../gen/zoneline/v1/codes_pb.js";
import type { RequestKind } from "../gen/zoneline/v1/packets_pb.js";
import { type Deferred, deferred } from "../jobs/deferred.js";
import type { Timer } from "../jobs/job-timer.js";
import type { TaskQueue } from "../jobs/task-queue.js";
import { Mailbox, type MailboxOwner } from "../messaging/mailbox.js";
import type { DataOwner } from "../persistence/journal.js";
import type { SavedPlace } from "../persistence/storage.js";
import type { JobMail, LeaveTiming, RequestMail } from "../room/port.js";
import type { SharedHandlers } from "../room/shared-handlers.js";
import { type Environment, wallTimeOf } from "../runtime/environment.js";
import type { Stats } from "../runtime/stats.js";
import type { Connection, Ending } from "../transport/connection.js";
import { packet, type Refusal, refusalPacket } from "../transport/packets.js";
import { WORLD_TOPIC } from "../transport/topics.js";
import { type CharacterParts, characterActions } from "./character-actions.js";
import { NoCharacter, UnstoredData } from "./data-owners.js";
import { GameRequests } from "./game-requests.js";
import { HandlerMessages } from "./handler-messages.js";
import type { PlayerSaves } from "./player-saves.js";
import { PlayerTrail } from "./player-trail.js";
import type { RoomStay } from "./room-stay.js";
import { RoundTrip } from "./round-trip.js";
import type { SeatRequests } from "./seat-requests.js";
import { SeatStatus } from "./seat-status.js";
import { type SeatedPlayer, Seating, type SeatingDependencies } from "./seating.js";
import type { UnfinishedTransfers } from "./transfer.js";

/** After these the player did not mean to go, and did nothing wrong, so their seat waits for them. */
const RESUMABLE: ReadonlySet<Ending> = new Set<Ending>(["lost", CloseCode.DEAD_LINK, CloseCode.SLOW_READER]);

/** Clients retry after SERVER_ERROR, and so return from their last save. */
const CLOSE_CODES: Readonly<Record<SaveTrouble, CloseCode>> = {
  stale: CloseCode.REPLACED,
  "rolled back": CloseCode.SERVER_ERROR,
  "too large": CloseCode.GAME_ERROR,
};

/** The rest of a handoff. Resolves false if it is certain that the player has not reached the next node. */
type FinishHandoff = () => Promise<boolean>;

export interface PlayerPlan extends Omit<Identity, "roles" | "data"> {
  /** Only for a player with no stored account. */
  readonly data: PlayerData | undefined;
  readonly roles: readonly string[] | undefined;
  readonly nameVouched: boolean;
  readonly party: Party | undefined;
  readonly gameVersion: string;
  readonly dataVersion: number;
  readonly lease: AccountLease | undefined;
  readonly quota: Quota;
  /** Undefined if accounts are not stored. */
  readonly saves: PlayerSaves | undefined;
  /** Given for a player who comes from another node, or whose login has changed character. */
  readonly session: number | undefined;
}

export interface PlayerDependencies extends SeatingDependencies, CharacterParts, Pick<Environment, "wallClock"> {
  readonly trails: Trails | undefined;
  readonly keys: ResumeKeys<PlayerSession>;
  readonly stats: Stats;
  readonly log: Logger;
  readonly shared: SharedHandlers;
  readonly resumeGraceMs: number;
  /** Whether an account's requests are stored with it. */
  readonly storesRequests: boolean;
  readonly handOff: (player: PlayerSession, node: string, unfinished: UnfinishedTransfers) => void;
  /** Runs `logout` for a player whose account was given up for a handoff that then failed. */
  readonly logOutLate: (player: PlayerSession) => Promise<void>;
  /** The player has left their room and been saved. */
  readonly gone: (player: PlayerSession) => void;
}

/** Most players have no groups and no roles, so they share this. */
const NONE: readonly string[] = Object.freeze([]);

/** The `ClientSession` of the player's current connection. */
export interface Client {
  readonly connection: Connection;
  /** It must stop sending moves to the room that it has cached. */
  forgetRoom(): void;
  /** Its login has changed character, and so its player. */
  playAs(player: PlayerSession): void;
}

/**
 * A player on this node, from their welcome until their last save. They may go through several connections. With
 * characters, each one that a login plays is a player of its own, so that no handle or job can reach the next.
 */
export class PlayerSession implements SeatedPlayer, MailboxOwner, AccountHolder {
  readonly id: bigint;
  readonly name: string;
  /** The name came from their token or from `authenticate`, and not from their client. */
  readonly nameVouched: boolean;
  readonly account: string | undefined;
  readonly roles: readonly string[];
  readonly dataOwner: DataOwner<PlayerData>;
  readonly accountOwner: DataOwner<PlayerData>;
  readonly character: string | undefined;
  groups = NONE;
  readonly loginParty: Party | undefined;
  readonly gameVersion: string;
  readonly dataVersion: number;
  readonly quota: Quota;
  readonly saves: PlayerSaves | undefined;
  readonly mailbox: Mailbox;
  readonly seating: Seating;
  readonly trail: PlayerTrail;
  readonly requests: SeatRequests;
  /** Names this login in its client's requests. */
  readonly session: number;
  readonly characterId: number;
  readonly lease: AccountLease | undefined;
  isChangingCharacter = false;
  privateStates: Map<string, Uint8Array> | undefined;
  client: Client | undefined;
  /** Set once they are leaving this node for good. It resolves when they have left and been saved. */
  closed: Promise<void> | undefined;
  /** Keeps the answers to `list_channels` in order. Made on first use, since many players never ask. */
  listings: TaskQueue | undefined;

  /** Runs after the last save, unless the player is closed first. */
  private afterSave: FinishHandoff | undefined;
  private closing: Deferred<void> | undefined;
  private loggedOut = false;
  private ownHandlerMessages: HandlerMessages | undefined;
  private ownRequests: GameRequests | undefined;
  private roundTrip: RoundTrip | undefined;
  private grace: Timer | undefined;

  constructor(
    {
      id,
      name,
      nameVouched,
      data,
      account,
      roles,
      party,
      gameVersion,
      dataVersion,
      lease,
      quota,
      saves,
      session,
    }: PlayerPlan,
    private readonly dependencies: PlayerDependencies,
  ) {
    const { characters, own } = lease?.document ?? {};
    const character = characters?.playing;
    this.id = id;
    this.character = character?.name;
    this.characterId = character?.id ?? 0;
    this.name = character?.name ?? name;
    this.nameVouched = nameVouched || character !== undefined;
    this.roles = roles?.length ? Object.freeze([...roles]) : NONE;
    this.accountOwner = own ?? new UnstoredData(data ?? {}, saves?.unit);
    this.dataOwner = character ?? (characters ? new NoCharacter(saves?.unit) : this.accountOwner);
    this.account = account;
    this.loginParty = party;
    this.gameVersion = gameVersion;
    this.dataVersion = dataVersion;
    this.lease = lease;
    this.quota = quota;
    this.saves = saves;
    const log = lease?.document?.requests;
    if (!session) log?.trim();
    this.session = session ?? Math.max(Math.floor(wallTimeOf(dependencies)), (log?.lastSession ?? 0) + 1);
    this.trail = new PlayerTrail(account, dependencies.trails);
    this.mailbox = new Mailbox(this);
    this.seating = new Seating(this, new SeatStatus(this), dependencies);
    this.requests = this.seating.requests;
    lease?.onEvicted(() => this.close(CloseCode.REPLACED));
    if (lease?.document) lease.document.holder = this;
  }

  get data(): PlayerData {
    return this.dataOwner.data;
  }

  /** Their login has yet to choose a character, so it can only make requests. */
  get needsCharacter(): boolean {
    return this.dataOwner instanceof NoCharacter;
  }

  get characterActions(): CharacterActions {
    return characterActions(this, this.dependencies);
  }

  get handlerMessages(): HandlerMessages {
    this.ownHandlerMessages ??= new HandlerMessages(this);
    return this.ownHandlerMessages;
  }

  get gameRequests(): GameRequests {
    if (this.ownRequests) return this.ownRequests;
    const document = this.lease?.document;
    const log = document?.requests ?? new RequestLog(document !== undefined && this.dependencies.storesRequests);
    if (document) document.requests = log;
    this.ownRequests = new GameRequests(this, this.session, log, this.dependencies);
    if (this.closed) void this.ownRequests.end();
    return this.ownRequests;
  }

  /** What their next node needs, to answer requests that their client sends again. */
  get requestsText(): string | undefined {
    return this.ownRequests?.log.toText(true);
  }

  get connection(): Connection | undefined {
    return this.client?.connection;
  }

  get roundTripMs(): number {
    return this.roundTrip?.read() ?? 0;
  }

  /** The room that their client's packets are for, if any. */
  get activeRoom(): RoomStay | undefined {
    return this.seating.state.kind === "leaving" ? undefined : this.seating.stay;
  }

  /** False once they have been closed. They are online all through a handoff. */
  get isOnline(): boolean {
    return !this.closed || this.afterSave !== undefined;
  }

  get place(): PlayerPlace | undefined {
    const { stay } = this.seating;
    if (!stay) return undefined;
    const { id: channel, instanceKey } = stay.seat.grant.channel;
    const pose = stay.room.positionOf(stay.member);
    const position = pose && { x: pose.x, y: pose.y, z: pose.z };
    return { level: stay.levelName, channel, instanceKey, position, exact: true };
  }

  arrive(client: Client): void {
    this.start(client, (placing) => {
      this.trail.add("login", `from ${client.connection.address}`);
      this.welcome({ placing });
    });
  }

  /** Takes over from the last connection, which may still look open. */
  resume(client: Client, usedKey: string): void {
    const last = this.connection;
    this.trail.add("resume", `from ${client.connection.address}`);
    this.client = client;
    // An earlier key may come from an attempt that the client gave up, so the connection that it displaces may retry.
    last?.close(this.dependencies.keys.isEarlier(this, usedKey) ? CloseCode.DEAD_LINK : CloseCode.REPLACED);
    this.grace?.cancel();
    this.welcome({ resumed: true, queuing: this.requests.isQueuing }, usedKey);
    this.seating.relink();
  }

  disconnected(client: Client, ending: Ending): void {
    if (client !== this.client) return;
    this.client = undefined;
    this.trail.disconnected(ending);
    if (!RESUMABLE.has(ending)) this.close(CloseCode.UNSPECIFIED);
    else if (!this.closed) {
      this.awaitResume(this.dependencies.resumeGraceMs);
      this.seating.relink();
    }
  }

  awaitResume(graceMs: number): void {
    this.grace = this.dependencies.timer.after(graceMs, () => this.close(CloseCode.UNSPECIFIED));
  }

  /** Ends the player's time in the game. `code` is for their connection, if they still have one. */
  close(code: CloseCode, when: LeaveTiming = "after hold"): void {
    const { connection } = this;
    this.client = undefined;
    if (!this.closed || this.afterSave) this.trail.closed(code);
    connection?.close(code);
    this.seating.close(when);
    void this.retire(undefined);
    this.closing?.resolve();
  }

  /** Their connection stays open, and they can be closed or resumed meanwhile. */
  async leaveToChangeCharacter(): Promise<void> {
    this.isChangingCharacter = true;
    this.seating.close("after hold");
    await this.finishPlaying();
    if (this.closed) return;
    this.mailbox.runLastAndClose();
    this.logOut();
  }

  /** Takes a login's connection, keys and requests from the player that it was, who has left to change character. */
  takeOver(last: PlayerSession): void {
    const { keys, resumeGraceMs } = this.dependencies;
    const { client, ownRequests } = last;
    last.seating.status.leftIfSeated();
    for (const topic of last.groups) client?.connection.unsubscribe(topic);
    last.grace?.cancel();
    last.client = undefined;
    last.closed = Promise.resolve();
    keys.adopt(this, keys.revoke(last));
    client?.playAs(this);
    this.roundTrip = last.roundTrip;
    this.ownRequests = ownRequests;
    if (ownRequests) ownRequests.player = this;
    if (!client) this.awaitResume(resumeGraceMs);
    this.trail.add("play", this.character ?? "no character");
    this.start(client, (placing) => {
      const value = { character: this.characterId, objectId: this.id, name: this.name, placing };
      this.connection?.send(packet({ case: "playing", value }));
      if (this.connection) this.sendLastingState(this.connection);
    });
    last.handlerMessages.refuseAll();
  }

  /** Ends the player's time on this node, once they have no seat. Their connection stays open, for `afterSave`. */
  retire(afterSave: FinishHandoff | undefined): Promise<void> {
    this.afterSave = afterSave;
    this.grace?.cancel();
    this.dependencies.keys.revoke(this);
    this.closed ??= this.depart();
    return this.closed;
  }

  seatingChanged(): void {
    this.client?.forgetRoom();
    this.trail.seatingChanged(this.seating.state);
    this.mailbox.seat = this.seating.stay;
    this.saves?.setRoom(this.seating.stay);
    this.ownHandlerMessages?.deliver();
  }

  handOff(node: string, unfinished: UnfinishedTransfers): void {
    this.trail.add("handoff", `to ${node}`);
    this.dependencies.handOff(this, node, unfinished);
  }

  refuseIf(request: RequestKind, refusal: Refusal | undefined): void {
    if (refusal) this.connection?.send(refusalPacket(request, refusal, this.dependencies.stats));
  }

  tell(packet: Uint8Array): void {
    const { stay } = this.seating;
    if (!stay?.room.tell(stay.member, packet)) this.connection?.send(packet);
  }

  save(): Promise<boolean> {
    return this.saves?.save() ?? Promise.resolve(false);
  }

  currentPlace(): SavedPlace | undefined {
    return this.saves?.currentPlace;
  }

  savesBeganToFail(): void {
    this.trail.add("save failed", "it will be tried again");
  }

  troubled(trouble: SaveTrouble): void {
    const isDropped = trouble !== "too large";
    this.trail.add(isDropped ? "save failed" : "data", trouble);
    // Nothing that a job does from now on could be saved.
    if (isDropped) this.mailbox.close();
    this.close(CLOSE_CODES[trouble], isDropped ? "now" : "after hold");
  }

  runWithoutRoom(mail: JobMail): void {
    this.dependencies.shared.runWithoutRoom(this, mail);
  }

  requestWithoutRoom(mail: RequestMail): void {
    this.dependencies.shared.requestWithoutRoom(this, mail);
  }

  jobLost(): void {
    const { id, account } = this;
    this.dependencies.log.warn({ player: String(id), account }, "a posted job will never run");
  }

  /** Runs the `logout` hooks, unless they have run. */
  logOut(data = this.dataOwner): void {
    this.afterSave = undefined;
    if (this.owesLogout) this.dependencies.shared.logout(this, data);
    this.loggedOut = true;
  }

  get owesLogout(): boolean {
    return !this.loggedOut && !this.needsCharacter && this.dependencies.shared.anyHas("logout");
  }

  /** Ends their time in any room, and runs all that could still change their data. */
  private async finishPlaying(): Promise<void> {
    await this.seating.settled();
    await this.requests.told;
    // A player whose data has been dropped cannot be paid.
    if (!this.lease?.document?.dropped) await this.seating.answered;
  }

  /** Sends the packet that starts a connection's time with this player, and asks the studio where they go. */
  private start(client: Client | undefined, greet: (placing: boolean) => void): void {
    // Before they have their client, which must be sent nothing ahead of its greeting.
    if (!this.needsCharacter) this.dependencies.shared.login(this);
    if (this.closed) return void client?.connection.close(CloseCode.GAME_ERROR);
    this.client = client;
    const placement = this.needsCharacter ? undefined : this.dependencies.rules.placement(this);
    greet(placement !== undefined);
    if (placement) this.requests.place(placement);
  }

  private sendLastingState(connection: Connection): void {
    // A room sends them after its `joined`.
    const states = this.seating.stay ? undefined : this.privateStates;
    for (const [handler, state] of states ?? []) if (handler) connection.send(state);
    for (const topic of [WORLD_TOPIC, ...this.groups]) connection.subscribe(topic);
  }

  private welcome(how: { resumed?: boolean; placing?: boolean; queuing?: boolean }, usedKey?: string): void {
    const { connection } = this;
    if (!connection) return;
    const value = {
      objectId: this.id,
      resumeKey: this.dependencies.keys.renew(this, usedKey),
      name: this.name,
      session: BigInt(this.session),
      character: this.characterId,
      ...how,
    };
    connection.send(packet({ case: "welcome", value }));
    this.sendLastingState(connection);
    this.roundTrip = new RoundTrip(connection, this.dependencies.timer);
  }

  /** In this order, a posted job has either run before the last save or is reported undelivered. */
  private async depart(): Promise<void> {
    const requestsEnded = this.ownRequests?.end();
    await this.finishPlaying();
    if (requestsEnded) await requestsEnded;
    this.mailbox.runLastAndClose();
    if (!this.afterSave) this.logOut();
    this.saves?.end();
    if (this.saves && this.owesLogout) await this.logOutIfClosedDuringSave(this.saves);
    await this.lease?.release();
    // A guest has nothing stored, but may be taking an item to another node from a player whose loss of it is not yet.
    if (this.afterSave && !this.lease?.document) await this.saves?.untilStored();
    const handedOff = await this.afterSave?.().catch(this.dependencies.onError);
    if (!handedOff) await this.dependencies.logOutLate(this).catch(this.dependencies.onError);
    this.saves?.forget();
    this.dependencies.gone(this);
  }

  /** A close cancels a handoff. The account is kept until the handoff's save is over, so `logout` can still be saved. */
  private async logOutIfClosedDuringSave(saves: PlayerSaves): Promise<void> {
    this.closing = deferred();
    if (this.afterSave) await Promise.race([saves.untilStored(), this.closing.promise]);
    if (!this.afterSave) this.logOut();
  }
}
