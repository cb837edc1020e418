// The cursor and the pill, in a closed shadow root in the top layer of the top document.

import { innermostFocus, make } from "./dom.js";
import { LOST_VIEW, startHeartbeat } from "./heartbeat.js";
import { makeNoteBox } from "./note-box.js";
import { watchOcclusion } from "./occlusion.js";
import { makePill } from "./pill.js";
/** @import { PillView } from "./pill.js" */
/** @import { Listen, Reporter } from "./types.js" */

/** A frame that has not reported by then is removed: a failed extension frame keeps the debugger out of the tab. */
const FRAME_TIMEOUT_MS = 5000;
/** The frame waits for the page's own load, up to this long, so that it does not slow the page. */
const FRAME_DELAY_MS = 500;
/** A page that keeps removing the overlay gets it back at this pace, so that the two cannot lock the tab. */
const REMOUNT_INTERVAL_MS = 200;

/** @returns {Promise<void>} */
function twoFrames() {
  if (matchMedia("(scripting: none)").matches) return Promise.resolve();
  return new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(() => done())));
}

/**
 * The element above this one as the page is drawn, through slots and shadow roots.
 * @param {Element} element
 */
function composedParent(element) {
  const parent = element.assignedSlot ?? element.parentNode;
  return parent instanceof ShadowRoot ? parent.host : parent instanceof Element ? parent : null;
}

/** All but the top modal dialog is inert, so a modal that holds the focus is that one. */
function focusedModal() {
  let at = innermostFocus();
  while (at && !at.matches("dialog:modal")) at = composedParent(at);
  return at;
}

/**
 * @param {Reporter} report
 * @param {Listen} listen
 * @param {string} styles
 * @param {() => void} retire Ends the whole guard.
 */
