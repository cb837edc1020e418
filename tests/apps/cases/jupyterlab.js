import {
  appears,
  click,
  CUT_AFTER,
  enter,
  failing,
  heldBack,
  invalid,
  press,
  reading,
  signedOut,
  type,
  valid,
} from "../bed/case.js";

const LAB = "/lab?reset";
const REFRESH = click('button "Refresh the file browser."');
const ENTER = press("Enter");
const CURRENT = "css=.jp-MainAreaWidget:not(.lm-mod-hidden)";
const item = (name) => `css=.jp-DirListing-item[title*="Name: ${name}"] .jp-DirListing-itemText`;
const menuItem = (command) => `css=.lm-Menu-item[data-command="${command}"]`;
const opening = (name) => [click(item(name)), ENTER, appears(`css=.lm-TabBar-tab.jp-mod-current[title*="${name}"]`)];

/** A chore with one new file, which the file browser shows. */
const withFile =
  (plan, ending = "txt", text = "First words") =>
  (app, id) => {
    const name = `${id}.${ending}`;
    app.write(name, text);
    const { steps = [], ...rest } = plan(app, name, id);
    return { open: LAB, steps: [REFRESH, ...steps], ...rest };
  };

const save = (submit, steps = []) =>
  withFile((app, name, id) => ({
    steps: [...opening(name), type(`${CURRENT} .cm-content`, `Edited ${id}`), ...steps],
    submit,
    write: new RegExp(`^PUT /api/contents/${name}`),
    stored: () => app.read(name).includes(id),
  }));
const saveByKey = save(press("Control+s"));
const saveByMenu = save(click(menuItem("docmanager:save")), [click('menuitem "File"')]);

const rename = (submit, nameOf = (id) => `renamed-${id}.txt`) =>
  withFile((app, name, id) => {
    app.write("taken.txt", "Mine");
    return {
      steps: [
        click(item(name), { button: "right" }),
        click(menuItem("filebrowser:rename")),
        type("css=.jp-DirListing-editor", nameOf(id)),
      ],
      submit,
      stored: () => app.read(name) === undefined,
    };
  });

const remove = withFile((app, name) => ({
  steps: [click(item(name), { button: "right" }), click(menuItem("filebrowser:delete"))],
  submit: click("css=.jp-Dialog-button.jp-mod-accept"),
  stored: () => app.read(name) === undefined,
}));

const duplicate = withFile((app, name, id) => ({
  steps: [click(item(name), { button: "right" })],
  submit: click(menuItem("filebrowser:duplicate")),
  stored: () => app.read(`${id}-Copy1.txt`) !== undefined,
}));

const removeByKey = withFile((app, name) => ({
  steps: [click(item(name)), press("Delete")],
  submit: click("css=.jp-Dialog-button.jp-mod-accept"),
  stored: () => app.read(name) === undefined,
}));

const newFile = (app) => {
  const before = app.list().length;
  return {
    open: LAB,
    steps: [click('menuitem "File"'), click('css=.lm-Menu-item[data-type="submenu"] >> nth=0')],
    submit: click(menuItem("fileeditor:create-new-markdown-file")),
    write: /^POST \/api\/contents\/?[? ]/,
    stored: () => app.list().length > before,
  };
};

const newFolder = (app) => {
  const before = app.list().length;
  return {
    open: LAB,
    submit: click('button "New Folder"'),
    stored: () => app.list().length > before,
  };
};

const NOTEBOOK = JSON.stringify({
  cells: [{ cell_type: "code", id: "first", metadata: {}, source: "", outputs: [], execution_count: null }],
  metadata: { kernelspec: { name: "python3", display_name: "Python 3", language: "python" } },
  nbformat: 4,
  nbformat_minor: 5,
});

const inNotebook = (plan) =>
  withFile(
    (app, name, id) => ({
      steps: [
        ...opening(name),
        appears(`${CURRENT} .jp-Notebook-ExecutionIndicator[data-status="idle"]`),
        type(`${CURRENT} .jp-Cell .cm-content`, `open("${id}.out", "w").close()`),
      ],
      ...plan(app, name, id),
    }),
    "ipynb",
    NOTEBOOK,
  );

const saveNotebook = inNotebook((app, name, id) => ({
  submit: click('button "Save and create checkpoint (Ctrl+S)"'),
  write: new RegExp(`^PUT /api/contents/${name}`),
  stored: () => app.read(name).includes(id),
}));

const runCell = inNotebook((app, _, id) => ({
  submit: press("Shift+Enter"),
  write: /^WS .*execute_request/s,
  stored: () => app.read(`${id}.out`) !== undefined,
}));

const saveAs = (nameOf) =>
  withFile((app, name, id) => ({
    steps: [...opening(name), press("Control+Shift+s")],
    submit: enter("css=.jp-Dialog input", nameOf(id)),
    stored: () => app.read(nameOf(id)) !== undefined,
  }));

export const cases = [
  valid("save a file by Control+S", saveByKey),
  valid("save a file from the menu", saveByMenu),
  valid(
    "save a file under another name",
    saveAs((id) => `copy-${id}.txt`),
  ),
  valid("rename a file by Enter", rename(ENTER)),
  valid("rename a file by blur", rename(click("css=#jp-MainLogo"))),
  valid("delete a file", remove),
  valid("duplicate a file", duplicate),
  valid("save a notebook", saveNotebook),
  valid("run a cell that writes a file", runCell),
  valid("delete a file by the Delete key", removeByKey),
  valid("make a file from the menu", newFile),
  valid("make a folder", newFolder),
  reading("refresh the list of files", () => ({ open: LAB, submit: REFRESH })),
  // Opening a file makes a checkpoint of it, which changes nothing of the user's.
  reading(
    "open a file",
    withFile((_, name) => ({ steps: [click(item(name))], submit: ENTER, write: /^PUT \/api\/contents/ })),
  ),
  reading("open a menu", () => ({ open: LAB, submit: click('menuitem "View"') })),
  invalid(
    "rename a file to a name that is taken",
    rename(ENTER, () => "taken.txt"),
  ),
  heldBack(
    "rename a file to a bad name",
    rename(ENTER, (id) => `${id}:b.txt`),
  ),
  invalid(
    "save a file in a folder that does not exist",
    saveAs((id) => `nowhere/${id}.txt`),
  ),
  failing("delete a file", 503, remove),
  failing("duplicate a file", CUT_AFTER, duplicate),
  failing("save a file by Control+S", 500, saveByKey),
  signedOut("rename a file by Enter", rename(ENTER)),
  signedOut("make a folder", newFolder),
];
