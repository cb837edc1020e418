// Real widgets from npm, driven through MCP and checked by their own state.
import assert from "node:assert/strict";

import { buildSync } from "esbuild";

import { onEveryRoute } from "./support/routes.js";
import { ROOT } from "./support/world.js";

const bundles = new Map();

/** Opens a page that runs `source`, which may import packages and use JSX. It keeps its state in `window.state`. */
async function openWidget({ site, open }, source, html = "") {
  if (!bundles.has(source)) {
    const stdin = { contents: source, resolveDir: ROOT, loader: "jsx" };
    bundles.set(
      source,
      buildSync({ stdin, bundle: true, write: false, minify: true, jsx: "automatic" }).outputFiles[0].text,
    );
  }
  const script = site.route((_, response) =>
    response.writeHead(200, { "content-type": "text/javascript; charset=utf-8" }).end(bundles.get(source)),
  );
  return open(
    `${html}<div id="root" style="width: 400px"></div><script>window.state = {}</script><script src="${script.path}"></script>`,
  );
}

const react = (
  imports,
  body,
) => `import { useState } from "react"; import { createRoot } from "react-dom/client"; ${imports}
  const TREES = ["Ash", "Birch", "Cedar", "Cedar of Lebanon", "Douglas fir"];
  function App() { ${body} }
  createRoot(document.getElementById("root")).render(<App />);`;
const styles = (file) => `<link rel="stylesheet" href="/node_modules/${file}">`;

