// Tells the recorder how the person answers the browser's own dialogs, which only the page's world can see.

import { wrapMethod } from "./wrap.js";

export function recordDialogs() {
  const restorers = ["alert", "confirm", "prompt"].map((name) =>
    wrapMethod(window, name, (native, self, args) => {
      const answer = Reflect.apply(native, self, args);
      dispatchEvent(new CustomEvent("pillion-dialog", { detail: JSON.stringify(name === "alert" || answer) }));
      return answer;
    }),
  );
  addEventListener("pillion-recording-ends", () => restorers.forEach((restore) => restore()), { once: true });
}
