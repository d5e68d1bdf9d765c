import { describe, expect, test } from "vitest";
import { virusWar } from "../../src/games/index.js";
import { virus, virusRules } from "../../src/games/messages.js";
import { Results } from "../../src/games/virus/results.js";
import { RefusalReason } from "../../src/index.js";
import { testGame } from "../../src/testing/index.js";
import { firstClone } from "./first-clone.js";

const { OverReason, RejectReason } = virus;
const { applyMove, endingOf, legalMoves, scoresOf, startingBoard } = virusRules;

const kinds = (player) => player.messages.map(({ kind }) => kind.case);
const all = (player, wanted) => player.messages.flatMap(({ kind }) => (kind.case === wanted ? [kind.value] : []));
const move = (player, turn, from, to) => player.send({ kind: { case: "move", value: { turn, from, to } } });
const finish = (player, turn) => player.send({ kind: { case: "turnFinished", value: { turn } } });

async function startMatch() {
  const zone = testGame(virusWar);
  const [ada, bob] = [await zone.join("Ada"), await zone.join("Bob")];
  return { zone, ada, bob };
}

async function startBarrier() {
  const match = await startMatch();
  move(match.ada, 1, 0, 1);
  await match.zone.tick();
  return match;
}

/** Plays until the last move has been made, and leaves its barrier standing. */
async function playOut({ zone, ada, bob }, choose) {
  let board = startingBoard();
  for (let turn = 1; ; turn++) {
    const { from, to } = choose(board, turn);
    move([ada, bob][board.toMove], turn, from, to);
    board = applyMove(board, { from, to }).board;
    await zone.tick();
    if (endingOf(board)) return { board, turn };
    for (const player of [ada, bob]) finish(player, turn);
    await zone.tick();
  }
}

describe("matchmaking", () => {
  test("the second seat starts the match, and each player learns their own index", async () => {
    const { ada, bob } = await startMatch();
    for (const [playerIndex, player] of [ada, bob].entries()) {
      expect(player.messages.map(({ kind }) => kind)).toMatchObject([
        { case: "started", value: { playerIndex, board: startingBoard().cells, names: ["Ada", "Bob"] } },
        { case: "turnStarted", value: { turn: 1, playerIndex: 0, timeLeftMs: 30_000 } },
      ]);
    }
  });

  test("a lone player waits with no clock running, and cannot move", async () => {
    const zone = testGame(virusWar);
    const ada = await zone.join("Ada");
    expect(zone.timers).toBe(0);
    finish(ada, 1);
    move(ada, 1, 0, 1);
    await zone.advance(60_000);
    expect(ada.messages).toMatchObject([{ kind: { value: { reason: RejectReason.NOT_STARTED } } }]);
    expect(ada.seat).toBeDefined();
  });

  test("a burst of joins is paired off, a channel to each match", async () => {
    const zone = testGame(virusWar);
    const players = await Promise.all([..."abcde"].map((name) => zone.connect(name)));
    for (const player of players) player.join();
    await zone.tick(2);
    expect(players.map(({ seat }) => seat.channel)).toEqual([0, 0, 1, 1, 2]);
    expect(players.map((player) => all(player, "started")[0]?.playerIndex)).toEqual([0, 1, 0, 1, undefined]);
  });

  test("two friends meet under a key, with no stranger between them", async () => {
    const zone = testGame(virusWar);
    const ada = await zone.join("Ada", { instanceKey: "tea" });
    const stranger = await zone.join("Eve");
    await zone.join("Bob", { instanceKey: "tea" });
    const late = await zone.join("Cy", { instanceKey: "tea" });
    expect(all(ada, "started")).toMatchObject([{ names: ["Ada", "Bob"] }]);
    expect(stranger.messages).toEqual([]);
    expect(late.received("refused")).toMatchObject([{ reason: RefusalReason.CHANNEL_FULL }]);
  });
});

