import { defineRecords, defineShared, type Player, type RecordHandle, type World } from "zoneline";
import { exchange } from "./bag.js";
import { EventSchema, GuildRequestSchema } from "./gen/game_pb.js";
import { after, type Goods, goods } from "./goods.js";
import { type Answer, answerOf, UNKNOWN } from "./replies.js";

declare module "zoneline" {
  interface PlayerData {
    guild?: string;
    spokeAtMs?: number;
  }
}

export interface Guild {
  name: string;
  /** Characters' names, in the order that they joined. The first is the leader. */
  members: string[];
  bank: Goods;
  /** The dungeon that the next member with a key enters. */
  party?: { instanceKey: string; size: number };
}

const NAME = /^\p{L}[\p{L}\p{M}\p{N} ]{0,23}$/u;
const MAX_MEMBERS = 50;
const MAX_LINE_LENGTH = 200;
/** The server's own chat limits do not cover a handler's messages. */
const LINE_GAP_MS = 1000;

export const guilds = defineRecords<Guild>({ name: "guilds" });
export const guildNamed = (name: string) => guilds.at(name.toLowerCase());

type Member = Player<never, never>;
type GuildWorld = World<typeof EventSchema>;

/** Changes a member and their guild together. Every check belongs in `change`, since other changes may run first. */
async function asMember(player: Member, change: (member: Member, guild: Guild, record: RecordHandle<Guild>) => Answer) {
  const notIn = { error: "You are in no guild" };
  if (!player.data.guild) return notIn;
  const outcome = await player.transact([guildNamed(player.data.guild)], (member, record) =>
    record.value?.members.includes(member.name) ? change(member, record.value, record) : notIn,
  );
  return answerOf(outcome);
}

async function join(world: GuildWorld, player: Member, typed: string): Promise<Answer> {
  const name = typed.normalize("NFKC").trim().replace(/\s+/g, " ");
  if (!NAME.test(name)) return { error: "A guild's name is up to 24 letters, digits and spaces" };
  const outcome = await player.transact([guildNamed(name)], (member, record): Answer => {
    if (member.data.guild) return { error: "Leave your guild first" };
    record.value ??= { name, members: [], bank: goods() };
    if (record.value.members.length >= MAX_MEMBERS) return { error: "That guild is full" };
    record.value.members.push(member.name);
    member.data.guild = record.value.name;
    world.group(member.data.guild).add(member);
    return { text: `You joined ${member.data.guild}` };
  });
  return answerOf(outcome);
}

const leave = (world: GuildWorld, player: Member) =>
  asMember(player, (member, guild, record) => {
    const isLast = guild.members.length === 1;
    if (isLast && (guild.bank.gold > 0 || guild.bank.items.length > 0)) return { error: "Empty the bank first" };
    guild.members = guild.members.filter((name) => name !== member.name);
    delete member.data.guild;
    world.group(guild.name).remove(member);
    if (isLast) record.value = undefined;
    return { text: "You left your guild" };
  });

const useBank = (player: Member, put: Goods, get: Goods) =>
  asMember(player, (member, guild) => {
    const isTaking = get.gold > 0 || get.items.length > 0;
    if (isTaking && guild.members[0] !== member.name) return { error: `Only ${guild.members[0]} can withdraw` };
    const bank = after(guild.bank, get, put);
    if (typeof bank === "string") return { error: `The bank has ${bank}` };
    const error = exchange(member, put, get);
    if (error) return { error };
    guild.bank = bank;
    return { text: `The bank of ${guild.name}`, bank };
  });

function say(world: GuildWorld, { name, data }: Member, line: string): Answer {
  if (!data.guild) return { error: "You are in no guild" };
  if (!line.trim() || line.length > MAX_LINE_LENGTH) return { error: `A line has 1 to ${MAX_LINE_LENGTH} characters` };
  if (world.wallTimeMs < (data.spokeAtMs ?? -Infinity) + LINE_GAP_MS) return { error: "You are talking too fast" };
  data.spokeAtMs = world.wallTimeMs;
  world.group(data.guild).send({ text: `${name}: ${line.replace(/\s+/g, " ")}` });
  return { text: "Sent" };
}

/** Anyone may join any guild, so only its leader may take from the bank. */
export const guild = defineShared({
  name: "guild",
  input: GuildRequestSchema,
  output: EventSchema,
  start: (world) => ({
    // A group reaches its members in every level. It lasts until logout, so it is `data` that remembers the guild.
    login(player) {
      if (player.data.guild) world.group(player.data.guild).add(player);
    },
    request(player, { kind }) {
      if (player.account && !player.character) return { error: "Play a character first" };
      if (kind.case === "join") return join(world, player, kind.value);
      if (kind.case === "leave") return leave(world, player);
      if (kind.case === "say") return say(world, player, kind.value);
      if (kind.case === "look") return useBank(player, goods(), goods());
      if (kind.case === "deposit") return useBank(player, kind.value, goods());
      if (kind.case === "withdraw") return useBank(player, goods(), kind.value);
      return UNKNOWN;
    },
  }),
});
