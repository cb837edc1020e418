import { until } from "../../support/world.js";
import {
  click,
  CUT_AFTER,
  CUT_BEFORE,
  enter,
  failing,
  fillAndSubmit,
  heldBack,
  hover,
  press,
  reading,
  signedOut,
  type,
  valid,
} from "../bed/case.js";

const HOME = "/accounts";
const BUDGET = click('link "Budget"');
const CREATE = click('button "Create"');
const ADD = click("test_id=add-button");

/** Waits until a step's own write has reached the server, so that it is not taken for the last call's. */
const synced = (app, wanted) => () => until(() => app.find(wanted), "the sync of a step");
const named = (name) => ({ value: `S:${name}` });

const ACCOUNT_FORM = [click('button "Add account" >> nth=0'), click('button "Create a local account"')];

const addAccount =
  (how, before = () => []) =>
  (app, id) => {
    let known;
    const count = () => app.count({ table: "accounts", column: "name", ...named(id) });
    const { steps = [], submit } = how(id);
    return {
      open: HOME,
      steps: [...before(app, id), async () => (known = await count()), ...ACCOUNT_FORM, ...steps],
      submit,
      stored: async () => (await count()) > known,
    };
  };
const byClick = (name) => ({ steps: [type("label=Name", name)], submit: CREATE });
const byEnter = (name) => ({ submit: enter("label=Name", name) });
const byForm = (name) => ({ submit: fillAndSubmit({ Name: name, Balance: "0" }) });
const withBadBalance = (name) => ({
  steps: [type("label=Name", name), type("label=Balance", "plenty")],
  submit: CREATE,
});

const newAccount = (app, name) => [
  ...ACCOUNT_FORM,
  enter("label=Name", name),
  synced(app, { table: "accounts", ...named(name) }),
];

const cell = (row, name) => `css=[data-testid=${row}] [data-testid=${name}]`;
const writing = (row, name, text) => [click(cell(row, name)), type(`${cell(row, name)} input`, text)];

const ALL_ACCOUNTS = click('css=a[href="/accounts"]');

/** A chore in a new account, which is shown. */
const inAccount = (plan) => (app, id) => {
  const { steps = [], ...rest } = plan(app, id);
  return { open: HOME, steps: [...newAccount(app, `Bank ${id}`), ...steps], ...rest };
};

const drafting = (id) => [
  click('button "Add New"'),
  ...writing("new-transaction", "notes", id),
  ...writing("new-transaction", "debit", "12.50"),
];

const addTransaction = inAccount((app, id) => ({
  steps: drafting(id),
  submit: ADD,
  stored: () => app.find(named(id)),
}));

const addWithoutAccount = inAccount((app, id) => ({
  steps: [ALL_ACCOUNTS, ...drafting(id)],
  submit: ADD,
  stored: () => app.find(named(id)),
}));

/** A chore on a new transaction. `change` has the column and the value that it is to get. */
const onTransaction = (plan) =>
  inAccount((app, id) => {
    const { steps = [], submit, change } = plan(id);
    const stored = async () => app.find({ row: (await app.find(named(id))).row, ...change });
    return {
      steps: [...drafting(id), ADD, click("test_id=cancel-button"), synced(app, named(id)), ...steps],
      submit,
      stored,
    };
  });

const editNotes = onTransaction((id) => ({
  steps: writing("table", "notes", `Paid ${id}`),
  submit: click("placeholder=Search"),
  change: named(`Paid ${id}`),
}));

const clear = onTransaction(() => ({
  submit: click(`${cell("table", "cleared")} [data-testid=cell-button]`),
  change: { column: "cleared", value: "N:1" },
}));

const renameAccount = inAccount((app, id) => ({
  steps: [hover("test_id=account-name"), click('button "Edit account name"')],
  submit: enter(`css=input[value="Bank ${id}"]`, `Savings ${id}`),
  stored: async () => {
    const { row } = await app.find(named(`Bank ${id}`));
    return app.find({ row, ...named(`Savings ${id}`) });
  },
}));

const setBudget = (submit) => (app, id) => {
  const amount = 1 + (parseInt(id.slice(1), 16) % 1_000_000);
  const field = "css=[data-testid=budget]";
  return {
    open: HOME,
    steps: [BUDGET, click(`${field} >> nth=0`), type(`${field} input`, String(amount))],
    submit,
    stored: () => app.find({ table: "zero_budgets", value: `N:${amount * 100}` }),
  };
};
const ENTER = press("Enter");

const addGroup = (app, id) => ({
  open: HOME,
  steps: [BUDGET, click('button "Add group"')],
  submit: enter("placeholder=New group name", id),
  stored: () => app.find({ table: "category_groups", ...named(id) }),
});

export const cases = [
  valid("add an account by a click", addAccount(byClick)),
  valid("add an account by Enter", addAccount(byEnter)),
  valid("add an account by form_fill", addAccount(byForm)),
  valid("rename an account", renameAccount),
  valid("add a transaction by a click", addTransaction),
  valid("edit a transaction by blur", editNotes),
  valid("mark a transaction as cleared", clear),
  valid("budget an amount by Enter", setBudget(ENTER)),
  valid("budget an amount by Tab", setBudget(press("Tab"))),
  valid("add a group of categories", addGroup),
  reading("show the next month", () => ({ open: HOME, steps: [BUDGET], submit: click('button "Next month"') })),
  reading("search the transactions", (_, id) => ({
    open: HOME,
    steps: [ALL_ACCOUNTS],
    submit: enter("placeholder=Search", id),
  })),
  reading("open the schedules", () => ({ open: HOME, submit: click('link "Schedules"') })),
  heldBack("add an account whose name is taken", addAccount(byClick, newAccount)),
  heldBack("add an account with a bad balance", addAccount(withBadBalance)),
  heldBack("add a transaction with no account", addWithoutAccount),
  failing("budget an amount", 500, setBudget(ENTER)),
  failing("add an account", 503, addAccount(byClick)),
  failing("add a group of categories", CUT_BEFORE, addGroup),
  failing("budget an amount", CUT_AFTER, setBudget(ENTER)),
  signedOut("budget an amount", setBudget(ENTER)),
];
