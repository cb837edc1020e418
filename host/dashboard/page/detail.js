// One seat: its controls, screenshots, snapshot and timeline.
import { call, control, pathOf } from "./api.js";
import { byId, draw, inputById, make, setText, setValue } from "./dom.js";
import { drawNeed } from "./need.js";
import { send, settled, showScreen } from "./screen.js";
import { forgetShots, hasShot, labelShot, showShots } from "./shots.js";
import { loadTimeline, openTimeline } from "./timeline.js";
import { holderOf, keyOf, placeOf, stateOf, toneOf } from "./words.js";

const tabs = /** @type {HTMLSelectElement} */ (byId("tabs"));

/** @type {Seat | undefined} */
let seat;
/** The tab that the person has picked. @type {string | undefined} */
let picked;
/** What the history below was loaded for. */
let loadedFor = "";
let isLoading = false;
/** Counts the changes of seat. What was asked for before one is of no use after it. */
let openings = 0;

const tabOf = () => seat?.tabs.find(({ id }) => id === picked) ?? seat?.tabs.find(({ id }) => id === seat?.tab);

/** @param {Seat} seat */
const isHeldByPerson = ({ state }) => state === "paused" || state === "handoff";

/** @param {Seat} seat */
function adviceFor(seat) {
  if (seat.silent) return `Its server has stopped answering. If it stays so, end process ${seat.holder?.pid}.`;
  if (seat.state === "free") return "An agent starts a browser here when it connects.";
  if (seat.state === "crashed")
    return seat.tab
      ? "Its page has crashed. Open another address, or leave that to the agent."
      : "Its browser has exited. The agent's next call starts it again.";
  if (!seat.id) return "This holder has no browser that the console can reach.";
  return seat.personal && isHeldByPerson(seat)
    ? "This is your own browser. Work in the tab, and hand it back with its pill."
    : "";
}

/** @param {Seat} wanted */
async function loadHistory(wanted) {
  const print = JSON.stringify([keyOf(wanted), wanted.id, wanted.state, wanted.revision, wanted.title, wanted.url]);
  if (isLoading || print === loadedFor) return;
  isLoading = true;
  const opening = openings;
  try {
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

/** @param {Seat | undefined} next */
export function showDetail(next) {
  const before = seat;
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
  seat = next;
  byId("detail").hidden = !seat;
  const tab = tabOf();
  const isLive = Boolean(seat && tab && !seat.silent);
  const isOperable = isLive && !seat?.personal;
  const isPersons = Boolean(seat && isHeldByPerson(seat));
  const isDriving = isOperable && isPersons;
  showScreen(isDriving ? seat : undefined, tab?.id);
  if (!seat) return;

  const { slot, place, mode, holder } = seat;
  byId("detail").dataset.tone = toneOf(seat);
  setText(byId("detail-title"), [placeOf(seat), holderOf(seat)].filter(Boolean).join(" · "));
  setText(
    byId("detail-facts"),
    [slot !== null && place, mode, holder && `pid ${holder.pid}`].filter(Boolean).join(" · "),
  );
  setText(
    byId("detail-state"),
    isDriving && seat.state === "paused" && !seat.stopped ? "You are driving" : stateOf(seat),
  );
  setText(byId("advice"), adviceFor(seat));
  setText(byId("takeover"), seat.personal ? "Pause" : "Take over");
  setText(byId("resume"), seat.state === "handoff" ? "Done" : "Resume");
  drawNeed(byId("detail-need"), seat);

  const hadFocus = document.activeElement;
  const shown = {
    takeover: isLive && !isPersons,
    resume: isDriving,
    shoot: isLive && !isPersons,
    focus: isLive && seat.has_window,
    tabs: isLive && seat.tabs.length > 1,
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
  draw(
    tabs,
    seat.tabs,
    () =>
      next?.tabs.map(({ id, title, url }) =>
        Object.assign(make("option", "", title || url || "New tab"), { value: id }),
      ) ?? [],
  );
  tabs.value = tab?.id ?? "";
  if (!isDriving && !byId("go").contains(document.activeElement)) setValue(inputById("address"), tab?.url ?? "");
  labelShot();
  loadHistory(seat);
}

/** @param {string} name */
const controlTab = (name, args = {}) => seat && control(seat, name, { tab: tabOf()?.id, ...args });

byId("takeover").addEventListener("click", () => controlTab("takeover"));
byId("focus").addEventListener("click", () => controlTab("focus"));
byId("resume").addEventListener("click", async () => {
  const driven = seat;
  await settled();
  if (seat?.id === driven?.id) showScreen(undefined, undefined);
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
  showDetail(seat);
});

byId("release").addEventListener("click", () => {
  const [held, dialog] = [seat, /** @type {HTMLDialogElement} */ (byId("confirm"))];
  if (!held) return;
  setText(byId("confirm-title"), `Take slot ${held.slot} from ${holderOf(held)}?`);
  dialog.returnValue = "";
  dialog.onclose = () => dialog.returnValue === "yes" && control(held, "release");
  dialog.showModal();
});
