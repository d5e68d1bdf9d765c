import type { Quota } from "../accounts/quotas.js";
import { type FormerPlace, partySchema, type Studio } from "../accounts/studio.js";
import { checkDestination, checkSynchronous, MAX_KEY_LENGTH } from "../game/checks.js";
import type { Destination, Identity, Party } from "../game/game.js";
import { inBounds } from "../game/pose.js";
import { CloseCode, RefusalReason } from "../gen/zoneline/v1/codes_pb.js";
import type { Join } from "../gen/zoneline/v1/packets_pb.js";
import { LevelType } from "../gen/zoneline/v1/world_pb.js";
import { within } from "../jobs/waits.js";
import type { LevelHost } from "../map/level-host.js";
import type { MapManager } from "../map/map-manager.js";
import type { Grant, SeatQuery } from "../map/placement/allocator-api.js";
import { UNAVAILABLE } from "../map/placement/seat-allocator.js";
import { reportThrow } from "../room/hook-errors.js";
import type { RoomPlayer } from "../room/port.js";
import type { Environment, Lifecycle } from "../runtime/environment.js";
import { isTooLong } from "../runtime/limits.js";
import { savedFeet, spawnFault } from "../terrain/fit.js";
import { hostOf, isLoopback } from "../transport/address.js";
import type { Refusal } from "../transport/packets.js";
import { PendingSeat } from "./pending-seat.js";
import type { PlayerSaves } from "./player-saves.js";
import type { RoomStay } from "./room-stay.js";
import type { Transfer } from "./transfer.js";

/** The budgets that pay for opening a channel: the player's own, and for a guest the one that their address shares. */
const OPENING_BUDGETS = {
  chosen: ["newChannels", "guestNewChannelsPerAddress"],
  automatic: ["automaticChannels", "automaticChannelsPerAddress"],
} as const;

/** A seat on another node is refused if the player's save takes longer. Its reservation outlasts two such saves. */
const SWITCH_SAVE_MS = 4000;

export interface Joiner extends RoomPlayer {
  readonly quota: Quota;
  readonly needsCharacter: boolean;
  readonly saves: Pick<PlayerSaves, "keepsPlace" | "lastPlace" | "isFailing" | "flush"> | undefined;
  /** The party that their token or login named. */
  readonly loginParty: Party | undefined;
  /** What their client said in `hello`, or empty. */
  readonly gameVersion: string;
  readonly dataVersion: number;
}

function identityOf({ id, name, account, roles, data }: Identity): Identity {
  return { id, name, account, roles, data };
}

/** Decides what a player may ask for, with the studio's hooks, and then asks the level's allocator for it. */
export class JoinRules {
  constructor(
    private readonly map: MapManager,
    private readonly studio: Pick<Studio, "authenticate" | "place" | "returnTo" | "party">,
    private readonly lifecycle: Lifecycle,
    private readonly environment: Environment,
    private readonly thisNode: () => string,
  ) {}

  /** Where the studio's `place` hook puts the player, if anywhere. */
  placement(player: Joiner): Transfer | undefined {
    return this.askPlace(player, "may return");
  }

