import { element } from "./dom.js";
import { age, capitalised, countOf, duration, inLocalTime, inWords, time } from "./format.js";
import { linkTo, outsideLink } from "./links.js";
import { firstOf, table } from "./lists.js";
import { badge, dotted, nextStep, note, small } from "./parts.js";
import { peopleOf } from "./people.js";

/** @import {Child, Incident, IncidentLine, PastIncident} from "./types.js" */

const severities = ["critical", "warning", "info"];

/** @param {Incident} incident */
export const toneOf = (incident) => (incident.state === "active" ? incident.severity : "unknown");

/** @param {Incident} incident */
export const stateBadge = (incident) => badge(toneOf(incident), { active: incident.severity, clearing: "recovering" }[incident.state] ?? "ended");

/** One that is clearing must not go on asserting its fault. @param {Incident} incident */
export function statement(incident) {
  return incident.state === "clearing" ? `No longer seen: ${incident.title}` : inLocalTime(incident.summary);
}

/** @param {Incident} incident */
export const outsideLinks = (incident) => incident.links
  .filter((link) => !link.url.endsWith(`#incident-${incident.id}`)).map((link) => outsideLink(link.title, link.url));

/** @param {Incident} incident @param {Incident[]} others */
export function incidentItem(incident, others) {
  const cause = others.find((each) => each.id === incident.caused_by);
  return element("li", { "data-key": incident.id }, stateBadge(incident), linkTo(statement(incident), "incident", incident.id),
    small(...dotted(cause && `caused by ${cause.title}`, `began ${age(incident.since)} ago`, incident.silenced && "silenced")));
}

/** The cause first, unless that has recovered and something else has not. @param {Incident[]} members */
function leadOf(members) {
  const active = members.filter((each) => each.state === "active");
  const candidates = active.length > 0 ? active : members;
  return candidates.find((each) => !candidates.some((other) => other.id === each.caused_by)) ?? candidates[0];
}

/** @param {Incident[]} members */
function storyCard(members) {
  const lead = leadOf(members);
  const isActive = lead.state === "active";
  const isPressing = isActive && members.some((each) => each.severity !== "info" && !each.silenced);
  const tone = severities.find((severity) => members.some((each) => toneOf(each) === severity)) ?? "unknown";
  const kin = members.filter((each) => each.kind === lead.kind && each.state === "active" && !each.caused_by);
  const pools = new Set(kin.map((each) => `${each.scope} ${each.pool}`)).size;
  const heading = kin.length > 1 ? `${capitalised(inWords(lead.kind))} in ${countOf(pools, "pool")}` : statement(lead);
  const { items, more } = firstOf(`story ${lead.story}`, members.filter((each) => kin.length > 1 || each !== lead), 4);
  const timing = isActive ? `for ${age(lead.since)}` : `clear for ${age(lead.clear_since ?? lead.since)}`;
  return element("article", { class: tone, "data-key": lead.story },
    note(badge(tone, isActive ? tone : "recovering"),
      ...dotted(capitalised(inWords(lead.kind)), lead.cause && inWords(lead.cause), lead.scope, timing, lead.silenced && "silenced", ...peopleOf(lead))),
    element("h3", "", linkTo(heading, "incident", lead.id)),
    isPressing && kin.length < 2 && lead.impact && element("p", "", inLocalTime(lead.impact)),
    isPressing && nextStep(lead.advice),
    !isActive && note("It ends once it has stayed clear for a while."),
    items.length > 0 && element("div", "symptoms", small(`In the same story, of ${countOf(members.length, "incident")}`), element("ul", "", ...items.map((each) => incidentItem(each, members))), more),
    isPressing && element("p", "line", linkTo("Runbook", "docs", "runbook", lead.kind), ...outsideLinks(lead),
      linkTo("Silence", "silences", ...(members.length > 1 ? ["story", lead.story] : ["incident", lead.id]))));
}

/** @param {Incident[]} incidents @returns {Child[]} */
export function storyCards(incidents) {
  /** @type {Map<string, Incident[]>} */
  const stories = new Map();
  for (const incident of incidents) stories.set(incident.story, [...(stories.get(incident.story) ?? []), incident]);
  const isClearing = (/** @type {Incident[]} */ members) => Number(members.every((each) => each.state !== "active"));
  const { items, more } = firstOf("stories", [...stories.values()].sort((a, b) => isClearing(a) - isClearing(b)), 10);
  return [...items.map(storyCard), more];
}

/** @param {PastIncident} past @returns {IncidentLine} */
export const asLine = (past) => ({ ...past, since: new Date(past.since_ms).toISOString(), seconds: (past.ended_ms - past.since_ms) / 1000 });

/** @param {import("./lists.js").Shown<IncidentLine>} lines */
export function incidentTable(lines) {
  return table(lines, [
    ["At its worst", (line) => [badge(line.severity, line.severity), linkTo(inLocalTime(line.summary), "incident", line.id),
      small(...dotted(capitalised(inWords(line.kind)), line.scope,
      (line.incidents_in_story ?? 1) > 1 && `one of ${line.incidents_in_story} incidents in its story`))]],
    ["Began", (line) => time(line.since)],
    ["Lasted", (line) => (line.ended_unseen ? "at least " : "") + duration(line.seconds), "number"],
    ["End", (line) => (line.resolution === "window_passed" ? "fell quiet" : inWords(line.resolution ?? "open"))],
  ], (line) => line.id);
}
