// One agent: its controls, screenshots, snapshot and timeline.
import { call, control, pathOf } from "./api.js";
import { byId, draw, inputById, setText, setValue } from "./dom.js";
import { drawNeed } from "./need.js";
import { send, settled, showScreen } from "./screen.js";
import { forgetShots, hasShot, labelShot, showShots } from "./shots.js";
import { loadTimeline, openTimeline } from "./timeline.js";
import { holderOf, keyOf, placeOf, stateOf, toneOf } from "./words.js";

const tabs = /** @type {HTMLSelectElement} */ (byId("tabs"));

/** @type {Agent | undefined} */
let agent;
/** The tab that the person has picked. @type {string | undefined} */
let picked;
/** What the history below was loaded for. */
let loadedFor = "";
let isLoading = false;
/** Counts the changes of agent. What was asked for before one is of no use after it. */
let openings = 0;

const tabOf = () => agent?.tabs.find(({ id }) => id === picked) ?? agent?.tabs.find(({ id }) => id === agent?.tab);

/** @param {Agent} agent */
const isHeldByPerson = ({ state }) => state === "paused" || state === "handoff";

/** @param {Agent} agent */
function adviceFor(agent) {
  if (agent.silent) return `Its server has stopped answering. If it stays so, end process ${agent.holder?.pid}.`;
  if (agent.state === "free") return "An agent starts a browser here when it connects.";
  if (agent.state === "crashed")
    return agent.tab
      ? "Its page has crashed. Open another address, or leave that to the agent."
      : "Its browser has exited. The agent's next call starts it again.";
  if (!agent.id) return "This holder has no browser that the console can reach.";
  return agent.personal && isHeldByPerson(agent)
    ? "This is your own browser. Work in the tab, and hand it back with its pill."
    : "";
}

/** @param {Agent} wanted */
async function loadHistory(wanted) {
  const { id, holder, state, revision, title, url } = wanted;
  const print = JSON.stringify([keyOf(wanted), id, holder?.pid, state, revision, title, url]);
  if (isLoading || (id && print === loadedFor)) return;
  isLoading = true;
  const opening = openings;
  try {
    // A slot with no agent has no revision, and may have been taken and given up since the last look at the fleet.
    if (print === loadedFor) return await loadTimeline();
    const [more] = await Promise.all([call(pathOf(wanted)), loadTimeline()]);
    if (openings !== opening) return;
    loadedFor = print;
    setText(byId("snapshot"), more.snapshot ?? "");
    byId("outline").hidden = !more.snapshot;
    await showShots(wanted, more.screenshots);
    byId("shot").hidden = !hasShot() || !byId("driving").hidden;
  } catch {
    // The next look at the fleet tries again.
  } finally {
    isLoading = false;
  }
}

/** @param {Agent | undefined} next */
export function showDetail(next) {
  const before = agent;
  if (!next || !before || keyOf(next) !== keyOf(before) || next.id !== before.id) {
    [picked, loadedFor, openings] = [undefined, "", openings + 1];
    byId("shot").hidden = byId("outline").hidden = true;
    forgetShots();
    openTimeline(next);
  } else if (isHeldByPerson(next)) {
    // A pop-up comes forward, as it would in a window.
    picked =
      next.tabs.find(({ id }) => before.tabs.every((old) => old.id !== id))?.id ??
      (next.tabs.some(({ id }) => id === picked) ? picked : (before.tab ?? undefined));
  } else if (isHeldByPerson(before)) picked = undefined;
  agent = next;
  byId("detail").hidden = !agent;
  const tab = tabOf();
  const isLive = Boolean(agent && tab && !agent.silent);
  const isOperable = isLive && !agent?.personal;
  const isPersons = Boolean(agent && isHeldByPerson(agent));
  const isDriving = isOperable && isPersons;
  showScreen(isDriving ? agent : undefined, tab?.id);
  if (!agent) return;

  const { slot, place, mode, holder } = agent;
  byId("detail").dataset.tone = toneOf(agent);
  setText(byId("detail-title"), [placeOf(agent), holderOf(agent)].filter(Boolean).join(" · "));
  setText(
    byId("detail-facts"),
    [slot !== null && place, mode, holder && `pid ${holder.pid}`].filter(Boolean).join(" · "),
  );
  setText(
    byId("detail-state"),
    isDriving && agent.state === "paused" && !agent.stopped ? "You are driving" : stateOf(agent),
  );
  setText(byId("advice"), adviceFor(agent));
  setText(byId("takeover"), agent.personal ? "Pause" : "Take over");
  setText(byId("resume"), agent.state === "handoff" ? "Done" : "Resume");
  drawNeed(byId("detail-need"), agent);

  const hadFocus = document.activeElement;
  const shown = {
    takeover: isLive && !isPersons,
    resume: isDriving,
    shoot: isLive && !isPersons,
    focus: isLive && agent.has_window,
    tabs: isLive && agent.tabs.length > 1,
    release: slot !== null && holder,
    controls: holder,
    go: isOperable,
    back: isDriving,
    reload: isDriving,
    shot: hasShot() && !isDriving,
  };
  for (const [id, isShown] of Object.entries(shown)) byId(id).hidden = !isShown;
  if (hadFocus instanceof HTMLElement && hadFocus.hidden)
    byId(isDriving ? "keys" : "detail-title").focus({ preventScroll: true });
  const listed = agent.tabs;
  draw(tabs, listed, () => listed.map(({ id, title, url }) => new Option(title || url || "New tab", id)));
  tabs.value = tab?.id ?? "";
  if (!isDriving && !byId("go").contains(document.activeElement)) setValue(inputById("address"), tab?.url ?? "");
  labelShot();
  loadHistory(agent);
}

/** @param {string} name */
const controlTab = (name, args = {}) => agent && control(agent, name, { tab: tabOf()?.id, ...args });

byId("takeover").addEventListener("click", () => controlTab("takeover"));
byId("focus").addEventListener("click", () => controlTab("focus"));
byId("resume").addEventListener("click", async () => {
  const driven = agent;
  await settled();
  if (agent?.id === driven?.id) showScreen(undefined, undefined);
  if (driven) control(driven, "resume");
});

byId("shoot").addEventListener("click", () => controlTab("screenshot"));

byId("go").addEventListener("submit", async (event) => {
  event.preventDefault();
  // The box shows no query, so an address that the person has left as it was stands for the whole one.
  const { value, defaultValue } = inputById("address");
  if (!(await controlTab("navigate", { url: value, keep_query: value === defaultValue }))) return;
  byId(byId("driving").hidden ? "detail-title" : "keys").focus({ preventScroll: true });
  send();
});

tabs.addEventListener("change", () => {
  picked = tabs.value;
  showDetail(agent);
});

byId("release").addEventListener("click", () => {
  const [held, dialog] = [agent, /** @type {HTMLDialogElement} */ (byId("confirm"))];
  if (!held) return;
  setText(byId("confirm-title"), `Take slot ${held.slot} from ${holderOf(held)}?`);
  dialog.returnValue = "";
  dialog.onclose = () => dialog.returnValue === "yes" && control(held, "release");
  dialog.showModal();
});
