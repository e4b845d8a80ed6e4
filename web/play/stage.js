// Puts each frame together on the canvas, back to front.
import { Camera } from "./camera.js";
import { drawAvatar, drawBolt, drawUnit } from "./figures.js";
import { drawDoor, drawFlag, drawSwitch, drawZone } from "./fixtures.js";
import { along, distance } from "./frame.js";
import { Ground } from "./ground.js";
import { drawMarker, findTarget } from "./marker.js";
import { isWall, loadScenery } from "./picture.js";
import { Reactions } from "./reactions.js";
import { GOLD, HOSTILE, label, playerColour } from "./shapes.js";
import { Sky } from "./sky.js";

/** @typedef {import("./frame.js").Frame} Frame */

/** As the game's own, in metres. */
const USE_RANGE = 1.5;
/** This near the middle of an area, its outline is marker enough. */
const ARRIVED = 2.5;
const RETRY_MS = 2000;

export class Stage {
  camera = new Camera();
  /** @type {import("./station.js").Member[]} */
  members = [];
  /** Why the map is not drawn, if it is not. */
  problem = "";

  #sky = new Sky();
  #reactions = new Reactions(this.camera, (player) => this.#colourOf(player));
  /** @type {Ground | null} */
  #ground = null;
  #wanted = "";
  #time = 0;
  /** @type {Frame | null} */
  #frame = null;

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.ctx = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d", { alpha: false }));
  }

  /**
   * Changes the map, and keeps trying until it is loaded or another is wanted.
   * @param {string} content
   * @param {string} bubble
   */
  async show(content, bubble) {
    const wanted = `${content}/${bubble}`;
    if (this.#wanted === wanted) return;
    this.#wanted = wanted;
    this.#ground = null;
    while (this.#wanted === wanted && !this.#ground) {
      try {
        const scenery = await loadScenery(content, bubble);
        if (this.#wanted === wanted) this.#ground = new Ground(scenery);
        this.problem = "";
      } catch (error) {
        this.problem = /** @type {Error} */ (error).message;
        await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
      }
    }
  }

  /** Acts out a script's effect(), whatever its name. */
  effect() {
    this.camera.shake(0.45);
    if (this.#frame?.me) this.#reactions.sparks.wave(this.#frame.me, GOLD, 16);
  }

  /**
   * @param {Frame | null} frame Without one, the camera drifts over the empty map.
   * @param {number} time In seconds.
   * @param {string} useKey What the player presses to use a switch.
   */
  draw(frame, time, useKey) {
    const { ctx, camera } = this;
    const seconds = Math.min(time - this.#time, 0.1);
    this.#time = time;
    this.#frame = frame;
    camera.fit(ctx.canvas);
    camera.follow(frame?.me ? along(frame.me, frame.me.aim, 0.8) : this.#drift(time), seconds);

    ctx.resetTransform();
    this.#sky.draw(ctx, camera, time);
    this.#ground?.draw(ctx, camera);
    if (!frame) return;

    this.#reactions.observe(frame, seconds);
    const target = findTarget(frame, this.#ground?.scenery.places ?? []);
    ctx.lineCap = ctx.lineJoin = "round";
    ctx.setTransform(camera.scale, 0, 0, camera.scale, -camera.left, -camera.top);
    if (target?.area) drawZone(ctx, target.area, Boolean(target.occupied), time);
    this.#drawObjects(frame, time);
    this.#reactions.sparks.draw(ctx, seconds);

    ctx.setTransform(camera.ratio, 0, 0, camera.ratio, 0, 0);
    this.#drawLabels(frame, useKey);
    const arrived = target?.area && frame.me && distance(frame.me, target.at) < ARRIVED;
    if (target && frame.me && !arrived) drawMarker(ctx, camera, target, frame.me, time);
    this.#drawPain();
  }

  /** @param {number} time */
  #drift(time) {
    const { x, y, width, height } = this.#ground?.scenery.picture ?? { x: 0, y: 0, width: 0, height: 0 };
    return { x: x + width * (0.5 + 0.25 * Math.sin(time / 30)), y: y + height * (0.5 + 0.15 * Math.cos(time / 23)) };
  }

  /** @param {number} player */
  #colourOf(player) {
    return playerColour(this.members.findIndex((member) => member.player === player));
  }

  /** @type {(frame: Frame, time: number) => void} */
  #drawObjects(frame, time) {
    const { ctx } = this;
    const picture = this.#ground?.scenery.picture;
    for (const door of frame.door) {
      drawDoor(ctx, door, this.#reactions.slide(door), Boolean(picture && isWall(picture, door.x, door.y - door.height / 2 - 0.5)));
    }
    for (const lever of frame.switch) drawSwitch(ctx, lever, time);
    for (const unit of frame.unit) drawUnit(ctx, unit, this.#reactions.flash(unit), time);
    for (const avatar of frame.avatar.toSorted((a, b) => +(a === frame.me) - +(b === frame.me))) {
      drawAvatar(ctx, avatar, this.#colourOf(avatar.player), this.#reactions.flash(avatar));
    }
    for (const flag of frame.flag) {
      const carrier = frame.avatar.find((avatar) => avatar.player === flag.carrier);
      drawFlag(ctx, carrier ? along(carrier, time * 3, 0.8) : flag, time);
    }
    for (const bolt of frame.bolt) drawBolt(ctx, bolt, frame.tick);
  }

  /** @type {(frame: Frame, useKey: string) => void} */
  #drawLabels({ avatar: avatars, switch: switches, me }, useKey) {
    const { ctx, camera } = this;
    /** @type {import("./frame.js").Point[]} */
    const taken = [];
    for (const avatar of avatars.toSorted((a, b) => b.y - a.y)) {
      const name = avatar !== me && this.members.find((member) => member.player === avatar.player)?.name;
      if (!name) continue;
      const at = camera.toScreen({ x: avatar.x, y: avatar.y - 0.88 });
      // The names of players who stand together are stacked.
      for (const other of taken) if (Math.abs(other.x - at.x) < 72) at.y = Math.min(at.y, other.y - 14);
      taken.push(at);
      label(ctx, name, at, this.#colourOf(avatar.player));
    }
    const usable = me && !me.dead && switches.find((lever) => lever.enabled && !lever.on && distance(lever, me) <= USE_RANGE);
    if (usable) label(ctx, `Press ${useKey}`, camera.toScreen({ x: usable.x, y: usable.y + 0.8 }), GOLD);
  }

  #drawPain() {
    const { ctx, camera } = this;
    if (this.#reactions.pain <= 0) return;
    ctx.setTransform(camera.width / 2, 0, 0, camera.height / 2, camera.width / 2, camera.height / 2);
    const edges = ctx.createRadialGradient(0, 0, 0.9, 0, 0, 1.45);
    edges.addColorStop(0, HOSTILE + "00");
    edges.addColorStop(1, HOSTILE + "50");
    ctx.fillStyle = edges;
    ctx.globalAlpha = this.#reactions.pain;
    ctx.fillRect(-1, -1, 2, 2);
    ctx.globalAlpha = 1;
  }
}
