// Loads the worker's WASM. Listeners must be added in this first synchronous run, or the event that woke the worker is
// lost, so each one holds its events until Rust is ready.
import { BUILD } from "./build.js";
import "./demo.js";
import init, { on_browser_event, start_worker } from "./pillion.js";

/** The browser keeps these scripts from when it loaded the extension, but reads the WASM from disk at each start. */
const isOutdated = async () => !(await (await fetch("build.js", { cache: "no-store" })).text()).includes(BUILD);

const ready = init().then(
  () => start_worker(isOutdated),
  // A newer pillion's WASM may not fit them.
  async (error) => ((await isOutdated()) ? chrome.runtime.reload() : Promise.reject(error)),
);

const events = {
  "alarms.onAlarm": chrome.alarms.onAlarm,
  "commands.onCommand": chrome.commands.onCommand,
  "debugger.onDetach": chrome.debugger.onDetach,
  "debugger.onEvent": chrome.debugger.onEvent,
  "downloads.onChanged": chrome.downloads.onChanged,
  "downloads.onCreated": chrome.downloads.onCreated,
  "notifications.onClicked": chrome.notifications.onClicked,
  "runtime.onConnect": chrome.runtime.onConnect,
  "runtime.onStartup": chrome.runtime.onStartup,
  "tabs.onActivated": chrome.tabs.onActivated,
  "tabs.onRemoved": chrome.tabs.onRemoved,
  "webNavigation.onCommitted": chrome.webNavigation.onCommitted,
  "webNavigation.onCreatedNavigationTarget": chrome.webNavigation.onCreatedNavigationTarget,
  "webNavigation.onErrorOccurred": chrome.webNavigation.onErrorOccurred,
  "windows.onFocusChanged": chrome.windows.onFocusChanged,
  "windows.onRemoved": chrome.windows.onRemoved,
};

for (const [name, event] of Object.entries(events)) {
  event.addListener((/** @type {unknown[]} */ ...args) => void ready.then(() => on_browser_event(name, args)));
}
