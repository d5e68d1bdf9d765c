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
  private readonly answers = new Map<string, { readonly answer: Answer; readonly heartbeat: number }>();
  /** The nodes that may not have received an answer that they were sent. */
  private readonly unsure = new Set<string>();
  private readonly unanswered = new Set<Answer>();
  private heartbeats = 0;

  constructor(private readonly self: Pick<Node, "rpc">) {}

  /** Resolves with undefined if the node has not taken the player, or has died. */
  send(node: string, state: HandoffState): Answer {
    const answer = this.ask(node, state).finally(() => this.unanswered.delete(answer));
    this.unanswered.add(answer);
    return answer;
  }

  keep(state: HandoffState, to: string, answer: Answer): Answer {
    this.answers.set(keyOf(state), { answer, heartbeat: this.heartbeats });
    return answer.finally(() => this.unsure.add(to));
  }

  /** Undefined if the call never came. It cannot come later, since messages of an earlier era are ignored. */
  answerFor(key: string, to: string): Answer | undefined {
    return this.answers.get(key)?.answer.finally(() => this.unsure.add(to));
  }

  /** Resolves when both sides know how each handoff ended. Messages keep their order, so a reply to any call shows that. */
  async allSettled(): Promise<void> {
    this.forgetAcknowledged();
    const replies = [...this.unsure].map((node) => this.self.rpc.call(node, "locate", { accounts: [] }));
    await Promise.all([...replies, ...this.unanswered]);
  }

  /** Runs after each answered heartbeat. */
  onView(): void {
    this.forgetAcknowledged();
    this.heartbeats++;
    for (const [key, { heartbeat }] of this.answers) {
      if (this.heartbeats - heartbeat < ANSWER_KEPT_HEARTBEATS) return;
      this.answers.delete(key);
    }
  }

  private async ask(node: string, state: HandoffState): Answer {
    let { rpc } = this.self;
    let redirect = await rpc.call(node, "receivePlayer", { state });
    while (!redirect && rpc !== this.self.rpc) {
      rpc = this.self.rpc;
      redirect = await rpc.call(node, "repeatAnswer", { key: keyOf(state) });
    }
    return redirect;
  }

  private forgetAcknowledged(): void {
    for (const node of this.unsure) if (!this.self.rpc.streams.awaitsAck(node)) this.unsure.delete(node);
  }
}
