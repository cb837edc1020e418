// What browsers have beyond TypeScript's own declarations.
interface HTMLElement {
  editContext?: object | null;
}

interface Window {
  navigation?: EventTarget;
}

/** The event that an engine is dispatching from this world, for input that its browser has no trusted way to give. */
declare var pillionInput: Event | undefined;
