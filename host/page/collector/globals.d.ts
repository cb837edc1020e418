// What browsers have beyond TypeScript's own declarations.
interface HTMLElement {
  editContext?: object | null;
}

interface Window {
  navigation?: EventTarget;
}
