// Plays a playback: the stage, its controls, and what the host claimed beside what the replay gives.
import { h, patch } from "../dom.js";
import { number } from "../format.js";
import { badge, columns, empty, pairs, panel, table } from "../parts.js";
import { coloursOf, framing, isDrawn, stage } from "./stage.js";
import { nameOf, roleOf, stateAt } from "./things.js";

/** @import { Child } from "../dom.js" */
/** @import { Playback, State, Thing } from "./things.js" */

const MAX_DIFFERENCES = 12; // since one lie goes on to change much else

/** @type {Record<string, string>} Why a fault may leave nothing to set side by side. */
const NO_DIFFERENCE = {
  input: "The world follows from the inputs that the host logged. What is false is the input that is marked below.",
  keyframe: "This is the doctored world. The true one is known only by the hash that the host had sealed.",
  state: "What differs is state that no player is shown.",
  log: "Nothing in the world differs. The finding is about the host's own record.",
};

const exact = new Intl.NumberFormat("en", { maximumFractionDigits: 5 });

/** @param {import("./things.js").Values | undefined} values One side of a difference, which rounding must not hide. */
function side(values) {
  const shown = Object.entries(values ?? {}).map(([name, value]) => [name, typeof value === "number" ? exact.format(value) : value]);
  return pairs(Object.fromEntries(shown), values ? "It is there" : "It is not there");
}

/** One showing of a playback. It outlives the page's refreshes, and redraws itself between them. */
export class Screening {
  #whole = false;
  #frame = 0; // the animation frame that is waiting, while it plays

  /** @param {Playback} playback It opens at the moment of the verdict. */
  constructor(playback) {
    this.playback = playback;
    this.moment = Math.min(Math.max(playback.tick, playback.from), playback.to);
    this.tick = this.moment;
    this.chosen = Math.max(playback.things.findIndex((thing) => thing.marked), 0);
    this.view = framing(playback, false);
    this.colours = coloursOf(playback);
  }

  draw = () => h("div.screening", this.#panels());

  /** @returns {boolean} Whether it is still on the page. */
  #redraw() {
    const root = document.querySelector(".screening");
    if (!root) return false;
    patch(root, this.#panels());
    // Patching leaves alone a control that has been used.
    /** @type {HTMLInputElement} */ (root.querySelector("input")).value = String(this.tick);
    /** @type {HTMLSelectElement} */ (root.querySelector("select")).selectedIndex = this.chosen;
    return true;
  }

  /** @param {number} tick Stops there. */
  #seek(tick, chosen = this.chosen) {
    this.stop();
    Object.assign(this, { tick, chosen });
    this.#redraw();
  }

