// Remembers who the player is, so that a reload finds the same seat and inventory.

const KEY = "orrery.guest.v1";

export class Guest {
  name = "";
  /** Empty until they have signed in. */
  token = "";

  /** @type {"localStorage" | "sessionStorage"} */
  #store = "localStorage";

  /**
   * A browser has one guest. But an invite that is opened beside a tab that is
   * already playing makes a second, for the new tab alone, rather than displace the first.
   * @param {boolean} invited
   */
  static async recall(invited) {
    const guest = new Guest();
    if (guest.#read("sessionStorage") || (invited && (await inUse()))) {
      guest.#store = "sessionStorage";
    } else {
      guest.#read("localStorage");
      navigator.locks?.request(KEY, { mode: "shared" }, () => new Promise(() => {})).catch(() => {});
    }
    return guest;
  }

  /** @param {"localStorage" | "sessionStorage"} store */
  #read(store) {
    try {
      const { name, token } = JSON.parse(window[store].getItem(KEY) ?? "");
      if (typeof name !== "string" || typeof token !== "string") return false;
      Object.assign(this, { name, token });
      return true;
    } catch {
      return false; // Nothing is stored, or storage is switched off.
    }
  }

  /** @type {(name: string, token: string) => void} */
  remember(name, token) {
    Object.assign(this, { name, token });
    try {
      window[this.#store].setItem(KEY, JSON.stringify({ name, token }));
    } catch {
      // Without storage the player is a guest for this visit alone.
    }
  }
}

async function inUse() {
  const locks = await navigator.locks?.query().catch(() => undefined);
  return locks?.held?.some((lock) => lock.name === KEY);
}
