import { change, outcomeNotice } from "./changes.js";
import { ask } from "./daemon.js";
import { byId, element } from "./dom.js";
import { capitalised, countOf, localTime, sum, time } from "./format.js";
import { linkTo } from "./links.js";
import { firstOf, redraw, table } from "./lists.js";
import { dotted, note, notice, section, small, viewHeading } from "./parts.js";

/** @import {View} from "./types.js" */
/** @typedef {{id: string, reason: string, starts_at: string, ends_at: string, in_force: boolean, incidents: string[]} & Record<string, any>} Silence */

const matchers = { runner: "dgx-*", pool: "gpu", scope: "acme", kind: "queue_starved", incident: "", story: "" };

/** @param {string} name */
const input = (name) => /** @type {HTMLInputElement} */ (byId(`silence-${name}`));

/** @type {Record<string, number>} */
const unitMs = { s: 1e3, m: 6e4, h: 36e5, d: 864e5 };

/** Empty while the length makes no sense. @param {string} length @param {string} from */
function endInWords(length, from) {
  if (!/^(\d+[smhd] ?)+$/i.test(length.trim())) return "";
  const ms = sum([...length.toLowerCase().matchAll(/(\d+)(.)/g)], ([, amount, unit]) => Number(amount) * unitMs[unit]);
  return ms > 366 * unitMs.d ? "" : `It will end at ${localTime((from ? Date.parse(from) : Date.now()) + ms)}.`;
}

/** @param {Event} event */
function add(event) {
  event.preventDefault();
  const given = ["for", "reason", "from", ...Object.keys(matchers)].map((name) => [name, input(name).value.trim()]).filter(([, value]) => value);
  const request = Object.fromEntries(given);
  if (request.from) request.from = new Date(request.from).toISOString().replace(/\.\d+/, "");
  change("POST", "api/v1/silences", request, (silence) => {
      input("reason").value = "";
      return `silenced until ${localTime(silence.ends_at)}, covering ${countOf(silence.incidents.length, "open incident")}`;
    });
}

/** @param {string} label @param {string} name @param {Record<string, string | false>} traits */
const field = (label, name, traits) => element("label", "", label, element("input", { id: `silence-${name}`, autocomplete: "off", ...traits }));

/** @param {string} preset The matcher that a link has filled in. @param {string} value */
function form(preset, value) {
  return element("form", { id: "new-silence", class: "stack", onsubmit: add, oninput: redraw },
    element("div", "fields",
      field("Reason", "reason", { required: "" }),
      field("For how long", "for", { required: "", value: "2h" }),
      field("From (if not at once)", "from", { type: "datetime-local" })),
    note("It covers the incidents that match all that you fill in here. A runner, pool or scope may have * and ?."),
    element("div", "fields", ...Object.entries(matchers).map(([name, example]) =>
      field(capitalised(name), name, { placeholder: example ? `such as ${example}` : "an id", value: name === preset && value }))),
    element("p", "line", element("button", "main", "Add the silence"), endInWords(input("for")?.value ?? "2h", input("from")?.value)));
}

/** @param {Silence[]} silences */
function silenceTable(silences) {
  const end = (/** @type {Silence} */ silence) => element("button", {
    type: "button", "aria-label": `End the silence: ${silence.reason}`,
    onclick: () => change("DELETE", `api/v1/silences/${silence.id}`, null, () => "the silence has ended"),
  }, "End");
  return table(firstOf("silences", silences, 25), [
    ["Reason", (silence) => [silence.reason, small(...dotted(silence.by && `by ${silence.by}`, ...Object.keys(matchers).map((name) => silence[name] && `${name} ${silence[name]}`)))]],
    ["Until", (silence) => [time(silence.ends_at), !silence.in_force && small("from ", time(silence.starts_at))]],
    ["Covers", ({ incidents }) => (incidents.length > 0 ? linkTo(countOf(incidents.length, "incident"), "incident", incidents[0]) : "nothing now")],
    ["Action", end],
  ], (silence) => silence.id);
}

/** Why an incident is silenced, and until when. @param {string} incident */
export async function silenceNotes(incident) {
  /** @type {{silences: Silence[]}} */
  const { silences } = await ask("api/v1/silences");
  return silences.filter((silence) => silence.in_force && silence.incidents.includes(incident))
    .map((silence) => notice("info", linkTo("Silenced", "silences"), " until ", time(silence.ends_at), `: ${silence.reason}`));
}

/** @type {View} */
export async function silencesView(_status, preset = "", value = "") {
  const { silences } = await ask("api/v1/silences");
  return {
    title: "Silences",
    nodes: [
      viewHeading("Silences", null, "A silence holds back messages. The incident still shows here and in the metrics."),
      section("In force, and to come", ...silenceTable(silences), silences.length === 0 && note("There is none.")),
      section("To add one", form(preset, value)),
      outcomeNotice(silences.map((/** @type {Silence} */ silence) => silence.id)),
    ],
  };
}
