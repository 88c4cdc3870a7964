// Prints the dashboard as a typed literal: tsc checks an imported JSON file for neither unknown keys nor wrong words.
const dashboard = require("../../config/grafana/dashboard.json");

const optionsOf = { stat: "Stat", bargauge: "BarGauge", table: "Table", timeseries: "TimeSeries" };
const typed = (type, value, index) => `export const part${index}: Plain<${type}> = ${JSON.stringify(value, null, 1)};`;

const parts = [["Dashboard", dashboard]];
for (const panel of dashboard.panels.filter((each) => each.type !== "row")) {
  parts.push([`Partial<${optionsOf[panel.type]}>`, panel.options]);
  if (panel.type === "timeseries") parts.push(["GraphFieldConfig", panel.fieldConfig.defaults.custom]);
}

console.log(`
import type { Dashboard, GraphFieldConfig } from "@grafana/schema";
${Object.values(optionsOf).map((name) => `import type { Options as ${name} } from "@grafana/schema/dist/esm/raw/composable/${name.toLowerCase()}/panelcfg/x/${name}PanelCfg_types.gen";`).join("\n")}
// JSON has the values of enums, and not their members.
type Plain<T> = T extends string ? \`\${T}\` : T extends object ? { [Key in keyof T]: Plain<T[Key]> } : T;
${parts.map(([type, value], index) => typed(type, value, index)).join("\n")}`);
