// What these scripts have beyond TypeScript's own declarations.
type Send = (json: string) => void;

/** The event that the helper is dispatching in the place of a trusted one. */
declare var pillionInput: Event | undefined;

interface NavigateEvent extends Event {
  navigationType: string;
  destination: { sameDocument: boolean };
  downloadRequest: string | null;
  userInitiated: boolean;
}

interface Window {
  navigation?: { addEventListener(type: "navigate", listener: (event: NavigateEvent) => void): void };
}
