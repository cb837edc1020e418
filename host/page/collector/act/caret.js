// After inserted text, the browser places the caret by counting characters. It counts two between paragraphs, so after a
// line break the caret can stay in the paragraph before.

import { byId } from "../dom/tree.js";

/** Where the caret stood before the last line break, and whether that was made. @type {{ node: Node | null, offset: number, isMade: boolean } | undefined} */
let lastBreak;

/** @param {Event} event */
function noteBreak(event) {
  const [selection, { type, target }] = [getSelection(), event];
  if (!(selection && event instanceof InputEvent && target instanceof HTMLElement && target.isContentEditable)) return;
  if (type === "beforeinput")
    lastBreak =
      event.data === "\n" ? { node: selection.focusNode, offset: selection.focusOffset, isMade: false } : undefined;
  else if (lastBreak) lastBreak.isMade = event.inputType === "insertParagraph";
}

export function watchCaret() {
  lastBreak = undefined;
  for (const type of ["beforeinput", "input"]) addEventListener(type, noteBreak, true);
}

export function keepCaretAfterBreak() {
  const selection = getSelection();
  const hasStayed =
    lastBreak?.isMade && selection?.focusNode === lastBreak.node && selection.focusOffset === lastBreak.offset;
  // In an empty paragraph, the new one is made above, and the caret is right to stay.
  if (hasStayed && lastBreak?.node instanceof Text && lastBreak.offset > 0)
    selection?.modify("move", "forward", "character");
  lastBreak = undefined;
}

/**
 * Whether a rich editor has text selected, or text after its caret. Null means neither, or that its selection is unknown.
 * @param {number} id
 */
export function caretIn(id) {
  const [editor, selection] = [byId(id), getSelection()];
  if (!editor || !selection?.focusNode || !editor.contains(selection.focusNode)) return null;
  const rest = new Range();
  rest.selectNodeContents(editor);
  rest.setStart(selection.focusNode, selection.focusOffset);
  return /\S/.test(String(selection)) ? "selection" : /[\p{L}\p{N}]/u.test(String(rest)) ? "before_text" : null;
}
