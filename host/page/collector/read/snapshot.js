// Walks the document as a person sees it, and gathers its lines.

import { boxOverVeil } from "../dom/backdrop.js";
import { takesText } from "../dom/controls.js";
import {
  liesWithin,
  pageBox,
  pageScroller,
  scrollExtent,
  scrolls,
  showsIn,
  viewportBox,
  withMargin,
} from "../dom/geometry.js";
import { iconsIn } from "../dom/hints.js";
import { hoverHostOf, revealedByHover } from "../dom/hover.js";
import { DIALOG_SELECTOR, handleOf, ROW_SELECTOR } from "../dom/identity.js";
import { actionSelector, withListeners } from "../dom/listeners.js";
import {
  generatedWords,
  nameOf,
  notePasswords,
  numberMarks,
  passwords,
  rawValueOf,
  SKIPPED_TAGS,
} from "../dom/names.js";
import { childrenInOrder } from "../dom/reading-order.js";
import { CONTROL_ROLES, FIELD_ROLES, isBackingInput, isEditingHost, roleOf } from "../dom/roles.js";
import { areasOf, drawnBox } from "../dom/shapes.js";
import { sourceText, squash } from "../dom/text.js";
import {
  allElements,
  byId,
  closest,
  DOCUMENT_ID,
  documentUrl,
  idOf,
  isRendered,
  parentOf,
  seenRoots,
  shadowOf,
} from "../dom/tree.js";
import { clipFor, isIllegible, openModal, visibilityAround, visibilityInside, visibleText } from "../dom/visibility.js";
import { cardLines, isDrawnRow, mayBeCard } from "./blocks.js";
import { isBotCheck } from "./captcha.js";
import { controlLine, everyLine, flatten, foldWalls, withoutRepeatedNames } from "./lines.js";
import { showsLoading } from "./loading.js";
import { markLooks } from "./looks.js";
import { isPdf } from "./pdf.js";
import { clickableLine, isModal, structureLines } from "./structure.js";
import { isBareXml, xmlLines } from "./xml.js";
/** @import { Box } from "../dom/geometry.js" */
/** @import { Visibility } from "../dom/visibility.js" */
/** @import { Line } from "./lines.js" */

/**
 * What the walk knows on its way down.
 * @typedef {Visibility & Context} Scope
 * @typedef {object} Context
 * @property {boolean} inControl The text here is already the name of a control.
 * @property {boolean} pointer The parent shows a pointing cursor.
 * @property {boolean} delegated An ancestor listens for clicks on behalf of its items.
 */

/** Elements that were there when the engine last looked for listeners and closed roots. @type {WeakSet<Element>} */
const examined = new WeakSet();

/** The fixed elements that were found inside others which were out of view. @type {Set<Element>} */
const nestedFixed = new Set();

const ALWAYS_SHOWN = `${DIALOG_SELECTOR}, [role=alert], [role=status], [popover]`;
const MAX_PROBED_HOSTS = 300;
const MAX_HOVER_CONTROLS = 10;
const MAX_ICON_SIZE = 48;

/** Collects lines, and joins runs of inline text into one. */
class LineBuffer {
  /** @type {Line[]} */
  lines = [];
  text = "";

  flush() {
    const name = this.text
      .split("\0")
      .map(squash)
      .join("\n")
      .replaceAll("\x01", " ")
      .replace(/^\n+|\s+$/g, "");
    this.text = "";
    if (name) this.lines.push({ role: "text", name: passwords.has(name) ? "••••" : name });
    return this.lines;
  }

  /** @param {Line[]} lines */
  add(lines) {
    this.flush();
    for (const line of lines) this.lines.push(line);
  }
}

export class Walk {
  /** @type {Line[]} */
  modals = [];
  /** Elements that may hide a closed shadow root. @type {number[]} */
  hosts = [];
  /** Whether there are more such elements than `hosts` takes at once. */
  moreHosts = false;
  /** Whether the walk met an element whose listeners the engine has not looked at. */
  unexamined = false;
  loading = false;
  captcha = false;
  /** How many more elements out of view may be searched for fixed ones, in all and inside one. */
  searchBudget = 1500;
  searchBudgetOfOne = 300;
  /** Whether either budget has run out, so that a fixed element may be missing. */
  searchIsCut = false;
  /** Elements out of view that hold something which must be shown. @type {Set<Element>} */
  pinned = new Set();

