import { CloseCode } from "../../src/gen/zoneline/v1/codes_pb.js";
import { Link } from "./link.js";
import type { World } from "./world.js";

const RECONNECT_MS = 1000;

/** Someone at a keyboard. They follow redirects, and go through many connections. */
export class Client {
  readonly account: string | undefined;
  readonly party: { key: string; size: number } | undefined;
  readonly address: string;
  /** Comes back unasked after a close that allows it. */
  reconnects: boolean;
  gameVersion = "";
  link: Link | undefined;
  resumeKey = "";
  /** How each connection ended, unless by a redirect. */
  readonly endings = [];
  /** Each object that they have been. */
  readonly ids = new Set<bigint>();
  /** Some clients give their requests IDs, and send the unanswered one again after a resume. */
  private readonly numbersRequests: boolean;
  private unanswered;
  private sentOn: Link | undefined;
  private next: { cancel(): void } | undefined;

  constructor(
    private readonly world: World,
    readonly name: string,
    { account, party, address = "127.0.0.1", reconnects = false } = {},
  ) {
    this.numbersRequests = world.clients.length % 2 === 1;
    this.account = account;
    this.party = party;
    this.address = address;
    this.reconnects = reconnects;
  }

  /** Any earlier connection is left as it is. */
  connect(hello = {}, node = this.world.dice.pick(this.world.listening)) {
    const { name, account, party } = this;
    this.next?.cancel();
    this.link = undefined;
    if (!node) return;
    const token = account && JSON.stringify({ account, party });
    // By name, since a throw of the dice here would change what every seed does.
    const readsAbsoluteRows = name.charCodeAt(name.length - 1) % 3 > 0;
    this.link = new Link(this, node, { name, token, gameVersion: this.gameVersion, readsAbsoluteRows, ...hello });
    this.link.open();
  }

  resume() {
    this.connect({ resumeKey: this.resumeKey });
  }

  send(kind: string, value?: object) {
    if (!this.numbersRequests || !["join", "leave"].includes(kind)) return this.link?.send(kind, value);
    this.unanswered = { kind, value: { ...value, requestId: this.world.serial() } };
    this.link?.send(kind, this.unanswered.value);
    if (this.link) this.sentOn = this.link;
  }

  /** Stops using the connection. The server hears `ending` after `delayMs`. */
  hangUp(ending, delayMs = 0) {
    const { link } = this;
    this.next?.cancel();
    this.link = undefined;
    link?.end(ending, delayMs);
  }

  /** One step, which is sometimes further than a player can go. */
  walk(mostCm: number) {
    const { link, world } = this;
    const self = link?.view.objects.get(link.id);
    if (!self) return;
    const posInfo = { x: self.x + world.dice.int(-mostCm, mostCm), y: self.y + world.dice.int(-mostCm, mostCm) };
    link.send("move", { posInfo, lastCorrection: link.lastCorrection, visit: link.seat.visit });
  }

  heard(link: Link, { case: kind, value }) {
    if (link !== this.link) return;
    if (kind === "welcome") {
      this.resumeKey = value.resumeKey;
      this.ids.add(value.objectId);
      const { unanswered } = this;
      if (value.resumed && unanswered && this.sentOn !== link)
        this.world.timeline.after(
          0,
          () => this.unanswered === unanswered && link.send(unanswered.kind, unanswered.value),
        );
    }
    if (kind !== "queued" && value.requestId === this.unanswered?.value.requestId) this.unanswered = undefined;
    if (kind !== "redirect") return;
    const target = this.world.nodes.find(({ url }) => url === value.url);
    if (target?.cluster.joined === false && !this.world.lossy) this.world.fail(`${value.url} is not listening yet`);
    this.link = undefined;
    if (this.world.dice.chance(0.9)) link.end("closed", 0.125);
    this.later(this.world.dice.delay(this.world.faults.clientMs), () => {
      const node = this.world.nodes.find(({ url }) => url === value.url);
      if (node) this.connect({ ticket: value.ticket, resumeKey: this.resumeKey }, node);
      else this.lost("lost");
    });
  }

  closed(link: Link, ending) {
    if (link !== this.link) return;
    this.link = undefined;
    this.lost(ending);
  }

  private lost(ending) {
    this.endings.push(ending);
    const mayReturn = ending === "lost" || ending >= CloseCode.SHUTDOWN;
    if (mayReturn && this.reconnects) this.later(this.world.dice.int(100, RECONNECT_MS), () => this.resume());
  }

  private later(delayMs: number, job: () => void) {
    this.next?.cancel();
    this.next = this.world.timeline.after(delayMs, job);
  }
}
