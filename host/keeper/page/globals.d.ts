// What the guard's world has beyond TypeScript's own declarations.
declare var pillionReport: ((json: string) => void) | undefined;
declare var pillionGuard: { greet?: () => void; retire: () => void } | undefined;

interface WindowEventMap {
  fullscreenchange: Event;
  /** The BiDi engine's word that the page is putting something in the top layer, perhaps in a shadow root. */
  pillionlayer: Event;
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
