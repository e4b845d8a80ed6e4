// Shows where the objective is: a marker over it, or an arrow at the screen's edge.
import { distance, plus } from "./frame.js";
import { GOLD, INK, label } from "./shapes.js";

/**
 * @typedef {import("./frame.js").Point} Point
 * @typedef {import("./picture.js").Place} Place
 */

/** The lists of players run far down the right of the screen. With room for an arrow, they take this many CSS pixels. */
const PEOPLE_WIDTH = 310;

/** @type {(place: Place, by: Point) => Place} */
export function moved(place, by) {
  /** @param {number[]} pairs Of x and y. */
  const shift = (pairs) => pairs.map((value, i) => value + (i % 2 ? by.y : by.x));
  return { ...plus(place, by), bounds: shift(place.bounds), outline: place.outline?.map(shift) };
}

/**
 * Finds the objective's target. `lift` is how far above it, in metres, the marker belongs.
 * @param {import("./frame.js").Frame} frame
 * @param {Place[]} places Those of the bubble that the player is in.
 * @returns {{ at: Point, lift: number, area?: Place, occupied?: boolean } | undefined}
 */
export function findTarget({ goal, me, here: { origin, unit, flag, zone } }, places) {
  const [nearest] = unit.filter((u) => goal.sensor && u.squad === goal.sensor).sort((a, b) => (me ? distance(a, me) - distance(b, me) : 0));
  if (nearest) return { at: nearest, lift: nearest.size * 2 + 0.5 };

  const carried = flag.find((f) => f.sensor === goal.sensor);
  if (carried && !carried.carrier && !carried.captured) return { at: carried, lift: 0.9 };
  const found = places[(carried?.goal ?? goal.place) - 1];
  if (!found) return undefined;
  const place = moved(found, origin);
  if (goal.exit) return { at: place, lift: 0.4 };
  const held = zone.find((z) => z.sensor === goal.sensor);
  return { at: place, lift: 0.9, area: carried || held ? place : undefined, occupied: Boolean(held?.occupied) };
}

/**
 * @param {CanvasRenderingContext2D} ctx In CSS pixels.
 * @param {import("./camera.js").Camera} camera
 * @param {{ at: Point, lift: number }} target
 * @param {Point} me
 * @param {number} time In seconds.
 */
export function drawMarker(ctx, camera, target, me, time) {
  const over = camera.toScreen({ x: target.at.x, y: target.at.y - target.lift });
  const [halfWidth, halfHeight] = [camera.width / camera.ratio / 2, camera.height / camera.ratio / 2];
  const [x, y] = [over.x - halfWidth, over.y - halfHeight];
  // Both stay inside an ellipse, and so out from under the panels in the corners.
  const reach = Math.hypot(x / halfWidth, y / halfHeight);
  if (reach < 0.85) {
    arrow(ctx, { x: over.x, y: over.y + Math.sin(time * 4) * 3 }, Math.PI / 2);
    return;
  }
  const beyond = reach / 0.72;
  const rightmost = Math.max(1.3 * halfWidth, 2 * halfWidth - PEOPLE_WIDTH);
  const at = { x: Math.min(halfWidth + x / beyond, rightmost), y: halfHeight + y / beyond };
  const angle = Math.atan2(y, x);
  arrow(ctx, at, angle);
  label(ctx, `${Math.round(distance(me, target.at))} m`, { x: at.x - Math.cos(angle) * 30, y: at.y - Math.sin(angle) * 22 }, GOLD);
}

/** @type {(ctx: CanvasRenderingContext2D, at: Point, angle: number) => void} */
function arrow(ctx, at, angle) {
  ctx.save();
  ctx.translate(at.x, at.y);
  ctx.rotate(angle);
  ctx.beginPath();
  for (const [x, y] of [[9, 0], [-8, 9], [-4, 0], [-8, -9]]) ctx.lineTo(x, y);
  ctx.closePath();
  ctx.lineWidth = 4;
  ctx.strokeStyle = INK;
  ctx.stroke();
  ctx.fillStyle = GOLD;
  ctx.fill();
  ctx.restore();
}