  /**
   * @param {boolean} viewportOnly
   * @param {boolean} prose Whether links and clickable things are to be read as the text that they are part of.
   */
  constructor(viewportOnly, prose = false) {
    this.prose = prose;
    this.viewportOnly = viewportOnly;
    this.page = pageBox();
    this.view = viewportOnly ? viewportBox() : this.page;
    this.isRevealed = prose ? () => false : revealedByHover();
    /** A modal dialog that does not say that it is one. */
    this.veiling = prose || openModal() ? undefined : boxOverVeil();
    if (this.veiling) this.pin(this.veiling);
    for (const element of document.querySelectorAll(ALWAYS_SHOWN)) if (element.checkVisibility()) this.pin(element);
    for (const element of nestedFixed) {
      if (element.isConnected) this.pin(element);
      else nestedFixed.delete(element);
    }
  }

  /** @param {Element} element */
  pin(element) {
    closest(element, (at) => this.pinned.has(at) || !this.pinned.add(at));
  }

  /** @param {Element} root */
  from(root) {
    const out = new LineBuffer();
    const visibility = visibilityAround(root, this.view, this.viewportOnly);
    if (visibility) this.visit(root, { ...visibility, inControl: false, pointer: false, delegated: false }, out);
    return [...this.modals, ...withoutRepeatedNames(out.flush(), "")];
  }

  /**
   * Whether nothing inside an element that is out of view can be in view.
   * @param {Element} element
   * @param {DOMRect} box
   * @param {Box} clip
   */
  canSkip(element, box, clip) {
    if (this.pinned.has(element) || !box.width || !box.height) return false;
    if (element.localName === "tr") return true;
    const right = box.left + Math.max(box.width, element.scrollWidth);
    const bottom = box.top + Math.max(box.height, element.scrollHeight);
    if (showsIn({ left: box.left, top: box.top, right, bottom }, clip) || (box.width <= 1 && box.height <= 1))
      return false;
    if (!element.firstElementChild) return true;
    if (this.searchBudget <= 0) {
      this.searchIsCut = true;
      return true;
    }
    const walker = document.createTreeWalker(element, NodeFilter.SHOW_ELEMENT);
    for (let own = 0; walker.nextNode(); own++) {
      if (own >= this.searchBudgetOfOne || this.searchBudget-- <= 0) {
        this.searchIsCut = true;
        break;
      }
      const inner = /** @type {HTMLElement} */ (walker.currentNode);
      if (getComputedStyle(inner).position !== "fixed") continue;
      nestedFixed.add(inner);
      this.pin(inner);
    }
    return !this.pinned.has(element);
  }

