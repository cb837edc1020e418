// Firefox gives a mouse no twist, by which our scripts know the agent's pointer. This shows them one, in their own
// sandbox alone.

/**
 * @param {number} agentPointer
 * @param {number} twist
 */
function showTwist(agentPointer, twist) {
  Object.defineProperty(PointerEvent.prototype, "twist", {
    configurable: true,
    get() {
      return this.pointerType === "mouse" && this.pointerId === agentPointer ? twist : 0;
    },
  });
}
