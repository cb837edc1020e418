// Bot checks. They are for the person to solve.

import { FRAME_TAGS, isFrame } from "../dom/roles.js";
import { byId, closest } from "../dom/tree.js";
import { isVisible } from "../dom/visibility.js";

const BOT_CHECK_URL =
  /\/recaptcha\/(api2|enterprise)\/|hcaptcha\.com\/|challenges\.cloudflare\.com\/|arkoselabs\.com\/|captcha-delivery\.com\//;
const BOT_CHECK_WIDGETS =
  ".g-recaptcha, .h-captcha, .cf-turnstile, .frc-captcha, altcha-widget, #px-captcha, #challenge-stage";
/** In the name of a field by which a site's owner sets its check up. */
const CAPTCHA_SETTING =
  /enabl|disabl|(^|[\W_])use[\W_]|(site|secret|public|private|api).?key|secret|setting|threshold/i;

/** @param {Element} element */
export function isBotCheck(element) {
  // On a button or a form, the class asks for a check that nobody sees.
  if (element.matches(BOT_CHECK_WIDGETS)) return !element.matches("button, input, form, [data-size=invisible]");
  if (!element.matches("img, input") && !isFrame(element)) return false;
  const words = (/** @type {string[]} */ ...names) => names.map((name) => element.getAttribute(name) ?? "").join(" ");
  const [source, named] = [words("src", "data"), words("title", "alt", "name", "id", "placeholder")];
  if (isFrame(element))
    return (/captcha/i.test(named) || BOT_CHECK_URL.test(source)) && !source.includes("size=invisible");
  if (element.localName === "input") return /captcha/i.test(named) && !CAPTCHA_SETTING.test(words("name", "id"));
  // The services draw in frames, so a picture with their name is a badge. A real check has a box for its answer.
  let levels = 0;
  const answerBox = () => closest(element, (at) => ++levels <= 5 && at.querySelector("input:not([type=hidden])"));
  return /(?<!\b(re|h))captcha/i.test(named) && Boolean(answerBox());
}

/** @param {Element} element */
export function isInBotCheck(element) {
  return (window !== top && BOT_CHECK_URL.test(location.href)) || Boolean(closest(element, isBotCheck));
}

/** @param {number} id Of a frame's element. */
export function holdsBotCheck(id) {
  return Boolean(closest(byId(id), isBotCheck));
}

/** Whether a bot check shows anywhere in this document. */
export function showsBotCheck() {
  const suspects = document.querySelectorAll(`${BOT_CHECK_WIDGETS}, ${FRAME_TAGS}, img, input`);
  return [...suspects].some((element) => isBotCheck(element) && isVisible(element));
}
