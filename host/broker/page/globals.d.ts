// What the guard's world has beyond TypeScript's own declarations.
declare var pillionReport: ((json: string) => void) | undefined;
declare var pillionGuard:
  | {
      greet?: () => void;
      repeatEdits: () => void;
      setHolder: (holder: import("./takeover.js").Holder) => void;
      retire: () => void;
    }
  | undefined;

interface WindowEventMap {
  fullscreenchange: Event;
  /** The BiDi engine's word that the page is putting something in the top layer, perhaps in a shadow root. */
  pillionlayer: Event;
  /** Questions from the collector and from the page's own world. To cancel one is to say no. */
  "pillion-step": Event;
  "pillion-which": Event;
  "pillion-print": Event;
  "pillion-printed": Event;
  "pillion-clipboard-read": Event;
  "pillion-clipboard-write": Event;
}

interface Element {
  moveBefore(node: Node, child: Node | null): void;
}

interface Window {
  navigation?: {
    addEventListener(
      type: "navigate",
      listener: (event: { navigationType: string; userInitiated: boolean }) => void,
    ): void;
  };
}

interface IntersectionObserverInit {
  trackVisibility?: boolean;
  delay?: number;
}

interface IntersectionObserverEntry {
  readonly isVisible?: boolean;
}
