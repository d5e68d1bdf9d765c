import { type CharacterFailure, defineShared, type Player, type PlayerData } from "zoneline";
import { CharacterListSchema, type CharacterRequest, CharacterRequestSchema } from "./gen/game_pb.js";

const ERRORS: Partial<Record<CharacterFailure | "in a guild", string>> = {
  "bad name": "A character cannot have that name",
  "name taken": "That name is taken",
  "too many": "You have no room for another character",
  "no such character": "You have no such character",
  "in a guild": "That character must leave their guild first",
  playing: "You are playing that character",
  guest: "A guest has no characters",
};

function describe({ gold, guild }: Partial<PlayerData>): string {
  if (gold === undefined) return "New";
  return guild ? `${gold} gold, of ${guild}` : `${gold} gold`;
}

function act(player: Player<never, never>, { kind }: CharacterRequest) {
  if (kind.case === "create") return player.createCharacter(kind.value);
  if (kind.case === "play") return player.play(kind.value || undefined);
  if (kind.case !== "delete") return undefined;
  // A deleted leader would lock their guild's bank for good.
  const character = player.listCharacters().find(({ name }) => name === kind.value);
  if (character && !character.data.guild) return player.deleteCharacter(character.name);
  return { ok: false, reason: character ? "in a guild" : "no such character" } as const;
}

/** The server's half of the character screen. Every reply holds the whole list, so a client only has to show it. */
export const characters = defineShared({
  name: "characters",
  input: CharacterRequestSchema,
  output: CharacterListSchema,
  start: () => ({
    async request(player, input) {
      const outcome = await act(player, input);
      return {
        characters: player.listCharacters().map(({ name, data }) => ({ name, description: describe(data) })),
        error: outcome?.ok === false ? (ERRORS[outcome.reason] ?? "That did not work. Try again") : "",
      };
    },
  }),
});