describe("turns", () => {
  test.each([
    ["bob", 1, 56, 48, RejectReason.NOT_YOUR_TURN],
    ["ada", 2, 0, 1, RejectReason.WRONG_TURN],
    ["ada", 1, 0, 2 ** 32 - 1, RejectReason.OFF_BOARD],
    ["ada", 1, 56, 48, RejectReason.NOT_YOUR_CELL],
    ["ada", 1, 0, 7, RejectReason.OCCUPIED],
    ["ada", 1, 7, 8, RejectReason.TOO_FAR],
  ])("%s's move in turn %i from %i to %i is rejected and changes nothing", async (who, turn, from, to, reason) => {
    const match = await startMatch();
    move(match[who], turn, from, to);
    move(match.ada, 1, 0, 1);
    await match.zone.tick();
    expect(all(match[who], "rejected")).toMatchObject([{ reason }]);
    expect(all(match[who === "ada" ? "bob" : "ada"], "rejected")).toEqual([]);
    expect(all(match.bob, "moved")).toMatchObject([{ turn: 1, from: 0, to: 1, infected: [], playerIndex: 0 }]);
  });

  test("the next turn waits for both reports, and early, repeated and stale ones do nothing", async () => {
    const { zone, ada, bob } = await startMatch();
    finish(bob, 1);
    move(ada, 1, 0, 1);
    for (const turn of [1, 1]) finish(ada, turn);
    for (const turn of [0, 2]) finish(bob, turn);
    await zone.tick(10);
    expect(kinds(bob).at(-1)).toBe("moved");

    finish(bob, 1);
    await zone.tick();
    expect(all(ada, "turnStarted").at(-1)).toMatchObject({ turn: 2, playerIndex: 1 });

    move(bob, 2, 56, 48);
    for (const player of [ada, bob]) finish(player, 1);
    await zone.tick(10);
    expect(kinds(ada).at(-1)).toBe("moved");
  });

  test("the barrier falls by itself after 3 s, and nobody moves before", async () => {
    const { zone, ada, bob } = await startBarrier();
    move(ada, 1, 0, 8);
    move(bob, 2, 56, 48);
    await zone.advance(2900);
    for (const player of [ada, bob]) {
      expect(player.messages.at(-1).kind).toMatchObject({ case: "rejected", value: { reason: RejectReason.BARRIER } });
    }
    await zone.advance(150);
    expect(all(bob, "turnStarted").at(-1)).toMatchObject({ turn: 2, playerIndex: 1, timeLeftMs: 30_000 });
  });
});

