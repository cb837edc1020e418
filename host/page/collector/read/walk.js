// Walks the document as a person sees it, and gathers its lines.

import { controlOf } from "../../../broker/page/sensitive.js";
import { boxOverVeil } from "../dom/backdrop.js";
import { takesText } from "../dom/controls.js";
import { editorAround } from "../dom/editors.js";
import { liesWithin, pageBox, scrolls, showsIn, viewportBox, withMargin } from "../dom/geometry.js";
import { iconsIn } from "../dom/hints.js";
import { revealedByHover } from "../dom/hover.js";
import { DIALOG_SELECTOR, handleOf, ROW_SELECTOR } from "../dom/identity.js";
import { generatedWords, nameOf, numberMarks, rawValueOf, SKIPPED_TAGS } from "../dom/names.js";
import { childrenInOrder } from "../dom/reading-order.js";
import { CONTROL_ROLES, FIELD_ROLES, isBackingInput, isEditingHost, isPartOfToggle, roleOf } from "../dom/roles.js";
import { faceOf, selectBehind } from "../dom/select-faces.js";
import { areasOf, drawnBox } from "../dom/shapes.js";
import { closest, idOf, isRendered, seenRoots, shadowOf } from "../dom/tree.js";
import {
  clipFor,
  hasDrawing,
  isIllegible,
  isVisible,
  openModal,
  visibilityAround,
  visibilityInside,
  visibleText,
} from "../dom/visibility.js";
import { cardLines, drawnRowLines, isDrawnRow, mayBeCard } from "./blocks.js";
import { isBotCheck } from "./captcha.js";
import { isClickable } from "./clickable.js";
import { hoverControlLines } from "./hover-controls.js";
import { LineBuffer, preformatted } from "./line-buffer.js";
import { controlLine, everyLine, withoutRepeatedNames } from "./lines.js";
import { showsLoading } from "./loading.js";
import { clickableLine, isModal, structureLines } from "./structure.js";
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

/** Each is sought alone: the browser passes over most of a page for a single selector, but not for a list. */
const ALWAYS_SHOWN = [...DIALOG_SELECTOR.split(", "), "[role=alert]", "[role=status]", "[popover]"];
const MAX_PROBED_HOSTS = 300;
const MAX_ICON_SIZE = 48;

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
    for (const selector of ALWAYS_SHOWN)
      for (const element of document.querySelectorAll(selector)) if (element.checkVisibility()) this.pin(element);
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
    const visibility = visibilityAround(root, this.view, this.viewportOnly);
    if (!visibility) return [];
    const lines = this.linesOf(root, { ...visibility, inControl: false, pointer: false, delegated: false });
    return [...this.modals, ...withoutRepeatedNames(lines, "")];
  }

  /**
   * @param {Element} element
   * @param {Scope} scope
   * @returns {Line[]}
   */
  linesOf(element, scope) {
    const out = new LineBuffer();
    this.visit(element, scope, out);
    return out.flush();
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
   * Whether a face is a text box that its widget has put off the screen, as some do while their select has a value.
   * @param {Element} face
   * @param {Scope} scope
   */
  isPutAside(face, { concealed, clip }) {
    const widget = face.localName === "input" && !concealed && !hasBox(face, this.page) && face.parentElement;
    return widget && showsIn(widget.getBoundingClientRect(), clip);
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
    const face = faceOf(element);
    if (face) return out.add(this.isPutAside(face, outer) ? [controlLine(face, roleOf(face))] : []);
    const editor = editorAround(element);
    const showsEditor = editor && !outer.concealed && showsIn(editor.getBoundingClientRect(), this.view);
    if (showsEditor && isVisible(editor)) return out.add([controlLine(element, roleOf(element))]);
    if (this.isRevealed(element) && !outer.concealed) {
      const controls = hoverControlLines(element, outer.clip);
      if (controls.length) return out.add(controls);
    }
    const box = drawnBox(element);
    // What a container has scrolled away may lie outside the page's own box.
    const inView = showsIn(box, this.view) || (outer.clip !== this.view && showsIn(box, outer.clip));
    if (!inView && this.canSkip(element, box, this.view)) return;
    const style = getComputedStyle(element);
    const display = style.display;
    if (display === "none") return;

    const clip = clipFor(style, outer, this.view);
    // What an action has to announce is shown wherever on the page it is.
    if (!inView && !outer.concealed && showsIn(box, this.page) && element.matches("[role=alert], [role=status]")) {
      return out.add(new Walk(false).from(element));
    }
    if (inView && !showsIn(box, clip) && this.canSkip(element, box, clip) && !hasDrawing(element, this.view)) return;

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
      const isFace = role === "combobox" && !element.hasAttribute("role") && !leaf;
      const inner = leaf ? [] : isFace ? linesInFace(element, children()) : children({ inControl: true });
      const isDrawn = () => (scope.concealed ? hasDrawing(element, this.view) : overflowsInto(element, box, clip));
      const listed = shown || reachable || onHover() || isDrawn();
      return out.add(listed ? [{ ...controlLine(element, role), children: inner }] : inner);
    }
    const labelled = shown && element instanceof HTMLLabelElement && controlOf(element);
    if (labelled && !takesText(labelled) && !hasBox(labelled, this.page) && !hasStandIn(labelled))
      return out.add([controlLine(labelled, roleOf(labelled)), ...children({ inControl: true })]);
    if (/^(iframe|canvas|video|audio|progressbar|meter)$/.test(role))
      return out.add(shown ? [this.embedded(element, role)] : []);

    const clickable = shown && !outer.inControl && !this.prose && isClickable(element, style, outer);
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
    if (isBlock && isDrawnRow(element, box)) {
      const inRow = { ...scope, delegated: scope.delegated || (clickable && !traits.pointer) };
      return out.add(drawnRowLines(element, traits, (cell) => this.linesOf(cell, inRow)));
    }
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
 * What a select's face holds beyond its value, as an open list or the cross on a choice is.
 * @param {Element} face
 * @param {Line[]} lines
 */
function linesInFace(face, lines) {
  const value = rawValueOf(face);
  const saysMore = (/** @type {Line} */ { role, name, control }) =>
    !FIELD_ROLES.has(role) && (name ? !value.includes(name) : control && Boolean(selectBehind(face)?.multiple));
  return everyLine(lines).some(saysMore) ? lines : [];
}

/**
 * Whether another element has the line for this control.
 * @param {Element} control
 */
function hasStandIn(control) {
  return isPartOfToggle(control) || faceOf(control) !== undefined;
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
