// A playback's map and objects at one tick, from above, in SVG. One unit is a metre.
import { h } from "../dom.js";
import { colour } from "../plot.js";
import { nameOf } from "./things.js";

/** @import { Box, Playback, Point, State, Thing } from "./things.js" */

const SHAPE = 16 / 10; // of the picture, as in the style sheet
const MARGIN = 4;
const LEAST_WIDTH = 24;
const BODY = 0.4; // the radius of what does not say its own
const TEXT = 1 / 64; // of the picture's width
const KIND_COLOURS = [3, 1, 5, 2]; // those least like a player's, or a dispute's

/** @type {(points: Point[]) => string} */
const through = (points) => `M${points.map((p) => p.join(" ")).join("L")}`;

/** @type {(box: Box) => string} */
const around = ([x, y, width, height]) => `M${x} ${y}h${width}v${height}h${-width}z`;

/** @type {(playback: Playback, whole: boolean) => Box} What the picture takes in: the whole map, or wherever the players and what differs have been. */
export function framing({ map, things, differences }, whole) {
  const cast = things.filter((thing, i) => whole || thing.player || thing.marked || differences.some((d) => d.thing === i));
  const points = [...cast.flatMap((thing) => thing.changes), ...differences].flatMap(({ at }) => (at ? [at] : []));
  if (whole || !points.length) {
    const [x, y, width, height] = map.bounds ?? [...map.places[0]?.at ?? [0, 0], 0, 0];
    points.push([x, y], [x + width, y + height], ...map.places.map((place) => place.at));
  }
  const [[left, right], [top, bottom]] = [0, 1].map((axis) =>
    points.reduce(([least, most], p) => [Math.min(least, p[axis]), Math.max(most, p[axis])], [Infinity, -Infinity]));
  const margin = whole ? 1 : MARGIN;
  const width = Math.max(LEAST_WIDTH, right - left + 2 * margin, (bottom - top + 2 * margin) * SHAPE);
  return [(left + right - width) / 2, (top + bottom - width / SHAPE) / 2, width, width / SHAPE];
}

/** @type {(playback: Playback) => string[]} The class that colours each thing. */
export function coloursOf({ host, things }) {
  const kinds = [...new Set(things.filter((t) => isDrawn(t) && !t.player).map((t) => t.kind))];
  return things.map(({ sort, player, kind }) => {
    if (sort !== "object") return "claim";
    if (player) return player === host ? "host" : colour(0);
    return colour(KIND_COLOURS[Math.max(kinds.indexOf(kind), 0) % KIND_COLOURS.length]);
  });
}

/** @param {Thing} thing */
export const isDrawn = (thing) => thing.sort === "object" && thing.changes.some((change) => change.at);

/** @type {(thing: Thing, values: Record<string, unknown>, at: Point, least: number) => { shape: Element[], radius: number }} */
function body(thing, values, [x, y], least) {
  /** @param {string} field */
  const length = (field) => (typeof values[field] === "number" ? Math.max(values[field], 0) : 0);
  const [width, height] = [length("width"), length("height")];
  if (width && height) return { shape: [h("path.box", { d: around([x - width / 2, y - height / 2, width, height]) })], radius: Math.max(width, height) / 2 };
  const radius = Math.max(length("radius") || length("size") || (thing.player ? BODY : BODY / 2), least);
  const turn = 2 * Math.PI * Number(values[thing.heading ?? ""]);
  const nose = Number.isNaN(turn) ? [] : [h("path.nose", { d: through([[x, y], [x + 1.9 * radius * Math.cos(turn), y + 1.9 * radius * Math.sin(turn)]]) })];
  return { shape: [h("circle.body", { cx: x, cy: y, r: radius }), ...nose], radius };
}

/**
 * @param {Playback} playback
 * @param {{ tick: number, view: Box, colours: string[], chosen: number, states: (State | undefined)[], choose: (thing: number) => void }} now
 */
export function stage(playback, { tick, view, colours, chosen, states, choose }) {
  const { map, things, differences } = playback;
  const text = view[2] * TEXT;
  /** @type {(at: Point, above: number, words: string) => Element} */
  const label = ([x, y], above, words) => h("text", { x, y: y - above - text * 0.6 }, words);

  /** @param {Point} at */
  const isNear = (at) => at.every((n, axis) => n > view[axis] - view[2] / 2 && n < view[axis] + view[axis + 2] + view[2] / 2);
  const places = map.places.filter((place) => isNear(place.at)).map(({ name, at, outline }) => {
    const foot = (outline ?? []).reduce((most, corner) => Math.max(most, corner[1]), at[1]);
    const shape = outline ? h("path", { d: `${through(outline)}z` }) : h("circle", { cx: at[0], cy: at[1], r: text / 4 });
    return h("g.place", shape, label([at[0], foot], -1.8 * text, name));
  });

  const objects = things.map((thing, i) => {
    const state = states[i];
    if (!state?.at || thing.sort !== "object" && !thing.marked) return null;
    const { shape, radius } = body(thing, state.values, state.at, text / 4);
    const ring = { cx: state.at[0], cy: state.at[1], r: radius + text * 0.6 };
    return h(`g.thing.${colours[i]}`, { "data-key": i, onclick: () => choose(i) },
      h("title", nameOf(playback, thing)),
      thing.player && h("path.trail", { d: through([...state.trail, state.at]) }),
      thing.sort === "object" && shape,
      (thing.marked || i === chosen) && h(thing.marked && tick >= playback.tick ? "circle.ring.claim" : "circle.ring", ring),
      (thing.player || thing.marked || i === chosen) && label(state.at, ring.r, nameOf(playback, thing)));
  });

  const ghosts = differences.map(({ thing, tick: when, at }) => {
    if (when !== tick || !at) return null;
    const radius = Math.max(BODY, text / 2);
    const real = states[thing]?.at;
    return h("g.ghost.claim", { "data-key": `claim ${thing}`, onclick: () => choose(thing) },
      h("title", `Where the host says that ${nameOf(playback, things[thing])} is`),
      real && h("path", { d: through([real, at]) }),
      h("circle", { cx: at[0], cy: at[1], r: radius }),
      (things[thing].marked || thing === chosen) && label(at, radius, "claimed"));
  });

  return h("svg.stage", { viewBox: view.join(" "), "font-size": text, role: "img", "aria-label": `${map.name} at tick ${tick}` },
    map.bounds && h("path.floor", { d: around(map.bounds) }),
    h("path.walls", { d: map.walls.map(around).join("") }),
    h("g", { "data-key": "places" }, places), h("g", { "data-key": "objects" }, objects, ghosts));
}
