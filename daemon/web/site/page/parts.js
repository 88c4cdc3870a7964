import { element } from "./dom.js";
import { inLocalTime, number } from "./format.js";

/** @import {Child} from "./types.js" */

/** @param {string} heading @param {Child[]} children It is left out if there are none. */
export function section(heading, ...children) {
  return children.some(Boolean) && element("section", { "data-key": heading }, element("h3", "", heading), ...children);
}

/** @param {string} title @param {Child} [beside] @param {Child[]} below */
export function viewHeading(title, beside, ...below) {
  return element("div", { class: "line spread", "data-key": "heading" },
    element("div", "", element("h2", "", title), below.some(Boolean) && element("p", "faint", ...below)), beside);
}

/** @param {Child[]} children Side by side, where there is room. */
export function pair(...children) {
  const shown = children.filter(Boolean);
  return shown.length > 1 ? element("div", "pair", ...shown) : shown[0];
}

/** @param {[string, Child, Child?, string?][]} figures Each one's name, value, note and tone. */
export function tiles(...figures) {
  return element("dl", "tiles", ...figures.map(([name, value, note, tone]) => element("div", "",
    element("dt", "", name), element("dd", "", toned(tone, value), note && element("small", "", note)))));
}

/** @param {string | false | undefined} tone @param {Child} text */
export const toned = (tone, text) => element("span", tone ? `toned ${tone}` : "", text);

/** @param {string} tone @param {string} text */
export const badge = (tone, text) => element("span", `badge ${tone}`, text);

/** @param {string} tone @param {Child[]} children */
export const notice = (tone, ...children) => element("p", `notice ${tone}`, ...children);

/** @param {Child[]} children */
export const note = (...children) => element("p", "faint", ...children);

/** @param {Child[]} children */
export const small = (...children) => element("small", "", ...children);

/** @param {?string} advice */
export const nextStep = (advice) => advice && element("p", "", element("b", "", "Next step: "), inLocalTime(advice));

/** @param {Child[]} facts @returns {Child[]} */
export const dotted = (...facts) => facts.filter(Boolean).flatMap((fact, index) => (index === 0 ? [fact] : [" · ", fact]));

/** @param {[string, number][]} parts Each one's class and size. */
export function bar(parts) {
  const whole = parts.reduce((total, [, size]) => total + size, 0);
  return element("div", "bar", ...parts.filter(([, size]) => size > 0).map(([tone, size]) => {
    const part = element("span", tone);
    part.style.flexGrow = String((100 * size) / whole);
    return part;
  }));
}

/** @param {Record<"busy" | "idle" | "offline", number>} counts @returns {Child[]} */
export function runnerBar(counts) {
  const states = /** @type {const} */ (["busy", "idle", "offline"]).filter((state) => counts[state] > 0);
  const keys = states.map((state) => element("span", `key ${state}`, `${number(counts[state])} ${state}`));
  return [bar(states.map((state) => [state, counts[state]])), small(...(keys.length > 0 ? keys : ["no runners now"]))];
}
