// Which keys of the person's take a tab over. This needs no browser.
import assert from "node:assert/strict";
import { test } from "node:test";
import { takesOver } from "../../host/broker/page/input.js";

test("lone modifiers and keys that switch tabs do not take over", () => {
  const plain = { ctrlKey: false, altKey: false, metaKey: false, shiftKey: false };
  for (const [key, code, held, expected] of [
    ["Shift", "ShiftLeft", {}, false],
    ["AudioVolumeUp", "", {}, false],
    ["Tab", "Tab", { ctrlKey: true }, false],
    ["2", "Digit2", { ctrlKey: true }, false],
    ["PageDown", "PageDown", { ctrlKey: true }, false],
    ["t", "KeyT", { metaKey: true }, false],
    ["Tab", "Tab", {}, true],
    ["2", "Digit2", {}, true],
    ["v", "KeyV", { ctrlKey: true }, true],
    ["@", "Digit2", { ctrlKey: true, altKey: true }, true],
  ])
    assert.equal(takesOver({ key, code, ...plain, ...held }), expected, `${key} ${JSON.stringify(held)}`);
});
