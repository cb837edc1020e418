// Roles and names, against the browser's own accessibility tree, on pages that nobody here wrote.
import assert from "node:assert/strict";

import { onEveryRoute } from "../support/routes.js";
import { govuk, sbAdmin, signInToDjango } from "../support/third-party.js";
import { openGrid, openWidget, react, styles } from "../support/widgets.js";

const ROLES = new Set(
  "button link checkbox radio switch textbox searchbox combobox listbox spinbutton slider tab menuitem menuitemcheckbox menuitemradio option treeitem".split(
    " ",
  ),
);
/** The browser's own words for roles that ARIA does not have. */
const ALIASES = {
  DisclosureTriangle: "button",
  Date: "textbox",
  DateTime: "textbox",
  InputTime: "textbox",
  ColorWell: "textbox",
};

/** Whether a person could find the element. Skip links, and the parts of the browser's own controls, do not count. */
function isFindable() {
  const boxes = [this, ...(this.labels ?? []), ...this.children].map((element) => element.getBoundingClientRect());
  const drawn = boxes.some(
    (box) =>
      box.width > 1 && box.height > 1 && box.right + globalThis.scrollX > 0 && box.bottom + globalThis.scrollY > 0,
  );
  return drawn && !this.parentElement?.closest("select") && !this.getRootNode().host?.matches("input, video, audio");
}

const entry = (role, name) =>
  `${role} ${name
    .replace(/[\ue000-\uf8ff]/g, "")
    .replace(/\s+/g, " ")
    .trim()
    .slice(0, 200)}`;

async function browsersView(send) {
  const { nodes } = await send("Accessibility.getFullAXTree");
  const controls = nodes.filter((node) => !node.ignored && ROLES.has(ALIASES[node.role?.value] ?? node.role?.value));
  const entries = controls.map(async ({ role, name, backendDOMNodeId }) => {
    const { objectId } = (await send("DOM.resolveNode", { backendNodeId: backendDOMNodeId })).object;
    const { result } = await send("Runtime.callFunctionOn", { objectId, functionDeclaration: `${isFindable}` });
    return result.value ? entry(ALIASES[role.value] ?? role.value, name?.value ?? "") : [];
  });
  return (await Promise.all(entries)).flat();
}

async function agentsView(agent) {
  const reply = await agent.do("read_page", { filter: "all" });
  const lines = [...reply.matchAll(/^ *(\w+)(?: ("(?:[^"\\]|\\.)*"))? \[e\d+\]/gm)];
  return {
    url: /^tab .* (\S+) observation/.exec(reply)[1],
    ours: lines.map(([, role, name = '""']) => entry(role, JSON.parse(name))),
  };
}

const MUI = react(
  `import * as M from "@mui/material";`,
  `return <>
    <M.Tabs value={0}><M.Tab label="One" /><M.Tab label="Two" /></M.Tabs><M.Pagination count={9} /><M.Rating value={2} /><M.Slider aria-label="Volume" />
    <M.TextField label="Name" required /><M.TextField multiline label="Note" /><M.Chip label="Oak" onDelete={() => {}} />
    <M.Autocomplete multiple options={TREES} defaultValue={["Ash"]} renderInput={(props) => <M.TextField {...props} label="Trees" />} />
    <M.TextField select label="Kind" value="Ash"><M.MenuItem value="Ash">Ash</M.MenuItem></M.TextField>
    <M.FormControlLabel label="Tall" control={<M.Switch />} /><M.FormControlLabel label="Old" control={<M.Checkbox />} />
    <M.Accordion><M.AccordionSummary>More</M.AccordionSummary></M.Accordion><M.Alert onClose={() => {}}>Saved</M.Alert>
    <M.TablePagination component="div" count={99} page={1} rowsPerPage={10} onPageChange={() => {}} />
    <M.MenuList><M.MenuItem>Cut</M.MenuItem><M.MenuItem>Copy</M.MenuItem></M.MenuList></>;`,
);

onEveryRoute(
  "the accessibility tree",
  (scenario) => {
    scenario("98% of the roles and names of controls agree with it", async (context) => {
      const { agent, site, inspect, t } = context;
      const django = await signInToDjango(context);
      const urls = [
        ...["", "auth/user/", "auth/user/1/change/", "auth/group/add/"].map((path) => django.url + path),
        ...["index", "tables", "register", "buttons", "cards"].map((name) => sbAdmin(site, name)),
        govuk(site, ["checkboxes", "radios", "select", "date-input", "file-upload", "password-input"]),
        govuk(site, [
          "accordion",
          "details",
          "pagination",
          "summary-list",
          "task-list",
          "breadcrumbs",
          "footer",
          "button",
        ]),
      ];
      const pages = [
        ...urls.map((url) => () => agent.do("navigate", { url })),
        () => openWidget(context, MUI),
        () =>
          openWidget(
            context,
            `import Quill from "quill"; new Quill("#root", { theme: "snow" })`,
            styles("quill/dist/quill.snow.css"),
          ),
        () =>
          openGrid(
            context,
            `{ columnDefs: [{ field: "n", filter: true, floatingFilter: true }], rowSelection: { mode: "multiRow" }, pagination: true, rowData: [{ n: 1 }, { n: 2 }] }`,
          ),
      ];
      let [total, misses] = [0, []];
      for (const show of pages) {
        await show();
        const { url, ours } = await agentsView(agent);
        const theirs = await (await inspect()).within(url, browsersView);
        assert.ok(theirs.length > 3, `${url} has no controls`);
        total += theirs.length;
        for (const control of theirs) {
          if (ours.includes(control)) ours.splice(ours.indexOf(control), 1);
          else misses.push(`${control} at ${url}`);
        }
      }
      t.diagnostic(`${total - misses.length} of ${total} controls agree, on ${pages.length} pages`);
      if (process.env.PILLION_TEST_VERBOSE) t.diagnostic(misses.join("\n"));
      assert.ok(misses.length <= total * 0.02, `${misses.length} of ${total} differ:\n${misses.join("\n")}`);
    });
  },
  // One script reads the page on every route.
  { only: "slot", inspectable: true, env: { PILLION_MAX_REPLY_CHARS: "1000000" } },
);
