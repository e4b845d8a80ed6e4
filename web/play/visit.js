// One player's visit: signs them in, passes on what they ask for, and shows
// whichever screen the station's status calls for.
import { announce, sentence, titled } from "./dom.js";
import { offerInvite, say, showStatus, toast } from "./hud.js";
import { pullCable, signIn } from "./node.js";
import { choices, currentScreen, halt, refuse, showEnd, showTitle, switchTo } from "./screens.js";
import { Station } from "./station.js";

/** @typedef {import("./station.js").Status} Status */

export class Visit {
  /** Whether the station has a session to send orders to. */
  connected = false;

  #ready = false;
  #signingIn = false;
  /** @type {Status | null} */
  #status = null;

  /**
   * @param {import("./node.js").Game} game
   * @param {import("./guest.js").Guest} guest
   * @param {import("./stage.js").Stage} stage
   * @param {string} invite The code of the fireteam to join, if any.
   */
  constructor(game, guest, stage, invite) {
    this.game = game;
    this.guest = guest;
    this.stage = stage;
    this.invite = invite;
    this.station = new Station({
      ready: () => {
        this.#ready = true;
        if (guest.token) this.#connect();
        this.#show();
      },
      failed: (reason) => halt("The game cannot run", reason, "Try again"),
      status: (status) => this.#update(status),
      event: (event) => this.#act(event),
    });
    this.#show();
  }

  /** Plays or joins, as the title screen says. */
  async start() {
    const { name, activity } = choices();
    refuse("");
    if (!this.connected && !(await this.#signIn(name))) return;
    this.#command(this.invite ? { type: "join", code: this.invite } : { type: "play", activity });
  }

  playAgain() {
    this.#command({ type: "play", activity: this.#status?.activity ?? "" });
  }

  leave() {
    this.station.send({ type: "leave" });
  }

  reportVisibility() {
    if (this.connected) this.station.send({ type: "hidden", hidden: document.hidden });
  }

  copyInvite() {
    offerInvite(`${location.origin}/#${new URLSearchParams({ join: this.#status?.code ?? "" })}`);
  }

  pullCable() {
    const host = this.#subject(this.#status?.host);
    pullCable(this.#status?.code ?? "").then(
      () => toast(`Cable pulled: ${host} cut off`, "problem"),
      (error) => toast(sentence(error.message), "problem"),
    );
  }

  /** @param {number | undefined} player Becomes "you are" or "Ada is". */
  #subject(player) {
    if (player === this.#status?.player) return "you are";
    return `${this.#status?.members.find((member) => member.player === player)?.name ?? "another player"} is`;
  }

  /** @param {import("./station.js").Order} order Its button is disabled at once, against a double click. */
  #command(order) {
    this.station.send(order);
    if (this.#status) this.#status.settled = false;
    this.#show();
  }

  /** @param {string} name */
  async #signIn(name) {
    this.#signingIn = true;
    this.#show();
    try {
      this.guest.remember(name, (await signIn(name)).token);
      this.#connect();
    } catch (error) {
      refuse(/** @type {Error} */ (error).message);
    }
    this.#signingIn = false;
    this.#show();
    return this.connected;
  }

  #connect() {
    this.station.send({ type: "connect", token: this.guest.token });
    this.connected = true;
    this.reportVisibility();
  }

  /** @param {Status} status */
  #update(status) {
    if (!this.connected) return;
    this.#status = status;
    if (status.link === "displaced") {
      halt("Playing somewhere else", "You have opened this game in another tab or on another device, and your seat has moved there.", "Play here instead");
    } else if (status.link === "stopped") {
      halt("The game has stopped", status.reason, "Reload");
    } else if (status.link === "unauthorised") {
      this.guest.remember(this.guest.name, "");
      this.connected = false;
      this.#status = this.station.frame = null;
    } else if (this.invite && status.code === this.invite) {
      this.invite = "";
      history.replaceState(null, "", location.pathname + location.search);
    }
    this.#show();
    if (!this.connected) refuse("the server no longer knows you, so you will start as a new guest");
  }

  #show() {
    const status = this.#status;
    if (!status?.code || this.invite) {
      switchTo("title");
      showTitle({ invited: Boolean(this.invite), waiting: this.#waiting(), named: Boolean(this.guest.token) });
      const [first] = this.game.activities;
      if (first) this.stage.show(this.game.content, first.start);
    } else {
      switchTo(status.outcome ? "end" : "hud");
      (status.outcome ? showEnd : showStatus)(status);
      this.stage.members = status.members;
      if (status.bubble) this.stage.show(status.content, status.bubble);
    }
    announce("banner", currentScreen() === "halt" ? "" : this.#trouble());
  }

  #waiting() {
    if (!this.#ready) return "Loading…";
    return this.#signingIn || (this.connected && !this.#status?.settled) ? "Connecting…" : "";
  }

  #trouble() {
    if (this.#status?.link === "reconnecting") return "Reconnecting…";
    if (currentScreen() !== "hud") return "";
    if (this.stage.problem) return `The map cannot be drawn: ${this.stage.problem}`;
    return this.station.frame?.me ? "" : "Arriving…";
  }

  /** @param {import("./station.js").StationEvent} event */
  #act({ kind, text, count, player }) {
    if (kind === "dialogue") say(text);
    if (kind === "effect") this.stage.effect();
    if (kind === "reward") toast(`+${count} ${titled(text)}`, "reward");
    if (kind === "host") toast(`Host changed: ${this.#subject(player)} hosting`, "notice");
    if (kind === "refused") {
      this.invite = ""; // It stays in the address, so a reload tries it again.
      this.#show();
      refuse(text);
      if (currentScreen() === "hud") toast(sentence(text), "problem");
    }
  }
}
