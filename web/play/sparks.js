// Short-lived light: particles, tracers and shock waves. The context is in metres.
import { along } from "./frame.js";
import { TURN, WHITE, glow, line, ring } from "./shapes.js";

/**
 * @typedef {import("./frame.js").Point} Point
 * @typedef {{ age: number, life: number, draw: (ctx: CanvasRenderingContext2D, done: number) => void }} Spark
 */

/** Past this many, new ones are not made. */
const MAX_SPARKS = 600;

/** @param {number} done */
const slowing = (done) => 1 - (1 - done) ** 3;

export class Sparks {
  /** @type {Spark[]} */
  #live = [];

  /** @type {(life: number, draw: Spark["draw"]) => void} */
  #add(life, draw) {
    if (this.#live.length < MAX_SPARKS) this.#live.push({ age: 0, life, draw });
  }

  /** @type {(at: Point, colour: string, count: number, reach: number) => void} */
  burst(at, colour, count, reach) {
    for (let i = 0; i < count; i++) {
      const angle = Math.random() * TURN;
      const length = reach * (0.3 + 0.7 * Math.random());
      this.#add(0.2 + 0.3 * length * Math.random() + 0.1 * reach, (ctx, done) => {
        line(ctx, along(at, angle, length * slowing(done * 0.7)), along(at, angle, length * slowing(done)), 0.07 * (1.2 - done), colour);
      });
    }
  }

  /** @type {(at: Point, colour: string, reach: number) => void} */
  wave(at, colour, reach) {
    this.#add(0.3 + reach * 0.07, (ctx, done) => {
      glow(ctx, at.x, at.y, Math.min(reach * 1.3, 5), colour, 1 - done);
      ring(ctx, at.x, at.y, reach * slowing(done), 0.14 * (1.1 - done), colour);
    });
  }

  /** @type {(from: Point, to: Point, colour: string) => void} */
  tracer(from, to, colour) {
    this.#add(0.13, (ctx, done) => {
      const tail = { x: from.x + (to.x - from.x) * done * 0.7, y: from.y + (to.y - from.y) * done * 0.7 };
      line(ctx, tail, to, 0.13, colour + "70");
      line(ctx, tail, to, 0.04, WHITE);
      glow(ctx, from.x, from.y, 0.9, colour, 1 - done);
    });
  }

  /**
   * @param {CanvasRenderingContext2D} ctx
   * @param {number} seconds Since the last call.
   */
  draw(ctx, seconds) {
    for (const spark of this.#live) {
      const done = spark.age / spark.life;
      ctx.globalAlpha = 1 - done * done;
      spark.draw(ctx, done);
      spark.age += seconds;
    }
    ctx.globalAlpha = 1;
    this.#live = this.#live.filter((spark) => spark.age < spark.life);
  }
}
