// The exports of extension-wasm. The build generates pillion.js.
export default function init(): Promise<unknown>;
export function start_worker(isOutdated: () => Promise<boolean>): Promise<void>;
export function on_browser_event(name: string, args: unknown[]): void;
export function start_pill(): void;
export function start_popup(): void;
