// Keeps the map painted in squares, so that a frame costs a few copies however rich the map is.
import { Painter } from "./picture.js";
import { newCanvas } from "./shapes.js";

const SQUARE_CELLS = 8;
/** About three screens. The squares unseen for longest are painted again when needed. */
const MAX_SQUARES = 72;
/** How many cells past its map's edge a picture is still drawn. */
const MARGIN = 8;

/** @type {(screen: number, screenSize: number, map: number, mapSize: number) => Generator<number>} Along one axis, those on both. */
function* squaresOf(screen, screenSize, map, mapSize) {
  const [from, to] = [Math.max(screen, map - MARGIN), Math.min(screen + screenSize, map + mapSize + MARGIN)];
  for (let square = Math.floor(from / SQUARE_CELLS); from < to && square * SQUARE_CELLS < to; square++) yield square;
}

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
   * @param {import("./frame.js").Point} origin Where the map's own origin is, in metres.
   */
  draw(ctx, camera, origin) {
    const { scale } = camera;
    if (this.#painter?.scale !== scale) {
      this.#painter = new Painter(this.scenery, scale);
      this.#squares.clear();
    }
    const [left, top] = [camera.left - Math.round(origin.x * scale), camera.top - Math.round(origin.y * scale)];
    const { x, y, width, height } = this.scenery.picture;
    for (const row of squaresOf(top / scale, camera.height / scale, y, height)) {
      for (const column of squaresOf(left / scale, camera.width / scale, x, width)) {
        ctx.drawImage(this.#square(this.#painter, column, row), column * SQUARE_CELLS * scale - left, row * SQUARE_CELLS * scale - top);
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
