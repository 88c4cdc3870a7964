// Paths are relative, so that the page works under a proxy's prefix.

const patienceMs = 15000;
const refusalMs = 4000;

/** The daemon's own reason for not answering. */
export class Refusal extends Error {
  /** @param {string} message @param {number} [status] */
  constructor(message, status) {
    super(message?.replace(/\.$/, "")); // It goes into our sentences.
    this.status = status;
  }
}

/** @param {string} path @param {RequestInit} [request] @returns {Promise<any>} */
export async function ask(path, request = {}) {
  const response = await fetch(path, { cache: "no-store", signal: AbortSignal.timeout(patienceMs), ...request });
  const answer = await response.json();
  if (!response.ok) throw new Refusal(answer.error, response.status);
  return answer;
}

/** @type {Map<string, {until: number, answer: Promise<any>}>} */
const recent = new Map();
export const forgetAnswers = () => recent.clear();

/**
 * For what changes slowly, or costs the daemon requests to GitHub.
 * @param {string} path @param {number} seconds For which an answer is used again.
 */
export function askSeldom(path, seconds) {
  for (const [known, { until }] of recent) if (until < Date.now()) recent.delete(known);
  const entry = recent.get(path) ?? { until: Date.now() + seconds * 1000, answer: ask(path) };
  recent.set(path, entry);
  // A refusal is kept only for one refresh, so that asking again soon works.
  entry.answer.catch(() => (entry.until = Math.min(entry.until, Date.now() + refusalMs)));
  return entry.answer;
}

/** @param {string} name @param {Record<string, string | number>} parameters */
export function route(name, parameters) {
  return `api/v1/${name}?${Object.entries(parameters).map(([key, value]) => `${key}=${encodeURIComponent(value)}`).join("&")}`;
}

/**
 * For a part of a view that can do without an answer, as in a dry run.
 * @template T @param {Promise<T>} answer @returns {Promise<T | Refusal>}
 */
export function orRefusal(answer) {
  return answer.catch((error) => (error instanceof Refusal ? error : Promise.reject(error)));
}
