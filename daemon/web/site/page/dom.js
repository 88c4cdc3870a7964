/** @import {Child} from "./types.js" */

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {Child[]} children */
const present = (children) => children.flatMap((child) => child || []);

/**
 * Strings become text nodes, so no name is ever markup.
 * @param {string} tag
 * @param {string | Record<string, string | false | ((event: Event) => unknown)>} traits Its class, or its attributes and handlers.
 * @param {Child[]} children
 */
export function element(tag, traits, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(typeof traits === "string" ? { class: traits || false } : traits)) {
    if (typeof value === "function") Object.assign(made, { [name]: value });
    else if (value !== false) made.setAttribute(name, value);
  }
  made.append(...present(children));
  return made;
}

/** @param {Node} node */
const identity = (node) => `${node.nodeName} ${node instanceof HTMLElement ? node.dataset.key ?? "" : ""}`;

/** @param {Node} old @param {Node} fresh */
function update(old, fresh) {
  if (!(old instanceof HTMLElement && fresh instanceof HTMLElement)) {
    if (old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
    return;
  }
  if (old instanceof HTMLCanvasElement) return;
  // The content security policy refuses style as an attribute.
  old.style.flexGrow = fresh.style.flexGrow;
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (name === "style" || value === old.getAttribute(name)) continue;
    if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
  }
  Object.assign(old, { onclick: fresh.onclick, onsubmit: fresh.onsubmit, oninput: fresh.oninput });
  updateChildren(old, [...fresh.childNodes]);
}

/** @param {HTMLElement} place @param {Node[]} fresh */
function updateChildren(place, fresh) {
  /** @type {Map<string, ChildNode[]>} */
  const unused = new Map();
  for (const old of [...place.childNodes].reverse()) {
    if (!unused.get(identity(old))?.push(old)) unused.set(identity(old), [old]);
  }
  const wanted = fresh.map((node) => {
    const old = unused.get(identity(node))?.pop();
    if (old) update(old, node);
    return old ?? node;
  });
  for (const old of [...unused.values()].flat()) old.remove();
  let next = place.firstChild;
  for (const node of wanted) {
    if (node === next) next = next.nextSibling;
    else place.insertBefore(node, next);
  }
}

/**
 * Changes only what differs, so that the focus, a selection and what was typed survive a refresh.
 * Among siblings, `data-key` says which element is which.
 * @param {HTMLElement} place @param {Child[]} children
 */
export function patch(place, children) {
  const focused = document.activeElement;
  updateChildren(place, present(children).map((child) => (typeof child === "string" ? new Text(child) : child)));
  if (focused === document.activeElement || !(focused instanceof HTMLElement)) return;
  (focused.isConnected ? focused : place).focus({ preventScroll: true });
}
