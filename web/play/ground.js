// Keeps the map painted in squares, so that a frame costs a few copies however rich the map is.
import { Painter } from "./picture.js";
import { newCanvas } from "./shapes.js";

const SQUARE_CELLS = 8;
/** About three screens. The squares unseen for longest are painted again when needed. */
const MAX_SQUARES = 72;

export class Ground {
  /** @type {Map<string, HTMLCanvasElement>} Least recently drawn first. */
  #squares = new Map();
  /** @type {Painter | undefined} */
  #painter;

  /** @param {import("./picture.js").Scenery} scenery */
  constructor(scenery) {
    this.scenery = scenery;
  }

  /**
   * @param {CanvasRenderingContext2D} ctx In device pixels.
   * @param {import("./camera.js").Camera} camera
   */
  draw(ctx, camera) {
    if (this.#painter?.scale !== camera.scale) {
      this.#painter = new Painter(this.scenery, camera.scale);
      this.#squares.clear();
    }
    const side = SQUARE_CELLS * camera.scale;
    for (let row = Math.floor(camera.top / side); row * side < camera.top + camera.height; row++) {
      for (let column = Math.floor(camera.left / side); column * side < camera.left + camera.width; column++) {
        ctx.drawImage(this.#square(this.#painter, column, row), column * side - camera.left, row * side - camera.top);
      }
    }
  }

  /** @type {(painter: Painter, column: number, row: number) => HTMLCanvasElement} */
  #square(painter, column, row) {
    const key = `${column},${row}`;
    let square = this.#squares.get(key);
    if (!square) {
      const ctx = newCanvas(SQUARE_CELLS * painter.scale, SQUARE_CELLS * painter.scale);
      painter.paint(ctx, { x: column * SQUARE_CELLS, y: row * SQUARE_CELLS, width: SQUARE_CELLS, height: SQUARE_CELLS });
      square = ctx.canvas;
    }
    this.#squares.delete(key);
    this.#squares.set(key, square);
    if (this.#squares.size > MAX_SQUARES) this.#squares.delete(this.#squares.keys().next().value ?? "");
    return square;
  }
}
