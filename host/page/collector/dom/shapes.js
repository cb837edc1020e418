// Elements that are no plain boxes: the lines and curves of an SVG, and the areas of an image map.

/** @import { Point } from "./geometry.js" */

/**
 * The box that an element draws in. That of a straight line has no height but for its stroke.
 * @param {Element} element
 */
export function drawnBox(element) {
  const box = element.getBoundingClientRect();
  if (!(element instanceof SVGGraphicsElement) || box.width > 1 === box.height > 1) return box;
  return new DOMRect(box.x - 1, box.y - 1, box.width + 2, box.height + 2);
}

/** @param {Element} image */
export function areasOf(image) {
  const name = image.getAttribute("usemap")?.slice(1);
  const root = /** @type {ParentNode} */ (image.getRootNode());
  const map = name && root.querySelector(`map:is([name="${CSS.escape(name)}"], [id="${CSS.escape(name)}"])`);
  return map ? [...map.querySelectorAll("area[href]")] : [];
}

/**
 * The image on which an area lies. Any other element stands for itself.
 * @param {Element} element
 */
export function drawnBy(element) {
  if (!(element instanceof HTMLAreaElement)) return element;
  const images = [.../** @type {ParentNode} */ (element.getRootNode()).querySelectorAll("img[usemap]")];
  return images.find((image) => areasOf(image).includes(element)) ?? element;
}

/**
 * The box around an area.
 * @param {HTMLAreaElement} area
 */
export function boxOfArea(area) {
  const image = drawnBy(area).getBoundingClientRect();
  const numbers = area.coords.match(/-?[\d.]+/g)?.map(Number) ?? [];
  if (numbers.length < 3) return image;
  const [x, y, radius] = numbers;
  const corners = /^circ/i.test(area.shape) ? [x - radius, y - radius, x + radius, y + radius] : numbers;
  const [xs, ys] = [0, 1].map((axis) => corners.filter((_, at) => at % 2 === axis));
  const [left, top] = [Math.min(...xs), Math.min(...ys)];
  return new DOMRect(image.x + left, image.y + top, Math.max(...xs) - left, Math.max(...ys) - top);
}

/**
 * Points on the outline of a shape, or of the first shapes in a group.
 * @param {Element} element
 * @returns {Point[]}
 */
export function pointsAlong(element) {
  if (!(element instanceof SVGElement)) return [];
  const shapes = [element, ...element.querySelectorAll("*")].filter((at) => at instanceof SVGGeometryElement);
  return shapes.slice(0, 4).flatMap((shape) => {
    const [matrix, length] = [shape.getScreenCTM(), shape.checkVisibility() ? shape.getTotalLength() : 0];
    if (!matrix || !length) return [];
    return [0.5, 0.35, 0.65, 0.2, 0.8, 0.05, 0.95].map((share) => {
      const { x, y } = shape.getPointAtLength(share * length).matrixTransform(matrix);
      return { x, y };
    });
  });
}
