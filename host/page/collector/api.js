// The one object that the engine holds. Rust calls its methods by name, with JSON both ways.

import { aim, throughFrame } from "./act/aim.js";
import { calendarStep, noteCalendars } from "./act/calendar.js";
import { contextOfElement } from "./act/control-context.js";
import {
  boxesOf,
  describeField,
  describeFocus,
  focusField,
  inspectField,
  inspectToggle,
  inspectUpload,
  privateClipboard,
  readField,
  readToggle,
  setPicker,
} from "./act/fields.js";
import {
  checkAnyKey,
  checkDrop,
  checkPressAt,
  expectKey,
  highlight,
  isUnderPointer,
  takeVerdict,
} from "./act/hit-target.js";
import { hasLink, holdLink, takeHeldLink } from "./act/links.js";
import {
  describeChooser,
  inspectChooser,
  isMultiple,
  keepsText,
  listOptions,
  primeSelect,
  readChooser,
  selectChanged,
  setSelected,
} from "./act/options.js";
import { bringIntoView, scrollContainer, scrollPage, scrollsInside } from "./act/scroll.js";
import { putSecret } from "./act/secrets.js";
import { areThere } from "./dom/identity.js";
import { learnDelegates, withListeners } from "./dom/listeners.js";
import { isTakenOver, nextFrame, yieldToPerson } from "./dom/timing.js";
import { byId, closedRoots } from "./dom/tree.js";
import { article } from "./extract/article.js";
import { findRecords } from "./extract/records.js";
import { endRowScan, moveRowScan, readRowScan, startRowScan } from "./extract/row-scan.js";
import { afterAction, beginAction } from "./feedback/action.js";
import { takeNotices } from "./feedback/notices.js";
import { pageAfter, pageBefore } from "./feedback/page-state.js";
import { focusPlainField, leaveField, scanForm } from "./forms/scan.js";
import { holdsBotCheck, showsBotCheck } from "./read/captcha.js";
import { alternatives, checkHandle, findMatches, showsText } from "./read/find.js";
import { snapshot, summary } from "./read/snapshot.js";
import { shownText, stableTarget } from "./read/stable-target.js";
import { boxInView, boxThroughFrame, geometry, whatIsAt } from "./screenshot/coordinates.js";
import { clearMarks, coverSecrets, drawMarks, pinWidth, secretsInPrint, uncoverSecrets } from "./screenshot/marks.js";

export function makeCollector() {
  /**
   * Makes several calls for the price of one command. Gives the results of the others, and that of the last.
   * @param {[string, unknown[]][]} others
   * @param {string} method
   * @param {unknown[]} args
   */
  async function afterOthers(others, method, args) {
    const results = others.map(([other, itsArgs]) => methods[other](...itsArgs));
    return [results, await methods[method](...args)];
  }

  /** @type {Record<string, (...args: any[]) => unknown>} */
  const methods = {
    afterAction,
    afterOthers,
    aim,
    alternatives,
    areThere,
    article,
    beginAction,
    boxesOf,
    boxInView,
    boxThroughFrame,
    bringIntoView,
    calendarStep,
    checkAnyKey,
    checkDrop,
    checkHandle,
    checkPressAt,
    clearMarks,
    contextOfElement,
    coverSecrets,
    describeChooser,
    describeField,
    describeFocus,
    drawMarks,
    endRowScan,
    expectKey,
    findMatches,
    findRecords,
    focusField,
    focusPlainField,
    geometry,
    hasLink,
    highlight,
    holdLink,
    holdsBotCheck,
    inspectChooser,
    inspectField,
    inspectToggle,
    inspectUpload,
    isMultiple,
    isUnderPointer,
    keepsText,
    learnDelegates,
    leaveField,
    listOptions,
    moveRowScan,
    nextFrame,
    noteCalendars,
    origin: () => origin,
    pageAfter,
    pageBefore,
    pinWidth,
    primeSelect,
    privateClipboard,
    putSecret,
    readChooser,
    readField,
    readRowScan,
    readToggle,
    readyState: () => document.readyState,
    scanForm,
    scrollContainer,
    scrollPage,
    scrollsInside,
    secretsInPrint,
    selectChanged,
    setPicker,
    setSelected,
    shownText,
    showsBotCheck,
    showsText,
    snapshot,
    stableTarget,
    startRowScan,
    summary,
    takeHeldLink,
    takeNotices,
    takeVerdict,
    throughFrame,
    uncoverSecrets,
    whatIsAt,
  };
  return {
    /** @type {(method: string, args: string) => Promise<string>} */
    call: async (method, args) => {
      if (isTakenOver()) await yieldToPerson();
      const json = JSON.stringify((await methods[method](...JSON.parse(args))) ?? null);
      // Only half a surrogate pair is ever written as such an escape.
      return json.replace(/\\\\|\\ud[89a-f]\w\w/g, (escape) => (escape.length > 2 ? "\ufffd" : escape));
    },

    element: byId,

    /**
     * Takes what only the engine can find: closed shadow roots, and elements with pointer listeners.
     * @param {Node[]} nodes
     */
    learn(...nodes) {
      for (const node of nodes) {
        if (node instanceof ShadowRoot) closedRoots.set(node.host, node);
        else if (node instanceof Element) withListeners.add(node);
      }
    },
  };
}
