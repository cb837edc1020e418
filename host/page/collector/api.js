// The one object that the engine holds. Rust calls its methods by name, with JSON both ways.

function makeCollector() {
  /** @type {Record<string, (...args: any[]) => unknown>} */
  const methods = {
    aftermath: afterAction,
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
    clearMarks,
    coverSecrets,
    describeChooser,
    describeField,
    describeFocus,
    drawMarks,
    endHarvest: endRowScan,
    enterPlain: focusPlainField,
    expectKey,
    findMatches,
    findRecords,
    focusField,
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
    lastingTarget: stableTarget,
    learnDelegates,
    leaveField,
    listOptions,
    moveHarvest: moveRowScan,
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
    readHarvest: readRowScan,
    readToggle,
    readyState: () => document.readyState,
    recall: checkHandle,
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
    stakesOfElement: contextOfElement,
    startHarvest: startRowScan,
    summary,
    takeHeldLink,
    takeNotices,
    throughFrame,
    uncoverSecrets,
    verdict: takeVerdict,
    whatIsAt,
    witnessAnyKey: checkAnyKey,
    witnessDrop: checkDrop,
    witnessPressAt: checkPressAt,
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
