import { element } from "./dom.js";

// The link that logs in opens in another tab, which this leads on to where the visitor wanted to go.
const wantedKey = `runnerwatch wanted at ${location.pathname}`;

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
