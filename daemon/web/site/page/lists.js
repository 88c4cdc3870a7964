import { ask, route } from "./daemon.js";
import { element } from "./dom.js";
import { number } from "./format.js";

/** @import {Child} from "./types.js" */
/** @template T @typedef {{items: T[], more: Child}} Shown */

export const redrawEvent = "redraw";
export const redraw = () => dispatchEvent(new Event(redrawEvent));

const longestPage = 1000;

/** How many the reader has asked for, by list. It is kept with the browser's history, for the back button. */
const lengthOf = (/** @type {string} */ list) => /** @type {number | undefined} */ (history.state?.[list]);

/** @param {string} name @param {number | undefined} value */
export const remember = (name, value) => history.replaceState({ ...history.state, [name]: value }, "");

/**
 * It stays when all is shown, so that it keeps the focus.
 * @param {string} list @param {number} shown @param {number | undefined} total Unknown where only the daemon can tell.
 */
function moreButton(list, shown, total) {
  const isAll = shown === total;
  if (isAll && !lengthOf(list)) return null;
  const onclick = () => {
    remember(list, isAll ? undefined : shown + Math.max(shown, 100));
    redraw();
  };
  const more = total === undefined ? "Show more" : `Show more (${number(total - shown)} left)`;
  return element("button", { class: "more", type: "button", "data-key": list, onclick }, isAll ? "Show fewer" : more);
}

/** @template T @param {string} list @param {T[]} all @param {number} atFirst @returns {Shown<T>} */
export function firstOf(list, all, atFirst) {
  const items = all.slice(0, lengthOf(list) ?? atFirst);
  return { items, more: moreButton(list, items.length, all.length) };
}

/**
 * As many pages of a route as the reader has asked for.
 * @param {string} name @param {Record<string, string>} parameters @param {number} atFirst
 * @returns {Promise<Shown<any> & {page: any}>}
 */
export async function pagesOf(name, parameters, atFirst) {
  const list = route(name, parameters);
  const wanted = lengthOf(list) ?? atFirst;
  const items = [];
  let page;
  // One more than is shown tells whether there is more.
  do {
    page = await ask(route(name, { ...parameters, limit: Math.min(wanted + 1 - items.length, longestPage), after: page?.next ?? "" }));
    items.push(...(page.rows ?? page[name]));
  } while (page.next && items.length <= wanted);
  const total = items.length <= wanted ? items.length : page.total;
  return { items: items.slice(0, wanted), more: moreButton(list, Math.min(items.length, wanted), total), page };
}

/** @param {string} name @param {Record<string, string>} filters @param {number} atFirst */
export const newestOf = (name, filters, atFirst) => pagesOf(`history/${name}`, { since: "3650d", order: "newest", ...filters }, atFirst);

/**
 * @template T @param {Shown<T>} rows
 * @param {[string, (item: T) => Child | Child[], string?][]} columns Each one's heading, cell and class.
 * @param {(item: T) => string | number} keyOf
 * @returns {Child[]}
 */
export function table({ items, more }, columns, keyOf) {
  if (items.length === 0) return [];
  const row = (/** @type {T} */ item) => element("tr", { "data-key": String(keyOf(item)) },
    ...columns.map(([heading, cell, sort]) => element("td", { class: sort ?? false, "data-heading": heading }, ...[cell(item)].flat())));
  const headings = columns.map(([heading, , sort]) => element("th", { class: sort ?? false, scope: "col" }, heading));
  return [element("table", columns.length > 2 ? "cards" : "", element("thead", "", element("tr", "", ...headings)), element("tbody", "", ...items.map(row))), more];
}

/** @param {string} list @param {string[]} lines @param {number} atFirst @returns {Child[]} */
export function bullets(list, lines, atFirst) {
  const { items, more } = firstOf(list, lines, atFirst);
  return [items.length > 0 && element("ul", "faint", ...items.map((line) => element("li", "", line))), more];
}
