import { element } from "./dom.js";

/** @import {Child, JobRef} from "./types.js" */

/** A view's lasting address. Released alerts link to an incident in this form. @param {string} view @param {string[]} parts */
export function addressOf(view, ...parts) {
  return view === "incident" ? `#incident-${encodeURIComponent(parts[0])}` : `#${[view, ...parts].map(encodeURIComponent).join("/")}`;
}

/** The view's name, then its parts. */
export function currentPlace() {
  try {
    return location.hash.slice(1).replace(/^incident-/, "incident/").split("/").map(decodeURIComponent);
  } catch {
    return [location.hash];
  }
}

/** @param {Child} text @param {string} view @param {string[]} parts */
export function linkTo(text, view, ...parts) {
  const href = addressOf(view, ...parts);
  return element("a", { href, "data-key": href }, text);
}

/** An address that came from GitHub could have any scheme. @param {string} text @param {?string} url */
export function outsideLink(text, url) {
  return url && /^https?:\/\//.test(url) ? element("a", { href: url, rel: "noreferrer", class: "outside" }, text) : element("span", "", text);
}

/** @param {?string} name */
export const runnerLink = (name) => name && linkTo(name, "runner", name);

/** @type {Map<string, string>} */
let titles = new Map();

/** @param {{scope: string, name: string, title: string}[]} pools */
export function noteTitles(pools) {
  titles = new Map(pools.map((pool) => [`${pool.scope} ${pool.name}`, pool.title]));
}

/** @param {string} scope @param {string} name */
export const poolTitle = (scope, name) => titles.get(`${scope} ${name}`) ?? name;

/** @param {string} scope @param {string} name */
export const poolLink = (scope, name) => linkTo(poolTitle(scope, name), "pool", scope, name);

/** Its name, which leads to GitHub, above its repository. @param {JobRef} job @returns {Child[]} */
export const jobCell = (job) => [outsideLink(job.name ?? `job ${job.id}`, job.url), job.repo && element("small", "", job.repo)];

/** @param {JobRef} job @param {string} text */
export const verdictLink = (job, text) => (job.url ? linkTo(text, "search", job.url) : text);

/** @param {string} label @param {[string, string, ...string[]][]} choices Each one's text, view and parts. @param {number} chosen */
export function tabs(label, choices, chosen) {
  const links = choices.map((choice) => linkTo(...choice));
  links[chosen]?.setAttribute("aria-current", "true");
  return element("nav", { "aria-label": label }, ...links);
}
