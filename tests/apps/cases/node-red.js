import {
  appears,
  click,
  CUT_AFTER,
  enter,
  failing,
  goes,
  heldBack,
  invalid,
  press,
  reading,
  signedOut,
  type,
  valid,
} from "../bed/case.js";

const DEPLOY = click("css=#red-ui-header-button-deploy");
const MENU = click("css=#red-ui-header-button-sidemenu");
const node = (name) => `css=g#${name} > rect.red-ui-flow-node`;

/** A flow whose button makes a file, with a function beside it. */
const flowOf = (app, id) => [
  { id: "main", type: "tab", label: "Main" },
  ...[
    {
      id: "tick",
      type: "inject",
      name: "Tick",
      props: [],
      repeat: "",
      crontab: "",
      once: false,
      x: 150,
      y: 80,
      wires: [["work"]],
    },
    {
      id: "work",
      type: "function",
      name: "Work",
      func: "msg.payload = 1;\nreturn msg;",
      outputs: 1,
      x: 330,
      y: 80,
      wires: [["keep"]],
    },
    {
      id: "keep",
      type: "file",
      name: "Keep",
      filename: app.path(id),
      filenameType: "str",
      overwriteFile: "true",
      x: 510,
      y: 80,
      wires: [[]],
    },
    { id: "note", type: "comment", name: "Note", info: "", x: 150, y: 180, wires: [] },
  ].map((one) => ({ ...one, z: "main" })),
];

/** A chore in the editor, on a flow that has just been deployed. */
const inEditor = (plan) => async (app, id) => {
  await app.api("/flows", flowOf(app, id));
  return { open: "/", ...plan(app, id) };
};

/** `change` has the `steps` of an edit, and a test of whether the deployed nodes show it. */
const deploy = (change, submit = DEPLOY, more = () => []) =>
  inEditor((app, id) => {
    const { steps, shows } = change(id);
    return { steps: [...steps, ...more(app, id)], submit, stored: async () => shows(await app.api("/flows")) };
  });

const editing = (name, ...steps) => [
  click(node(name)),
  press("Enter"),
  ...steps,
  click("css=#node-dialog-ok"),
  goes("css=#red-ui-editor-shade"),
];
const mentions = (id) => (nodes) => nodes.some(({ name, func }) => `${name} ${func}`.includes(id));

const renaming = (id) => ({ steps: editing("note", type("css=#node-input-name", id)), shows: mentions(id) });
const coding = (id) => ({
  steps: editing("work", type("css=#node-input-func-editor .monaco-editor", `return { payload: "${id}" };`)),
  shows: mentions(id),
});
const deleting = () => ({
  steps: [click(node("note")), press("Delete")],
  shows: (nodes) => !nodes.some(({ id }) => id === "note"),
});
const moving = () => ({
  steps: [click(node("note")), press("Shift+ArrowDown")],
  shows: (nodes) => nodes.some(({ id, y }) => id === "note" && y > 180),
});
const disabling = () => ({
  steps: editing("keep", click("css=.red-ui-tray-footer .red-ui-toggleButton")),
  shows: (nodes) => nodes.some(({ d }) => d),
});
const addingFlow = () => ({
  steps: [click("css=#red-ui-workspace .red-ui-tabs-add a:has(.fa-plus)")],
  shows: (nodes) => nodes.filter(({ type }) => type === "tab").length > 1,
});
const importing = (fields) => (id) => ({
  steps: [
    MENU,
    click("css=#menu-item-import"),
    type(
      "css=#red-ui-clipboard-dialog-import-text",
      JSON.stringify([{ id, name: id, x: 300, y: 260, wires: [], ...fields }]),
    ),
    click("css=#red-ui-clipboard-dialog-ok"),
    click("css=.red-ui-workspace-chart-background"),
  ],
  shows: mentions(id),
});
const UNSET_NODE = { type: "http in", url: "", method: "get" };

/** Somebody else deploys while the editor is open. */
const meanwhile = (flows) => (app, id) => [
  () => app.api("/flows", flows(app, id)),
  appears("css=.red-ui-notification"),
];
const ANOTHER_FLOW = meanwhile(() => [
  { id: "main", type: "tab", label: "Theirs" },
  { id: "note", z: "main", type: "comment", name: "Theirs", x: 150, y: 180 },
]);

const inject = (more = () => []) =>
  inEditor((app, id) => ({
    steps: more(app, id),
    submit: click("css=g#tick .red-ui-flow-node-button-button"),
    stored: () => app.exists(id),
  }));

const saveToLibrary = inEditor((app, id) => ({
  steps: [
    MENU,
    click("css=#menu-item-export"),
    click('css=#red-ui-clipboard-dialog-export-tabs a[href*="local"]'),
    type("css=#red-ui-clipboard-dialog-tab-library-name", `${id}.json`),
  ],
  submit: click("css=#red-ui-clipboard-dialog-export"),
  stored: () => app.exists(`lib/flows/${id}.json`),
}));

export const cases = [
  valid("deploy a renamed node", deploy(renaming)),
  valid("deploy a deletion by Control+D", deploy(deleting, press("Control+d"))),
  valid("deploy a moved node", deploy(moving)),
  valid("deploy a function's new code", deploy(coding)),
  valid("deploy a new flow", deploy(addingFlow)),
  valid("deploy an imported node", deploy(importing({ type: "comment" }))),
  valid(
    "deploy a node that is not set up, when asked again",
    deploy(importing(UNSET_NODE), click('button "Confirm deploy"'), () => [DEPLOY]),
  ),
  valid("deploy a disabled node", deploy(disabling)),
  valid("press a node's button", inject()),
  valid("save a flow to the library", saveToLibrary),
  heldBack("deploy a node that is not set up", deploy(importing(UNSET_NODE))),
  invalid("deploy over another's changes", deploy(deleting, DEPLOY, ANOTHER_FLOW)),
  invalid("press the button of a node that another has deleted", inject(ANOTHER_FLOW)),
  failing("deploy a deletion", 500, deploy(deleting)),
  failing("press a node's button", 503, inject()),
  failing("deploy a new flow", CUT_AFTER, deploy(addingFlow)),
  failing("save a flow to the library", 502, saveToLibrary),
  signedOut("deploy a moved node", deploy(moving)),
  signedOut("press a node's button", inject()),
  reading(
    "open the menu",
    inEditor(() => ({ submit: MENU })),
  ),
  reading(
    "search the palette",
    inEditor(() => ({ submit: enter("placeholder=filter nodes", "split") })),
  ),
  reading(
    "open the context data",
    inEditor(() => ({ steps: [press("Control+g")], submit: press("x") })),
  ),
];
