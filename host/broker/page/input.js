// Whose input is this, and does it take the tab over?

/**
 * The broker dates each key of the agent's years ahead, since a key has no spare field to mark.
 * @param {KeyboardEvent} event
 */
export function isAgentsKey(event) {
  const year = 365 * 24 * 3600 * 1000;
  return event.timeStamp > performance.now() + year;
}

const LONE_KEYS = /^(Shift|Control|Alt|AltGraph|Meta|Super|OS|Fn|CapsLock|NumLock|PrintScreen|Audio\w*|Brightness\w*)$/;

/**
 * Lone modifiers, volume keys and the keys that switch tabs or windows leave the agent working.
 * @param {Pick<KeyboardEvent, "key" | "code" | "ctrlKey" | "altKey" | "metaKey" | "shiftKey">} event
 */
export function takesOver({ key, code, ctrlKey, altKey, metaKey, shiftKey }) {
  // Control with Alt is how Windows reports AltGr, which types characters.
  const isChord = metaKey || ctrlKey !== altKey;
  const switchesTabs =
    (isChord && /^(Tab|Digit[1-9]|Backquote)$/.test(code)) ||
    (ctrlKey && /^Page(Up|Down)$/.test(key)) ||
    (metaKey && altKey && /^Arrow(Left|Right)$/.test(key)) ||
    (metaKey && shiftKey && /^Bracket(Left|Right)$/.test(code)) ||
    ((ctrlKey || metaKey) && (/^Key[TN]$/.test(code) || (shiftKey && code === "KeyA")));
  return !LONE_KEYS.test(key) && !switchesTabs;
}
