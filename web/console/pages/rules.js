// Rules over statistics.
import { action, input, row, select } from "../action.js";
import { get, path, send } from "../api.js";
import { h } from "../dom.js";
import { number, span } from "../format.js";
import { heading, panel, table } from "../parts.js";
import { KINDS, lengthField } from "./bans.js";

/** @typedef {{ name: string, stat: string, per?: string, after?: number, above: number, action?: string, seconds?: number }} Rule */

/** @type {(rule: Rule | undefined, all: Rule[]) => import("../action.js").Form} */
const form = (rule, all) => ({
  title: rule ? `Edit the rule ${rule.name}` : "Add a rule",
  fields: [
    !rule && input("Name", "name", { required: true }, "Small letters, digits, - and _."),
    row(input("Statistic", "stat", { value: rule?.stat, required: true }, "Or audit:failed, or audit:unanswered, to count those cases."), input("Above", "above", { type: "number", step: "any", value: rule?.above, required: true })),
    row(
      input("Per", "per", { value: rule?.per }, "Optional: a statistic to divide by."),
      input("After", "after", { type: "number", min: 0, value: rule?.after }, "The least total of that one.")),
    row(select("Sanction", "action", [["", "None: only open a case"], ...Object.entries(KINDS)], rule?.action), lengthField(rule?.action ? rule.seconds ?? 0 : 86400)),
  ],
  confirm: "Save",
  async submit({ name, stat, per, after, above, action, seconds }) {
    if (all.some((other) => other.name === name)) throw new Error(`there is already a rule ${name}: edit it, or choose another name`);
    await send("PUT", path`rules/${rule?.name ?? name}`, { stat, per, after: Number(after), above: Number(above), ...(action && { action, seconds: Number(seconds) }) });
  },
  done: "The rule is saved.",
});

/** @param {Rule} rule */
const remove = ({ name }) => action("Delete", () => ({
  title: `Delete the rule ${name}`,
  about: "The cases and sanctions that it has made will stay.",
  danger: true,
  submit: () => send("DELETE", path`rules/${name}`),
  done: "The rule is deleted.",
}));

/** @type {import("../router.js").Page} */
export const rules = {
  path: "rules", title: "Rules", group: "Moderation",
  async draw() {
    /** @type {{ rules: Rule[] }} */
    const { rules } = await get("rules");
    return [
      heading("Rules", "A rule acts once on each player whose totals pass its bound.", action("Add a rule", () => form(undefined, rules), { primary: true })),
      panel("Rules", table(rules, { key: (r) => r.name, none: "There are no rules." }, {
        Name: (r) => h("strong", r.name),
        When: (r) => [r.stat, r.per && ` per ${r.per}`, ` is above ${r.above}`, r.after ? `, after ${number(r.after)} ${r.per}` : ""],
        Then: (r) => (r.action ? `${KINDS[r.action]} for ${r.seconds ? span(r.seconds) : "ever"}, and a case` : "A case"),
        Actions: (r) => [action("Edit", () => form(r, rules)), remove(r)],
      })),
    ];
  },
};
