// Our scripts know the agent's pointer by its twist, and its keys by their time. BiDi can set neither. This shows them
// those marks, in their own sandbox alone.

/**
 * @param {number} agentPointer
 * @param {number} twist
 */
export function showTwist(agentPointer, twist) {
  Object.defineProperty(PointerEvent.prototype, "twist", {
    configurable: true,
    get() {
      return this.pointerType === "mouse" && this.pointerId === agentPointer ? twist : 0;
    },
  });
}

/** Returns the function by which the agent's next key is announced. */
export function showKeyMarks() {
  const EXPECTED_MS = 1000;
  const time = Object.getOwnPropertyDescriptor(Event.prototype, "timeStamp")?.get;
  let expected = { key: "", until: 0 };
  /** The keys that the agent has down, by their code. @type {Set<string>} */
  const down = new Set();
  /** @type {WeakMap<KeyboardEvent, boolean>} */
  const judged = new WeakMap();

  /** @param {KeyboardEvent} event */
  function isAgents({ type, key, code }) {
    const name = code || key;
    if (type !== "keydown") return type === "keyup" ? down.delete(name) : down.has(name);
    const isExpected = key.toLowerCase() === expected.key && performance.now() < expected.until;
    if (isExpected) expected.until = 0;
    if (isExpected) down.add(name);
    else down.delete(name);
    return isExpected;
  }

  Object.defineProperty(KeyboardEvent.prototype, "timeStamp", {
    configurable: true,
    get() {
      if (!judged.has(this)) judged.set(this, this.isTrusted && isAgents(this));
      return judged.get(this) ? Number.MAX_SAFE_INTEGER : time?.call(this);
    },
  });
  return (/** @type {string} */ key) =>
    void (expected = { key: key.toLowerCase(), until: performance.now() + EXPECTED_MS });
}
