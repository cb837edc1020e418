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
function mapOf(image) {
  const name = image.getAttribute("usemap")?.slice(1);
  const root = /** @type {ParentNode} */ (image.getRootNode());
  return name ? root.querySelector(`map:is([name="${CSS.escape(name)}"], [id="${CSS.escape(name)}"])`) : null;
}

/** @param {Element} image */
export function areasOf(image) {
  return [...(mapOf(image)?.querySelectorAll("area[href]") ?? [])];
}

/** @param {HTMLAreaElement} area */
const coordsOf = (area) => area.coords.match(/-?[\d.]+/g)?.map(Number) ?? [];

/**
 * @param {HTMLAreaElement} area
 * @param {Point} point From the image's corner.
 */
function areaHolds(area, { x, y }) {
  const numbers = coordsOf(area);
  const [x1, y1, x2, y2] = numbers;
  if (/^default$/i.test(area.shape)) return true;
  if (/^circ/i.test(area.shape)) return Math.hypot(x - x1, y - y1) <= x2;
  if (!/^poly/i.test(area.shape)) return (x - x1) * (x - x2) <= 0 && (y - y1) * (y - y2) <= 0;
  // A ray from a point inside a polygon crosses an odd number of its edges.
  const count = numbers.length - (numbers.length % 2);
  let isInside = false;
  for (let at = 0; at < count; at += 2) {
    const [fromX, fromY, toX, toY] = [0, 1, 2, 3].map((step) => numbers[(at + step) % count]);
    if (fromY > y !== toY > y && x < fromX + ((y - fromY) * (toX - fromX)) / (toY - fromY)) isInside = !isInside;
  }
  return isInside;
}

/**
 * The area of an image that takes a press at this point of the viewport.
 * @param {Element} image
 * @param {Point} point
 */
export function areaAt(image, { x, y }) {
  const areas = [...(mapOf(image)?.querySelectorAll("area") ?? [])];
  if (!areas.length) return undefined;
  const { left, top } = image.getBoundingClientRect();
  return areas.find((area) => areaHolds(area, { x: x - left - image.clientLeft, y: y - top - image.clientTop }));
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
  const numbers = coordsOf(area);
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
