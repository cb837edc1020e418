// Keeps the welcome page up to date: whether the pillion program is connected, and whether the icon is pinned.
const RETRY_MS = 1000;

/** @param {string} id */
const element = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** The worker tries to reach the program whenever a page connects to it, so this connects again until that works. */
function followConnection() {
  const port = chrome.runtime.connect({ name: "popup" });
  let retry = 0;
  const startAgain = () => {
    retry ||= setTimeout(() => (port.disconnect(), followConnection()), RETRY_MS);
  };
  port.onDisconnect.addListener(startAgain);
  port.onMessage.addListener((/** @type {{ trouble: string | null }} */ { trouble }) => {
    element("status").textContent = trouble ? "Not connected" : "Connected";
    element("status").classList.toggle("down", Boolean(trouble));
    element("missing").hidden = !trouble;
    element("trouble").textContent = trouble;
    if (trouble) startAgain();
  });
}

async function showPin() {
  const { isOnToolbar } = await chrome.action.getUserSettings();
  element("pinned").hidden = !isOnToolbar;
  element("unpinned").hidden = isOnToolbar;
}

followConnection();
showPin();
chrome.action.onUserSettingsChanged.addListener(showPin);
element("notifications").hidden = !navigator.userAgent.includes("Macintosh");
// The unpacked extension has come out of the program. Only that one has a key and no store to update it.
const { key, update_url } = chrome.runtime.getManifest();
element("download").hidden = Boolean(key) && !update_url;
