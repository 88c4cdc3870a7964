import { localTime } from "./format.js";
import { plot } from "./plots.js";

/** @import {IncidentLine} from "./types.js" */
/** @typedef {{at: string} & Record<"busy" | "idle" | "offline" | "waiting", ?number>} Point */

const hourMs = 3600000;

/** At round local hours, or at midnights. @param {number} from @param {number} to */
function ticksBetween(from, to) {
  const hoursApart = to - from > 48 * hourMs ? 24 : 3;
  const ticks = [];
  for (const at = new Date(new Date(from).setHours(0, 0, 0, 0)); at.getTime() <= to; at.setHours(at.getHours() + hoursApart)) {
    if (at.getTime() >= from) ticks.push({ value: at.getTime() });
  }
  return ticks;
}

const incidentBands = {
  id: "bands",
  /** @param {any} chart @param {unknown} _ @param {{spans: {from: number, to: number, colour: string}[]}} options */
  afterDatasetsDraw({ ctx, chartArea: area, scales }, _, { spans }) {
    ctx.save();
    for (const { from, to, colour } of spans) {
      const left = Math.max(scales.x.getPixelForValue(from), area.left);
      const width = Math.max(Math.min(scales.x.getPixelForValue(to), area.right) - left, 3);
      Object.assign(ctx, { fillStyle: colour, globalAlpha: 0.12 });
      ctx.fillRect(left, area.top, width, area.height);
      ctx.globalAlpha = 1;
      ctx.fillRect(left, area.top - 7, width, 5);
    }
    ctx.restore();
  },
};

/** @param {{points: Point[], step_seconds: number, incidents: IncidentLine[]}} past */
export function poolPlot({ points, step_seconds: stepSeconds, incidents }) {
  const starts = points.map((point) => Date.parse(point.at));
  const times = [...starts, starts[starts.length - 1] + stepSeconds * 1000];
  const [from, to] = [times[0], times[times.length - 1]];
  const tick = new Intl.DateTimeFormat(undefined, to - from > 48 * hourMs ? { weekday: "short", day: "numeric" } : { hour: "2-digit", minute: "2-digit" });
  const series = (/** @type {"busy" | "idle" | "offline" | "waiting"} */ name) => times.map((x, index) =>
    // Each value holds to the end of its step, so that a single one shows.
    ({ x, y: points[index]?.[name] ?? points[index - 1]?.[name] ?? null }));
  const spans = incidents.map((line) => ({ ...line, from: Date.parse(line.since), to: Date.parse(line.since) + line.seconds * 1000 }));
  const incidentsAt = (/** @type {number} */ at) => spans.filter((span) => span.from <= at + (times[1] - from) && span.to >= at).slice(0, 3);
  const axis = (/** @type {string} */ text) => ({
    stack: "one above the other", position: "left", beginAtZero: true, suggestedMax: 1, title: { display: true, text },
    ticks: {
      precision: 0, maxTicksLimit: 5,
      // The top of the lower axis is the foot of the upper.
      callback: (/** @type {number} */ value, /** @type {number} */ index, /** @type {unknown[]} */ all) =>
        (text === "jobs" && index === all.length - 1 ? "" : value),
    },
  });

  return plot("Busy, idle and offline runners and waiting jobs over time, with incidents marked", (colour) => ({
    type: "line",
    plugins: [incidentBands],
    data: {
      datasets: [
        .../** @type {const} */ (["busy", "idle", "offline"]).map((state, index) => (
          { label: state, data: series(state), yAxisID: "y", backgroundColor: colour(state), borderWidth: 0, fill: index === 0 ? "origin" : "-1" })),
        { label: "waiting", data: series("waiting"), yAxisID: "jobs", backgroundColor: colour("waiting"), borderWidth: 0, fill: "origin", stepped: true },
      ],
    },
    options: {
      layout: { padding: { top: 10 } },
      elements: { point: { radius: 0 } },
      scales: {
        x: {
          type: "linear", min: from, max: to,
          afterBuildTicks: (/** @type {{ticks: object[]}} */ scale) => (scale.ticks = ticksBetween(from, to)),
          ticks: { maxRotation: 0, callback: (/** @type {number} */ at) => tick.format(at) },
        },
        jobs: { ...axis("jobs"), stackWeight: 1, grace: "30%" },
        y: { ...axis("runners"), stackWeight: 2, stacked: true },
      },
      plugins: {
        bands: { spans: spans.map((span) => ({ from: span.from, to: span.to, colour: colour(span.severity) })) },
        tooltip: {
          callbacks: {
            title: (/** @type {{parsed: {x: number}}[]} */ [item]) => localTime(item.parsed.x),
            footer: (/** @type {{parsed: {x: number}}[]} */ [item]) => incidentsAt(item.parsed.x).map((span) => `${span.severity}: ${span.kind}`),
          },
        },
      },
    },
  }), ["From", "Busy", "Idle", "Offline", "Jobs waiting"], points.map((point) =>
    [localTime(point.at), ...[point.busy, point.idle, point.offline, point.waiting].map((value) => String(value ?? "not watched"))]).reverse());
}
