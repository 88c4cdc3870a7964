import { element } from "./dom.js";

// The link that logs in opens in another tab, which this leads on to where the visitor wanted to go.
const wantedKey = `runnerwatch wanted at ${location.pathname}`;

const changesKey = `runnerwatch changes at ${location.pathname}`;

/** A login ends at an address that holds the key for changes, which leaves the browser's history here. */
export function keepKeyForChanges() {
  if (!location.hash.startsWith("#key=")) return;
  localStorage.setItem(changesKey, location.hash.slice("#key=".length));
  history.replaceState(null, "", location.pathname);
}

export const keyForChanges = () => localStorage.getItem(changesKey) ?? "";

export function loginNotice() {
  if (location.hash) localStorage.setItem(wantedKey, location.hash);
  return element("div", "stack",
    element("p", "", "On the daemon's machine, run this, and open the link that it prints:"),
    element("p", "", element("code", "", "sudo runnerwatch console")),
    element("p", "faint", "That logs this browser in for 30 days, and brings you back here."));
}

export function goWhereWanted() {
  const wanted = localStorage.getItem(wantedKey);
  if (wanted === null || location.hash) return;
  localStorage.removeItem(wantedKey);
  location.replace(wanted);
}
