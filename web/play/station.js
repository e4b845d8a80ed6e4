// The page's end of the worker. internal/skirmish/wasm is the other.
import { decodeFrame } from "./frame.js";

/**
 * @typedef {{ player: number, name: string, away: boolean }} Member
 * @typedef {{ name: string, count: number }} Item
 *
 * @typedef {object} Status
 * @property {"connecting" | "online" | "reconnecting" | "unauthorised" | "displaced" | "stopped"} link
 * @property {string} reason Why it has stopped.
 * @property {boolean} settled It knows the fireteam, and no order is under way.
 * @property {string} protocol
 * @property {number} roundTrip In milliseconds.
 * @property {number} player
 * @property {string} code The fireteam's, or empty without one.
 * @property {Member[]} members
 * @property {number} leader
 * @property {number} host
 * @property {string} activity
 * @property {"" | "complete" | "failed" | "faulted"} outcome
 * @property {string} error
 * @property {string} content
 * @property {string} bubble
 * @property {Item[]} inventory
 * @property {{ text: string, seconds: number | null, progress: number | null }} objective
 *
 * @typedef {object} StationEvent
 * @property {"dialogue" | "effect" | "reward" | "host" | "refused"} kind
 * @property {string} text The line, the item or the reason.
 * @property {number} count Of the item.
 * @property {number} player The new host.
 *
 * @typedef {object} Listener
 * @property {() => void} ready
 * @property {(reason: string) => void} failed
 * @property {(status: Status) => void} status
 * @property {(event: StationEvent) => void} event
 *
 * @typedef {{ type: "connect", token: string }
 *   | { type: "play", activity: string }
 *   | { type: "join", code: string }
 *   | { type: "leave" }
 *   | { type: "hidden", hidden: boolean }} Order
 */

/** Frames asked for and not yet received. A busy worker is not buried in requests. */
const MAX_PENDING_FRAMES = 2;

export class Station {
  /** @type {import("./frame.js").Frame | null} The latest, or null outside a bubble. */
  frame = null;

  #worker = new Worker("/play/worker.js");
  /** @type {import("./frame.js").Layout} */
  #layout = [];
  #pending = 0;

  /** @param {Listener} listener */
  constructor(listener) {
    this.#worker.onerror = (event) => listener.failed(event.message || "the worker could not be loaded");
    this.#worker.onmessage = ({ data }) => {
      if (data instanceof ArrayBuffer) {
        this.#pending--;
        this.frame = data.byteLength ? decodeFrame(this.#layout, new Float64Array(data)) : null;
      } else if (data.type === "ready") {
        this.#layout = data.layout;
        listener.ready();
      } else if (data.type === "status") {
        listener.status(data);
      } else if (data.type === "event") {
        listener.event(data);
      } else {
        listener.failed(data.reason);
      }
    };
  }

  /** @param {Order} order The first, once the station is ready, must be "connect". */
  send(order) {
    this.#worker.postMessage(order);
  }

  /**
   * Sets the player's controls, and asks for the next frame.
   * @param {import("./controls.js").Input} input
   */
  step(input) {
    if (this.#pending >= MAX_PENDING_FRAMES) return;
    this.#pending++;
    this.#worker.postMessage({ type: "step", ...input });
  }
}