onEveryRoute("real widgets", (scenario) => {
  scenario("react-select: single, multiple and late-loading", async (context) => {
    const page = await openWidget(
      context,
      react(
        `import Select from "react-select"; import Async from "react-select/async";`,
        `const options = TREES.map((label) => ({ label, value: label }));
      const load = (text) => new Promise((done) => setTimeout(done, 400, options.filter(({ label }) => label.includes(text))));
      return <>
        <Select aria-label="One" options={options} onChange={(option) => (state.one = option.value)} />
        <Select aria-label="Many" isMulti options={options} onChange={(all) => (state.many = all.map(({ value }) => value))} />
        <Async aria-label="Late" loadOptions={load} onChange={(option) => (state.late = option.value)} />
      </>;`,
      ),
    );
    const { agent } = context;
    await agent.do("select", { target: "label=One", values: ["Cedar"] });
    await agent.do("select", { target: "label=Many", values: ["Ash", "Douglas fir"] });
    await agent.do("select", { target: "label=Late", values: ["Birch"] });
    await agent.fails("TARGET_NOT_FOUND", "select", { target: "label=One", values: ["Elm"] });
    assert.deepEqual(await page.ask("state"), { one: "Cedar", many: ["Ash", "Douglas fir"], late: "Birch" });
  });

  scenario("MUI: text field, Autocomplete, Select and Switch", async (context) => {
    const page = await openWidget(
      context,
      react(
        `import { Autocomplete, FormControlLabel, MenuItem, Switch, TextField } from "@mui/material";`,
        `const [values, set] = useState({ name: "", found: null, kind: "", on: false });
      window.state = values;
      const change = (key, value) => set((old) => ({ ...old, [key]: value }));
      return <>
        <TextField label="Name" value={values.name} onChange={(event) => change("name", event.target.value)} />
        <Autocomplete options={TREES} value={values.found} onChange={(_, value) => change("found", value)} renderInput={(props) => <TextField {...props} label="Find" />} />
        <TextField select fullWidth label="Kind" value={values.kind} onChange={(event) => change("kind", event.target.value)}>
          {TREES.map((tree) => <MenuItem key={tree} value={tree}>{tree}</MenuItem>)}
        </TextField>
        <FormControlLabel label="Evergreen" control={<Switch checked={values.on} onChange={(_, on) => change("on", on)} />} />
      </>;`,
      ),
    );
    const { agent } = context;
    await agent.do("type", { target: "label=Name", text: "Old grove" });
    await agent.do("select", { target: "label=Find", values: ["Cedar"] });
    await agent.do("select", { target: "label=Kind", values: ["Birch"] });
    await agent.do("check", { target: "label=Evergreen" });
    assert.deepEqual(await page.ask("state"), { name: "Old grove", found: "Cedar", kind: "Birch", on: true });
  });

  scenario("Headless UI: Listbox", async (context) => {
    const page = await openWidget(
      context,
      react(
        `import { Listbox, ListboxButton, ListboxOption, ListboxOptions } from "@headlessui/react";`,
        `const [tree, set] = useState("Ash");
      state.tree = tree;
      return <Listbox value={tree} onChange={set}><ListboxButton>{tree}</ListboxButton>
        <ListboxOptions anchor="bottom">{TREES.map((name) => <ListboxOption key={name} value={name}>{name}</ListboxOption>)}</ListboxOptions></Listbox>;`,
      ),
    );
    await context.agent.do("select", { target: 'button "Ash"', values: ["Cedar"] });
    assert.deepEqual(await page.ask("state"), { tree: "Cedar" });
  });

  scenario("Select2 and flatpickr", async (context) => {
    const page = await openWidget(
      context,
      `import $ from "jquery"; import select2 from "select2"; import flatpickr from "flatpickr";
      select2(window, $);
      $("#tree").select2().on("change", ({ target }) => (state.tree = target.value));
      flatpickr("#day", { defaultDate: "2030-06-01", onChange: (_, text) => (state.day = text) });`,
      `${styles("select2/dist/css/select2.css")}${styles("flatpickr/dist/flatpickr.css")}
      <p><label for="tree">Tree</label><select id="tree" style="width: 200px"><option>Ash<option>Birch<option>Cedar</select><p><label>Day <input id="day"></label>`,
    );
    const { agent } = context;
    await agent.do("select", { target: 'combobox "Ash"', values: ["Birch"] });
    assert.equal(await page.ask("state.tree"), "Birch");
    await agent.do("select", { target: "label=Tree", values: ["Cedar"] });
    await agent.fails("NOT_ACTIONABLE", "type", { target: "label=Day", text: "2030-06-21" });
    await agent.do("click", { target: "label=Day" });
    await agent.do("click", { target: "label=June 21, 2030" });
    assert.deepEqual(await page.ask("state"), { tree: "Cedar", day: "2030-06-21" });
  });

  scenario("CodeMirror and Quill: replacing twice does not double", async (context) => {
    const page = await openWidget(
      context,
      `import { basicSetup, EditorView } from "codemirror"; import Quill from "quill";
      const code = new EditorView({ doc: "old", extensions: [basicSetup], parent: document.getElementById("root") });
      const prose = new Quill("#prose");
      window.read = () => [code.state.doc.toString(), prose.getText()];`,
      `${styles("quill/dist/quill.core.css")}<div id="prose"><p>old</p></div>`,
    );
    const [code, prose] = ['if (a) {\n  say("hi");\n}', "First line\nSecond line"];
    for (const _ of [1, 2]) {
      await context.agent.do("type", { target: "css=.cm-content", text: code });
      await context.agent.do("type", { target: "css=.ql-editor", text: prose });
    }
    assert.deepEqual(await page.ask("read()"), [code, `${prose}\n`]);
  });

  scenario("SortableJS, with native and with pointer dragging", async (context) => {
    for (const fallback of [false, true]) {
      const page = await openWidget(
        context,
        `import Sortable from "sortablejs"; Sortable.create(trees, { forceFallback: ${fallback} });`,
        `<ul id="trees" style="line-height: 40px"><li>Ash<li>Birch<li>Cedar</ul>`,
      );
      await context.agent.do("drag", { target: "text=Ash", to: "text=Cedar" });
      assert.deepEqual(await page.ask("[...trees.children].map((item) => item.textContent)"), [
        "Birch",
        "Cedar",
        "Ash",
      ]);
    }
  });

  scenario("Shoelace: input, select, checkbox and button", async (context) => {
    const imports = ["input", "select", "option", "checkbox", "button"].map(
      (name) => `import "@shoelace-style/shoelace/dist/components/${name}/${name}.js";`,
    );
    const page = await openWidget(
      context,
      imports.join(""),
      `${styles("@shoelace-style/shoelace/dist/themes/light.css")}
      <form onsubmit="state = Object.fromEntries(new FormData(this)); return false"><sl-input name="name" label="Name"></sl-input>
      <sl-select name="tree" label="Tree"><sl-option value="ash">Ash</sl-option><sl-option value="birch">Birch</sl-option></sl-select>
      <sl-checkbox name="tall">Tall</sl-checkbox><sl-button type="submit">Plant</sl-button></form>`,
    );
    const { agent } = context;
    await agent.do("type", { target: 'textbox "Name"', text: "Grove" });
    await agent.do("select", { target: 'combobox "Tree"', values: ["Birch"] });
    await agent.do("check", { target: 'checkbox "Tall"' });
    await agent.do("click", { target: 'button "Plant"' });
    assert.deepEqual(await page.ask("state"), { name: "Grove", tree: "birch", tall: "on" });
  });
});
