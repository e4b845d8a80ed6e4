// A designer's afternoon with a real "orrery dev". The tests run in order, on one mission.
import assert from "node:assert/strict";
import { cpSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { after, before, test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { goBuild, launchBrowser, root, startServer, tempDir } from "../harness/index.js";
import { Player } from "../play/player.js";

const game = tempDir();
let server, browser;

function edit(file, old, text) {
  const source = readFileSync(path.join(game, file), "utf8");
  assert.ok(source.includes(old), `${file} has no ${old}`);
  writeFileSync(path.join(game, file), source.replace(old, text));
}

before(async () => {
  cpSync(path.join(root, "web/test/play/game"), game, { recursive: true });
  edit("drill.lua", '"approach"', '"aproach"');
  [server, browser] = await Promise.all([goBuild("./cmd/orrery").then((orrery) => startServer(orrery, ["dev", game, "--listen", "127.0.0.1:0"])), launchBrowser()]);
  await (await fetch(`${server.url}/play/station.wasm`)).arrayBuffer(); // which is slow to build the first time
});
after(() => Promise.all([browser?.close(), server?.stop()]));

test("a designer mends, edits, inspects and restarts a mission without leaving it", async (t) => {
  const ada = await Player.visit(t, browser, server.url);
  const overlay = ada.page.getByRole("alert", { name: "Mistakes" });

  await t.test("a broken folder shows its mistake, and loads once that is mended", async () => {
    await ada.sees(".mistake", /drill\.lua:2 .*no object "aproach"/);
    edit("drill.lua", '"aproach"', '"approach"');
    await ada.enter("Ada");
    await ada.walkToGate();
  });

  const inspector = await ada.newTab(/The inspector is at (\S+)/.exec(server.output())[1]);
  await inspector.page.setViewportSize({ width: 1280, height: 800 });
  const waitsAt = (text) => inspector.sees(".code li.warn", text);
  const sensor = (name, text) => inspector.page.locator("tbody tr").filter({ hasText: name }).filter({ hasText: text }).waitFor();
  const hosted = (times) => inspector.page.locator(".changes li").filter({ hasText: "Ada hosts lane" }).nth(times - 1).waitFor();

  await t.test("a broken save is shown as text over the game, which goes on", async () => {
    edit("drill.lua", '"Open the gate"', '"<b>Pull</b> the lever" x');
    await ada.sees(".mistake li.bad", "<b>Pull</b> the lever");
    await inspector.sees(".mistake", "drill.lua:10");
    await ada.press("Close");
    await overlay.waitFor({ state: "hidden" });
    await ada.sees("#objective", "Open the gate");
  });

  await t.test("a good one changes the mission under her feet", async () => {
    edit("drill.lua", 'lever" x', 'lever"');
    await ada.sees("#objective", "<b>Pull</b> the lever");
    await ada.sees(".notice", /drill goes on from 0:\d\d/);
    await hosted(2);
    await sensor("approach", "list [Ada]");
    await waitsAt("return lever.on");
    assert.deepEqual(await ada.texts("#inventory li"), ["1 Ticket"]);
  });

  await t.test("a fault is shown, and mending it goes on from there", async () => {
    edit("drill.lua", "gate:open()", 'gate:open() print("by", lever.used_by.name:shout())');
    await hosted(3);
    await ada.page.keyboard.down("d");
    await ada.page.keyboard.down("e");
    await ada.sees(".mistake", /drill faulted\s*drill\.lua:12 .*shout/);
    await ada.page.keyboard.up("e");
    await ada.page.keyboard.up("d");
    await inspector.sees(".code li.bad", "shout");
    edit("drill.lua", ":shout()", ":upper()");
    await ada.sees("#objective", "Shoot the dummy");
    await overlay.waitFor({ state: "hidden" });
    await inspector.sees(".log", "ADA");
    await sensor("gate", "is_open true");
  });

  await t.test("the inspector scrubs back, and restarts from there with the edit", async () => {
    await inspector.page.getByRole("button", { name: "Objective: <b>Pull</b> the lever" }).click();
    await waitsAt("return lever.on");
    await sensor("gate", "is_open false");
    await inspector.sees(".empty", "printed nothing");
    await inspector.page.getByLabel("Time", { exact: true }).press("Home");
    await waitsAt("return approach.players > 0");
    await inspector.page.getByRole("button", { name: "Reward: 1 ticket for Ada" }).click();
    await waitsAt("return lever.on");

    edit("drill.lua", '"<b>Pull</b> the lever"', '"Open the gate"');
    await inspector.sees("#title", "Restarted");
    await inspector.page.getByRole("button", { name: /^Restart from/ }).click();
    await ada.sees("#objective", "Open the gate");
    await inspector.sees("#title", "Running");
    await sensor("approach", "list [Ada]");
    await sensor("target", "alive 0");
    await ada.finishDrill();
    await ada.page.close();
  });

  await t.test("its journal is saved, opened and scrubbed", async () => {
    await inspector.sees("#title", "Complete");
    const [saved] = await Promise.all([inspector.page.waitForEvent("download"), inspector.press("Save the journal")]);
    await inspector.page.getByLabel("A journal file").setInputFiles(path.join(game, "drill.lua"));
    await inspector.sees("#problem", "Cannot open drill.lua: it is not an activity's journal");
    await inspector.page.getByLabel("A journal file").setInputFiles(await saved.path());
    await inspector.page.getByRole("button", { name: /^Restart from/ }).waitFor({ state: "hidden" });
    await inspector.page.getByRole("button", { name: "Objective: Shoot the dummy" }).click();
    await waitsAt("return dummy.alive == 0");
    await inspector.page.keyboard.press("ArrowLeft");
    await waitsAt("return lever.on");
  });
});

test("a game's own page has the overlay, and is loaded again when it is saved", { timeout: 120_000 }, async (t) => {
  mkdirSync(path.join(game, "site"));
  writeFileSync(path.join(game, "site/index.html"), "<!doctype html><style>* { color: red }</style><h1 id=own>First</h1>");
  edit("orrery.toml", "name =", 'page = "site"\nname =');
  while (!(await (await fetch(server.url)).text()).includes("First")) await setTimeout(20, null, { signal: t.signal });
  const bo = await Player.visit(t, browser, server.url);
  await bo.sees("#own", "First");
  edit("site/index.html", "First", "Second");
  await bo.sees("#own", "Second");
  edit("orrery.toml", "health = 60", "health = sixty");
  await bo.sees(".mistake", /orrery\.toml:\d+/);
});
