// The component behind an element, by what the development builds of React, Vue and Svelte leave on it.

import { askForPick } from "../../broker/page/picked.js";

/** @typedef {{ name: string, source?: string, stack?: string }} Component */

/** @param {string} file */
const nameOfFile = (file) => file.replace(/^.*[\\/]|\.\w+$/g, "");

/**
 * @param {any} element
 * @returns {Component | undefined}
 */
function reactComponent(element) {
  const fiber = element[Object.keys(element).find((key) => key.startsWith("__reactFiber$")) ?? ""];
  for (let owner = fiber?._debugOwner; owner; owner = owner._debugOwner) {
    const type = owner.type?.render ?? owner.type?.type ?? owner.type ?? owner;
    const name = owner.type?.displayName ?? type.displayName ?? type.name;
    if (!name) continue;
    // Up to version 18 an element has its source, and from 19 on its stack.
    const { _debugSource: source, _debugStack: error } = fiber;
    return { name, source: source && `${source.fileName}:${source.lineNumber}`, stack: error?.stack };
  }
  return undefined;
}

/**
 * @param {any} element
 * @returns {Component | undefined}
 */
function vueComponent(element) {
  const type = element.__vueParentComponent?.type ?? element.__vue__?.$options;
  const name = type?.name ?? type?.__name ?? (type?.__file && nameOfFile(type.__file));
  return name ? { name, source: type.__file } : undefined;
}

/**
 * @param {any} element
 * @returns {Component | undefined}
 */
function svelteComponent(element) {
  const place = element.__svelte_meta?.loc;
  return place && { name: nameOfFile(place.file), source: `${place.file}:${place.line}` };
}

export function pickedComponent() {
  for (let at = askForPick(); at; at = at.parentElement ?? undefined) {
    const component = reactComponent(at) ?? vueComponent(at) ?? svelteComponent(at);
    if (component) return component;
  }
  return undefined;
}
