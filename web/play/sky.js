// The stars, seen wherever a map has no tiles.
import { glow, newCanvas } from "./shapes.js";

const STARS = Array.from({ length: 220 }, () => ({ x: Math.random(), y: Math.random(), depth: Math.random() ** 3 }));

/** @type {(value: number, size: number) => number} */
const wrap = (value, size) => ((value % size) + size) % size;

export class Sky {
  #nebula = newCanvas(1, 1).canvas;

  /**
   * @param {CanvasRenderingContext2D} ctx In device pixels.
   * @param {import("./camera.js").Camera} camera
   * @param {number} time In seconds.
   */
  draw(ctx, { left, top, width, height, ratio }, time) {
    if (this.#nebula.width !== width || this.#nebula.height !== height) {
      const own = newCanvas(width, height);
      own.fillStyle = "#060812";
      own.fillRect(0, 0, width, height);
      glow(own, width * 0.15, height * 0.2, width * 0.6, "#2b2a70", 0.7);
      glow(own, width * 0.9, height * 0.85, width * 0.55, "#0f4a60", 0.7);
      this.#nebula = own.canvas;
    }
    ctx.drawImage(this.#nebula, 0, 0);
    ctx.fillStyle = "#dce6ff";
    for (const { x, y, depth } of STARS) {
      const drift = 0.04 + depth * 0.2;
      const size = (1 + depth * 1.4) * ratio;
      ctx.globalAlpha = 0.3 + depth * 0.7;
      ctx.fillRect(wrap(x * width - (left + time * 20) * drift, width), wrap(y * height - top * drift, height), size, size);
    }
    ctx.globalAlpha = 1;
  }
}
