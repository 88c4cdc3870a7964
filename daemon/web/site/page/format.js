import { element } from "./dom.js";

// Ages go by the daemon's clock, since the browser's may be wrong.
let daemonTime = Date.now();

/** @param {string} now */
export function setDaemonTime(now) {
  daemonTime = Date.parse(now);
}

/** @param {number} value @param {number} [places] */
export const number = (value, places = 0) => value.toLocaleString("en", { minimumFractionDigits: places, maximumFractionDigits: places });

/** @param {number} count @param {string} noun */
export const countOf = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

/** Rounded down, so that only all is 100%. @param {?number} share */
export const percent = (share) => (share === null ? "–" : `${Math.floor(share * 1000 + 1e-6) / 10}%`);

/** @param {?number} seconds */
export function duration(seconds) {
  if (seconds === null) return "–";
  const whole = Math.max(0, Math.floor(seconds));
  if (whole < 60) return `${whole}s`;
  if (whole < 3600) return `${Math.floor(whole / 60)}m`;
  const [large, small] = whole < 86400 ? [`${Math.floor(whole / 3600)}h`, `${Math.floor(whole / 60) % 60}m`]
    : [`${Math.floor(whole / 86400)}d`, `${Math.floor(whole / 3600) % 24}h`];
  return small.startsWith("0") ? large : `${large} ${small}`;
}

/** @param {string | number} moment */
export const secondsSince = (moment) => (daemonTime - new Date(moment).getTime()) / 1000;

/** @param {string | number} moment */
export const age = (moment) => duration(secondsSince(moment));

const dateAndTime = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric", hour: "2-digit", minute: "2-digit" });

/** @param {string | number} moment */
export const localTime = (moment) => dateAndTime.format(new Date(moment));

/** @param {string | number} moment */
export function time(moment) {
  const utc = new Date(moment).toISOString();
  return element("time", { datetime: utc, title: `${utc.slice(0, 19).replace("T", " ")} UTC` }, localTime(moment));
}

/** One of the daemon's sentences, with its times in the reader's zone. @param {string} text */
export const inLocalTime = (text) => text.replace(/(\d{4}-\d\d-\d\d) (\d\d:\d\d) UTC/g,
  (whole, day, clock) => (Number.isNaN(Date.parse(`${day}T${clock}Z`)) ? whole : localTime(`${day}T${clock}Z`)));

/** @param {string} word Such as a kind or a cause. */
export const inWords = (word) => word.replaceAll("_", " ");

/** @param {string} text */
export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** @template T @param {T[]} items @param {(item: T) => number} size */
export const sum = (items, size) => items.reduce((total, item) => total + size(item), 0);
