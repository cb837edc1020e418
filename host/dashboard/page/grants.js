// What agents may write without asking.
import { call, Refusal } from "./api.js";
import { button, byId, draw, make, toast } from "./dom.js";

/** @typedef {{ id: string, origin: string, terms: string }} Grant */

/** @param {Grant} grant */
function row({ id, origin, terms }) {
  const revoke = button("Revoke", () => ask(`grants/${encodeURIComponent(id)}/revoke`, true));
  revoke.ariaLabel = `Revoke: ${origin}`;
  return make("li", "", make("p", "", make("strong", "", origin), " ", make("span", "quiet", terms)), revoke);
}

/** @param {string} path */
async function ask(path, isChange = false) {
  /** @type {Grant[] | string} */
  const grants = await call(path, isChange ? {} : undefined).then(
    (answer) => answer.grants,
    (error) => {
      if (isChange) toast("That grant may not have been revoked.");
      return error instanceof Refusal && error.status !== 401 ? error.message : [];
    },
  );
  byId("granted").hidden = !grants.length;
  draw(byId("grants"), grants, () => (typeof grants === "string" ? [make("li", "fault", grants)] : grants.map(row)));
}

export const showGrants = () => ask("grants");