  /** The transfer that a client's `join` asks for, or why it may not be made. */
  check(player: Joiner, join: Join, current: RoomStay | undefined): Transfer | Refusal {
    const { levelType, channel, instanceKey, requestId } = join;
    if (player.needsCharacter) return { reason: RefusalReason.NO_CHARACTER };
    if (levelType === LevelType.NONE && this.studio.place && !current) {
      const placement = this.placement(player);
      return placement ? { ...placement, requestId } : { reason: RefusalReason.LEVEL_CLOSED };
    }
    if (levelType === LevelType.NONE && player.saves?.keepsPlace && !current) {
      const firstOpen = this.map.levels.find(({ config }) => config.open !== false);
      const destination = this.stillThere(player.saves.lastPlace) ?? (firstOpen && { level: firstOpen.config.type });
      if (destination) return { ...destination, by: "game", opening: "automatic", requestId };
    }
    const level = this.map.find(levelType);
    if (!level) return { reason: RefusalReason.UNKNOWN_LEVEL };
    if ([instanceKey, join.party?.key ?? ""].some((key) => isTooLong(key, MAX_KEY_LENGTH))) {
      return { reason: RefusalReason.TOO_LONG };
    }
    const onLevel = current?.seat.level === level;
    const betweenPublicChannels = onLevel && current.seat.grant.channel.instanceKey === undefined && !instanceKey;
    const isOpen = level.config.open ?? !this.studio.place;
    if (!isOpen && !betweenPublicChannels) return { reason: RefusalReason.LEVEL_CLOSED };

    const asked = join.party?.key ? { key: join.party.key, size: Math.max(1, join.party.size) } : undefined;
    const party = this.partyOf(player, asked);
    if (asked && party && party.size > level.capacity) return { reason: RefusalReason.PARTY_TOO_LARGE };

    const named = channel !== undefined || instanceKey !== "" || (asked !== undefined && party !== undefined);
    const last = player.quota.own.lastChannel;
    const sameSpot = instanceKey
      ? instanceKey === last?.instanceKey
      : channel === undefined
        ? party?.key === last?.party
        : channel === last?.channel;
    const isReturn = named && !onLevel && last?.level === levelType && sameSpot;
    // To leave, log in again or visit another level, and then name a different place, is a switch too.
    const isSwitch = onLevel || (named && !isReturn && player.quota.own.hasVisited(levelType));
    const retryAfterMs = Math.max(isSwitch ? player.quota.own.cooldownMs(levelType) : 0, current?.heldMs ?? 0);
    if (retryAfterMs > 0) return { reason: RefusalReason.COOLDOWN, retryAfterMs };
    const opening = named || isSwitch ? "chosen" : "automatic";
    return {
      by: "client",
      level: levelType,
      channel,
      instanceKey: instanceKey || undefined,
      party,
      isSwitch,
      opening,
      requestId,
    };
  }

  /** Asks the game's `admit`, and then the allocator. `lastParty` is the party that the player last joined with. */
  requestSeat(
    player: Joiner,
    asked: Transfer,
    { current, lastParty }: { current: RoomStay | undefined; lastParty: Party | undefined },
    onMoved: (pending: PendingSeat) => void,
  ): PendingSeat | Refusal {
    if (this.lifecycle.phase === "stopping") return UNAVAILABLE;
    const level = this.map.find(asked.level);
    if (!level) return { reason: RefusalReason.UNKNOWN_LEVEL };
    const { channel, instanceKey, by, waitedMs = 0, opening } = asked;
    const veto = by !== "server" && level.admit({ channel, instanceKey, ...identityOf(player) }, player);
    if (veto) {
      // The last place changes only by playing, so a player who was refused there would be at every login.
      const instead = asked.toLastPlace && this.askPlace(player, "afresh");
      if (!instead || this.map.find(instead.level) === level) return veto;
      return this.requestSeat(player, { ...instead, requestId: asked.requestId }, { current, lastParty }, onMoved);
    }

    const transfer = by === "client" ? asked : { ...asked, party: this.partyOf(player, lastParty) };
    const query = this.queryFor(player, transfer, level, current);
    // A new channel is fresh monsters and loot, and costs CPU.
    const [own, shared] = opening && player.quota.isIdentified ? OPENING_BUDGETS[opening] : [];
    // During a cooldown a player may return to their last channel, but not open it again for fresh monsters.
    const cooldownMs = opening === "chosen" ? player.quota.own.cooldownMs(level.config.type) : 0;
    const opensInMs = Math.max(cooldownMs, own ? player.quota.waitMs(own, shared) : 0);
    const pending = new PendingSeat(
      level,
      transfer,
      this.environment.timer.now() - waitedMs,
      { opensInMs, ...query },
      onMoved,
      (grant) => (grant.channel.node === this.thisNode() ? grant : this.saveBeforeLeaving(player, level, grant)),
    );
    if (own) void pending.answer.then((answer) => "opened" in answer && player.quota.spend(own, shared));
    return pending;
  }

  /** Keeps what a level's switch cooldown needs to know of a seat that the player is about to enter. */
  noteSeat({ quota }: Joiner, level: LevelHost, { channel }: Grant, { isSwitch, party }: Transfer): void {
    const { type, switchCooldownMs } = level.config;
    if (switchCooldownMs === 0) return;
    quota.own.startCooldown(type, isSwitch ? switchCooldownMs : 0);
    quota.own.lastChannel = { level: type, channel: channel.id, instanceKey: channel.instanceKey, party: party?.key };
  }

