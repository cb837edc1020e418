// Removes other extensions' frames, such as a password manager's menu, since any one of them keeps the debugger out of
// the whole tab. It runs only in a tab that an agent holds.

/** @param {Document | ShadowRoot} root */
function evictFrom(root) {
  for (const element of root.querySelectorAll("*")) {
    const source = element.getAttribute("src") ?? element.getAttribute("data") ?? "";
    if (element.matches("iframe, frame, embed, object") && /^\s*chrome-extension:/i.test(source)) element.remove();
    const searchable = element instanceof HTMLElement && element.localName !== "pillion-overlay";
    const shadow = searchable && chrome.dom.openOrClosedShadowRoot(element);
    if (shadow) evictFrom(shadow);
  }
}

evictFrom(document);
