import { ask, Refusal } from "./daemon.js";
import { element, patch } from "./dom.js";
import { capitalised } from "./format.js";
import { redraw } from "./lists.js";
import { keyForChanges } from "./login.js";
import { notice } from "./parts.js";

// Asking the daemon to change something, and showing its answer.

/** @type {?{tone: string, text: string, address: string, id?: string, wasListed?: boolean}} */
let outcome = null;
let isUnderWay = false;

/** @param {string} method @param {string} path @param {?object} body @param {(answer: any) => string} confirmation */
export async function change(method, path, body, confirmation) {
  // A double click is one request.
  if (isUnderWay) return;
  isUnderWay = true;
  try {
    const answer = await ask(path, { method, body: body && JSON.stringify(body), headers: { "X-Runnerwatch-Console": keyForChanges() } });
    const doubts = [...(answer.warnings ?? []), ...(answer.stored ? [] : ["it could not be stored, so a restart undoes it"])];
    const text = [confirmation(answer), ...doubts].join("; but ");
    outcome = { tone: doubts.length > 0 ? "warning" : "good", text, address: location.hash, id: answer.ends_at && answer.id };
  } catch (error) {
    const text = error instanceof Refusal ? error.message : "the daemon gave no usable answer; see whether it was done";
    outcome = { tone: "critical", text, address: location.hash };
  }
  isUnderWay = false;
  // At once, since the view can't be drawn while the daemon doesn't answer.
  showOutcome();
  redraw();
}

const outcomeNodes = () => [outcome && notice(outcome.tone, `${capitalised(outcome.text)}.`)];

function showOutcome() {
  const place = document.querySelector(".outcome");
  if (place instanceof HTMLElement) patch(place, outcomeNodes());
}

// On a small screen it can cover the button.
function dismiss() {
  outcome = null;
  showOutcome();
}

/** It sticks to the foot of the screen, wherever the button was. @param {string[]} silences The ids of those that hold. */
export function outcomeNotice(silences = []) {
  const isListed = silences.includes(outcome?.id ?? "");
  // A list that was read before the silence was added lacks it too.
  if (outcome?.address !== location.hash || (outcome.wasListed && !isListed)) outcome = null;
  else outcome.wasListed = isListed;
  return element("div", { role: "status", class: "outcome", "data-key": "outcome", onclick: dismiss }, ...outcomeNodes());
}