  /**
   * @param {Element} element
   * @param {Scope} outer
   * @param {LineBuffer} out
   */
  visit(element, outer, out) {
    const tag = element.localName;
    if (SKIPPED_TAGS.has(tag)) return;
    if (tag === "br") return out.add([]);
    if (this.isRevealed(element) && !outer.concealed && this.addHoverControls(element, outer, out)) return;
    const box = drawnBox(element);
    // What a container has scrolled away may lie outside the page's own box.
    const inView = showsIn(box, this.view) || showsIn(box, outer.clip);
    if (!inView && this.canSkip(element, box, this.view)) return;
    const style = getComputedStyle(element);
    const display = style.display;
    if (display === "none") return;

    const clip = clipFor(style, outer, this.view);
    // What an action has to announce is shown wherever on the page it is.
    if (!inView && !outer.concealed && showsIn(box, this.page) && element.matches("[role=alert], [role=status]")) {
      return out.add(new Walk(false).from(element));
    }
    if (inView && !showsIn(box, clip) && this.canSkip(element, box, clip)) return;

    const visibility = visibilityInside(element, style, box, { ...outer, clip }, this.viewportOnly);
    const scope = { ...outer, ...visibility, pointer: style.cursor === "pointer" };
    const present = style.visibility === "visible" && (showsIn(box, clip) || display === "contents");
    const shown = present && !scope.concealed;
    const isVeiling = element === this.veiling;
    const role = this.prose && isReadAsText(element) ? "" : roleOf(element) || (isVeiling ? "dialog" : "");
    this.loading ||= shown && showsLoading(element);
    this.captcha ||= shown && isBotCheck(element);
    this.examine(element, role, present);

    const children = (/** @type {Partial<Scope>} */ changes = {}) => {
      const inner = new LineBuffer();
      this.visitChildren(element, style, box, { ...scope, ...changes }, inner);
      return inner.flush();
    };
    if (CONTROL_ROLES.has(role) || tag === "select") {
      // Styled checkboxes and comboboxes keep their real input transparent or tiny, and editors theirs.
      const mayBeStyledAway =
        (element.matches("input, select, textarea") || FIELD_ROLES.has(role)) && !isBackingInput(element);
      const reachable =
        mayBeStyledAway &&
        !outer.concealed &&
        style.visibility === "visible" &&
        (present || liesWithin(box, withMargin(clip)));
      // A row's buttons often appear only under the pointer.
      const onHover = () => present && closest(element, ROW_SELECTOR);
      const leaf = element.matches("input, select, textarea") || isEditingHost(element);
      const inner = leaf ? [] : children({ inControl: true });
      const listed = shown || reachable || onHover() || (!scope.concealed && overflowsInto(element, box, clip));
      return out.add(listed ? [{ ...controlLine(element, role), children: inner }] : inner);
    }
    if (
      element instanceof HTMLLabelElement &&
      shown &&
      element.control &&
      !takesText(element.control) &&
      !hasBox(element.control, this.page)
    ) {
      return out.add([controlLine(element.control, roleOf(element.control)), ...children({ inControl: true })]);
    }
    if (/^(iframe|canvas|video|audio|progressbar|meter)$/.test(role))
      return out.add(shown ? [this.embedded(element, role)] : []);

    const clickable = shown && !outer.inControl && !this.prose && this.isClickable(element, style, outer);
    if (role === "img" || (tag === "svg" && !element.querySelector("text, a, foreignObject, [role]"))) {
      const name = nameOf(element);
      const areas = shown ? areasOf(element).map((area) => controlLine(area, "link")) : [];
      if (clickable) return out.add([clickableLine(element, name), ...areas]);
      return out.add([...(shown && name && !outer.inControl ? [{ role: "img", name }] : []), ...areas]);
    }
    if (shown && !role && !clickable && !outer.inControl && isTitledIcon(element))
      return out.add([{ role: "img", name: nameOf(element) }]);
    const scroller = present && scrolls(element, style);
    const isBlock =
      !role && tag !== "label" && !scroller && shown && !outer.inControl && !this.prose && display !== "inline";
    const traits = {
      clickable,
      scroller,
      pointer: style.cursor === "pointer",
      modal: isVeiling || ((role !== "" || clickable || scroller) && isModal(element)),
    };
    if (isBlock && isDrawnRow(element, box)) return out.add(this.drawnRow(element, scope, traits));
    if ((role && role !== "rowgroup" && !outer.inControl) || clickable || scroller || role === "group") {
      const lines = children({
        // A dialog mostly listens only to keep a click from its backdrop.
        delegated: !traits.modal && (scope.delegated || (clickable && style.cursor !== "pointer")),
        inControl: outer.inControl && role !== "group",
      });
      const icons = shown && !lines.length && /^(grid)?cell$/.test(role) && iconsIn(element);
      if (icons) lines.push({ role: "img", name: icons });
      const shaped = structureLines(element, role, lines, traits);
      if (traits.modal) return void this.modals.unshift(...shaped);
      return out.add(shaped === lines && isBlock && mayBeCard(element) ? cardLines(element, lines) : shaped);
    }
    if (isBlock && mayBeCard(element)) return out.add(cardLines(element, children()));
    const inline = /^(inline|contents|ruby)/.test(display) && tag !== "label";
    if (!inline) out.flush();
    else if (display !== "inline" && display !== "contents") out.text += " ";
    this.visitChildren(element, style, box, scope, out);
    if (!inline) out.flush();
    else if (display !== "inline" && display !== "contents") out.text += " ";
  }

  /**
   * @param {Element} element
   * @param {CSSStyleDeclaration} style
   * @param {DOMRect} box
   * @param {Scope} scope
   * @param {LineBuffer} out
   */
  visitChildren(element, style, box, scope, out) {
    if (style.contentVisibility === "hidden") return;
    const folded = element instanceof HTMLDetailsElement && !element.open;
    /** @type {boolean | undefined} */
    let readable = scope.concealed || scope.inControl || folded ? false : undefined;
    const isShown = readable !== false && style.visibility === "visible" && showsIn(box, scope.clip);
    const words = isShown ? generatedWords(element) : ["", ""];
    const marks = isShown ? numberMarks(element, style) : ["", ""];
    const legible = (words[0] || words[1]) && !isIllegible(element, style, scope.backdrop);
    out.text += marks[0] + (legible ? words[0] : "");
    for (const child of childrenInOrder(element)) {
      if (child instanceof Element) {
        if (!folded || child.localName === "summary") this.visit(child, scope, out);
      } else if (child instanceof Text && !child.data.trim()) {
        out.text += style.whiteSpace.startsWith("pre") && out.text ? preformatted(child.data) : " ";
      } else if (child instanceof Text) {
        readable ??= style.visibility === "visible" && !isIllegible(element, style, scope.backdrop);
        if (!readable) continue;
        const text = visibleText(child, style, box, scope.clip).replaceAll("\0", "").replaceAll("\x01", "");
        out.text += style.whiteSpace.startsWith("pre") ? preformatted(text) : text;
      }
    }
    out.text += (legible ? words[1] : "") + marks[1];
  }

