// Walking from bubble to bubble, against a real "orrery serve" of the game in ./world.
import assert from "node:assert/strict";
import path from "node:path";
import { after, before, test } from "node:test";
import { goBuild, launchBrowser, root, startServer, tempDir } from "../harness/index.js";
import { film } from "./film.js";
import { Player } from "./player.js";

const GAME = path.join(root, "web/test/play/world");
/** Half a map. A crossing that was not joined up would move everything by a whole one. */
const JUMP = 12;
/** Where a player waits at each, in metres from the west end of the lane. */
const [LANE_POSTERN, MARKET_POSTERN] = [19.5, 42.5];
let orrery, browser;

before(async () => {
  orrery = await goBuild("./cmd/orrery");
  browser = await launchBrowser();
});
after(() => browser?.close());

/** Serves a world with nobody in it, and returns a way to enter an activity there. */
async function serve(t) {
  const data = tempDir();
  const server = await startServer(orrery, ["serve", GAME, "--listen", "127.0.0.1:0", "--data", data], { cwd: data });
  t.after(() => server.stop());
  const station = await fetch(new URL("/play/station.wasm", server.url));
  assert.ok(station.ok, server.output());
  await station.arrayBuffer();
  return async (name, activity) => {
    const player = await Player.visit(t, browser, server.url);
    await player.page.getByLabel(activity).check();
    await player.enter(name);
    return player;
  };
}

const all = (players, act) => Promise.all(players.map(act));

/** The bubbles of a film, in order. */
const route = (frames) => frames.map((frame) => frame.bubble).filter((bubble, i, list) => bubble !== list[i - 1]);

function assertSeamless(frames, friend) {
  frames.forEach((frame, i) => {
    const last = frames[i - 1] ?? frame;
    const where = `in frame ${i} of ${frames.length}: ${JSON.stringify([last, frame])}`;
    assert.ok(frame.floor && !frame.covered && frame.me !== undefined, `the world is not to be seen ${where}`);
    assert.ok(Math.abs(frame.camera - last.camera) < JUMP && Math.abs(frame.me - last.me) < JUMP, `a jump ${where}`);
    assert.ok(frame.words.includes(friend), `${friend} is not to be seen ${where}`);
  });
}

test("friends walk from public to public to private, and leave a stranger behind", async (t) => {
  const play = await serve(t);
  const [cy, ada] = await Promise.all([play("Cy", "Errand"), play("Ada", "Pilgrimage")]);
  const bo = await Player.visit(t, browser, await ada.inviteLink());
  await bo.enter("Bo", "Join");
  const friends = [ada, bo];
  await all(friends, (friend) => friend.sees("#here", "LanePublic · 2 here"));
  const [adas, bos, cys] = await all([ada, bo, cy], film);
  await Promise.all([adas.shows("Bo"), bos.shows("Ada"), adas.shows("To Market")]);
  const begun = await all([adas, bos], async (reel) => (await reel.frames()).length);

  // They walk east throughout, and doors keep them together however slow the machine.
  await all(friends, (friend) => friend.page.keyboard.down("d"));
  await all([adas, bos], (reel) => reel.seesOnFrom(LANE_POSTERN));
  await ada.page.keyboard.down("e");
  await all(friends, (friend) => friend.sees("#bubble", "Market"));
  await ada.page.keyboard.up("e");
  await all(friends, (friend) => friend.sees("#strangers", "Cy"));
  await all([adas, bos], (reel) => reel.shows("Cy"));
  await ada.sees("#objective", "Reach the altar");
  await cy.sees("#objective", "Run the errand");

  await cy.page.keyboard.down("d");
  await Promise.all([cys.shows("For another fireteam"), bos.shows("Press E")]);
  await ada.sees("#event", "<b>Pilgrims</b> may open the gate");
  await bo.page.keyboard.down("e");
  await all([adas, bos], (reel) => reel.seesOnFrom(MARKET_POSTERN));
  await ada.page.keyboard.down("e");

  await all(friends, (friend) => friend.sees("#objective", "Keep the vigil"));
  await cy.sees("#objective", "Rest");
  await all([ada, bo, cy], (player) => player.sees("#here", "CryptPrivate"));
  await adas.shows("Vault: locked");
  assert.deepEqual(await ada.texts("#members .note"), ["you", "Crypt"]);
  assert.deepEqual(await ada.texts("#strangers li"), []);

  for (const [i, [reel, friend]] of [[adas, "Bo"], [bos, "Ada"]].entries()) {
    const frames = (await reel.frames()).slice(begun[i]);
    assert.deepEqual(route(frames), ["lane", "market", "crypt"]);
    assertSeamless(frames, friend);
    assert.deepEqual(frames.filter((frame, n) => n > 0 && frame.bubble !== frames[n - 1].bubble).map((frame) => frame.banner), ["Market", "Crypt"]);
    assert.deepEqual(frames.filter((frame) => frame.bubble === "crypt" && (frame.avatars !== 2 || frame.words.includes("Cy"))), []);
  }
  const alone = await cys.frames();
  assert.deepEqual(route(alone), ["market", "crypt"]);
  assert.deepEqual(alone.filter((frame) => frame.bubble === "crypt" && frame.avatars !== 1), []);

  // Cy's errand has a checkpoint, which is that character's alone.
  await Promise.all([...friends.map((friend) => friend.page.close()), cy.page.keyboard.up("d")]);
  await cy.press("Leave");
  await cy.sees("#play", "Continue");
  await cy.page.getByLabel("Character", { exact: true }).selectOption({ label: "New character…" });
  await cy.page.keyboard.type("<i>Alt</i>\n");
  await cy.sees("#play:enabled", "Play");
  assert.deepEqual(await cy.texts("#character option:checked"), ["<i>Alt</i>"]);
  await cy.page.getByLabel("Character", { exact: true }).selectOption("main");
  await cy.press("Continue");
  await cy.sees("#objective", "Carry on with the errand");
  await cy.sees("#inventory", "1 Candle");
  await cy.press("Leave");
  await cy.press("Start over");
  await cy.sees("#objective", "Run the errand");
});

test("a stranger is invited, joins, and is removed by the leader", async (t) => {
  const play = await serve(t);
  const markup = "<img src=x><b>Ada</b>";
  const ada = await play(markup, "Errand");
  const bo = await play("Bo", "Errand");
  await bo.sees("#strangers", markup);

  await ada.press("Invite Bo");
  await bo.sees("#invitation", `${markup} invites you`);
  await bo.press("Accept");
  await bo.sees("#members li:has(.leader)", markup);
  await ada.sees("#members", "Bo");
  assert.deepEqual(await ada.texts("#strangers li"), []);
  assert.deepEqual(await bo.texts("#members button"), []);

  await ada.press("Remove Bo");
  await bo.sees("#refusal", "removed from the fireteam");
});