export function startOverlay(report, listen, styles, retire) {
  const host = document.createElementNS("http://www.w3.org/1999/xhtml", "pillion-overlay");
  const root = host.attachShadow({ mode: "closed" });
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(styles);
  root.adoptedStyleSheets = [sheet];

  const pill = makePill();
  const note = makeNoteBox(report, listen, root);
  const dock = make("div", "dock", pill.element, note.element);
  const ring = make("div", "ring");
  const cursor = make("div", "cursor", ring, make("div", "arrow"));
  const layer = make("div", "layer", cursor, dock);
  layer.popover = "manual";
  layer.dataset.tone = "none";
  root.append(layer);

  /** @type {HTMLIFrameElement | undefined} */
  let frame;
  /** Where the page's focus was before the person reached for the pill. @type {HTMLElement | undefined} */
  let pageFocus;
  /** @type {number | null} */
  let twist = null;
  let mountedAt = -Infinity;
  let retired = false;
  /** Whether the pill holds a question. */
  let asking = false;

  const occlusion = watchOcclusion(host, dock, (uncovered) => report({ uncovered }));

  /** Reports anew whether the pill is in plain view. An answer counts only once it has been so for some time. */
  function recheckOcclusion() {
    occlusion.disconnect();
    if (!asking) return;
    report({ uncovered: false });
    occlusion.observe();
  }

  function changeEdge() {
    dock.classList.toggle("top");
    recheckOcclusion();
  }

  function greet() {
    // An opaque origin may not load the extension's frame.
    report({ hello: { framed: /^https?:/.test(location.protocol) && origin !== "null" } });
  }

  function dropFrame() {
    frame?.remove();
    frame = undefined;
    dock.classList.remove("framed");
  }

  /** The page's own `zoom` would shrink the pill, and put the cursor beside its target. */
  function undoZoom() {
    layer.style.zoom = `${1 / (host.parentElement?.currentCSSZoom ?? 1)}`;
  }

  /** Puts the overlay above everything. A modal dialog makes all else inert, so there it goes inside the dialog. */
  function raise() {
    const kept = host.parentElement?.matches("dialog:modal") ? host.parentElement : null;
    const modal = focusedModal() ?? kept ?? [...document.querySelectorAll("dialog:modal")].at(-1);
    const parent = modal ?? document.documentElement;
    if (retired || !parent) return;
    if (!host.isConnected) {
      dropFrame();
      parent.append(host);
      mountedAt = performance.now();
      greet();
    } else if (host.parentNode !== parent) {
      parent.moveBefore(host, null);
    }
    // A dialog can close, or go with any of its ancestors.
    for (let at = /** @type {Node | null} */ (parent); at; at = at instanceof ShadowRoot ? at.host : at.parentNode)
      mountObserver.observe(at, at === modal ? { childList: true, attributeFilter: ["open"] } : { childList: true });
    layer.togglePopover(false);
    layer.togglePopover(true);
    undoZoom();
    recheckOcclusion();
  }

  const mountObserver = new MutationObserver(() => {
    for (const name of host.getAttributeNames()) host.removeAttribute(name);
    // Before the body, it would upset selectors that count on the body's place.
    if (host.parentNode === document.documentElement && host.nextElementSibling?.matches("head, body"))
      document.documentElement.moveBefore(host, null);
    const home = host.parentNode === document.documentElement || host.parentElement?.matches("dialog:modal");
    if (host.isConnected && home && layer.matches(":popover-open")) return;
    const wait = mountedAt + REMOUNT_INTERVAL_MS - performance.now();
    if (wait > 0) setTimeout(raise, wait);
    else raise();
  });
  mountObserver.observe(document, { childList: true });
  mountObserver.observe(host, { attributes: true });

  /** @param {string} url */
  function loadFrame(url) {
    if (retired || !host.isConnected) return;
    dropFrame();
    const loading = (frame = make("iframe", "frame"));
    loading.title = "pillion";
    loading.tabIndex = layer.dataset.tone === "working" ? -1 : 0;
    loading.src = url;
    dock.append(loading);
    setTimeout(() => frame === loading && !dock.classList.contains("framed") && dropFrame(), FRAME_TIMEOUT_MS);
  }

  /** @param {PillView} view */
  function render(view) {
    undoZoom();
    pill.render(view);
    setTone(view.tone);
    dock.classList.toggle("emulated", Boolean(view.is_cornered));
    if (!view.is_pointing) note.hide();
    asking = Boolean(view.panel?.choice);
    recheckOcclusion();
  }

  /**
   * The extension's frame has a link of its own, which lasts while the debugger is away.
   * @param {string} text
   */
  function relay(text) {
    if (frame && dock.classList.contains("framed")) frame.contentWindow?.postMessage(text, new URL(frame.src).origin);
  }

  const heartbeat = startHeartbeat(
    () => {
      report("ping");
      relay("ping");
    },
    (isLost) => {
      if (!isLost) return greet();
      dropFrame();
      layer.classList.remove("resting");
      render(LOST_VIEW);
    },
  );

  /** @param {string} tone */
  function setTone(tone) {
    const working = tone === "working";
    layer.dataset.tone = tone;
    layer.classList.remove("concealed");
    if (frame) frame.tabIndex = working ? -1 : 0;
    // The agent's keys go wherever the focus is, so it must not stay in the pill.
    if (working && root.activeElement instanceof HTMLElement) {
      root.activeElement.blur();
      pageFocus?.focus({ preventScroll: true });
    }
  }

  /**
   * Moves the pill to the other edge if it overlaps this box.
   * @param {{ left: number, top: number, right: number, bottom: number }} box
   */
  function avoid({ left, top, right, bottom }) {
    const at = dock.getBoundingClientRect();
    if (left <= at.right && right >= at.left && top <= at.bottom && bottom >= at.top) changeEdge();
  }

  let haltedAt = -Infinity;
  // These listeners are the first on the window, so the page can neither see nor block a press on the pill.
  for (const type of /** @type {const} */ (["pointerdown", "mousedown", "pointerup", "mouseup", "click"])) {
    listen(type, (event) => {
      if (event.composedPath()[0] !== host) return;
      event.stopImmediatePropagation();
      if (!event.isTrusted) return;
      if (type === "pointerdown") twist = /** @type {PointerEvent} */ (event).twist;
      if (type === "mousedown" && root.elementFromPoint(event.clientX, event.clientY) !== note.field)
        event.preventDefault();
      if (type !== "click") return;
      const byPointer = event.detail > 0;
      const pressed = byPointer ? root.elementFromPoint(event.clientX, event.clientY) : root.activeElement;
      const button = JSON.parse(pill.buttons.find((button) => button === pressed)?.value ?? "null");
      if (pressed === note.button) note.send();
      else if (button === "move") changeEdge();
      else if (button === "dismiss") retire();
      // Hand back and Allow again come up under a pointer that may be in the middle of a double click.
      else if (button && !(/^(hand_back|allow)$/.test(button) && event.timeStamp - haltedAt < 1000)) {
        if (/^(pause|stop)$/.test(button) && byPointer) haltedAt = event.timeStamp;
        report({ press: { button, twist: byPointer ? twist : null } });
      }
    });
  }

  listen("message", (event) => {
    if (!frame || event.source !== frame.contentWindow) return;
    event.stopImmediatePropagation();
    if (event.data === "move") changeEdge();
    else if (event.data === "pong") heartbeat.pong();
    else if (event.data === "retire") retire();
    else if (event.data === "replace") greet();
    else {
      dock.classList.add("framed");
      setTone(event.data);
    }
  });

  listen("focusin", (event) => {
    const focused = event.composedPath()[0];
    if (focused === host || !(focused instanceof HTMLElement)) return;
    // A dialog's `toggle` does not leave its shadow root.
    if (host.isConnected && (focusedModal() ?? host.parentNode) !== host.parentNode) queueMicrotask(raise);
    pageFocus = focused;
    const box = focused.getBoundingClientRect();
    if (box.height < innerHeight / 3 && !asking) avoid(box);
  });

  listen("toggle", (event) => {
    if (event.target instanceof HTMLDialogElement || (event.target instanceof HTMLElement && event.target.popover)) {
      raise();
    }
  });
  listen("fullscreenchange", raise);
  listen("pillionlayer", () => queueMicrotask(raise));
  listen("pagehide", dropFrame);
  listen("pageshow", (event) => event.persisted && greet());
  raise();

  return {
    greet,
    render,
    relay,
    pong: heartbeat.pong,
    askForNote: note.show,

    /**
     * Keeps the pill off what a question is about.
     * @param {number} x
     * @param {number} y
     */
    keepClear: (x, y) => avoid({ left: x - 60, top: y - 20, right: x + 60, bottom: y + 20 }),

    /** @param {string} url */
    offerFrame(url) {
      let offered = false;
      const load = () => {
        if (!offered) loadFrame(url);
        offered = true;
      };
      addEventListener("load", () => setTimeout(load), { once: true });
      setTimeout(load, document.readyState === "complete" ? 0 : FRAME_DELAY_MS);
    },

    /**
     * @param {number} x
     * @param {number} y
     * @param {boolean} press
     */
    point(x, y, press) {
      undoZoom();
      cursor.style.translate = `${x}px ${y}px`;
      if (!press) return;
      ring.animate({ scale: [0.3, 1], opacity: [0.9, 0] }, { duration: 450, delay: 150, easing: "ease-out" });
    },

    /**
     * The browser routes input by what it last drew, so this waits until the move is on the screen.
     * @param {number} x
     * @param {number} y
     */
    stepAside(x, y) {
      avoid({ left: x - 1, top: y - 1, right: x + 1, bottom: y + 1 });
      return twoFrames();
    },

    /** @param {boolean} concealed */
    conceal: (concealed) => void layer.classList.toggle("concealed", concealed),

    /**
     * @param {boolean} resting
     * @param {boolean} cornered
     */
    rest(resting, cornered) {
      layer.classList.toggle("resting", resting);
      dock.classList.toggle("cornered", cornered);
    },

    remove() {
      retired = true;
      heartbeat.stop();
      mountObserver.disconnect();
      occlusion.disconnect();
      host.remove();
    },
  };
}
