// The nodes, and their load.
import { get } from "../api.js";
import { h } from "../dom.js";
import { bytes, number, sum } from "../format.js";
import { badge, columns, heading, link, panel, table, tiles } from "../parts.js";
import { plot } from "../plot.js";

/** @typedef {"players" | "actors" | "cpu" | "memory" | "lag_ms"} Measure */
/** @typedef {{ name: string, url: string, draining: boolean, full: boolean, samples: (Record<Measure, number> & { time: string })[], audits: Audits }} Member */
/** @typedef {Record<"sealed" | "passed" | "failed" | "unproven" | "queued" | "cpu_seconds", number>} Audits */

/** @param {number} n */
const milliseconds = (n) => `${number(n)} ms`;

/** @type {(node: Member, measure: Measure) => number} */
const latest = (node, measure) => node.samples.at(-1)?.[measure] ?? 0;

/** @param {Member} node */
function state(node) {
  if (!node.samples.length) return badge("No samples", "bad");
  if (node.draining) return badge("Draining", "warn");
  return node.full ? badge("Full", "warn") : badge("Serving", "good");
}

/** @param {Member[]} nodes Nothing is drawn for a game that is not audited. */
function audits(nodes) {
  const rows = nodes.map((node) => ({ name: node.name, ...node.audits }));
  return rows.some((r) => r.sealed || r.passed || r.failed || r.unproven) && panel("Audits", table(rows, { key: (r) => r.name, none: "" }, {
    Node: (r) => r.name,
    "#Windows": (r) => number(r.sealed),
    "#Passed": (r) => number(r.passed),
    "#Failed": (r) => (r.failed ? link("cases", number(r.failed)) : 0),
    "#Unproven": (r) => number(r.unproven),
    "#Waiting": (r) => number(r.queued),
    "#CPU time": (r) => `${number(r.cpu_seconds)} s`,
  }), h("span.dim", "Since each node started"));
}

/** @type {import("../router.js").Page} */
export const nodes = {
  path: "nodes", title: "Nodes", group: "Live", every: 2,
  async draw() {
    /** @type {{ nodes: Member[] }} */
    const { nodes } = await get("nodes");
    /** @param {Measure} measure */
    const total = (measure) => sum(nodes.map((node) => latest(node, measure)));
    /** @type {(measure: Measure) => import("../plot.js").Series[]} */
    const series = (measure) => nodes.map(({ name, samples }) => ({ name, points: samples.map((s) => [Date.parse(s.time), s[measure]]) }));
    return [
      heading("Nodes", "The load on each server process, over the last ten minutes."),
      tiles({ Nodes: nodes.length, Players: number(total("players")), Actors: number(total("actors")), Cores: number(total("cpu")), Memory: bytes(total("memory")) }),
      columns(
        plot("Players", series("players"), { y: number }),
        plot("Cores in use", series("cpu"), { y: number, least: 0.1 }),
        plot("Memory", series("memory"), { y: bytes }),
        plot("Mailbox lag", series("lag_ms"), { y: milliseconds })),
      panel("Members", table(nodes, { key: (n) => n.name, none: "No node has joined." }, {
        Node: (n) => n.name,
        State: state,
        URL: (n) => n.url,
        "#Players": (n) => number(latest(n, "players")),
        "#Actors": (n) => number(latest(n, "actors")),
        "#Cores": (n) => number(latest(n, "cpu")),
        "#Memory": (n) => bytes(latest(n, "memory")),
        "#Lag": (n) => milliseconds(latest(n, "lag_ms")),
      })),
      audits(nodes),
    ];
  },
};