  /** A player cannot leave this node unsaved. To find that out while they still have their room lets them play on. */
  private async saveBeforeLeaving({ saves }: Joiner, level: LevelHost, grant: Grant): Promise<Grant | Refusal> {
    if (!saves || (await within(this.environment.timer, SWITCH_SAVE_MS, saves.flush()))) return grant;
    level.allocator.giveBack(grant);
    return UNAVAILABLE;
  }

  private askPlace(player: Joiner, how: "may return" | "afresh"): Transfer | undefined {
    const { studio, map } = this;
    const last = how === "afresh" ? undefined : this.stillThere(player.saves?.lastPlace);
    return this.askStudio(player, "place", (identity) => {
      const returned = how === "afresh" ? undefined : this.stillThere(studio.returnTo?.(identity));
      const answer = returned ?? checkSynchronous("place", studio.place?.(identity, last));
      if (!answer) return undefined;
      const destination = checkDestination(answer);
      const toLastPlace = map.find(destination.level)?.config.name === (returned ?? last)?.level;
      return { ...destination, by: "game", opening: "automatic", toLastPlace, ...(returned && { afterRestart: true }) };
    });
  }

  /** What is left of an earlier place, in the levels as they are now. */
  private stillThere(place: FormerPlace | undefined): (Destination & { level: string }) | undefined {
    const { level: name = "", position, instanceKey } = place ?? {};
    const config = this.map.find(name)?.config;
    if (!config || !position) return undefined;
    // The level may have been rebuilt since, with a wall or a pit where the player stood.
    const { bounds, terrain } = config;
    const feet = terrain ? savedFeet(terrain, position) : position;
    const fits = inBounds(feet, bounds) && !(terrain && spawnFault(terrain, feet));
    const channel = { level: config.name, ...(instanceKey !== undefined && { instanceKey }) };
    return fits ? { ...channel, position: { ...feet, animation: 0 } } : channel;
  }

  private queryFor(player: Joiner, transfer: Transfer, level: LevelHost, from: RoomStay | undefined): SeatQuery {
    const { channel, instanceKey, exact, party, blockId, rank, by } = transfer;
    const current = from?.seat.level === level ? from.seat.grant.seat.id : undefined;
    // An instance's key already keeps a party together, and a party too large for this level is placed one by one.
    const fits = party && !exact && instanceKey === undefined && party.size <= level.capacity;
    // The seats set aside for a party count against its member's address, unless the studio vouches for the party.
    const address = player.connection?.address;
    const exempt = by === "server" || this.studio.authenticate || this.studio.party || !address || isLoopback(address);
    return {
      channel,
      instanceKey,
      exact,
      current,
      party: fits ? party : undefined,
      partyMaySplit: by !== "client",
      blockId,
      rank,
      guestHost: exempt ? undefined : hostOf(address),
      gameVersion: player.gameVersion || undefined,
      dataVersion: player.dataVersion,
      // With no room to play on in, any channel on this node is better than a refusal.
      node: !from && player.saves?.isFailing ? this.thisNode() : undefined,
    };
  }

  /** With auth on, a client's word counts for nothing, or a stranger could follow a party or hoard seats. */
  private partyOf(player: Joiner, asked: Party | undefined): Party | undefined {
    const { party, authenticate } = this.studio;
    if (!party) return authenticate ? player.loginParty : asked;
    return this.askStudio(player, "party", (identity) =>
      partySchema.optional().parse(checkSynchronous("party", party(identity, asked))),
    );
  }

  /** A throw closes the player, since without an answer they could end up where they should not be. */
  private askStudio<T>(player: Joiner, hook: string, ask: (identity: Identity) => T): T | undefined {
    const { log, stats } = this.environment;
    try {
      return ask(identityOf(player));
    } catch (error) {
      reportThrow(error, log.child({ hook }), { player }, "a studio hook threw");
      stats.count("hook_errors", "");
      player.close(CloseCode.GAME_ERROR);
      return undefined;
    }
  }
}
