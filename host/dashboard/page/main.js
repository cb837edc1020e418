// Takes the token, follows the fleet, and keeps track of which agent is open.
import { call, controls, Refusal, takeToken } from "./api.js";
import { showFleet } from "./cards.js";
import { showDetail } from "./detail.js";
import { byId, inputById, toast } from "./dom.js";
import { showGrants } from "./grants.js";
import { armButtons } from "./need.js";
import { keyOf } from "./words.js";

const POLL_MS = 500;
const PATIENCE_MS = 3000;

/** @type {Agent[]} */
let agents = [];
/** @type {Batch[]} */
let batches = [];
/** @type {string | undefined} */
let openKey;
/** Where the focus was before the agent was opened. @type {Element | null} */
let opener = null;
let timer = 0;
let asked = 0;

function show() {
  const agent = agents.find((agent) => keyOf(agent) === openKey);
  showFleet(agents, batches, openKey, open);
  showDetail(agent);
  armButtons();
}

/**
 * @param {Agent} agent
 * @param {boolean} toDrive
 */
function open(agent, toDrive = false) {
  [openKey, opener] = [
    keyOf(agent),
    document.activeElement?.closest(".batch button") ??
      document.activeElement?.closest("li")?.querySelector("button") ??
      null,
  ];
  show();
  byId("detail-title").focus();
  if (toDrive) byId("keys").focus();
}

function close() {
  openKey = undefined;
  show();
  if (opener instanceof HTMLElement) opener.focus();
}

/** Returns whether the token was refused. */
async function refresh() {
  const turn = ++asked;
  clearTimeout(timer);
  const late = setTimeout(() => turn === asked && (byId("offline").hidden = false), PATIENCE_MS);
  const answer = await call("fleet").catch((error) => error);
  clearTimeout(late);
  if (turn !== asked) return false;
  const isRefused = answer instanceof Refusal && answer.status === 401;
  byId("gate").hidden = !isRefused;
  byId("offline").hidden = isRefused || !(answer instanceof Error);
  if (isRefused || !(answer instanceof Error)) {
    agents = isRefused ? [] : [...answer.agents, ...answer.slots];
    batches = isRefused ? [] : answer.batches;
    byId("fleet").hidden = isRefused;
    show();
    if (!isRefused) showGrants();
  }
  if (isRefused) byId("token").focus();
  else timer = setTimeout(refresh, POLL_MS);
  return isRefused;
}

function start() {
  if (location.hash.startsWith("#token=")) takeToken(location.hash);
  history.replaceState(null, "", location.pathname);
  refresh();
}

byId("gate").addEventListener("submit", async (event) => {
  event.preventDefault();
  takeToken(inputById("token").value);
  inputById("token").value = "";
  toast((await refresh()) ? "That is not this console's token. It makes a new one each time that it starts." : "");
});
byId("close").addEventListener("click", close);
addEventListener("keydown", (event) => {
  // One Escape too many must not take the frame away.
  if (event.key === "Escape" && openKey && byId("driving").hidden && !document.querySelector("dialog[open]")) close();
});
// A button changes once it is pressed, so the second half of a double click would hit another.
addEventListener(
  "click",
  (event) => {
    const isRepeat = event.detail > 1 && event.target instanceof Element;
    if (isRepeat && event.target.closest("button:not(#go button, #driving button)")) event.stopPropagation();
  },
  { capture: true },
);
controls.addEventListener("change", refresh);
addEventListener("hashchange", start);
start();
