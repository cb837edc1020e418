// Runs the agent's own script in the page's world. The engine lifts the page's ban on `eval` only until the first
// `await`, so everything is compiled before that.

/**
 * An expression, or statements whose last gives the value, or statements with `return` or `await`.
 * @param {string} source
 * @returns {Function}
 */
function compile(source) {
  const AsyncFunction = /** @type {FunctionConstructor} */ (async function () {}.constructor);
  try {
    return new AsyncFunction("arg", `return (${source.replace(/;\s*$/, "")}\n)`);
  } catch {
    try {
      // Declarations are hoisted before the throw, and must not land among the page's globals.
      new Function(`eval(${JSON.stringify(`throw 0;\n${source}`)})`)();
    } catch (thrown) {
      if (thrown === 0) return new Function("arg", `return eval(${JSON.stringify(source)})`);
    }
    return new AsyncFunction("arg", source);
  }
}

/**
 * What JSON would drop or refuse, in a form that it keeps.
 * @param {string} _
 * @param {unknown} value
 */
function asData(_, value) {
  if (value instanceof Element) return `<${value.localName}${value.id && ` id="${value.id}"`}>`;
  if (value instanceof Node) return value.textContent ?? value.nodeName;
  if (value instanceof Map || value instanceof Set || value instanceof NodeList || value instanceof HTMLCollection)
    return [...value];
  const unwritable =
    /^(bigint|function|symbol)$/.test(typeof value) || value instanceof Error || value instanceof RegExp;
  return unwritable || (typeof value === "number" && !Number.isFinite(value)) ? String(value) : value;
}

/**
 * @param {string} source
 * @param {string} json The argument.
 * @param {number} limit The most characters that the result may have.
 */
export async function evaluate(source, json, limit) {
  /** @type {(outcome: string, text: unknown) => string} */
  const answer = (outcome, text) =>
    JSON.stringify({
      [outcome]: String(text)
        .toWellFormed()
        .slice(0, limit + 2)
        .toWellFormed(),
    });
  let outcome = "invalid";
  try {
    const [run, arg] = [compile(source), JSON.parse(json)];
    outcome = "threw";
    let value = await run(arg);
    if (typeof value === "function") value = await value(arg);
    outcome = "unwritable";
    return answer("value", JSON.stringify(value, asData));
  } catch (error) {
    return answer(outcome, String(error) === "[object Object]" ? JSON.stringify(error, asData) : error);
  }
}

/**
 * @param {(arg: unknown) => unknown} run
 * @param {string} json The argument.
 */
export function peek(run, json) {
  const arg = JSON.parse(json);
  const first = run(arg);
  const value = typeof first === "function" ? first(arg) : first;
  if (typeof value?.then === "function") throw new Error("It has to be awaited.");
  return String(JSON.stringify(value, asData));
}
