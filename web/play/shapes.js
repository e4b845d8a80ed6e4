// The palette, and the few shapes that everything is drawn from.

/**
 * @typedef {CanvasRenderingContext2D} Context
 * @typedef {import("./frame.js").Point} Point
 */

export const TURN = 2 * Math.PI;

/** Each is #rrggbb, so that an alpha can be appended. */
export const INK = "#0a0e1b";
export const BRASS = "#c9a059";
export const GOLD = "#ffd37d";
export const TEAL = "#63d6e0";
export const HOSTILE = "#ff5d5d";
export const DIM = "#9aa7c4";
export const WHITE = "#ffffff";

/** Nothing here is red, which is for enemies. */
const PLAYER_COLOURS = ["#63d6e0", "#a5e06b", "#c79bff", "#ffb3d1", "#7fa8ff", "#f4f0d8"];

/** @param {number} seat A player's position in the fireteam, or -1 for a stranger. */
export const playerColour = (seat) => PLAYER_COLOURS[seat] ?? DIM;

/** @type {(width: number, height: number) => Context} */
export function newCanvas(width, height) {
  return /** @type {Context} */ (Object.assign(document.createElement("canvas"), { width, height }).getContext("2d"));
}

/** @type {(ctx: Context, x: number, y: number, radius: number, colour: string) => void} */
export function disc(ctx, x, y, radius, colour) {
  ctx.beginPath();
  ctx.arc(x, y, radius, 0, TURN);
  ctx.fillStyle = colour;
  ctx.fill();
}

/** @type {(ctx: Context, x: number, y: number, radius: number, width: number, colour: string, from?: number, sweep?: number) => void} */
export function ring(ctx, x, y, radius, width, colour, from = 0, sweep = TURN) {
  ctx.beginPath();
  ctx.arc(x, y, radius, from, from + sweep);
  ctx.lineWidth = width;
  ctx.strokeStyle = colour;
  ctx.stroke();
}

/** @type {(ctx: Context, x: number, y: number, width: number, height: number, radius: number, colour: string) => void} */
export function slab(ctx, x, y, width, height, radius, colour) {
  ctx.beginPath();
  ctx.roundRect(x, y, width, height, radius);
  ctx.fillStyle = colour;
  ctx.fill();
}

/** @type {(ctx: Context, from: Point, to: Point, width: number, colour: string) => void} */
export function line(ctx, from, to, width, colour) {
  ctx.beginPath();
  ctx.moveTo(from.x, from.y);
  ctx.lineTo(to.x, to.y);
  ctx.lineWidth = width;
  ctx.strokeStyle = colour;
  ctx.stroke();
}

/** @type {(ctx: Context, radius: number, teeth: number, angle: number, colour: string) => void} A gear at the origin. */
export function gear(ctx, radius, teeth, angle, colour) {
  ctx.beginPath();
  const pitch = TURN / teeth;
  for (let i = 0; i < teeth; i++) {
    ctx.arc(0, 0, radius, angle + i * pitch, angle + (i + 0.36) * pitch);
    ctx.arc(0, 0, radius * 0.78, angle + (i + 0.5) * pitch, angle + (i + 0.86) * pitch);
  }
  ctx.fillStyle = colour;
  ctx.fill();
}

/** @type {Map<string, HTMLCanvasElement>} Copying a picture is far cheaper than a blur. */
const glows = new Map();

/** @type {(ctx: Context, x: number, y: number, radius: number, colour: string, strength?: number) => void} */
export function glow(ctx, x, y, radius, colour, strength = 1) {
  let picture = glows.get(colour);
  if (!picture) {
    const own = newCanvas(128, 128);
    const fade = own.createRadialGradient(64, 64, 0, 64, 64, 64);
    for (const [at, alpha] of /** @type {const} */ ([[0, "c0"], [0.25, "58"], [0.6, "16"], [1, "00"]])) fade.addColorStop(at, colour + alpha);
    own.fillStyle = fade;
    own.fillRect(0, 0, 128, 128);
    glows.set(colour, (picture = own.canvas));
  }
  ctx.save();
  ctx.globalCompositeOperation = "lighter";
  ctx.globalAlpha *= strength;
  ctx.drawImage(picture, x - radius, y - radius, 2 * radius, 2 * radius);
  ctx.restore();
}

/** @type {(ctx: Context, text: string, at: Point, colour: string, style?: string) => void} In CSS pixels. */
export function label(ctx, text, at, colour, style = "600") {
  ctx.font = `${style} 12px system-ui, sans-serif`;
  ctx.textAlign = "center";
  ctx.textBaseline = "middle";
  ctx.lineWidth = 3;
  ctx.strokeStyle = INK + "c0";
  ctx.strokeText(text, at.x, at.y);
  ctx.fillStyle = colour;
  ctx.fillText(text, at.x, at.y);
}
