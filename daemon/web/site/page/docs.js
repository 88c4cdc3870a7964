import { Refusal } from "./daemon.js";
import { element } from "./dom.js";
import { addressOf } from "./links.js";

/** @import {View} from "./types.js" */

/** @type {Map<string, HTMLElement>} */
const pages = new Map();

/** As GitHub makes it. @param {string} heading */
const anchorOf = (heading) => heading.toLowerCase().replace(/[^a-z0-9_ -]/g, "").replaceAll(" ", "-");

/** The page that a relative link leads to. @param {string} name The page that has the link. @param {string} path */
const pageAt = (name, path) => new URL(path, `file:///${name}`).pathname.slice(1);

/** @param {HTMLElement} body @param {string} name */
function fitIntoThePage(body, name) {
  for (const heading of body.querySelectorAll("h1, h2, h3, h4")) {
    const id = `doc-${anchorOf(heading.textContent ?? "")}`;
    heading.replaceWith(element(`h${Number(heading.tagName[1]) + 1}`, { id }, ...heading.childNodes));
  }
  for (const link of body.querySelectorAll("a")) {
    const href = link.getAttribute("href") ?? "";
    const inDocs = href.match(/^(?:([\w./-]+)\.md)?(?:#(.*))?$/);
    if (inDocs) link.href = addressOf("docs", pageAt(name, inDocs[1] ?? ""), inDocs[2] ?? "");
    else if (!href.startsWith("http")) link.replaceWith(...link.childNodes);
  }
  for (const head of body.querySelectorAll("thead")) if (!head.textContent?.trim()) head.remove();
  for (const heading of body.querySelectorAll("th:empty")) heading.replaceWith(element("td", ""));
  // A wide one scrolls by itself, and the keyboard must reach it for that.
  for (const wide of body.querySelectorAll("table")) {
    const frame = element("div", { class: "scrolls", tabindex: "0" });
    wide.replaceWith(frame);
    frame.append(wide);
  }
  for (const picture of body.querySelectorAll("img")) picture.remove();
  return body;
}

/**
 * The only markup that the page parses. It is built into the program, and holds nothing from GitHub.
 * @param {string} name
 */
async function docNamed(name) {
  if (!pages.has(name)) {
    const response = /^([a-z]+\/)?[a-z-]+$/.test(name) ? await fetch(`page/docs/${name}.html`) : null;
    if (!response?.ok) throw new Refusal("the docs have no such page");
    pages.set(name, fitIntoThePage(new DOMParser().parseFromString(await response.text(), "text/html").body, name));
  }
  return /** @type {HTMLElement} */ (pages.get(name)?.cloneNode(true));
}

/** What stands under one heading. @param {string} name @param {string} anchor */
export async function docEntry(name, anchor) {
  const blocks = [...(await docNamed(name)).children];
  const start = blocks.findIndex((block) => block.id === `doc-${anchor}`);
  const end = blocks.findIndex((block, index) => index > start && block.id);
  return start >= 0 && element("div", "doc", ...blocks.slice(start + 1, end < 0 ? undefined : end));
}

/** @type {View} */
export async function docsView(_status, name = "runbook", anchor = "") {
  const page = await docNamed(name);
  return { title: page.querySelector("h2")?.textContent ?? name, nodes: [element("section", "doc", ...page.children)], anchor: `doc-${anchor}` };
}
