// Fetches the source map of one of the page's scripts.

/**
 * @param {string} script
 * @param {string} mark The fragment by which these requests are known as ours.
 * @param {number} maxBytes
 */
export async function sourceMapOf(script, mark, maxBytes) {
  /** @type {(url: string, cache: RequestCache) => Promise<{ text: string, named: string | null }>} */
  const load = async (url, cache) => {
    const response = await fetch(url + mark, { cache, redirect: "error" });
    const blob = await response.blob();
    if (!response.ok || blob.size > maxBytes) throw new Error("No source");
    return { text: await blob.text(), named: response.headers.get("SourceMap") };
  };
  try {
    // The cache has the script as it ran.
    const { text, named } = await load(script, "force-cache");
    const comment = /^\/\/# sourceMappingURL=(\S+)/.exec(text.slice(text.lastIndexOf("//# sourceMappingURL=")));
    const address = named ?? comment?.[1];
    if (!address) return null;
    if (address.startsWith("data:")) {
      const bytes = Uint8Array.from(atob(address.slice(address.indexOf(",") + 1)), (letter) => letter.charCodeAt(0));
      return { url: script, text: withoutSources(new TextDecoder().decode(bytes)) };
    }
    const url = new URL(address, script);
    if (url.origin !== new URL(script).origin) return null;
    return { url: url.href, text: withoutSources((await load(url.href, "no-cache")).text) };
  } catch {
    return null;
  }
}

/** @param {string} map */
function withoutSources(map) {
  return JSON.stringify(JSON.parse(map), (key, value) => (key === "sourcesContent" ? undefined : value));
}
