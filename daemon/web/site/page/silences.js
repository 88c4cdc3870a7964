import { ask, Refusal } from "./daemon.js";
import { byId, element } from "./dom.js";
import { capitalised, countOf, localTime, time } from "./format.js";
import { linkTo } from "./links.js";
import { firstOf, redraw, table } from "./lists.js";
import { keyForChanges } from "./login.js";
import { dotted, note, notice, section, small, viewHeading } from "./parts.js";

/** @import {View} from "./types.js" */
/** @typedef {{id: string, reason: string, starts_at: string, ends_at: string, in_force: boolean, incidents: string[]} & Record<string, any>} Silence */

const matchers = { runner: "dgx-*", pool: "gpu", scope: "acme", kind: "queue_starved", incident: "", story: "" };

/** @type {?{tone: string, text: string, address: string}} */
let outcome = null;

/** @param {string} name */
const input = (name) => /** @type {HTMLInputElement} */ (byId(`silence-${name}`));

/** @param {string} path @param {RequestInit} request @param {(answer: any) => string} confirmation */
async function write(path, request, confirmation) {
  try {
    const answer = await ask(path, { ...request, headers: { "X-Runnerwatch-Console": keyForChanges() } });
    const doubts = [...(answer.warnings ?? []), ...(answer.stored ? [] : ["it could not be stored, so a restart undoes it"])];
    outcome = { tone: doubts.length > 0 ? "warning" : "good", text: [confirmation(answer), ...doubts].join("; but "), address: location.hash };
  } catch (error) {
    const text = error instanceof Refusal ? error.message : "the daemon gave no usable answer; see the list";
    outcome = { tone: "critical", text, address: location.hash };
  }
  redraw();
}

/** @param {Event} event */
function add(event) {
  event.preventDefault();
  const given = ["for", "reason", "from", ...Object.keys(matchers)].map((name) => [name, input(name).value.trim()]).filter(([, value]) => value);
  const request = Object.fromEntries(given);
  if (request.from) request.from = new Date(request.from).toISOString().replace(/\.\d+/, "");
  write("api/v1/silences", { method: "POST", body: JSON.stringify(request) },
    (silence) => {
      input("reason").value = "";
      return `silenced until ${localTime(silence.ends_at)}, covering ${countOf(silence.incidents.length, "open incident")}`;
    });
}

/** @param {string} label @param {string} name @param {Record<string, string | false>} traits */
const field = (label, name, traits) => element("label", "", label, element("input", { id: `silence-${name}`, autocomplete: "off", ...traits }));

/** @param {string} preset The matcher that a link has filled in. @param {string} value */
function form(preset, value) {
  return element("form", { id: "new-silence", class: "stack", onsubmit: add },
    element("div", "fields",
      field("Reason", "reason", { required: "" }),
      field("For how long", "for", { required: "", value: "2h" }),
      field("From (if not at once)", "from", { type: "datetime-local" })),
    note("It covers the incidents that match all that you fill in here. A runner, pool or scope may have * and ?."),
    element("div", "fields", ...Object.entries(matchers).map(([name, example]) =>
      field(capitalised(name), name, { placeholder: example ? `such as ${example}` : "an id", value: name === preset && value }))),
    element("button", "main", "Add the silence"));
}

/** @param {Silence[]} silences */
function silenceTable(silences) {
  const end = (/** @type {Silence} */ silence) => element("button", {
    type: "button", "aria-label": `End the silence: ${silence.reason}`,
    onclick: () => write(`api/v1/silences/${silence.id}`, { method: "DELETE" }, () => "the silence has ended"),
  }, "End");
  return table(firstOf("silences", silences, 25), [
    ["Reason", (silence) => [silence.reason, small(...dotted(...Object.keys(matchers).map((name) => silence[name] && `${name} ${silence[name]}`)))]],
    ["Until", (silence) => [time(silence.ends_at), !silence.in_force && small("from ", time(silence.starts_at))]],
    ["Covers", ({ incidents }) => (incidents.length > 0 ? linkTo(countOf(incidents.length, "incident"), "incident", incidents[0]) : "nothing now")],
    ["Action", end],
  ], (silence) => silence.id);
}

/** @type {View} */
export async function silencesView(_status, preset = "", value = "") {
  const { silences } = await ask("api/v1/silences");
  if (outcome?.address !== location.hash) outcome = null;
  return {
    title: "Silences",
    nodes: [
      viewHeading("Silences", null, "A silence holds back messages. The incident still shows here and in the metrics."),
      section("In force, and to come", ...silenceTable(silences), silences.length === 0 && note("There is none.")),
      section("To add one",
        element("div", { role: "status", "data-key": "outcome" }, outcome && notice(outcome.tone, `${capitalised(outcome.text)}.`)),
        form(preset, value)),
    ],
  };
}
