// Bot checks. They are for the person to solve.

const BOT_CHECK_URL =
  /\/recaptcha\/(api2|enterprise)\/|hcaptcha\.com\/|challenges\.cloudflare\.com\/|arkoselabs\.com\/|captcha-delivery\.com\//;
const BOT_CHECK_WIDGETS =
  ".g-recaptcha, .h-captcha, .cf-turnstile, .frc-captcha, altcha-widget, #px-captcha, #challenge-stage";

/** @param {Element} element */
function isBotCheck(element) {
  // On a button, the class asks for a check that nobody sees.
  if (element.matches(BOT_CHECK_WIDGETS)) return !element.matches("button, input, [data-size=invisible]");
  if (!element.matches("iframe, img, input")) return false;
  const [source, words] = [element.getAttribute("src") ?? "", ["title", "alt", "name", "id", "placeholder"]];
  const named = words.some((name) => /captcha/i.test(element.getAttribute(name) ?? ""));
  return (
    (named || (element.localName === "iframe" && BOT_CHECK_URL.test(source))) && !source.includes("size=invisible")
  );
}

/** @param {Element} element */
function isInBotCheck(element) {
  return (window !== top && BOT_CHECK_URL.test(location.href)) || Boolean(closest(element, isBotCheck));
}

/** @param {number} id Of an `iframe`. */
function holdsBotCheck(id) {
  return Boolean(closest(byId(id), isBotCheck));
}

/** Whether a bot check shows anywhere in this document. */
function showsBotCheck() {
  const suspects = document.querySelectorAll(`${BOT_CHECK_WIDGETS}, iframe, img, input`);
  return [...suspects].some((element) => isBotCheck(element) && isVisible(element));
}
