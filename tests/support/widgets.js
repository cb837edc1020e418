// Pages that run real widgets from npm.
import { buildSync } from "esbuild";

import { ROOT } from "./world.js";

const bundles = new Map();

/** Opens a page that runs `source`, which may import packages and use JSX. It keeps its state in `window.state`. */
export async function openWidget({ site, open }, source, html = "") {
  if (!bundles.has(source)) {
    const stdin = { contents: source, resolveDir: ROOT, loader: "jsx" };
    const options = {
      bundle: true,
      write: false,
      minify: true,
      jsx: "automatic",
      outdir: "out",
      loader: { ".ttf": "dataurl" },
    };
    const [script, style] = buildSync({ stdin, ...options }).outputFiles;
    bundles.set(source, { script: script.text, style: style?.text ?? "" });
  }
  const script = site.route((_, response) =>
    response.writeHead(200, { "content-type": "text/javascript; charset=utf-8" }).end(bundles.get(source).script),
  );
  return open(
    `<style>${bundles.get(source).style}</style>${html}<div id="root" style="width: 400px"></div><script>window.state = {}</script><script src="${script.path}"></script>`,
  );
}

export const react = (
  imports,
  body,
) => `import { useState } from "react"; import { createRoot } from "react-dom/client"; ${imports}
  const TREES = ["Ash", "Birch", "Cedar", "Cedar of Lebanon", "Douglas fir"];
  function App() { ${body} }
  createRoot(document.getElementById("root")).render(<App />);`;
export const styles = (file) => `<link rel="stylesheet" href="/node_modules/${file}">`;

/** Opens an ag-grid. `options` is the source of its options. */
export const openGrid = (context, options) =>
  openWidget(
    context,
    `import { AllCommunityModule, createGrid, ModuleRegistry } from "ag-grid-community";
    ModuleRegistry.registerModules([AllCommunityModule]);
    window.makeGrid = (options) => (window.grid = createGrid(document.getElementById("grid"), options));`,
    `<div id="grid" style="width: 900px; height: 400px"></div><script>onload = () => makeGrid(${options})</script>`,
  );
