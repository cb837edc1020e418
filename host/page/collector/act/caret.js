// After inserted text, the browser places the caret by counting characters. Between paragraphs it counts one too many, so
// the caret goes back to where the line break was made.

/** Where the caret stood just after the last line break. @type {[Node | null, number] | undefined} */
let afterBreak;

/** @param {Event} event */
function noteCaret(event) {
  const [selection, isBreak] = [
    getSelection(),
    event instanceof InputEvent && /^insert(Paragraph|LineBreak)/.test(event.inputType),
  ];
  const isEditor = event.target instanceof HTMLElement && event.target.isContentEditable;
  afterBreak = selection && isBreak && isEditor ? [selection.focusNode, selection.focusOffset] : undefined;
}

export function watchCaret() {
  afterBreak = undefined;
  addEventListener("input", noteCaret, true);
}

export function keepCaretAfterBreak() {
  const [node, offset] = afterBreak ?? [null, 0];
  afterBreak = undefined;
  if (node?.isConnected && offset <= (node instanceof Text ? node.length : node.childNodes.length))
    getSelection()?.collapse(node, offset);
}
