// Divides the time of some work by what pillion waited for, from the log of `PILLION_LOG=trace`.

/** The time before a line of the log counts for the first part that matches that line. */
export const PARTS = {
  Loading: /event\.method=/,
  Input: /"(Input\.\w+|DOM\.setFileInputFiles)"/,
  "Frames, timers and animations": /"(afterAction|quiet|nextFrame)"/,
  "Waiting for a select's options": /"listOptions"/,
  Snapshot: /"snapshot"/,
  Capture: /"Page\.captureScreenshot"/,
  "Finding, checking and reading back": /method=/,
  "pillion and the client": /^/,
};

/** The present, on the clock of the log. */
export const now = () => performance.timeOrigin + performance.now();

/** The lines of a trace, each with its time. A script's call has two lines, and the second names it. */
export function linesOf(log) {
  return [...log.matchAll(/(\d{4}-\S+):(\d\d\.\d+)Z(.*)/g)]
    .map(([, minute, seconds, text]) => ({ time: Date.parse(`${minute}:00Z`) + seconds * 1000, text }))
    .filter(({ text }) => !text.includes('"Runtime.callFunctionOn"'));
}

/** The mean ms of each of the `parts`, and of `All`, over `spans` of a start and an end. */
export function meansOf(lines, spans, parts = PARTS) {
  const means = Object.fromEntries([...Object.keys(parts), "All"].map((part) => [part, 0]));
  for (const [start, end] of spans) {
    let since = start;
    for (const { time, text } of [...lines.filter(({ time }) => time > start && time < end), { time: end, text: "" }]) {
      means[Object.keys(parts).find((part) => parts[part].test(text))] += (time - since) / spans.length;
      since = time;
    }
    means.All += (end - start) / spans.length;
  }
  return means;
}
