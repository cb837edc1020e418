// The element that the person has pointed at.

import { askForPick } from "../../../broker/page/picked.js";
import { CONTROL_ROLES, roleOf } from "../dom/roles.js";
import { closest } from "../dom/tree.js";
import { childFrames } from "../dom/visibility.js";
import { describe } from "./lines.js";

/** A click on a control's icon or label means the control. */
export function pickedElement() {
  const picked = askForPick();
  const meant = picked && (closest(picked, (at) => CONTROL_ROLES.has(roleOf(at))) ?? picked);
  return { node: meant && describe(meant), frames: childFrames() };
}
