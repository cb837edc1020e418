// The routes of each file in `./dev test`, where the whole matrix would not fit. Any other file runs on both.
import path from "node:path";

/** What these test is the same code on every route, and a slot does it in half the time. */
const IN_A_SLOT = "clicks extract forms hostile-actions hostile-leaks logs pages secrets typing widgets";
/** The extension has more to get wrong in these. */
const ON_THE_EXTENSION = "approvals asking django downloads hostile-origins screenshots stuck takeover uploads";

export function sharedRoutes(file) {
  const isIn = (names) => names.split(" ").includes(path.basename(file, ".test.js"));
  return isIn(IN_A_SLOT) ? "slot" : isIn(ON_THE_EXTENSION) ? "extension" : "extension,slot";
}
