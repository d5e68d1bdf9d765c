import { fromBinary } from "@bufbuild/protobuf";
import { StringValueSchema } from "@bufbuild/protobuf/wkt";
import { RoomView } from "../../src/client/view.js";
import { CloseCode, RefusalReason } from "../../src/gen/zoneline/v1/codes_pb.js";
import { ClientPacketSchema, RequestKind, ServerFrameSchema } from "../../src/gen/zoneline/v1/packets_pb.js";
import { encode } from "../../src/transport/packets.js";
import type { Client } from "./client.js";
import type { SimNode } from "./node.js";
import { Wire } from "./timeline.js";

/** The request that each packet can answer. */
const ANSWERS = { joined: "join", queued: "join", left: "leave", channelList: "listChannels", pong: "ping" };
const REFUSED = {
  [RequestKind.JOIN]: "join",
  [RequestKind.LEAVE]: "leave",
  [RequestKind.LIST_CHANNELS]: "listChannels",
};

function describe({ case: kind, value }) {
  if (kind === "refused") return `refused ${RequestKind[value.request]} ${RefusalReason[value.reason]}`;
  const brief = (key, field) =>
    key === "$typeName" || field?.length === 0 ? undefined : typeof field === "bigint" ? `${field}` : field;
  return `${kind} ${JSON.stringify(value, brief)}`.slice(0, 200);
}

/**
 * One connection, and all that a client can know from it. Its whole round trip is spent on the way to the server, so
 * what it knows can be compared with the server at any moment, and it still acts on old news.
 */
export class Link {
  readonly view = new RoomView();
  /** Requests that the server has read and not answered. */
  readonly owed = { join: 0, leave: 0, listChannels: 0, ping: 0 };
  /** The same, by request ID. */
  readonly owedIds = new Set<number>();
  readonly wire: Wire;
  connection;
  id: bigint | undefined;
  welcome;
  seat;
  queued;
  lastCorrection = 0;
  ending;
  private readonly answeredIds = new Set<number>();
  private lastBroadcast: { room: string; number: number } | undefined;

  constructor(
    readonly client: Client,
    readonly node: SimNode,
    private readonly hello,
  ) {
    this.wire = new Wire(node.world.timeline);
  }

  open() {
    const { node, client, hello } = this;
    node.links.add(this);
    this.upstream(() => {
      if (!node.listening) return this.closed("lost");
      this.connection = node.network.connect((each) => node.zone.createSession(each), this, client.address);
    });
    this.send("hello", hello);
  }

  get name() {
    return `${this.client.name}@${this.node.url}`;
  }

  send(kind: string, value = {}) {
    const bytes = encode(ClientPacketSchema, { kind: { case: kind, value } });
    this.upstream(() => {
      if (this.ending) return;
      this.node.world.trace?.(`${this.name} > ${describe({ case: kind, value })}`);
      // A repeat may have been answered already, on its way here.
      if (value.requestId && !this.answeredIds.has(value.requestId)) this.owedIds.add(value.requestId);
      if (kind in this.owed && !value.requestId) this.owed[kind]++;
      const { player } = this.connection.session ?? {};
      if (player && !player.closed && this.welcome) this.node.world.ledger.spoke(this.welcome);
      this.connection.receive(bytes);
    });
  }

  /** The server learns of the end after `delayMs`, and until then takes the connection to be open. */
  end(ending, delayMs = 0) {
    const close = () => this.upstream(() => this.connection?.close(ending));
    if (delayMs > 0) this.node.world.timeline.after(delayMs, close);
    else close();
  }

  frame(bytes: Uint8Array) {
    const { world } = this.node;
    world.digest?.update(`${this.name} ${world.timeline.nowMs}`).update(bytes);
    try {
      for (const { kind } of fromBinary(ServerFrameSchema, bytes).packets) {
        world.trace?.(`${this.name} < ${describe(kind)}`);
        this.hear(kind);
        this.client.heard(this, kind);
      }
      if (this.seat && !this.view.objects.has(this.id)) throw new Error("It is seated, and cannot see itself");
    } catch (error) {
      world.fail(new Error(`${this.name} got a bad frame: ${error.message}`, { cause: error }));
    }
  }

  closed(ending) {
    if (this.ending) return;
    const { world } = this.node;
    world.trace?.(`${this.name} is closed: ${CloseCode[ending] ?? ending}`);
    world.digest?.update(`${this.name} ${ending}`);
    this.ending = ending;
    this.node.links.delete(this);
    this.client.closed(this, ending);
  }

  private upstream(job: () => void) {
    const { dice, faults } = this.node.world;
    // With no delay, several packets reach the server before any of its promises run.
    if (faults.clientMs === 0 && this.wire.inFlight === 0) this.node.run(job);
    else this.wire.carry(dice.delay(faults.clientMs), () => this.node.run(job));
  }

  private hear({ case: kind, value }) {
    if ((this.id === undefined) !== (kind === "welcome") && kind !== "redirect") throw new Error(`An untimely ${kind}`);
    // A group's message needs no seat.
    if (kind === "game" && value.handler) return;
    if (!this.seat && ["tick", "game", "correction"].includes(kind)) throw new Error(`A ${kind} with no seat`);
    const answered = kind === "refused" ? REFUSED[value.request] : ANSWERS[kind];
    if (this.owed[answered] > 0) this.owed[answered]--;
    if (value.requestId) {
      if (this.answeredIds.has(value.requestId)) throw new Error(`Request ${value.requestId} was answered twice`);
      this.owedIds.delete(value.requestId);
      if (kind !== "queued") this.answeredIds.add(value.requestId);
    }
    if (kind === "tick") this.view.apply(value);
    else if (kind === "joined" || kind === "left") this.sit(kind === "joined" ? value : undefined);
    else if (kind === "queued") this.queued = value;
    else if (kind === "correction") this.lastCorrection = value.number;
    else if (kind === "game") this.count(fromBinary(StringValueSchema, value.payload).value);
    else if (kind === "welcome") {
      this.id = value.objectId;
      this.welcome = value;
      if (value.placing) this.owed.join++;
      this.node.world.ledger.welcomed(this.client.account, this.hello, value);
    } else if (kind === "playing") {
      this.node.world.ledger.changedCharacter(this.id, value.objectId);
      this.id = value.objectId;
    }
  }

  private sit(seat) {
    this.seat = seat;
    if (!seat || seat.levelType === this.queued?.levelType) this.queued = undefined;
    this.lastCorrection = 0;
    this.lastBroadcast = undefined;
    this.view.clear();
  }

  private count(broadcast: string) {
    if (!broadcast) return;
    const [room, number] = broadcast.split(" ");
    const last = this.lastBroadcast;
    if (last && (last.room !== room || last.number + 1 !== Number(number))) {
      throw new Error(`Broadcast "${broadcast}" came after "${last.room} ${last.number}"`);
    }
    this.lastBroadcast = { room, number: Number(number) };
  }
}
