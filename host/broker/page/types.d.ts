// What `guard.js` hands to each part of the guard.
export type Reporter = (report: object | string) => void;
export type Listen = <K extends keyof WindowEventMap>(type: K, listener: (event: WindowEventMap[K]) => void) => void;

export interface GuardSettings {
  /** With none, there is no overlay. */
  styles: string | null;
  agentTwist: number;
  /** Whether the person's input takes the tab over. In an unattended slot it does not. */
  heedsInput: boolean;
  /** Random for each tab, so that no advert in it can feign a takeover. */
  signalName: string;
}
