import type { Redirect } from "../session/redirects.js";
import type { HandoffState } from "./handoff.js";
import type { Node } from "./node.js";

/** How long an answer is kept. It counts answered heartbeats and not time, so that it outlasts any outage of Redis. */
const ANSWER_KEPT_HEARTBEATS = 100;

type Answer = Promise<Redirect | undefined>;

function keyOf({ id, nowMs }: HandoffState): string {
  return `${id} ${nowMs}`;
}

/**
 * A new `View.era` ends every call, and so can lose a handoff's answer. The sender then asks for it again, since it runs
 * `logout` for a player who did not arrive, and the receiver for one who did.
 */
export class HandoffCalls {
  /** Oldest first. */
  private readonly answers = new Map<
    string,
    { readonly answer: Answer; readonly to: string; readonly heartbeat: number }
  >();
  private heartbeats = 0;

  constructor(private readonly self: Pick<Node, "rpc">) {}

  /** Resolves with undefined if the node has not taken the player, or has died. */
  async send(node: string, state: HandoffState): Answer {
    let { rpc } = this.self;
    let redirect = await rpc.call(node, "receivePlayer", { state });
    while (!redirect && rpc !== this.self.rpc) {
      rpc = this.self.rpc;
      redirect = await rpc.call(node, "repeatAnswer", { key: keyOf(state) });
    }
    return redirect;
  }

  keep(state: HandoffState, to: string, answer: Answer): Answer {
    this.answers.set(keyOf(state), { answer, to, heartbeat: this.heartbeats });
    return answer;
  }

  /** Undefined if the call never came. It cannot come later, since messages of an earlier era are ignored. */
  answerFor(key: string): Answer | undefined {
    return this.answers.get(key)?.answer;
  }

  /** For a node that is stopping. Messages arrive in order, so a reply to one more call shows that the answers have. */
  async allHeard(): Promise<void> {
    const nodes = new Set([...this.answers.values()].map(({ to }) => to));
    await Promise.all([...nodes].map((node) => this.self.rpc.call(node, "locate", { accounts: [] })));
  }

  /** Runs after each answered heartbeat. */
  onView(): void {
    this.heartbeats++;
    for (const [key, { heartbeat }] of this.answers) {
      if (this.heartbeats - heartbeat < ANSWER_KEPT_HEARTBEATS) return;
      this.answers.delete(key);
    }
  }
}
