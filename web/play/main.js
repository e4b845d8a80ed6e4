// The stock game's page. "#join=CODE" in its address is an invite to a fireteam.
import { Controls } from "./controls.js";
import { element, reveal } from "./dom.js";
import { Guest } from "./guest.js";
import { showVitals } from "./hud.js";
import { fetchGame } from "./node.js";
import { currentScreen, fillTitle, halt, pressPrimary } from "./screens.js";
import { Stage } from "./stage.js";
import { Visit } from "./visit.js";

/** @type {(id: string, action: () => void) => void} */
function onClick(id, action) {
  element(id).addEventListener("click", (event) => {
    action();
    // After a click with the mouse, the space bar is the game's again.
    if (event.detail > 0) element(id).blur();
  });
}

async function open() {
  const invite = new URLSearchParams(location.hash.slice(1)).get("join") ?? "";
  const [game, guest] = await Promise.all([fetchGame(), Guest.recall(Boolean(invite))]);
  fillTitle(game, guest.name);
  reveal("cable", game.cable);

  const canvas = /** @type {HTMLCanvasElement} */ (element("world"));
  const visit = new Visit(game, guest, new Stage(canvas), invite);
  element("start").addEventListener("submit", (event) => {
    event.preventDefault();
    visit.start();
  });
  onClick("again", () => visit.playAgain());
  onClick("leave", () => visit.leave());
  onClick("quit", () => visit.leave());
  onClick("invite", () => visit.copyInvite());
  onClick("cable", () => visit.pullCable());
  document.addEventListener("visibilitychange", () => visit.reportVisibility());
  animate(visit, new Controls(canvas));
}

/** @type {(visit: Visit, controls: Controls) => void} */
function animate(visit, controls) {
  const { station, stage } = visit;
  requestAnimationFrame(function draw(time) {
    requestAnimationFrame(draw);
    controls.playing = currentScreen() === "hud";
    if (controls.confirmed()) pressPrimary();
    const frame = currentScreen() === "title" ? null : station.frame;
    // Asked for first, so that the worker makes the next frame while this one is drawn.
    if (visit.connected) station.step(controls.read(stage.camera.toScreen(frame?.me ?? { x: 0, y: 0 }), time));
    stage.draw(frame, time / 1000, controls.onGamepad ? "A" : "E");
    showVitals(frame?.me);
  });
}

onClick("reload", () => location.reload());
addEventListener("hashchange", () => location.reload());
open().catch((error) => halt("The game cannot be loaded", error.message, "Try again"));