describe("results", () => {
  test("a match is played to its last barrier, then its result, then `left`, and the channel goes", async () => {
    const { zone, ada, bob } = await startMatch();
    const { board, turn } = await playOut({ zone, ada, bob }, firstClone);
    expect(kinds(ada).at(-1)).toBe("moved");
    for (const player of [ada, bob]) finish(player, turn);
    await zone.tick();

    const scores = scoresOf(board);
    for (const player of [ada, bob]) {
      expect(all(player, "over")).toMatchObject([{ scores, reason: OverReason.NO_MOVES }]);
      expect(all(player, "over")[0].winner).toBe(virusRules.leaderOf(board));
      expect(player.frames.at(-1).map((packet) => packet.case)).toEqual(["game", "left"]);
    }
    expect([zone.timers, zone.metric("virus_matches")]).toEqual([0, 1]);
  });

  test("a client can keep the board from `moved` alone", async () => {
    const match = await startMatch();
    const { board } = await playOut(match, (now, turn) => legalMoves(now)[(turn * 7) % legalMoves(now).length]);
    const cells = [...all(match.bob, "started")[0].board];
    for (const { from, to, infected, playerIndex } of all(match.bob, "moved")) {
      if (virusRules.distance(board, { from, to }) === 2) cells[from] = 0;
      for (const cell of [to, ...infected]) cells[cell] = playerIndex + 1;
    }
    expect(cells).toEqual(board.cells);
  });

  test("100 moves in a row without a clone end it, here in a tie", async () => {
    const match = await startMatch();
    const hops = [
      { from: 58, to: 56 },
      { from: 0, to: 2 },
      { from: 56, to: 58 },
      { from: 2, to: 0 },
    ];
    const { turn } = await playOut(match, (_, number) => hops[number % 4]);
    await match.zone.advance(3050);
    expect(turn).toBe(100);
    expect(all(match.ada, "over")).toMatchObject([{ scores: [2, 2], reason: OverReason.NO_CLONES }]);
    expect(all(match.ada, "over")[0].winner).toBeUndefined();
  });

  test("taking over 30 s forfeits, and rejected moves buy no time", async () => {
    const { zone, ada, bob } = await startMatch();
    await zone.advance(29_000);
    move(ada, 1, 0, 0);
    await zone.advance(900);
    expect(all(bob, "over")).toEqual([]);
    await zone.advance(150);
    for (const player of [ada, bob]) {
      expect(all(player, "over")).toMatchObject([{ winner: 1, scores: [2, 2], reason: OverReason.TIMED_OUT }]);
      expect(player.seat).toBeUndefined();
    }
  });

  test.each(["leave", "close", "drop"])("to %s for good forfeits, even when ahead", async (how) => {
    const { zone, ada, bob } = await startBarrier();
    ada[how]();
    await zone.advance(16_000);
    expect(all(bob, "over")).toMatchObject([{ winner: 1, scores: [3, 2], reason: OverReason.LEFT }]);
    expect([bob.seat, zone.timers]).toEqual([undefined, 0]);
  });

  test("a winner who leaves during the last barrier has still won", async () => {
    const match = await startMatch();
    const { board } = await playOut(match, firstClone);
    const winner = virusRules.leaderOf(board);
    const players = [match.ada, match.bob];
    players[winner].close();
    await match.zone.tick();
    expect(all(players[1 - winner], "over")).toMatchObject([{ winner, reason: OverReason.NO_MOVES }]);
  });
});

describe("resuming", () => {
  test("a player who returns gets the board, the turn and the time left, and plays on", async () => {
    const { zone, ada, bob } = await startMatch();
    bob.drop();
    move(ada, 1, 0, 1);
    await zone.advance(8000);
    const heard = bob.messages.length;
    bob.resume();
    await zone.tick();
    const [started, turnStarted] = bob.messages.slice(heard).map(({ kind }) => kind.value);
    expect(started).toMatchObject({
      playerIndex: 1,
      board: applyMove(startingBoard(), { from: 0, to: 1 }).board.cells,
    });
    expect(turnStarted).toMatchObject({ turn: 2, playerIndex: 1, timeLeftMs: expect.closeTo(25_000, -2.5) });

    move(bob, 2, 56, 48);
    await zone.tick();
    expect(all(ada, "moved").at(-1)).toMatchObject({ turn: 2, to: 48 });
  });

  test("a player who returns during the barrier gets the move to animate, and can report", async () => {
    const { zone, ada, bob } = await startBarrier();
    finish(ada, 1);
    bob.resume();
    await zone.tick();
    expect(bob.messages.slice(-2).map(({ kind }) => kind)).toMatchObject([
      { case: "started", value: { board: startingBoard().cells } },
      { case: "moved", value: { turn: 1, from: 0, to: 1 } },
    ]);
    finish(bob, 1);
    await zone.tick();
    expect(all(ada, "turnStarted").at(-1)).toMatchObject({ turn: 2 });
  });
});

test("a match does not start against someone whose link is down, until they are back", async () => {
  const zone = testGame(virusWar);
  const ada = await zone.join("Ada");
  ada.drop();
  const bob = await zone.join("Bob");
  await zone.advance(5000);
  expect(kinds(bob)).toEqual([]);
  ada.resume();
  await zone.tick(2);
  for (const player of [ada, bob]) expect(kinds(player)).toEqual(["started", "turnStarted"]);
});

