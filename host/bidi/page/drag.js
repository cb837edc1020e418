// Carries on a native drag that the agent's pointer has started, or brings files in. The page gets every event of a
// real drag, but they are not trusted.

/** @type {(x: number, y: number) => Element | null} */
export function innermostAt(x, y) {
  let found = document.elementFromPoint(x, y);
  for (let inner; (inner = found?.shadowRoot?.elementFromPoint(x, y)) && inner !== found;) found = inner;
  return found;
}

/** @param {(report: string) => void} report */
export function makeDrag(report) {
  /** @type {{ data: DataTransfer, source?: EventTarget, over?: Element, isAccepted?: boolean } | undefined} */
  let drag;
  /** @type {HTMLInputElement | undefined} */
  let fileInput;
  let isAgents = false;
  /** From the start of a drag until the button is up again. */
  let holdsPointer = false;

  /**
   * @param {EventTarget} target
   * @param {string} type
   * @param {{ clientX?: number, clientY?: number, relatedTarget?: Element }} place
   * @returns {boolean} Whether the page cancelled it.
   */
  function fire(target, type, place = {}) {
    const init = { bubbles: true, cancelable: true, composed: true, dataTransfer: drag?.data, ...place };
    globalThis.pillionInput = new DragEvent(type, init);
    return !target.dispatchEvent(globalThis.pillionInput);
  }

  addEventListener("pointerdown", (event) => event.isTrusted && (isAgents = event.twist !== 0), true);
  for (const type of ["pointerup", "mouseup", "click"]) {
    /** @param {Event} event */
    const swallow = (event) => holdsPointer && (event.preventDefault(), event.stopImmediatePropagation());
    addEventListener(type, swallow, true);
  }

  /** @param {DragEvent} event */
  function replaceNativeDrag(event) {
    if (!event.isTrusted || !isAgents) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    const [data, source] = [new DataTransfer(), event.composedPath()[0]];
    for (const type of event.dataTransfer?.types ?? []) data.setData(type, event.dataTransfer?.getData(type) ?? "");
    drag = { data, source };
    holdsPointer = !fire(source, "dragstart", { clientX: event.clientX, clientY: event.clientY });
    if (holdsPointer) report("drag_begun");
    else drag = undefined;
  }
  addEventListener("dragstart", replaceNativeDrag, true);

  return {
    /** An input that is in no document, through which BiDi gives us the files. */
    makeCarrier() {
      drag = undefined;
      return (fileInput = Object.assign(document.createElement("input"), { type: "file", multiple: true }));
    },

    /**
     * @param {"dragEnter" | "dragOver" | "drop" | "dragCancel"} kind
     * @param {number} clientX
     * @param {number} clientY
     */
    drag(kind, clientX, clientY) {
      if (!drag) {
        drag = { data: new DataTransfer() };
        for (const file of fileInput?.files ?? []) drag.data.items.add(file);
      }
      const [{ source, over: before }, place] = [drag, { clientX, clientY }];
      const over = innermostAt(clientX, clientY) ?? document.documentElement;
      if (kind === "drop" || kind === "dragCancel") {
        if (before) fire(before, kind === "drop" && drag.isAccepted ? "drop" : "dragleave", place);
        if (source) fire(source, "dragend", place);
        drag = undefined;
        return;
      }
      if (source) fire(source, "drag", place);
      if (over !== before) fire(over, "dragenter", { ...place, relatedTarget: before });
      if (over !== before && before) fire(before, "dragleave", { ...place, relatedTarget: over });
      Object.assign(drag, { over, isAccepted: fire(over, "dragover", place) });
    },

    endDrag() {
      [drag, holdsPointer] = [undefined, false];
    },
  };
}
