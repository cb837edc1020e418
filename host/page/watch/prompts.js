// The browser's own prompts for a permission. No protocol reports one, so the calls that bring them up are watched.

import { wrapMethod } from "./wrap.js";

/** Where nobody can be asked, the browser refuses within this time. */
const REFUSAL_MS = 150;

export function watchPrompts() {
  const later = setTimeout.bind(window);
  /** The permissions that the page has asked for, with no answer yet. @type {Set<string>} */
  const asked = new Set();
  /** @type {(owner: any, method: string, permission: (args: any[]) => string) => () => void} */
  const watchPromise = (owner, method, permission) =>
    wrapMethod(owner, method, (native, self, args) => {
      const [name, answer] = [permission(args), Reflect.apply(native, self, args)];
      asked.add(name);
      return answer.finally(() => asked.delete(name));
    });
  const watchPosition = (/** @type {string} */ method) =>
    wrapMethod(window.Geolocation?.prototype, method, (native, self, [onPosition, onError, ...rest]) => {
      const answering = (/** @type {Function | undefined} */ callback) => (/** @type {unknown} */ answer) => {
        asked.delete("geolocation");
        callback?.(answer);
      };
      asked.add("geolocation");
      return native.call(self, answering(onPosition), answering(onError), ...rest);
    });
  const restorers = [
    watchPosition("getCurrentPosition"),
    watchPosition("watchPosition"),
    watchPromise(window.Notification, "requestPermission", () => "notifications"),
    watchPromise(window.MediaDevices?.prototype, "getUserMedia", ([wanted]) =>
      wanted?.video ? "camera" : "microphone",
    ),
  ];

  /** @param {string} name */
  const isUndecided = (name) =>
    navigator.permissions.query({ name: /** @type {PermissionName} */ (name) }).then(
      ({ state }) => state === "prompt",
      () => true,
    );
  return {
    async open() {
      if (asked.size) await new Promise((done) => later(done, REFUSAL_MS));
      const open = [];
      for (const name of asked) if (await isUndecided(name)) open.push(name);
      return open;
    },
    end: () => restorers.forEach((restore) => restore()),
  };
}
