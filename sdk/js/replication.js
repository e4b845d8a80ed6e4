// Checks a game's spaces, rules and policies, and fills them in for core/replication.go.
import * as check from "./check.js";

/** @import { Core } from "./core.js" */
/** @import { Schema } from "./schema.js" */
/** @import { Policy, Replication, Rule, Space } from "./types.js" */

/** @type {(core: Core, schema: Schema, replication: Replication) => object} */
export function fitReplication(core, schema, replication) {
  const known = ["spaces", "rules", "policies", "fanout", "anyRelay"];
  const { spaces = [], rules = {}, policies = [], fanout = 0, anyRelay } = check.keys("replication", replication, known);
  return {
    spaces: Array.from(check.array("spaces", spaces), (space) => fitSpace(core, schema, space)),
    rules: Object.entries(check.object("rules", rules)).map(([name, rule]) => fitRule(core, schema, name, rule)),
    policies: Array.from(check.array("policies", policies), fitPolicy),
    fanout: check.whole("fanout", fanout), anyRelay: Boolean(anyRelay),
  };
}

/** @type {(core: Core, schema: Schema, space: Space) => object} */
function fitSpace(core, schema, space) {
  const { name, publishers, subscribers, fields = [], cells, match } = check.keys("a space", space, ["name", "publishers", "subscribers", "fields", "cells", "match"]);
  const what = `the space ${check.text("a space's name", name)}`;
  const [first] = [...check.array(`the publishers of ${what}`, publishers), ...check.array(`the subscribers of ${what}`, subscribers)].map((one) => schema.class(one));
  if (typeof cells === "string") check.choice(`the cells of ${what}`, cells, ["rooms"]);
  else if (cells !== undefined) numbers(`the cells of ${what}`, cells, ["size", "reach"]);
  if (typeof match === "string") check.choice(`the match of ${what}`, match, ["room", "team"]);
  else if (match !== undefined && typeof match !== "function") numbers(`the match of ${what}`, match, ["enter", "leave"]);
  return {
    name, publishers, subscribers, cells,
    fields: check.array(`the fields of ${what}`, fields).map((key) => first?.declared(key)),
    match: typeof match !== "function" ? match : core.guard("match", (subscriber, publisher, matched) =>
      match(schema.readObjects(subscriber)[0], schema.readObjects(publisher)[0], matched)),
  };
}

/** @type {(what: string, value: Record<string, unknown>, names: string[]) => void} */
function numbers(what, value, names) {
  check.keys(what, value, names);
  for (const name of names) check.number(`${name} in ${what}`, value[name]);
}

/** @type {(core: Core, schema: Schema, name: string, rule: Rule | undefined) => object} */
function fitRule(core, schema, name, rule = {}) {
  const { pin, cpu = 0, allow, wary } = check.keys(`rules.${name}`, rule, ["pin", "cpu", "allow", "wary"]);
  if (pin !== undefined) check.choice(`rules.${name}.pin`, pin, ["host", "trusted"]);
  if (allow !== undefined) check.callback(`rules.${name}.allow`, allow);
  return {
    class: schema.class(name).name, pin: pin ?? "", wary: Boolean(wary), cpu: check.number(`rules.${name}.cpu`, cpu),
    allow: allow && core.guard("allow", (player, packed) => allow(player, schema.readObjects(packed)[0])),
  };
}

/** @param {Policy} policy */
function fitPolicy(policy) {
  if (policy === "nearOwner") return policy;
  if (typeof policy !== "object") throw check.mistake("a policy", `"nearOwner" or { balance, slack }`, policy);
  const { balance, slack = 0.1 } = check.keys("a policy", policy, ["balance", "slack"]);
  check.choice("a policy's balance", balance, ["cpu", "bandwidth", "memory", "objects"]);
  return { balance, slack: check.number("a policy's slack", slack) };
}
