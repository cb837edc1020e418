// What browsers have beyond TypeScript's own declarations.
interface Window {
  scheduler?: { postTask(task: () => void, options: { priority: string }): Promise<void> };
}
