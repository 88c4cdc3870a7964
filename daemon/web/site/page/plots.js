import { element } from "./dom.js";
import { redraw, remember, table } from "./lists.js";

/** @typedef {(colour: (name: string) => string) => any} Recipe Gives Chart.js its configuration. */

/** @type {Map<string, {recipe: Recipe, chart?: any, drawn?: string}>} */
const plots = new Map();

/**
 * A place for a plot, which `drawPlots` fills once it is in the page, and its figures for those who can't point at it.
 * @param {string} label @param {Recipe} recipe @param {string[]} headings @param {string[][]} rows
 */
export function plot(label, recipe, headings, rows) {
  plots.set(label, { ...plots.get(label), recipe });
  const isOpen = Boolean(history.state?.[label]);
  const onclick = () => {
    remember(label, isOpen ? undefined : 1);
    redraw();
  };
  return element("div", { "data-key": label },
    element("div", "plot", element("canvas", { role: "img", "aria-label": label })),
    element("button", { class: "more", type: "button", "aria-expanded": String(isOpen), onclick }, "As a table"),
    ...table({ items: isOpen ? rows : [], more: null },
      headings.map((heading, index) => [heading, (row) => row[index], index > 0 ? "number" : ""]), (row) => rows.indexOf(row)));
}

export function drawPlots() {
  const { Chart } = /** @type {any} */ (window);
  const style = getComputedStyle(document.body);
  const colour = (/** @type {string} */ name) => style.getPropertyValue(`--${name}`).trim();
  Object.assign(Chart.defaults, { color: colour("faint"), borderColor: colour("line"), animation: false, maintainAspectRatio: false });
  Object.assign(Chart.defaults.interaction, { mode: "index", intersect: false });
  Object.assign(Chart.defaults.plugins.legend, { position: "bottom" });
  Object.assign(Chart.defaults.plugins.legend.labels, { boxWidth: 12 });
  Chart.defaults.font.family = style.fontFamily;
  const canvases = [...document.querySelectorAll("canvas")];
  for (const [label, entry] of plots) {
    const canvas = canvases.find((each) => each.ariaLabel === label);
    const configuration = entry.recipe(colour);
    const drawn = JSON.stringify(configuration);
    if (canvas && canvas === entry.chart?.canvas && drawn === entry.drawn) continue;
    entry.chart?.destroy();
    if (canvas) Object.assign(entry, { drawn, chart: new Chart(canvas, configuration) });
    else plots.delete(label);
  }
}
