import { GAME_LIMITS } from "../game/checks.js";
import { MAX_JOB_ROUNDS, type SaveUnit, type WaitingJob } from "../persistence/save-group.js";
import type { Inbox, JobMail, MailSender, Member, PacketMail, RoomPort } from "../room/port.js";

/** The jobs, and the messages, that may wait for a player because of what all other players together have sent. */
const MAX_FROM_OTHER_PLAYERS = 10_000;

/** What one sender has waiting. Each sender has the limits to itself, so none can crowd out another. */
interface Usage {
  readonly key: string;
  readonly maxCount: number;
  count: number;
  bytes: number;
}

export interface MailboxOwner {
  readonly id: bigint;
  /** Hears of each job from a room or a player, so that the two can be saved together. */
  readonly saves: { jobPosted(from: SaveUnit, job: WaitingJob): (ran: boolean) => void } | undefined;
  runWithoutRoom(mail: JobMail): void;
  jobLost(): void;
}

/** A player's jobs and game messages. They stay here until a room takes them, so none is lost between rooms. */
export class Mailbox implements Inbox {
  /** The player's room, from their join until their exit. */
  seat: { readonly room: RoomPort; readonly member: Member } | undefined;
  isClosed = false;
  private readonly waiting: { readonly mail: JobMail | PacketMail; readonly usages: Usage[] }[] = [];
  private usages: Map<string, Usage> | undefined;

  constructor(private readonly owner: MailboxOwner) {}

  get size(): number {
    return this.waiting.length;
  }

  post(mail: JobMail | PacketMail, sender: MailSender): void {
    // A message goes at once if it can, to keep its order among what the room sends, and to go out before a close.
    if ("packet" in mail && this.size === 0 && this.seat?.room.send(this.seat.member, mail)) return;
    const usages = this.usagesOf(mail, sender);
    const full = usages.some(
      ({ count, maxCount, bytes }) => count >= maxCount || bytes >= GAME_LIMITS.waitingMessageBytes,
    );
    if (this.isClosed || full) return void this.refuse(mail);
    for (const usage of usages) this.count(usage, mail, 1);
    this.waiting.push({ mail: "job" in mail ? this.groupedWithSender(mail) : mail, usages });
    this.deliver();
  }

  /** Asks the player's room, if they are in one, to take what is waiting. */
  deliver(): void {
    if (this.size > 0) this.seat?.room.deliverMail(this.seat.member, this);
  }

  expectAnswer(): void {
    this.seat?.room.expectAnswer(this.seat.member);
  }

  take(): JobMail | PacketMail {
    return this.takeAt(0);
  }

  /** Every job that has not run, and any posted later, is reported undelivered. */
  close(): void {
    this.isClosed = true;
    while (this.size > 0) this.refuse(this.take());
  }

  /** Runs the jobs that may carry an item, with or without a room. Nothing else need be saved with its sender. */
  runNow(): void {
    const { waiting } = this;
    for (const entry of waiting.filter(({ mail }) => "job" in mail && mail.origin)) {
      if (!waiting.includes(entry)) continue;
      this.run(this.takeAt(waiting.indexOf(entry)) as JobMail);
    }
  }

  run(mail: JobMail): void {
    const { seat } = this;
    if (!seat?.room.runJob(seat.member, mail)) this.owner.runWithoutRoom(mail);
  }

  /** Like `runNow`, and then for the jobs that those post to the same player. */
  runLastAndClose(): void {
    for (let round = 0; round < MAX_JOB_ROUNDS; round++) this.runNow();
    this.close();
  }

  private takeAt(index: number): JobMail | PacketMail {
    const [{ mail, usages }] = this.waiting.splice(index, 1) as [(typeof this.waiting)[number]];
    for (const usage of usages) this.count(usage, mail, -1);
    return mail;
  }

  private refuse(mail: JobMail | PacketMail): void {
    if (!("job" in mail)) return;
    if (mail.origin) this.owner.jobLost();
    mail.done(false);
  }

  private groupedWithSender(mail: JobMail): JobMail {
    const ended = mail.origin && this.owner.saves?.jobPosted(mail.origin, { runNow: () => this.runNow() });
    if (!ended) return mail;
    const done = (ran: boolean): void => {
      ended(ran);
      mail.done(ran);
    };
    return { ...mail, done };
  }

  private usagesOf(mail: JobMail | PacketMail, { name, playerId = this.owner.id }: MailSender): Usage[] {
    const usage = (sender: string, maxCount: number): Usage => {
      const key = `${"packet" in mail ? "messages" : "jobs"} from ${sender}`;
      return this.usages?.get(key) ?? { key, maxCount, count: 0, bytes: 0 };
    };
    if (playerId === this.owner.id) return [usage(name, GAME_LIMITS.postedJobsPerPlayer)];
    return [
      usage(`player ${playerId}`, GAME_LIMITS.postedJobsPerPlayer),
      usage("other players", MAX_FROM_OTHER_PLAYERS),
    ];
  }

  private count(usage: Usage, mail: JobMail | PacketMail, change: 1 | -1): void {
    usage.count += change;
    usage.bytes += "packet" in mail ? change * mail.packet.length : 0;
    this.usages ??= new Map();
    if (usage.count > 0) this.usages.set(usage.key, usage);
    else this.usages.delete(usage.key);
  }
}
