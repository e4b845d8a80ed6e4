// Turns the keyboard, the mouse and a gamepad into the game's one input.

/**
 * @typedef {{ moveX: number, moveY: number, aim: number, fire: boolean, use: boolean }} Input
 * @typedef {"up" | "down" | "left" | "right" | "fire" | "use"} Action
 */

/** @type {Record<string, Action>} By position, so they are the same keys on every layout. */
const KEYS = {
  KeyW: "up", KeyA: "left", KeyS: "down", KeyD: "right",
  ArrowUp: "up", ArrowLeft: "left", ArrowDown: "down", ArrowRight: "right",
  Space: "fire", KeyE: "use", KeyF: "use", Mouse0: "fire", Mouse2: "use",
};

/** The game reads its input 30 times a second. A shorter tap is stretched, so that it is seen. */
const MIN_PRESS_MS = 70;
const DEAD_ZONE = 0.22;
const PAD = { use: 0, bumper: 5, trigger: 7, start: 9 };

/** @type {(x?: number, y?: number) => { x: number, y: number } | null} */
const stick = (x = 0, y = 0) => (Math.hypot(x, y) > DEAD_ZONE ? { x, y } : null);

const gamepad = () => navigator.getGamepads?.().find((pad) => pad?.mapping === "standard");

export class Controls {
  /** Whether the keys are the game's, rather than a menu's. */
  playing = false;
  /** Whether a gamepad was touched more recently than the mouse. */
  onGamepad = false;
  /** @type {import("./frame.js").Point | null} In CSS pixels. */
  pointer = null;

  /** @type {Set<string>} */
  #held = new Set();
  /** @type {Set<Action>} */
  #tapped = new Set();
  #until = { fire: 0, use: 0 };
  #aim = 0;
  #confirming = true;

  /** @param {HTMLElement} surface */
  constructor(surface) {
    addEventListener("keydown", (event) => {
      const forPage = event.ctrlKey || event.metaKey || event.altKey || (event.code === "Space" && event.target !== document.body);
      if (!this.playing || forPage || !KEYS[event.code]) return;
      event.preventDefault();
      this.#press(event.code);
    });
    addEventListener("keyup", (event) => this.#held.delete(event.code));
    surface.addEventListener("mousedown", (event) => this.playing && this.#press(`Mouse${event.button}`));
    addEventListener("mouseup", (event) => this.#held.delete(`Mouse${event.button}`));
    addEventListener("pointermove", (event) => {
      this.pointer = { x: event.clientX, y: event.clientY };
      this.onGamepad = false;
    });
    surface.addEventListener("contextmenu", (event) => event.preventDefault());
    // A key that is let go in another window is never reported.
    addEventListener("blur", () => this.#held.clear());
  }

  /** @param {string} key */
  #press(key) {
    this.#held.add(key);
    this.#tapped.add(KEYS[key]);
  }

  /**
   * @param {import("./frame.js").Point} avatar Where it is on the screen, in CSS pixels.
   * @param {number} time
   * @returns {Input}
   */
  read(avatar, time) {
    const held = new Set([...this.#held].map((key) => KEYS[key]));
    const pad = gamepad();
    const [walk, look] = [stick(pad?.axes[0], pad?.axes[1]), stick(pad?.axes[2], pad?.axes[3])];
    if (pad?.buttons[PAD.trigger].pressed || pad?.buttons[PAD.bumper].pressed) this.#tapped.add("fire");
    if (pad?.buttons[PAD.use].pressed) this.#tapped.add("use");
    if (walk || look) this.onGamepad = true;

    for (const action of /** @type {const} */ (["fire", "use"])) {
      if (this.#tapped.has(action)) this.#until[action] = time + MIN_PRESS_MS;
    }
    this.#tapped.clear();

    const move = walk ?? { x: +held.has("right") - +held.has("left"), y: +held.has("down") - +held.has("up") };
    const mouse = !this.onGamepad && this.pointer && { x: this.pointer.x - avatar.x, y: this.pointer.y - avatar.y };
    const toward = look || mouse || stick(move.x, move.y);
    if (toward) this.#aim = Math.atan2(toward.y, toward.x);

    return {
      moveX: move.x, moveY: move.y, aim: this.#aim,
      fire: held.has("fire") || time < this.#until.fire,
      use: held.has("use") || time < this.#until.use,
    };
  }

  /** Reports, once for each press, that the gamepad says yes to a menu. */
  confirmed() {
    const pad = gamepad();
    const before = this.#confirming;
    this.#confirming = Boolean(pad?.buttons[PAD.use].pressed || pad?.buttons[PAD.start].pressed);
    return this.#confirming && !before;
  }
}
