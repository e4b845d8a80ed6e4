import assert from "node:assert/strict";
import { test } from "node:test";
import { startServer } from "./process.js";

const node = (source, options) => startServer(process.execPath, ["-e", source], options);

test("a server is found by the URL it prints, and stopped", async () => {
  const server = await node(`console.error("play at http://127.0.0.1:7350/play"); setInterval(() => {}, 1000)`);
  assert.equal(server.url, "http://127.0.0.1:7350/play");
  await server.stop();
  assert.throws(() => process.kill(server.pid, 0), { code: "ESRCH" });
});

test("a server that fails to start is reported with its output", async () => {
  await assert.rejects(node(`console.log("no such map"); process.exit(3)`), /status 3[^]*no such map/);
  await assert.rejects(node(`setInterval(() => {}, 1000)`, { timeout: 50 }), /printed no URL/);
  await assert.rejects(startServer("./no-such-program"), /ENOENT/);
});
