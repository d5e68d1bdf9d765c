import { ObjectType, type ViewObject, type ZoneClient } from "zoneline/client";
import { byId } from "../../common/dom.js";
import type { LevelInfo, ZoneInfo } from "../../common/zone-info.js";
import { isField, isVirusWar, levelOf } from "../levels.js";
import { onLevelShown } from "../shown-level.js";
import { Actions } from "./actions.js";
import { type Actor, Actors, isKnockedOut } from "./actors.js";
import { Camera } from "./camera.js";
import { Controls } from "./controls.js";
import { Effects } from "./effects.js";
import { figureOf } from "./figures.js";
import { Ground } from "./ground.js";
import { Hills } from "./hills.js";
import { renderHud } from "./hud.js";
import { drawBubble, drawTag } from "./labels.js";
import { type Brush, clamp, HERE, oval, ring } from "./paint.js";
import { Walls } from "./walls.js";

/** After a longer gap, as in a hidden tab, the player takes one step and not a leap. */
const LONGEST_FRAME_MS = 250;
const ARRIVAL_MS = 250;
const FLINCH_MS = 200;
const LARGEST_FIGURE_CM = 400;
const FIELD_HELP = "Click a monster to fight.";
const OWN_GAME_HELP = "The game’s own actions need “zoneline dev”.";

function drawActor(brush: Brush, actor: Actor, mark: string | undefined, timeMs: number): void {
  const figure = figureOf(actor);
  const grown = Math.sqrt(clamp((timeMs - actor.spawnedMs) / ARRIVAL_MS, 0, 1));
  const flinch = 0.2 * clamp(1 - (timeMs - actor.struckMs) / FLINCH_MS, 0, 1);
  oval(brush, "#04161a48", 3, 2, figure.widthCm * 0.56, figure.widthCm * 0.22);
  if (mark) ring(brush, mark, HERE, figure.widthCm * 0.56 + 16, 5, 0.45);
  brush.scale(grown * (1 + flinch), grown * (1 - flinch));
  if (isKnockedOut(actor)) brush.globalAlpha = 0.4;
  figure.draw(brush, actor, timeMs);
}

/** The top-down view of any level but a Virus War one. */
export function showWorld(client: ZoneClient, zone: ZoneInfo): void {
  const canvas = byId<HTMLCanvasElement>("world");
  const brush = canvas.getContext("2d", { alpha: false }) as Brush;
  const fields = zone.levels.filter(isField).map(({ type }) => type);
  const camera = new Camera(canvas);
  const effects = new Effects();
  const actors = new Actors(client, () => fields.includes(client.seat?.levelType ?? 0));
  const actions = new Actions(client, fields, actors, effects);
  const controls = new Controls(canvas, { client, camera, actors, actions, effects });
  let level = zone.levels[0] as LevelInfo;
  let ground = new Ground(level);
  // In any game, a door is shut while one of the server's objects has its name.
  const isGate = ({ type, name }: ViewObject): boolean => type !== ObjectType.PLAYER && walls.hasDoor(name);
  const isShut = (door: string): boolean => actors.some((object) => isGate(object) && object.name === door);
  let visit = new AbortController();
  let walls: Walls = new Walls(level, isShut, visit.signal);
  let hills = new Hills(level, visit.signal);
  let lastFrameMs = 0;
  camera.centre = ground.middle;

  client.on("joined", ({ levelType }) => {
    level = levelOf(zone, levelType) ?? { ...level, type: levelType };
    ground = new Ground(level);
    visit.abort();
    visit = new AbortController();
    walls = new Walls(level, isShut, visit.signal);
    hills = new Hills(level, visit.signal);
    byId("help-more").textContent = fields.includes(levelType) ? FIELD_HELP : OWN_GAME_HELP;
    effects.clear();
    canvas.animate({ opacity: [0, 1] }, 350);
  });
  onLevelShown((type) => {
    canvas.hidden = isVirusWar(levelOf(zone, type));
  });
  client.on("spawn", ({ id }) => {
    if (id === client.id) camera.centre = actors.own?.spot ?? camera.centre;
  });

  function markOf(actor: Actor): string | undefined {
    if (actor === actors.own) return "#fde68a";
    return actor === controls.target ? "#fb7185" : undefined;
  }

  function draw(timeMs: number): void {
    const seen = actors
      .backToFront()
      .filter(({ spot, object }) => !isGate(object) && camera.sees(spot, LARGEST_FIGURE_CM));
    const overhead = (actor: Actor, paint: () => void): void =>
      camera.at(brush, { x: actor.spot.x, y: actor.spot.y - figureOf(actor).heightCm }, "px", paint);
    brush.lineCap = brush.lineJoin = "round";
    brush.textAlign = "center";
    brush.textBaseline = "middle";
    ground.draw(brush, camera);
    hills.draw(brush, camera);
    walls.draw(brush, camera);
    for (const actor of seen) camera.at(brush, actor.spot, "cm", () => drawActor(brush, actor, markOf(actor), timeMs));
    for (const actor of seen) overhead(actor, () => drawTag(brush, actor, actor === actors.own));
    effects.draw(brush, camera, timeMs);
    for (const actor of seen) overhead(actor, () => drawBubble(brush, actor, timeMs));
  }

  function frame(timeMs: number): void {
    requestAnimationFrame(frame);
    const elapsedMs = Math.min(timeMs - lastFrameMs, LONGEST_FRAME_MS);
    lastFrameMs = timeMs;
    renderHud(actors, actions, !canvas.hidden);
    if (canvas.hidden) return;
    camera.fit();
    controls.step(elapsedMs, level.bounds, walls, hills);
    actors.advance(elapsedMs);
    if (actors.own) camera.follow(actors.own.spot, elapsedMs);
    draw(timeMs);
  }
  requestAnimationFrame(frame);
}
