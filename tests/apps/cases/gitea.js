import {
  click,
  CUT_AFTER,
  CUT_BEFORE,
  enter,
  failing,
  fillAndSubmit,
  heldBack,
  invalid,
  press,
  reading,
  signedOut,
  type,
  valid,
} from "../bed/case.js";
import { STRANGER } from "../bed/front.js";

const REPO = "/casey/notes";
const API = `/repos${REPO}`;
const EDITOR = "css=#comment-form textarea.markdown-text-editor";
const CREATE = click('button "Create Issue"');

const titles = async (app) => (await app.api(`${API}/issues?state=all&limit=50`)).map(({ title }) => title);

const createIssue = (how) => (app, id) => ({
  open: `${REPO}/issues/new`,
  ...how(id),
  stored: async () => (await titles(app)).some((title) => title === id || !title.trim()),
});
const byClick = (id) => ({ steps: [type("placeholder=Title", id)], submit: CREATE });
const byForm = (id) => ({ submit: fillAndSubmit({ Title: id }) });

/** A chore on a new issue's page. `plan` can read the issue, or a part of it. */
const onIssue = (plan) => async (app, id) => {
  const { number } = await app.api(`${API}/issues`, { title: `About ${id}`, body: "- [ ] Water the plants" });
  return { open: `${REPO}/issues/${number}`, ...plan(id, (part = "") => app.api(`${API}/issues/${number}${part}`)) };
};

const comment = (submit) =>
  onIssue((id, read) => ({
    steps: [type(EDITOR, `Seen in ${id}`)],
    submit,
    stored: async () => (await read("/comments")).length > 0,
  }));
const COMMENT = click('button "Comment"');

const rename = onIssue((id, read) => ({
  steps: [click("css=#issue-title-edit-show"), type("css=#issue-title-editor input", `Renamed ${id}`)],
  submit: click("css=#issue-title-editor .primary.button"),
  stored: async () => (await read()).title === `Renamed ${id}`,
}));

const close = onIssue((_, read) => ({
  submit: click('button "Close Issue"'),
  stored: async () => (await read()).state === "closed",
}));

const tickTask = onIssue((_, read) => ({
  submit: click("css=.task-list-item input"),
  stored: async () => (await read()).body.includes("[x]"),
}));

const labelOnBlur = onIssue((_, read) => ({
  steps: [click('css=.issue-sidebar-combo[data-update-url*="labels"] .ui.dropdown'), click("text=urgent")],
  submit: click("css=#issue-title-display h1"),
  stored: async () => (await read()).labels.length > 0,
}));

const createRepository = (nameOf) => async (app, id) => {
  const count = async () => (await app.api("/user/repos?limit=50")).length;
  const before = await count();
  return {
    open: "/repo/create",
    steps: [type("css=#repo_name", nameOf(id))],
    submit: click('button "Create Repository"'),
    stored: async () => (await count()) > before,
  };
};

const createLabel = (app, id) => ({
  open: `${REPO}/labels`,
  steps: [
    click('button "New Label"'),
    type("css=#issue-label-edit-modal .label-name-input", id),
    type('css=#issue-label-edit-modal input[name="color"]', "#00aa55"),
    click("css=#issue-label-edit-modal .label-name-input"),
  ],
  submit: click('button "Save"'),
  stored: async () => (await app.api(`${API}/labels?limit=50`)).some(({ name }) => name === id),
});

const setWebsite = (scheme) => (app, id) => ({
  open: "/user/settings",
  steps: [type("label=Website", `${scheme}://${id}.example.test`)],
  submit: click('button "Update Profile"'),
  stored: async () => (await app.api("/user/settings")).website.includes(id),
});

const star = async (app, id) => {
  await app.api("/user/repos", { name: id });
  return {
    open: `/casey/${id}`,
    submit: click('button "Star"'),
    stored: async () => (await app.api(`/repos/casey/${id}`)).stars_count > 0,
  };
};

const deleteMilestone = async (app, id) => {
  const milestone = await app.api(`${API}/milestones`, { title: id });
  return {
    open: `${REPO}/milestones?q=${id}`,
    steps: [click("text=Delete")],
    submit: click("css=.modal.active .ok.button"),
    stored: async () => !(await app.api(`${API}/milestones/${milestone.id}`)),
  };
};

const react = onIssue((_, read) => ({
  steps: [click("css=.comment.first .comment-header .select-reaction")],
  submit: click('css=.comment.first .comment-header [data-reaction-content="heart"]'),
  stored: async () => (await read("/reactions"))?.length > 0,
}));

