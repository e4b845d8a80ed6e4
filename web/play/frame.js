// Decodes what the station sees. The classes are those of skirmish.schema:
// lengths are in metres, angles in radians, and a bool is 0 or 1.

/**
 * @typedef {{ x: number, y: number }} Point
 * @typedef {{ id: string, serial: number, x: number, y: number }} Thing Its serial is unique in its bubble, and its id among all.
 * @typedef {Thing & Record<"player" | "team" | "aim" | "health" | "dead" | "away" | "respawn_in" | "warps" | "shots" | "shot_length" | "shot_hit", number>} Avatar
 * @typedef {Thing & Record<"size" | "squad" | "facing" | "health" | "charging" | "shielded", number>} Unit
 * @typedef {Thing & Record<"direction" | "speed" | "born" | "reach", number>} Bolt
 * @typedef {Thing & Record<"width" | "height" | "open", number>} Door
 * @typedef {Thing & Record<"sensor" | "enabled" | "on" | "withheld", number>} Switch It is withheld if it is offered only to others.
 * @typedef {{ id: string } & Record<"sensor" | "place" | "occupied", number>} Zone
 * @typedef {Thing & Record<"sensor" | "goal" | "carrier" | "captured", number>} Flag
 *
 * @typedef {object} Scene One bubble, with its objects already moved to where it is drawn.
 * @property {string} bubble
 * @property {Point} origin Where its map's own origin is drawn.
 * @property {number} tick With its fraction, or NaN while there is only the map to see.
 * @property {Avatar[]} avatar
 * @property {Unit[]} unit
 * @property {Bolt[]} bolt
 * @property {Door[]} door
 * @property {Switch[]} switch
 * @property {Zone[]} zone
 * @property {Flag[]} flag
 *
 * @typedef {object} Frame
 * @property {number} stay It rises whenever the player is shown in another instance.
 * @property {Scene} here
 * @property {Scene[]} scenes The bubble beyond the exit, if there is one, and then `here`.
 * @property {Avatar[]} avatars Those of every scene.
 * @property {Avatar | undefined} me
 * @property {{ sensor: number, place: number, exit: boolean }} goal
 *
 * @typedef {{ bubble: string, world: ArrayBuffer | null }} Packed
 * @typedef {Pick<Frame, "stay" | "goal"> & { player: number, here: Packed, beyond?: Packed & { offset: Point, exit: Point } }} View
 * @typedef {{ name: string, fields: string[] }[]} Layout The station's classes, by index.
 */

const TICK_RATE = 30;

/**
 * A world's numbers are its tick and then, for each object, its class, its serial and its fields.
 * @param {Layout} layout
 * @param {Packed} packed
 * @param {Point} origin
 * @returns {Scene}
 */
export function decodeScene(layout, { bubble, world }, origin) {
  const numbers = world ? new Float64Array(world) : [NaN];
  /** @type {any} */
  const scene = { bubble, origin, tick: numbers[0] };
  for (const { name } of layout) scene[name] = [];
  for (let at = 1; at < numbers.length; ) {
    const { name, fields } = layout[numbers[at++]];
    const serial = numbers[at++];
    /** @type {any} */
    const object = { id: `${bubble}/${serial}`, serial };
    for (const field of fields) object[field] = numbers[at++];
    if ("x" in object) Object.assign(object, plus(object, origin));
    scene[name].push(object);
  }
  return scene;
}

/**
 * How far a bolt has flown at a tick.
 * @param {Bolt} bolt
 * @param {number} tick
 */
export function flown(bolt, tick) {
  return Math.max(0, Math.min(bolt.reach, (bolt.speed * (tick - bolt.born)) / TICK_RATE));
}

/** @type {(a: Point, b: Point) => Point} */
export const plus = (a, b) => ({ x: a.x + b.x, y: a.y + b.y });

/** @type {(a: Point, b: Point) => Point} */
export const minus = (a, b) => ({ x: a.x - b.x, y: a.y - b.y });

/**
 * @param {Point} from
 * @param {number} angle
 * @param {number} length
 * @returns {Point}
 */
export function along(from, angle, length) {
  return { x: from.x + Math.cos(angle) * length, y: from.y + Math.sin(angle) * length };
}

/** @type {(a: Point, b: Point) => number} */
export const distance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);
