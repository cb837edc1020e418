// Whether the pill is in plain view. An approval counts only while it is.

const OCCLUSION_CHECK_MS = 100;

/**
 * For a browser that cannot say what is drawn over an element. The overlay rises above each new top layer there, so this
 * looks for what else could hide it.
 * @param {Element} host
 * @param {Element} dock
 */
function seemsUncovered(host, dock) {
  const root = document.documentElement;
  const { filter, opacity, maskImage, clipPath } = getComputedStyle(root);
  const isPlain = opacity === "1" && [filter, maskImage, clipPath].every((effect) => effect === "none");
  const { x, y, width, height } = dock.getBoundingClientRect();
  const scope = /** @type {Document | ShadowRoot} */ (host.isConnected ? host.getRootNode() : document);
  const isHit = [0.1, 0.5, 0.9].every((share) => scope.elementFromPoint(x + width * share, y + height / 2) === host);
  const isInTransition = CSS.supports("selector(:active-view-transition)") && root.matches(":active-view-transition");
  return isPlain && isHit && !isInTransition;
}

/**
 * Reports each change until it is disconnected.
 * @param {Element} host
 * @param {Element} dock
 * @param {(uncovered: boolean) => void} onChange
 * @returns {{ observe: () => void, disconnect: () => void }}
 */
export function watchOcclusion(host, dock, onChange) {
  if ("isVisible" in IntersectionObserverEntry.prototype) {
    // The browser says whether anything is drawn over the pill, also a layer that lets clicks through.
    const options = { trackVisibility: true, delay: OCCLUSION_CHECK_MS, threshold: 1 };
    const observer = new IntersectionObserver((changes) => onChange(changes.at(-1)?.isVisible === true), options);
    return { observe: () => observer.observe(dock), disconnect: () => observer.disconnect() };
  }
  let timer = 0;
  return {
    observe() {
      let was = false;
      timer = setInterval(() => was !== seemsUncovered(host, dock) && onChange((was = !was)), OCCLUSION_CHECK_MS);
    },
    disconnect: () => clearInterval(timer),
  };
}