  /**
   * Adds the controls in an element that shows only under the pointer. Returns false if it is no such element.
   * @param {Element} element
   * @param {Scope} outer
   * @param {LineBuffer} out
   */
  addHoverControls(element, outer, out) {
    const host = hoverHostOf(element);
    if (!host || !showsIn(host.getBoundingClientRect(), outer.clip)) return false;
    const isOffered = (/** @type {Element} */ at) =>
      closest(at, (inner) => inner === element || getComputedStyle(inner).display === "none") === element;
    const isControl = (/** @type {Element} */ at) =>
      CONTROL_ROLES.has(roleOf(at)) || withListeners.has(at) || at.matches(actionSelector);
    const controls = [element, ...allElements(element)].filter((at) => isControl(at) && isOffered(at));
    if (!controls.length || controls.length > MAX_HOVER_CONTROLS) return false;
    const lines = controls.map((at) =>
      roleOf(at) ? controlLine(at, roleOf(at)) : clickableLine(at, nameOf(at) || sourceText(at)),
    );
    out.add(lines.map((line) => ({ ...line, states: [...(line.states ?? []), "on-hover"] })));
    return true;
  }

  /**
   * @param {Element} row
   * @param {Scope} scope
   * @param {Parameters<typeof structureLines>[3]} traits
   */
  drawnRow(row, scope, traits) {
    const cells = [...childrenInOrder(row)].flatMap((cell) => {
      if (!(cell instanceof Element) || !isRendered(cell)) return [];
      const inner = new LineBuffer();
      this.visit(cell, { ...scope, delegated: scope.delegated || (traits.clickable && !traits.pointer) }, inner);
      const icons = inner.flush().length ? "" : iconsIn(cell);
      return [{ role: "cell", name: "", children: icons ? [{ role: "img", name: icons }] : inner.lines }];
    });
    const lines = cells.flatMap((cell) => cell.children);
    const hasText = lines.some((line) => /^(text|clickable)$/.test(line.role) && line.name);
    return hasText ? structureLines(row, "row", cells, traits) : lines;
  }

  /**
   * Notes what only the engine can find out about an element.
   * @param {Element} element
   * @param {string} role
   * @param {boolean} present
   */
  examine(element, role, present) {
    const shadow = shadowOf(element);
    if (shadow) seenRoots.add(shadow);
    if (CONTROL_ROLES.has(role) || examined.has(element)) return;
    const custom = element.localName.includes("-");
    if (!present && !custom) return;
    const mayHost =
      custom ||
      (!element.firstElementChild &&
        !element.textContent?.trim() &&
        element.matches("div, span, section, p, main, article"));
    if (mayHost && !shadow && this.hosts.length >= MAX_PROBED_HOSTS) {
      this.moreHosts = true;
      return;
    }
    if (mayHost && !shadow) this.hosts.push(idOf(element));
    examined.add(element);
    this.unexamined = true;
  }

  /**
   * @param {Element} element
   * @param {CSSStyleDeclaration} style
   * @param {Scope} outer
   */
  isClickable(element, style, outer) {
    if (element === document.body || element === document.documentElement) return false;
    if (element instanceof HTMLLabelElement && element.control) return false;
    if (element.firstElementChild && isModal(element.firstElementChild)) return false;
    if (withListeners.has(element) || element.matches(actionSelector)) return true;
    const invites = /^(pointer|grab|move)$/.test(style.cursor);
    if (invites && style.cursor !== getComputedStyle(parentOf(element) ?? element).cursor) return true;
    if (
      !outer.delegated ||
      outer.pointer ||
      roleOf(element) ||
      element.matches("col, colgroup, [role=presentation], [role=none]")
    )
      return false;
    // The words of a line of code are alike too, and so are boxes that only hold a place.
    const isToken = style.display === "inline" && /monospace/.test(style.fontFamily);
    if (
      isToken ||
      (!element.firstChild && !element.getAttribute("class") && !element.id && style.position === "absolute")
    )
      return false;
    const sibling = element.nextElementSibling ?? element.previousElementSibling;
    const alike =
      sibling?.localName === element.localName &&
      sibling.classList[0] === element.classList[0] &&
      element.localName !== "p";
    return alike || element.getAttributeNames().some((name) => name.startsWith("data-") && !name.startsWith("data-v-"));
  }

