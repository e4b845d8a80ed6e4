// Decodes what the station sees. The classes are those of skirmish.schema:
// lengths are in metres, angles in radians, and a bool is 0 or 1.

/**
 * @typedef {{ x: number, y: number }} Point
 * @typedef {{ id: number, x: number, y: number }} Thing
 * @typedef {Thing & Record<"player" | "aim" | "health" | "dead" | "away" | "respawn_in" | "warps" | "shots" | "shot_length" | "shot_hit", number>} Avatar
 * @typedef {Thing & Record<"size" | "squad" | "facing" | "health" | "charging" | "shielded", number>} Unit
 * @typedef {Thing & Record<"direction" | "speed" | "born" | "reach", number>} Bolt
 * @typedef {Thing & Record<"width" | "height" | "open", number>} Door
 * @typedef {Thing & Record<"sensor" | "enabled" | "on", number>} Switch
 * @typedef {{ id: number } & Record<"sensor" | "place" | "occupied", number>} Zone
 * @typedef {Thing & Record<"sensor" | "goal" | "carrier" | "captured", number>} Flag
 *
 * @typedef {object} Frame
 * @property {number} tick With its fraction.
 * @property {Avatar | undefined} me
 * @property {{ sensor: number, place: number }} goal
 * @property {Avatar[]} avatar
 * @property {Unit[]} unit
 * @property {Bolt[]} bolt
 * @property {Door[]} door
 * @property {Switch[]} switch
 * @property {Zone[]} zone
 * @property {Flag[]} flag
 *
 * @typedef {{ name: string, fields: string[] }[]} Layout The station's classes, by index.
 */

const TICK_RATE = 30;

/**
 * The numbers are the tick, the player, and the goal's sensor and place; then,
 * for each object, its class, its ID and its fields.
 * @param {Layout} layout
 * @param {Float64Array} numbers
 * @returns {Frame}
 */
export function decodeFrame(layout, numbers) {
  const [tick, player, sensor, place] = numbers;
  /** @type {any} */
  const frame = { tick, goal: { sensor, place } };
  for (const { name } of layout) frame[name] = [];
  for (let at = 4; at < numbers.length; ) {
    const { name, fields } = layout[numbers[at++]];
    /** @type {Record<string, number>} */
    const object = { id: numbers[at++] };
    for (const field of fields) object[field] = numbers[at++];
    frame[name].push(object);
  }
  frame.me = frame.avatar.find((/** @type {Avatar} */ avatar) => avatar.player === player);
  return frame;
}

/**
 * How far a bolt has flown at a tick.
 * @param {Bolt} bolt
 * @param {number} tick
 */
export function flown(bolt, tick) {
  return Math.max(0, Math.min(bolt.reach, (bolt.speed * (tick - bolt.born)) / TICK_RATE));
}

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
