// Calls to the console's server. The token lives in this module alone.
import { toast } from "./dom.js";

let token = "";

export class Refusal extends Error {
  /**
   * @param {number} status
   * @param {string} message
   */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/** @param {string} text A token, or an address with one in its fragment. */
export function takeToken(text) {
  const inAddress = /#token=([^&]*)/.exec(text)?.[1];
  const given = inAddress === undefined ? text : (new URLSearchParams(`t=${inAddress}`).get("t") ?? "");
  token = given.replace(/[^!-~]/g, "");
}

/**
 * @param {string} path
 * @param {object} [body] With one, it is a POST.
 * @returns {Promise<any>}
 */
export async function call(path, body) {
  if (!token) throw new Refusal(401, "The page has no token.");
  const headers = { authorization: `Bearer ${token}` };
  const response = await fetch(
    `/api/${path}`,
    body ? { method: "POST", headers, body: JSON.stringify(body) } : { headers },
  );
  const answer = await response.json();
  if (!response.ok) throw new Refusal(response.status, answer.message);
  return answer;
}

/**
 * By its id if it has one, so that nothing reaches a later holder of its slot.
 * @param {Agent} agent
 */
export const pathOf = ({ id, slot }) => (id ? `agents/${id}` : `slots/${slot}`);

/** Fires `change` after each control. */
export const controls = new EventTarget();

/**
 * Sends a control. If that fails, it says why, and gives nothing.
 * @param {Agent} agent
 * @param {string} name
 * @param {object} args
 * @param {boolean} isUnasked Whether the page wants it and not the operator, who then hears of no refusal.
 */
export async function control(agent, name, args = {}, isUnasked = false) {
  if (name !== "input") toast("");
  try {
    return await call(`${pathOf(agent)}/${name}`, args);
  } catch (error) {
    // The tab may just have gone, or been handed back.
    if (error instanceof Refusal && (isUnasked || (name === "input" && error.status === 404))) return;
    toast(error instanceof Refusal ? error.message : "The console does not answer, so that may not have been done.");
  } finally {
    if (name !== "input") controls.dispatchEvent(new Event("change"));
  }
}
