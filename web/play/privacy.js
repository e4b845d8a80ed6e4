// The player's choice to keep their address from other players. It is stored,
// since a reload goes straight back to the game without showing the title screen.
import { element } from "./dom.js";

const KEY = "orrery.relay-only.v1";

const box = () => /** @type {HTMLInputElement} */ (element("relay-only"));

export const isRelayOnly = () => box().checked;

/** @param {() => void} changed Restores the last choice, and keeps each new one. */
export function keepPrivacy(changed) {
  try {
    box().checked = localStorage.getItem(KEY) === "true";
  } catch {
    box().checked = true; // Storage is switched off, so they may have chosen it before.
  }
  box().addEventListener("change", () => {
    changed();
    try {
      localStorage.setItem(KEY, String(isRelayOnly()));
    } catch {
      // The choice is for this visit alone.
    }
  });
}
