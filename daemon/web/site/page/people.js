import { change } from "./changes.js";
import { element } from "./dom.js";

/** @import {Incident} from "./types.js" */

/** @param {Incident} incident */
export const peopleOf = ({ owner, acknowledged_by: by }) => [owner && `owned by ${owner}`, by && `acknowledged by ${by}`];

/** @param {Incident} incident */
export const ackButton = (incident) => !incident.acknowledged_by && element("button", {
  type: "button",
  onclick: () => change("POST", `api/v1/incidents/${incident.id}/ack`, null, () => "it sends no reminder for a day, unless it gets worse"),
}, "Acknowledge");
