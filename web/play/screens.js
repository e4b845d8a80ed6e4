// The screens that cover the game: the title, the end, and the one for when it cannot go on.
import { announce, element, list, make, reveal, sentence, titled, write } from "./dom.js";
import { itemRows } from "./hud.js";

/** @typedef {"title" | "hud" | "end" | "halt"} Screen */

/** @type {Record<Screen, string>} The button that a screen is waiting for. */
const PRIMARY = { title: "play", hud: "", end: "again", halt: "reload" };

const OUTCOMES = { "": "", complete: "Mission complete", failed: "Mission failed", faulted: "The script has an error" };

/** @type {Screen} */
let current = "title";

/** @param {Screen} screen Once halted, the page stays so. */
export function switchTo(screen) {
  if (screen === current || current === "halt") return;
  reveal(current, false);
  reveal(screen, true);
  current = screen;
  refuse("");
  // A focused button would take the space bar, which fires.
  if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
}

export const currentScreen = () => current;

export function pressPrimary() {
  if (PRIMARY[current]) element(PRIMARY[current]).click();
}

/**
 * @param {import("./node.js").Game} game
 * @param {string} name The player's.
 */
export function fillTitle(game, name) {
  document.title = titled(game.name || "Orrery");
  write("game-name", document.title);
  nameField().value = name || `Guest ${10 + Math.floor(Math.random() * 90)}`;
  element("activities").append(...game.activities.map((activity, i) => {
    const choice = Object.assign(document.createElement("input"), { type: "radio", name: "activity", value: activity.name, checked: i === 0 });
    const size = activity.fireteam === 1 ? "solo" : `1 to ${activity.fireteam} players`;
    return make("label", "activity", choice, make("span", "name", titled(activity.name)), make("span", "note", size));
  }));
}

/**
 * @param {{ invited: boolean, waiting: string, named: boolean }} state
 *   `waiting` is what the button says while it cannot be pressed. A guest who is `named` keeps that name.
 */
export function showTitle({ invited, waiting, named }) {
  reveal("invited", invited);
  reveal("activities", !invited);
  nameField().readOnly = named;
  write("play", waiting || (invited ? "Join" : "Play"));
  element("play").toggleAttribute("disabled", Boolean(waiting));
}

const nameField = () => /** @type {HTMLInputElement} */ (element("name"));

/** What the player has chosen on the title screen. */
export function choices() {
  const activity = new FormData(/** @type {HTMLFormElement} */ (element("start"))).get("activity");
  return { name: nameField().value.trim(), activity: String(activity ?? "") };
}

/** @param {string} reason Why what the player asked for did not happen. */
export function refuse(reason) {
  write("refusal", sentence(reason));
  write("end-refusal", sentence(reason));
}

/** @param {import("./station.js").Status} status */
export function showEnd(status) {
  element("end").dataset.outcome = status.outcome;
  write("end-activity", titled(status.activity));
  write("outcome", OUTCOMES[status.outcome]);
  announce("end-error", status.error);
  const leader = status.members.find((member) => member.player === status.leader);
  const leading = status.leader === status.player;
  write("again", leading ? "Play again" : `Waiting for ${leader?.name ?? "the leader"}`);
  element("again").toggleAttribute("disabled", !leading || !status.settled);
  list("haul", itemRows(status.inventory));
}

/** @type {(title: string, reason: string, button: string) => void} The button reloads the page. */
export function halt(title, reason, button) {
  if (current === "halt") return;
  write("halt-title", title);
  write("halt-reason", sentence(reason));
  write("reload", button);
  switchTo("halt");
}
