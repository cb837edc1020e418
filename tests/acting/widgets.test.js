// Real widgets from npm, driven through MCP and checked by their own state.
import assert from "node:assert/strict";

import { refOf } from "../support/agent.js";
import { onEveryRoute } from "../support/routes.js";
import { openGrid, openWidget, react, styles } from "../support/widgets.js";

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

  scenario("React: a controlled input's state and the submitted value both match", async (context) => {
    const page = await openWidget(
      context,
      react(
        "",
        `const [name, set] = useState("old");
        const submit = (event) => (event.preventDefault(), (window.state = [name, new FormData(event.target).get("name")]));
        return <form onSubmit={submit}><input name="name" aria-label="Name" value={name} onChange={(event) => set(event.target.value)} /></form>;`,
      ),
    );
    await context.agent.do("type", { target: "label=Name", text: "Ada 李", submit: true });
    assert.deepEqual(await page.ask("state"), ["Ada 李", "Ada 李"]);
  });

  scenario("react-window: an option far down a virtualised select is found in one call", async (context) => {
    const page = await openWidget(
      context,
      react(
        `import { List } from "react-window";
        const Row = ({ index, style, choose }) => <div role="option" style={style} onClick={() => choose("Plot " + index)}>Plot {index}</div>;`,
        `const [[plot, open], set] = useState(["None", false]);
        state.plot = plot;
        return <div><div role="combobox" aria-label="Plot" aria-expanded={open} tabIndex={0} onClick={() => set([plot, true])}>{plot}</div>
          {open && <List role="listbox" style={{ height: 300 }} rowCount={500} rowHeight={25} rowComponent={Row} rowProps={{ choose: (plot) => set([plot, false]) }} />}</div>;`,
      ),
    );
    await context.agent.do("select", { target: "label=Plot", values: ["Plot 437"] });
    assert.equal(await page.ask("state.plot"), "Plot 437");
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
    const long = Array.from({ length: 600 }, (_, at) => `line(${at});`).join("\n");
    for (const append of [false, true])
      assert.doesNotMatch(
        await context.agent.do("type", { target: "css=.cm-content", text: long, append }),
        /changed it/,
      );
    assert.equal(await page.ask("read()[0]"), long + long);
  });

  scenario("CodeMirror 5 has a line, and its text is replaced, also while it is empty", async (context) => {
    const page = await openWidget(
      context,
      `import CodeMirror from "codemirror5"; window.editor = CodeMirror(document.getElementById("root"), { screenReaderLabel: "Query" });`,
      styles("codemirror5/lib/codemirror.css"),
    );
    assert.match(await context.agent.do("read_page"), /textbox "Query"/);
    for (const text of ["select (1,\n  2)", "select 3"]) {
      assert.match(await context.agent.do("type", { target: "label=Query", text }), /Typed into textbox "Query"\.\n/);
      assert.equal(await page.ask("editor.getValue()"), text);
    }
  });

  scenario("CodeMirror 5 is a field of its form, and its line numbers are no value", async (context) => {
    const page = await openWidget(
      context,
      `import CodeMirror from "codemirror5"; CodeMirror.fromTextArea(document.getElementById("query"), { lineNumbers: true });`,
      `${styles("codemirror5/lib/codemirror.css")}<form onsubmit="setTimeout(() => saw.push(query.value)); return false">
        <div><label for="query">Query *</label><div role="toolbar"><button type="button" aria-label="Create link">&nbsp;</button></div>
        <textarea id="query" name="query"></textarea></div><button>Save</button></form>`,
    );
    assert.equal((await context.agent.form("gate_check")).blockers[0].code, "required_empty");
    await context.agent.form("fill", { values: { Query: "select (1,\n  2)" }, allow_submit: true });
    assert.deepEqual(await page.saw(), ["select (1,\n  2)"]);
  });

  scenario("Monaco: replacing twice does not double, and code is not indented again", async (context) => {
    for (const editContext of [true, false]) {
      const page = await openWidget(
        context,
        `import * as monaco from "monaco-editor/editor/editor.api.js";
        window.editor = monaco.editor.create(document.getElementById("code"), { value: "old\\ntext", editContext: window.native });`,
        `<div id="code" style="width: 700px; height: 300px"></div><script>native = ${editContext}</script>`,
      );
      const code = 'if (a) {\n  say("hi", [1]);\n}\nend';
      const long = Array.from({ length: 80 }, (_, at) => `  line(${at});`).join("\n");
      for (const text of [code, code, long, "x"]) {
        assert.doesNotMatch(await context.agent.do("type", { target: 'textbox "Editor content"', text }), /changed it/);
        assert.equal(await page.ask("editor.getValue()"), text);
      }
      await context.agent.do("type", { target: "css=#code", text: "yz", append: true });
      assert.equal(await page.ask("editor.getValue()"), "xyz");
    }
  });

  scenario("Monaco: a long text scrolls by the wheel", async (context) => {
    const page = await openWidget(
      context,
      `import * as monaco from "monaco-editor/editor/editor.api.js";
      const value = Array.from({ length: 200 }, (_, at) => "step" + at).join("\\n");
      window.editor = monaco.editor.create(document.getElementById("code"), { value });`,
      `<div id="code" style="width: 700px; height: 300px"></div>`,
    );
    const scroll = (direction) => context.agent.do("scroll", { target: 'textbox "Editor content"', direction });
    assert.match(await scroll("down"), /Turned the wheel/);
    assert.ok(await page.ask("editor.getScrollTop() > 0"));
    await scroll("top");
    assert.equal(await page.ask("editor.getScrollTop()"), 0);
    assert.match(await scroll("up"), /Did not scroll/);
  });

  scenario("MUI date picker: by its calendar, and by typing", async (context) => {
    const page = await openWidget(
      context,
      react(
        `import dayjs from "dayjs"; import { DatePicker, TimePicker, LocalizationProvider } from "@mui/x-date-pickers";
        import { AdapterDayjs } from "@mui/x-date-pickers/AdapterDayjs";`,
        `return <LocalizationProvider dateAdapter={AdapterDayjs}>
          <DatePicker label="Start" defaultValue={dayjs("2030-06-01")} onChange={(day) => (state.day = day?.format("YYYY-MM-DD"))} />
          <TimePicker label="At" onChange={(time) => (state.time = time?.format("HH:mm"))} />
        </LocalizationProvider>;`,
      ),
    );
    const { agent } = context;
    const calendar = await agent.do("click", { target: refOf(page.reply, "Choose date") });
    await agent.do("click", { target: refOf(calendar, '"21" [') });
    assert.equal(await page.ask("state.day"), "2030-06-21");
    for (const [text, day] of [
      ["02/28/2031", "2031-02-28"],
      ["2032-11-05", "2032-11-05"],
    ]) {
      await agent.do("type", { target: "label=Start", text });
      assert.equal(await page.ask("state.day"), day);
    }
    await agent.do("type", { target: 'spinbutton "Year"', text: "2040" });
    assert.equal(await page.ask("state.day"), "2040-11-05");
    for (const text of ["", "17:05"])
      assert.doesNotMatch(await agent.do("type", { target: "label=At", text }), /changed it/);
    assert.equal(await page.ask("state.time"), "17:05");
  });

  scenario("ag-grid: sorting, editing a cell and selecting a row", async (context) => {
    const page = await openGrid(
      context,
      `{ columnDefs: [{ field: "tree" }, { field: "note", editable: true }], rowSelection: { mode: "multiRow" },
        rowData: ["Cedar", "Ash", "Birch"].map((tree) => ({ tree, note: "Note on " + tree })) }`,
    );
    const { agent } = context;
    const birch = refOf(page.reply, "Birch", "checkbox");
    assert.match(await agent.do("click", { target: 'columnheader "Tree"' }), /sorted=ascending/);
    assert.match(await agent.do("read_page"), /Ash[^]*Birch[^]*Cedar/);
    await agent.do("check", { target: birch });
    await agent.do("click", { target: "text=Note on Ash", count: 2 });
    await agent.do("type", { target: "css=.ag-cell input[type=text]", text: "Tall", submit: true });
    assert.deepEqual(await page.ask("[grid.getSelectedRows()[0].tree, grid.getDisplayedRowAtIndex(0).data]"), [
      "Birch",
      { tree: "Ash", note: "Tall" },
    ]);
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
