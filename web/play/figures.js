// Draws what moves: avatars, units and their bolts. The context is in metres.
import { along, flown } from "./frame.js";
import { BRASS, GOLD, HOSTILE, INK, TEAL, TURN, WHITE, disc, gear, glow, line, ring, slab } from "./shapes.js";

/** @typedef {CanvasRenderingContext2D} Context */

/** A unit of at least this radius is drawn as a boss. */
export const BOSS_SIZE = 0.7;

/** How far from an avatar's centre its shots appear. */
export const MUZZLE = 0.7;

const SHADOW = "#02040a70";

/**
 * @param {Context} ctx
 * @param {import("./frame.js").Avatar} avatar
 * @param {string} colour
 * @param {number} flash From 1, when it has just been hurt, to 0.
 * @param {boolean} stranger They have a dark hood, and no light about them.
 */
export function drawAvatar(ctx, avatar, colour, flash, stranger) {
  ctx.save();
  ctx.translate(avatar.x, avatar.y);
  if (avatar.dead) {
    ctx.globalAlpha = 0.6;
    ring(ctx, 0, 0, 0.34, 0.05, colour);
    for (const side of [-0.14, 0.14]) line(ctx, { x: -0.14, y: side }, { x: 0.14, y: -side }, 0.06, colour);
    ctx.restore();
    return;
  }
  if (avatar.away) ctx.globalAlpha = 0.35;
  if (!stranger) glow(ctx, 0, 0, 1.6, colour, 0.3);
  disc(ctx, 0.05, 0.1, 0.42, SHADOW);
  if (avatar.health < 100) ring(ctx, 0, 0, 0.56, 0.05, colour + "b0", -TURN / 4, (TURN * avatar.health) / 100);
  ctx.rotate(avatar.aim);
  slab(ctx, 0.1, -0.09, MUZZLE - 0.08, 0.18, 0.05, INK);
  slab(ctx, 0.12, -0.055, MUZZLE - 0.13, 0.11, 0.03, "#c3cde3");
  slab(ctx, -0.44, -0.22, 0.3, 0.44, 0.08, INK);
  slab(ctx, -0.41, -0.19, 0.26, 0.38, 0.06, "#6b7a9e");
  slab(ctx, -0.23, -0.43, 0.44, 0.86, 0.2, INK);
  slab(ctx, -0.19, -0.39, 0.36, 0.78, 0.17, colour);
  disc(ctx, 0.03, 0, 0.27, INK);
  disc(ctx, 0.03, 0, 0.235, stranger ? "#3d4866" : "#eef2fb");
  ring(ctx, 0.03, 0, 0.15, 0.11, stranger ? "#dfe6f7" : "#1b2a4a", -0.9, 1.8);
  whiten(ctx, 0.42, flash);
  ctx.restore();
}

/**
 * @param {Context} ctx
 * @param {import("./frame.js").Unit} unit
 * @param {number} flash
 * @param {number} time In seconds.
 */
export function drawUnit(ctx, unit, flash, time) {
  const radius = unit.size * 1.15;
  const boss = unit.size >= BOSS_SIZE;
  const spin = time * (boss ? 0.6 : 2) + unit.serial;
  ctx.save();
  ctx.translate(unit.x, unit.y);
  glow(ctx, 0, 0, radius * 3.4, HOSTILE, unit.charging ? 0.9 : 0.3);
  disc(ctx, 0.05, 0.12, radius, SHADOW);
  if (boss) drawOrbits(ctx, radius, time);
  gear(ctx, radius + 0.04, boss ? 14 : 8, spin, INK);
  gear(ctx, radius, boss ? 14 : 8, spin, boss ? BRASS : "#c8683f");
  if (boss) gear(ctx, radius * 0.74, 10, -spin * 1.5, "#7a3a34");
  disc(ctx, 0, 0, radius * (boss ? 0.48 : 0.62), "#2a1420");
  const eye = along({ x: 0, y: 0 }, unit.facing, radius * 0.2);
  disc(ctx, eye.x, eye.y, radius * (unit.charging ? 0.36 : 0.27), unit.charging ? "#fff1d6" : HOSTILE);
  disc(ctx, eye.x * 1.3, eye.y * 1.3, radius * 0.1, WHITE);
  // A boss is hit all the time, and would be lost in the glare.
  if (!unit.shielded) whiten(ctx, radius * 0.8, flash * (boss ? 0.25 : 0.8));
  if (unit.shielded) {
    disc(ctx, 0, 0, radius * 1.35, TEAL + "30");
    for (let i = 0; i < 6; i++) ring(ctx, 0, 0, radius * 1.35, 0.07, TEAL, (i * TURN) / 6 - time, TURN / 8);
  }
  if (unit.health < 1) {
    const top = -radius * (boss ? 1.9 : 1) - 0.28;
    slab(ctx, -radius - 0.03, top - 0.03, 2 * radius + 0.06, 0.15, 0.07, INK);
    slab(ctx, -radius, top, 2 * radius * unit.health, 0.09, 0.04, unit.shielded ? TEAL : HOSTILE);
  }
  ctx.restore();
}

/** @type {(ctx: Context, radius: number, time: number) => void} */
function drawOrbits(ctx, radius, time) {
  for (const [reach, speed] of [[1.35, 1.3], [1.7, -0.8]]) {
    ring(ctx, 0, 0, radius * reach, 0.03, BRASS + "90");
    for (let i = 0; i < 3; i++) {
      const moon = along({ x: 0, y: 0 }, time * speed + (i * TURN) / 3, radius * reach);
      disc(ctx, moon.x, moon.y, radius * 0.11, GOLD);
    }
  }
}

/** @type {(ctx: Context, radius: number, flash: number) => void} */
function whiten(ctx, radius, flash) {
  if (flash <= 0) return;
  ctx.globalAlpha = flash * 0.85;
  disc(ctx, 0, 0, radius, WHITE);
  ctx.globalAlpha = 1;
}

/** @type {(ctx: Context, bolt: import("./frame.js").Bolt, tick: number) => void} */
export function drawBolt(ctx, bolt, tick) {
  const length = flown(bolt, tick);
  const head = along(bolt, bolt.direction, length);
  line(ctx, along(bolt, bolt.direction, Math.max(0, length - 0.55)), head, 0.16, HOSTILE + "70");
  glow(ctx, head.x, head.y, 0.7, HOSTILE);
  disc(ctx, head.x, head.y, 0.14, HOSTILE);
  disc(ctx, head.x, head.y, 0.085, "#fff1d6");
}
