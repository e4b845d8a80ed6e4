// Remembers who the player is, so that a reload finds the same seat and inventory.

/** @typedef {{ name: string, token: string }} Guest The token is empty until they have signed in. */

const KEY = "orrery.guest.v1";

/** @returns {Guest} */
export function recallGuest() {
  try {
    const { name, token } = JSON.parse(localStorage.getItem(KEY) ?? "");
    if (typeof name === "string" && typeof token === "string") return { name, token };
  } catch {
    // Nothing is stored, or storage is switched off.
  }
  return { name: "", token: "" };
}

/** @param {Guest} guest */
export function rememberGuest(guest) {
  try {
    localStorage.setItem(KEY, JSON.stringify(guest));
  } catch {
    // Without storage the player is a guest for this visit alone.
  }
}
