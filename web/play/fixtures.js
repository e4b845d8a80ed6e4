// Draws what a script has put in the map: doors, switches, zones and flags, and its exits. The context is in metres.
import { along } from "./frame.js";
import { BRASS, DIM, GOLD, HOSTILE, INK, TEAL, TURN, WHITE, disc, glow, line, ring, slab } from "./shapes.js";

/** @typedef {CanvasRenderingContext2D} Context */

const GREEN = "#7fe6a0";

/**
 * @param {Context} ctx
 * @param {import("./frame.js").Door} door
 * @param {number} open How far its leaves have slid, from 0 to 1.
 * @param {boolean} walledAbove It tells which way a square door runs.
 */
export function drawDoor(ctx, door, open, walledAbove) {
  const half = Math.max(door.width, door.height) / 2;
  const depth = Math.min(door.width, door.height) - 0.24;
  const lamp = door.open ? GREEN : HOSTILE;
  ctx.save();
  ctx.translate(door.x, door.y);
  if (door.height === door.width ? walledAbove : door.height > door.width) ctx.rotate(TURN / 4);
  for (let side = 0; side < 2; side++) {
    const edge = Math.max(0, half - 0.14) * open;
    slab(ctx, edge, -depth / 2, half - edge, depth, 0.04, INK);
    slab(ctx, edge + 0.02, -depth / 2 + 0.05, half - edge - 0.02, depth - 0.1, 0.03, "#66759a");
    for (let x = edge + 0.4; x < half - 0.1; x += 0.36) slab(ctx, x, -depth / 2 + 0.16, 0.1, depth - 0.32, 0.04, "#3e4a69");
    slab(ctx, edge + 0.03, -depth / 2 + 0.05, 0.1, depth - 0.1, 0.02, lamp);
    glow(ctx, edge + 0.08, 0, 1.1, lamp, 0.4);
    ctx.rotate(TURN / 2);
  }
  ctx.restore();
}

/** @type {(ctx: Context, lever: import("./frame.js").Switch, time: number) => void} */
export function drawSwitch(ctx, lever, time) {
  const { x, y } = lever;
  const usable = lever.enabled && !lever.withheld;
  const lamp = lever.on ? GREEN : usable ? GOLD : "#56617f";
  slab(ctx, x - 0.42, y - 0.42, 0.84, 0.88, 0.16, INK);
  slab(ctx, x - 0.38, y - 0.38, 0.76, 0.74, 0.13, "#435171");
  disc(ctx, x, y, 0.27, INK);
  if (lever.withheld && lever.enabled && !lever.on) {
    drawPadlock(ctx, lever, 0.17, DIM);
    return;
  }
  ring(ctx, x, y + 0.01, 0.15, 0.055, lamp, -TURN / 4 + 0.7, TURN - 1.4);
  line(ctx, { x, y: y - 0.17 }, { x, y }, 0.055, lamp);
  if (lever.on || usable) glow(ctx, x, y, 1.2, lamp, lever.on ? 0.4 : 0.55 + 0.25 * Math.sin(time * 4));
}

/** @type {(ctx: Context, at: import("./frame.js").Point, size: number, colour: string) => void} */
function drawPadlock(ctx, { x, y }, size, colour) {
  ring(ctx, x, y - size * 0.3, size * 0.5, size * 0.28, colour);
  slab(ctx, x - size * 0.85, y - size * 0.25, size * 1.7, size * 1.25, size * 0.2, colour);
  disc(ctx, x, y + size * 0.35, size * 0.2, INK);
}

/** @type {(ctx: Context, exit: import("./stage.js").Gate, time: number) => void} A line of lights, or bars while it is closed. */
export function drawExit(ctx, { place, closed }, time) {
  const [left, top, right, bottom] = place.bounds;
  const centre = { x: (left + right) / 2, y: (top + bottom) / 2 };
  const half = Math.max(right - left, bottom - top, 1) / 2;
  ctx.save();
  ctx.translate(centre.x, centre.y);
  if (bottom - top > right - left) ctx.rotate(TURN / 4);
  if (closed) {
    slab(ctx, -half, -0.42, 2 * half, 0.84, 0.06, INK);
    for (const y of [-0.36, 0.22]) slab(ctx, -half, y, 2 * half, 0.14, 0.04, "#66759a");
  }
  const lights = Math.ceil(half * (closed ? 6 : 4));
  for (let i = 0; i < lights; i++) {
    const x = ((2 * i + 1) / lights - 1) * half;
    if (closed) slab(ctx, x - 0.05, -0.22, 0.1, 0.44, 0.03, HOSTILE);
    else disc(ctx, x, 0, 0.05, TEAL);
    glow(ctx, x, 0, 0.8, closed ? HOSTILE : TEAL, 0.22 + 0.1 * Math.sin(time * 2 + i));
  }
  ctx.restore();
  if (!closed) return;
  disc(ctx, centre.x, centre.y, 0.52, HOSTILE);
  disc(ctx, centre.x, centre.y, 0.46, INK);
  drawPadlock(ctx, centre, 0.28, HOSTILE);
}

/** @type {(ctx: Context, place: import("./picture.js").Place, occupied: boolean, time: number) => void} */
export function drawZone(ctx, place, occupied, time) {
  const [left, top, right, bottom] = place.bounds;
  const colour = occupied ? TEAL : GOLD;
  ctx.beginPath();
  if (place.outline) for (const [x, y] of place.outline) ctx.lineTo(x, y);
  else if (right > left && bottom > top) ctx.roundRect(left, top, right - left, bottom - top, 0.25);
  else ctx.arc(place.x, place.y, 1, 0, TURN);
  ctx.closePath();
  ctx.fillStyle = colour + "16";
  ctx.fill();
  ctx.setLineDash([0.4, 0.3]);
  ctx.lineDashOffset = -time * 0.6;
  ctx.lineWidth = 0.06;
  ctx.strokeStyle = colour + "c0";
  ctx.stroke();
  ctx.setLineDash([]);
}

/** @type {(ctx: Context, at: import("./frame.js").Point, time: number) => void} A flag is a small sun. */
export function drawFlag(ctx, at, time) {
  glow(ctx, at.x, at.y, 2.4, GOLD, 0.8);
  for (let i = 0; i < 8; i++) {
    const angle = time + (i * TURN) / 8;
    line(ctx, along(at, angle, 0.3), along(at, angle, i % 2 ? 0.38 : 0.46), 0.05, GOLD);
  }
  disc(ctx, at.x, at.y, 0.22, BRASS);
  disc(ctx, at.x, at.y, 0.19, GOLD);
  disc(ctx, at.x - 0.03, at.y - 0.03, 0.11, WHITE);
}