  /**
   * @param {Element} element
   * @param {string} role
   * @returns {Line}
   */
  embedded(element, role) {
    const value = role === "progressbar" || role === "meter" ? rawValueOf(element) : "";
    if (role === "progressbar" && !value) this.loading = true;
    return { role, name: nameOf(element), handle: handleOf(element), facts: value ? [["value", value]] : [] };
  }
}

/**
 * Whether the element's words belong to the page's prose: it is a link, or a card that calls itself a button.
 * @param {Element} element
 */
function isReadAsText(element) {
  return (
    roleOf(element) === "link" ||
    (element.matches("[role=button]") && element.querySelector("h1, h2, h3, h4, h5, h6, p") !== null)
  );
}

/**
 * Whether a style sheet draws the element as a mark, such as the dot of an unread mail, and its title says of what.
 * @param {Element} element
 */
function isTitledIcon(element) {
  if (element.firstChild || !element.matches(":is(span, i, div):is([title], [aria-label])") || shadowOf(element))
    return false;
  return element.getBoundingClientRect().height <= MAX_ICON_SIZE && nameOf(element) !== "";
}

/**
 * Marks the line breaks and spaces of preformatted text, so that they outlive the squashing of white space.
 * @param {string} text
 */
function preformatted(text) {
  return text
    .replace(/\n/g, "\0")
    .replace(/\t/g, "  ")
    .replace(/ {2,}/g, (spaces) => "\x01".repeat(spaces.length));
}

/**
 * Whether the element is laid out somewhere on the page, however small.
 * @param {Element} element
 * @param {Box} page
 */
function hasBox(element, page) {
  return isRendered(element) && liesWithin(element.getBoundingClientRect(), withMargin(page));
}

/**
 * Whether an element with no area of its own, such as a link around a floated image, has content in view.
 * @param {Element} element
 * @param {DOMRect} box
 * @param {Box} clip
 */
function overflowsInto(element, box, clip) {
  const inner = element.firstElementChild;
  return (
    (!box.width || !box.height) && inner !== null && isRendered(inner) && showsIn(inner.getBoundingClientRect(), clip)
  );
}

/**
 * @param {{ viewportOnly: boolean, prose: boolean, root: number | null, thorough: boolean }} options
 */
export function snapshot({ viewportOnly, prose, root, thorough }) {
  if (!document.documentElement) return summary();
  for (const shadow of seenRoots) if (!shadow.host.isConnected) seenRoots.delete(shadow);
  notePasswords();
  const start = root === null ? document.documentElement : byId(root);
  const walk = new Walk(viewportOnly, prose);
  if (thorough) walk.searchBudget = walk.searchBudgetOfOne = Infinity;
  const lines = !start ? [] : isBareXml() ? xmlLines(start) : walk.from(start);
  if (!prose) markLooks(everyLine(lines));
  // Reading the wall's own container lists all of it.
  const nodes = flatten(root === null ? foldWalls(lines) : lines);
  const { hosts, moreHosts, searchIsCut, unexamined, loading, captcha } = walk;
  return {
    ...summary(),
    nodes,
    hosts,
    moreHosts,
    searchIsCut,
    unexamined,
    loading,
    captcha,
    printed: hasAskedToPrint(),
  };
}

/** Asks the guard, which stops the print dialog and then says so once. */
function hasAskedToPrint() {
  return !dispatchEvent(new Event("pillion-printed", { cancelable: true }));
}

/** Where the document is, and how far it is scrolled. */
export function summary() {
  const scroller = pageScroller();
  const extent = scroller ? scrollExtent(scroller) : { above: 0, below: 0, left: 0, right: 0 };
  return {
    document: DOCUMENT_ID,
    url: location.href,
    maker: documentUrl(),
    title: document.title,
    extent,
    pdf: isPdf(),
  };
}
