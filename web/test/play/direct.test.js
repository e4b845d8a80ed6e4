// A browser offers WebRTC every address of its machine. So these tests run in a
// network namespace of their own, from which nothing can leave.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import path from "node:path";
import { test } from "node:test";

const allowed = spawnSync("unshare", ["--net", "ip", "link"]).status === 0;

test("direct links", { skip: !allowed && "making a network namespace needs Linux, root and iproute2" }, () => {
  const env = { ...process.env };
  delete env.NODE_TEST_CONTEXT; // so that it reports as a program of its own
  const tests = path.join(import.meta.dirname, "direct.isolated.js");
  const { status, stdout, stderr } = spawnSync("unshare", ["--net", process.execPath, tests], { env, encoding: "utf8", timeout: 600_000 });
  assert.equal(status, 0, stdout + stderr);
});