  stop() {
    cancelAnimationFrame(this.#frame);
    this.#frame = 0;
  }

  /** From the end, or from the verdict, it starts again from the beginning. */
  #play() {
    const { from, to, tick_rate: rate } = this.playback;
    const [first, began] = [this.tick === to || this.tick === this.moment ? from : this.tick, performance.now()];
    const advance = () => {
      const tick = Math.min(first + Math.floor((performance.now() - began) / 1000 * rate), to);
      this.#frame = tick < to ? requestAnimationFrame(advance) : 0;
      if (tick === this.tick && this.#frame) return;
      this.tick = tick;
      if (!this.#redraw()) this.stop();
    };
    advance();
    this.#redraw();
  }

  /** @param {number} thing */
  #choose = (thing) => {
    this.chosen = thing;
    this.#redraw();
  };

  #reframe = () => {
    this.#whole = !this.#whole;
    this.view = framing(this.playback, this.#whole);
    this.#redraw();
  };

  /** @param {number} tick */
  #seconds = (tick) => `${((tick - this.playback.from) / this.playback.tick_rate).toFixed(2)} s`;

  /** @type {(thing: Thing) => Child} */
  #title = (thing) => [h("strong", h("bdi", nameOf(this.playback, thing))), h("small.dim", roleOf(this.playback, thing))];

  /** @returns {Child} */
  #panels() {
    const { playback, tick, view, colours, chosen } = this;
    const states = playback.things.map((thing) => stateAt(thing, tick, playback.tick_rate));
    return [
      panel("Replay", [
        h("div.theatre", stage(playback, { tick, view, colours, chosen, states, choose: this.#choose }), this.#inspector(states)),
        this.#controls(),
      ], this.#legend(), h("button", { onclick: this.#reframe }, this.#whole ? "Show the action" : "Show the whole map")),
      this.#differences(),
      columns(this.#list("Sensors", "sensor", states), this.#list("Inputs", "input", states)),
    ];
  }

  #legend() {
    const { playback } = this;
    /** @param {Thing} thing */
    const key = ({ player, kind }) => (player ? (player === playback.host ? "host" : "peer") : kind);
    const keys = new Map(playback.things.flatMap((thing, i) => (isDrawn(thing) ? [[key(thing), this.colours[i]]] : [])));
    return h("ul.legend", [...keys, ["in dispute", "claim"]].map(([name, colour]) => h("li", h(`i.dot.${colour}`), name)));
  }

  #controls() {
    const { from, to } = this.playback;
    const mark = `${(this.moment - from) / Math.max(to - from, 1) * 100}%`;
    return h("div.controls",
      h("button.primary", { onclick: () => (this.#frame ? this.#seek(this.tick) : this.#play()) }, this.#frame ? "Pause" : "Play"),
      h("div.timeline",
        h("svg", { "aria-hidden": "true" }, h("line", { x1: mark, x2: mark, y1: 0, y2: "100%" })),
        h("input", {
          type: "range", "aria-label": "Tick", min: from, max: to, value: this.tick,
          oninput: (event) => this.#seek(/** @type {HTMLInputElement} */ (event.target).valueAsNumber),
        })),
      h("span.clock", this.#seconds(this.tick), h("small.dim", `tick ${number(this.tick)}`)),
      h("button", { onclick: () => this.#seek(this.moment) }, "Go to the finding"));
  }

  /** @param {(State | undefined)[]} states */
  #inspector(states) {
    const { things } = this.playback;
    const thing = things[this.chosen];
    const options = things.map((t, i) => h("option", { value: i, selected: i === this.chosen }, [nameOf(this.playback, t), roleOf(this.playback, t)].filter(Boolean).join(", ")));
    const values = states[this.chosen]?.values;
    return h("aside", { "aria-label": "Inspector" },
      h("select", { "aria-label": "Thing", oninput: (event) => this.#choose(/** @type {HTMLSelectElement} */ (event.target).selectedIndex) }, options),
      thing && (values ? pairs(values, "It has no fields.") : h("p.dim", "It is not there at this tick.")));
  }

  #differences() {
    const { things, differences, fault } = this.playback;
    const title = "The host's claim and the replay";
    if (!differences.length) return panel(title, empty(NO_DIFFERENCE[fault] ?? NO_DIFFERENCE.log));
    return panel(title, table(differences.slice(0, MAX_DIFFERENCES), { key: (d) => `${d.thing} ${d.tick}`, none: "" }, {
      What: (d) => this.#title(things[d.thing]),
      When: (d) => [this.#seconds(d.tick), " ", things[d.thing].marked && d.tick === this.moment && badge("the finding", "bad"), h("small.dim", `tick ${number(d.tick)}`)],
      Claimed: (d) => h("div.claimed", side(d.claimed)),
      Replayed: (d) => side(d.replayed),
      Actions: (d) => h("button", { onclick: () => this.#seek(d.tick, d.thing) }, "Show"),
    }), differences.length > MAX_DIFFERENCES && h("span.dim", `The first ${MAX_DIFFERENCES} of ${number(differences.length)}`));
  }

  /** @type {(title: string, sort: Thing["sort"], states: (State | undefined)[]) => Child} */
  #list(title, sort, states) {
    const rows = this.playback.things.map((thing, i) => ({ thing, i })).filter(({ thing }) => thing.sort === sort);
    return panel(title, table(rows, { key: ({ i }) => i, none: "There are none." }, {
      Name: ({ thing }) => [this.#title(thing), thing.marked && badge("in dispute", "bad")],
      "At this tick": ({ i }) => pairs(states[i]?.values ?? null, "nothing"),
    }));
  }
}
