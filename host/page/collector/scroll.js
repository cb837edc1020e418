// Scrolling the page and its containers.

/**
 * The container to scroll: the one at or around `element`, or else the page, or else the page's largest container.
 * @param {Element | undefined} element
 * @param {boolean} vertical
 */
function scrollerFor(element, vertical) {
  const page = document.scrollingElement ?? document.documentElement;
  const hasMore = (/** @type {Element} */ at) =>
    vertical ? at.scrollHeight > at.clientHeight + 1 : at.scrollWidth > at.clientWidth + 1;
  const suits = (/** @type {Element} */ at) => hasMore(at) && scrolls(at);
  const largest = (/** @type {Element | Document} */ root) => {
    const inView = allElements(root).filter(
      (at) => at.clientHeight > 20 && suits(at) && showsIn(at.getBoundingClientRect(), viewportBox()),
    );
    return inView.sort((a, b) => b.clientWidth * b.clientHeight - a.clientWidth * a.clientHeight)[0];
  };
  if (element) return suits(element) ? element : (largest(element) ?? closest(element, suits) ?? page);
  const modal = openModal();
  return (modal && (closest(modal, suits) ?? largest(modal))) ?? (hasMore(page) ? page : (largest(document) ?? page));
}

/**
 * Scrolls by `amount` pixels, or by most of a screen. Returns how far it moved.
 * @param {number | null} id
 * @param {"up" | "down" | "left" | "right" | "top" | "bottom"} direction
 * @param {number | null} amount
 */
async function scrollContainer(id, direction, amount) {
  const vertical = direction !== "left" && direction !== "right";
  const scroller = scrollerFor(id === null ? undefined : byId(id), vertical);
  const screen = vertical ? Math.min(scroller.clientHeight, innerHeight) : Math.min(scroller.clientWidth, innerWidth);
  const distance =
    direction === "top" || direction === "bottom" ? scroller.scrollHeight : (amount ?? Math.round(screen * 0.85));
  const offset = () => (vertical ? scroller.scrollTop : scroller.scrollLeft);
  const before = offset();
  const signed = /^(up|left|top)$/.test(direction) ? -distance : distance;
  const move = async () => {
    scroller.scrollBy({ [vertical ? "top" : "left"]: signed, behavior: "instant" });
    const moved = Math.round(Math.abs(offset() - before));
    await nextFrame();
    await nextFrame();
    return moved && offset() === before ? null : moved;
  };
  const moved = await move();
  if (moved !== null) return moved;
  // After a `scrollIntoView`, Firefox undoes each scroll until it has had to paint anew.
  document.documentElement.animate({ opacity: [0.999, 0.999] }, 50);
  await nextFrame();
  await nextFrame();
  return (await move()) ?? 0;
}

/**
 * Returns whether the element is then in view.
 * @param {number} id
 */
async function bringIntoView(id, onlyIfNeeded = false) {
  const element = byId(id);
  if (!element || !isVisible(element)) return false;
  if (onlyIfNeeded && liesWithin(element.getBoundingClientRect(), clipOf(element, viewportBox()))) return true;
  element.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
  await nextFrame();
  return pointsOn(element).length > 0;
}

/** Whether the page itself does not scroll, but a large part of it does. A picture or a print then misses the rest. */
function scrollsInside() {
  const scroller = scrollerFor(undefined, true);
  return scrolls(scroller) && scroller.clientHeight > innerHeight / 2;
}