describe("a dropped link", () => {
  async function strand(level = {}) {
    const zone = testGame(virusWar, { level });
    (await zone.join("Ada")).drop();
    return { zone, bob: await zone.join("Bob") };
  }

  test("two who arrive while a waiting player is gone for good are paired", async () => {
    const { zone, bob } = await strand();
    const cy = await zone.join("Cy");
    await zone.advance(16_000);
    for (const player of [bob, cy]) expect(all(player, "started")).toMatchObject([{ names: ["Cy", "Bob"] }]);
  });

  test("they are paired even if one of them is away at that moment", async () => {
    const { zone, bob } = await strand();
    const cy = await zone.join("Cy");
    await zone.advance(10_000);
    bob.drop();
    await zone.advance(6000);
    bob.resume();
    await zone.tick(5);
    expect(all(cy, "started")).toMatchObject([{ names: ["Cy", "Bob"] }]);
  });

  test.each([1, 1000])(
    "with %i channels and nobody else waiting, the next to come is the opponent",
    async (maxChannels) => {
      const { zone, bob } = await strand({ maxChannels });
      await zone.advance(17_000);
      await zone.join("Cy");
      expect(all(bob, "started")).toMatchObject([{ names: ["Bob", "Cy"] }]);
    },
  );

  test("is shown to the opponent, even one who was away when it dropped", async () => {
    const { zone, ada, bob } = await startMatch();
    for (const step of [() => bob.drop(), () => ada.drop(), () => ada.resume(), () => bob.resume()]) {
      step();
      await zone.tick();
    }
    expect(all(ada, "opponentLink").map(({ connected }) => connected)).toEqual([false, false, true]);
  });

  test("does not lose the result, which is sent again only until the next seat", async () => {
    const { zone, ada, bob } = await startBarrier();
    bob.drop();
    ada.leave();
    await zone.advance(10_000);
    bob.resume();
    await zone.tick();
    expect(all(bob, "over")).toMatchObject([{ winner: 1, scores: [3, 2], reason: OverReason.LEFT }]);
    expect(bob.frames.at(-1).map((packet) => packet.case)).toEqual(["game", "left"]);

    for (const step of [() => bob.join(), () => bob.leave(), () => bob.resume()]) {
      step();
      await zone.tick(2);
    }
    expect(all(bob, "over")).toHaveLength(1);
  });
});

describe("a result key", () => {
  test("gets the result, for both players at once, after their seats are gone", async () => {
    const { zone, ada, bob } = await startBarrier();
    const [{ resultKey }] = all(bob, "started");
    bob.drop();
    ada.leave();
    await zone.advance(20_000);
    const returned = [await zone.connect("Ada"), await zone.connect("Bob")];
    for (const player of returned) player.join("test", { instanceKey: resultKey });
    await zone.tick(4);
    for (const player of returned) {
      expect(kinds(player)).toEqual(["over"]);
      expect(all(player, "over")).toMatchObject([{ winner: 1, scores: [3, 2], reason: OverReason.LEFT }]);
      expect(player.seat).toBeUndefined();
    }
  });

  test("gets no result while its match goes on, and starts no match", async () => {
    const { zone, ada } = await startMatch();
    const [{ resultKey }] = all(ada, "started");
    const curious = [await zone.connect("Eve"), await zone.connect("Fay")];
    for (const player of curious) player.join("test", { instanceKey: resultKey });
    await zone.tick(4);
    for (const { frames } of curious) expect(frames.flat().at(-1).case).toBe("left");
    expect(curious.map(kinds)).toEqual([[], []]);
  });

  test("is forgotten once 1,000 later matches have ended", () => {
    const results = new Results();
    for (let match = 0; match <= 1000; match++) results.add(String(match), { winner: match % 2 });
    expect(["0", "1", "1000"].map((key) => results.get(key)?.winner)).toEqual([undefined, 1, 0]);
  });
});
