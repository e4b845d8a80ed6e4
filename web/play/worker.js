// Runs the station, which is Go compiled to WebAssembly. It is in a worker so
// that a hidden tab, whose own timers are slowed, keeps its link and its seat.
// Once running, the program takes this worker's messages itself.

/** @param {string} url */
async function download(url) {
  const response = await fetch(url);
  if (!response.ok) throw new Error((await response.text()).trim());
  return response;
}

async function run() {
  // First, since its refusal says why there is no station, and a script's could not.
  const wasm = await download("/play/station.wasm");
  importScripts("/play/wasm_exec.js");
  const go = new (Reflect.get(self, "Go"))();
  const { instance } = await WebAssembly.instantiateStreaming(wasm, go.importObject);
  await go.run(instance);
  throw new Error("the station stopped: the browser's console says why");
}

run().catch((error) => postMessage({ type: "failed", reason: String(error.message ?? error) }));