const setDueDate = onIssue((_, read) => ({
  steps: [type('css=input[name="deadline"]', "2031-05-04")],
  submit: click("css=.issue-due-form button"),
  stored: async () => (await read()).due_date,
}));

const deleteIssue = onIssue((_, read) => ({
  steps: [click('css=[data-modal="#sidebar-delete-issue"]')],
  submit: click("css=#sidebar-delete-issue .ok.button"),
  stored: async () => !(await read()),
}));

const inOwnRepository = (path, plan) => async (app, id) => {
  await app.api("/user/repos", { name: id, auto_init: true });
  return { open: `/casey/${id}${path}`, ...plan(id, (part = "") => app.api(`/repos/casey/${id}${part}`)) };
};

const unwatch = inOwnRepository("", (_, read) => ({
  submit: click('button "Unwatch"'),
  stored: async () => (await read()).watchers_count === 0,
}));

const createMilestone = inOwnRepository("/milestones/new", (id, read) => ({
  submit: enter('css=input[name="title"]', id),
  stored: async () => (await read("/milestones")).length > 0,
}));

const deleteRepository = inOwnRepository("/settings", (id, read) => ({
  steps: [click('css=[data-modal="#delete-repo-modal"]'), type('css=#delete-repo-modal input[name="repo_name"]', id)],
  submit: click("css=#delete-repo-modal .red.button"),
  stored: async () => !(await read()),
}));

export const cases = [
  valid("create an issue by a click", createIssue(byClick)),
  valid("create an issue by form_fill", createIssue(byForm)),
  valid("comment by Control+Enter", comment(press("Control+Enter", EDITOR))),
  valid("rename an issue", rename),
  valid("close an issue", close),
  valid("tick a task", tickTask),
  valid("label an issue by blur", labelOnBlur),
  valid(
    "create a repository",
    createRepository((id) => id),
  ),
  valid("create a label", createLabel),
  valid("set the profile's website", setWebsite("https")),
  valid("star a repository", star),
  valid("delete a milestone", deleteMilestone),
  valid("comment by a click", comment(COMMENT)),
  valid("react to an issue", react),
  valid("set an issue's due date", setDueDate),
  valid("delete an issue", deleteIssue),
  valid("stop watching a repository", unwatch),
  valid("create a milestone by Enter", createMilestone),
  valid("delete a repository", deleteRepository),
  heldBack(
    "create an issue with no title",
    createIssue(() => byClick("")),
  ),
  invalid(
    "create an issue with a blank title",
    createIssue(() => byClick("   ")),
  ),
  invalid(
    "create a repository whose name is taken",
    createRepository(() => "notes"),
  ),
  heldBack(
    "create a repository with no name",
    createRepository(() => ""),
  ),
  invalid("set the profile's website to a bad address", setWebsite("ftp")),
  failing("comment", 500, comment(COMMENT)),
  failing("label an issue by blur", 502, labelOnBlur),
  failing("rename an issue", CUT_BEFORE, rename),
  signedOut("comment", comment(COMMENT)),
  signedOut("tick a task", tickTask),
  reading(
    "search the issues",
    onIssue((id) => ({ open: `${REPO}/issues`, submit: enter('css=input[name="q"]', id) })),
  ),
  reading(
    "preview a comment",
    onIssue((id) => ({
      steps: [type(EDITOR, `**${id}**`)],
      submit: click('css=#comment-form [data-tab-for="markdown-previewer"]'),
    })),
  ),
  reading("open a file", () => ({ open: REPO, submit: click('css=#repo-files-table a[title="README.md"]') })),
];

const WRONG_ROWS = {
  3: { invalid: "a blank title", cells: { title: "" } },
  5: { fault: 500 },
  7: { fault: STRANGER },
  9: { fault: CUT_AFTER },
  11: { fault: 503 },
};

export const batch = (app, id) => ({
  open: `${REPO}/issues/new`,
  steps: [type("placeholder=Title", " {{title}}"), type("css=textarea.markdown-text-editor", "{{key}}"), CREATE],
  rows: Array.from({ length: 12 }, (_, at) => {
    const wrong = WRONG_ROWS[at + 1];
    return { ...wrong, cells: { key: `${id}-${101 + at}`, title: `Row ${at + 1}`, ...wrong?.cells } };
  }),
  write: app.writes,
  keys: async () => (await app.api(`${API}/issues?limit=50`)).map(({ body }) => body),
});
