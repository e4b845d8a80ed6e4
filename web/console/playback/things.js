// What a playback holds, and how each thing in it stood at a tick.
import { capital } from "../format.js";

/** @typedef {[x: number, y: number]} Point */
/** @typedef {[x: number, y: number, width: number, height: number]} Box */
/** @typedef {Record<string, unknown>} Values */
/** @typedef {{ tick: number, at?: Point, values?: Values, gone?: boolean }} Change It has only the values that are new. */
/** @typedef {{ thing: number, tick: number, at?: Point, claimed?: Values, replayed?: Values }} Difference A side is missing if the thing is not there. */

/**
 * @typedef {object} Thing
 * @property {"object" | "sensor" | "input"} sort
 * @property {number} id
 * @property {string} kind
 * @property {number} [player]
 * @property {string} [place]
 * @property {string} [heading] The field that says which way it faces.
 * @property {boolean} [marked] The verdict is about it.
 * @property {Change[]} changes
 */

/**
 * @typedef {object} Playback
 * @property {string} result
 * @property {string} fault
 * @property {string} reason
 * @property {number} tick Of the verdict.
 * @property {number} host
 * @property {number} from
 * @property {number} to
 * @property {number} tick_rate
 * @property {boolean} [cut]
 * @property {{ name: string, bounds?: Box, walls: Box[], places: { name: string, at: Point, outline?: Point[] }[] }} map
 * @property {Thing[]} things
 * @property {Difference[]} differences
 * @property {{ player: number, name: string }[]} players
 */

/** @typedef {{ at?: Point, values: Values, trail: Point[] }} State */

/** @type {(thing: Thing, tick: number, trailTicks: number) => State | undefined} It is undefined while the thing is not there. */
export function stateAt({ changes }, tick, trailTicks) {
  /** @type {State | undefined} */
  let state;
  for (const change of changes) {
    if (change.tick > tick) break;
    state = change.gone ? undefined : state ?? { values: {}, trail: [] };
    if (!state) continue;
    Object.assign(state.values, change.values);
    if (change.at && state.at && change.tick > tick - trailTicks) state.trail.push(state.at);
    state.at = change.at ?? state.at;
  }
  return state;
}

/** @type {(playback: Playback, thing: Thing) => string} */
export function nameOf({ players }, { sort, id, kind, player, place }) {
  if (player) return players.find((p) => p.player === player)?.name || `Player ${player}`;
  return sort === "sensor" ? place || kind : `${capital(kind)} ${id}`;
}

/** @type {(playback: Playback, thing: Thing) => string} What goes under its name. */
export function roleOf({ host }, { sort, kind, player }) {
  if (sort === "sensor") return `${kind} sensor`;
  if (!player) return "";
  return `${player === host ? "the host's" : "a peer's"} ${sort === "input" ? "input" : kind}`;
}
