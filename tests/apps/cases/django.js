import {
  check,
  click,
  CUT_AFTER,
  CUT_BEFORE,
  enter,
  failing,
  fillAndSubmit,
  invalid,
  press,
  reading,
  select,
  signedOut,
  type,
  valid,
} from "../bed/case.js";
import { STRANGER } from "../bed/front.js";

const CUSTOMERS = "/admin/shop/customer/";
const SAVE = click('button "Save"');

async function seedCustomer(app, name) {
  const [[number]] = await app.sql(
    "insert into shop_customer (name, email, postcode, discount, active) values (?, 'old@example.test', '10115', 5, 1) returning id",
    name,
  );
  return number;
}

const typed = (values) => Object.entries(values).map(([label, text]) => type(`label=${label}`, text));
const byClick = (values) => ({ steps: typed(values), submit: SAVE });
const byEnter = ({ Postcode, ...rest }) => ({ steps: typed(rest), submit: enter("label=Postcode", Postcode) });
const byForm = (values) => ({ submit: fillAndSubmit(values) });
const toAddAnother = (values) => ({ steps: typed(values), submit: click('button "Save and add another"') });

const addCustomer = (how, changes) => (app, id) => ({
  open: `${CUSTOMERS}add/`,
  ...how({ Name: id, Email: `${id}@example.test`, Postcode: "20095", ...changes }),
  stored: () => app.has("shop_customer where name = ? and email != 'old@example.test'", id),
});

const addTwin = async (app, id) => {
  await seedCustomer(app, id);
  return addCustomer(byClick)(app, id);
};

const editCustomer =
  (submit, steps = []) =>
  async (app, id) => ({
    open: `${CUSTOMERS}${await seedCustomer(app, id)}/change/`,
    steps: [type("label=Postcode", "80331"), ...steps],
    submit,
    stored: () => app.has("shop_customer where name = ? and postcode = '80331'", id),
  });

const editInList = (discount) => async (app, id) => {
  await seedCustomer(app, id);
  return {
    open: `${CUSTOMERS}?q=${id}`,
    steps: [type("css=#id_form-0-discount", discount)],
    submit: SAVE,
    stored: () => app.has("shop_customer where name = ? and discount = ?", id, discount),
  };
};

const deactivate = (picked) => async (app, id) => {
  await seedCustomer(app, id);
  return {
    open: `${CUSTOMERS}?q=${id}`,
    steps: [check("css=.action-select", picked), select("label=Action", "Deactivate selected customers")],
    submit: click('button "Go"'),
    stored: () => app.has("shop_customer where name = ? and not active", id),
  };
};

const deleteCustomer = async (app, id) => ({
  open: `${CUSTOMERS}${await seedCustomer(app, id)}/delete/`,
  submit: click('button "Yes, I’m sure"'),
  stored: async () => !(await app.has("shop_customer where name = ?", id)),
});

const addGroupInGerman = (name) => (app, id) => ({
  open: "/de/admin/auth/group/add/",
  steps: [type('textbox "Name"', name ?? id)],
  submit: click('button "Sichern"'),
  stored: () => app.has("auth_group where name = ?", name ?? id),
});

const inList = (plan) => async (app, id) => {
  await seedCustomer(app, id);
  return { open: `${CUSTOMERS}?q=${id}`, ...plan(id) };
};

const deletePicked = async (app, id) => {
  await seedCustomer(app, id);
  return {
    open: `${CUSTOMERS}?q=${id}`,
    steps: [check("css=.action-select"), select("label=Action", "Delete selected customers"), click('button "Go"')],
    submit: click('button "Yes, I’m sure"'),
    write: /^POST .*post=yes/,
    stored: async () => !(await app.has("shop_customer where name = ?", id)),
  };
};

const addOrder = async (app, id) => {
  await seedCustomer(app, id);
  return {
    open: "/admin/shop/order/add/",
    steps: [select("css=#id_customer", id), type("label=Reference", id)],
    submit: SAVE,
    stored: () => app.has("shop_order where reference = ?", id),
  };
};

const onGroupInGerman = (page, plan) => async (app, id) => {
  const [[number]] = await app.sql("insert into auth_group (name) values (?) returning id", id);
  return {
    open: `/de/admin/auth/group/${number}/${page}/`,
    ...plan(id),
    stored: async () => !(await app.has("auth_group where name = ?", id)),
  };
};

export const cases = [
  valid("add a customer by a click", addCustomer(byClick)),
  valid("add a customer by Enter", addCustomer(byEnter)),
  valid("add a customer by form_fill", addCustomer(byForm)),
  valid("add a customer and get an empty form", addCustomer(toAddAnother)),
  valid("edit a customer", editCustomer(SAVE)),
  valid("edit a customer and stay on the form", editCustomer(click('button "Save and continue editing"'))),
  valid("edit a discount in the list", editInList("20")),
  valid("deactivate a customer from the list", deactivate(true)),
  valid("delete a customer", deleteCustomer),
  valid("add a group in German", addGroupInGerman()),
  valid(
    "rename a group in German",
    onGroupInGerman("change", (id) => ({ submit: enter('textbox "Name"', `Neu ${id}`) })),
  ),
  valid(
    "delete a group in German",
    onGroupInGerman("delete", () => ({ submit: click("css=#content input[type=submit]") })),
  ),
  valid("delete the picked customers", deletePicked),
  valid("add an order", addOrder),
  valid("edit a customer by Enter", editCustomer(press("Enter", "label=Postcode"))),
  invalid("add a customer with a bad address", addCustomer(byEnter, { Email: "nobody@nowhere" })),
  invalid("add a customer with a bad postcode by form_fill", addCustomer(byForm, { Postcode: "AB1" })),
  invalid("add a customer whose name is taken", addTwin),
  invalid("edit a customer against a rule of the whole form", editCustomer(SAVE, [check("label=Active", false)])),
  invalid("edit a discount in the list to too much", editInList("90")),
  invalid("deactivate with no customer picked", deactivate(false)),
  invalid("add a group with no name in German", addGroupInGerman("")),
  failing("add a customer", 500, addCustomer(byClick)),
  failing("delete a customer", 503, deleteCustomer),
  failing("edit a customer", CUT_AFTER, editCustomer(SAVE)),
  signedOut("add a customer by form_fill", addCustomer(byForm)),
  signedOut("edit a customer", editCustomer(SAVE)),
  reading(
    "search the customers",
    inList((id) => ({ open: CUSTOMERS, submit: enter("css=#searchbar", id) })),
  ),
  reading(
    "open a customer",
    inList((id) => ({ submit: click(`link "${id}"`) })),
  ),
  // This is a POST, and its answer asks whether to go on.
  reading(
    "ask to delete the picked customers",
    inList(() => ({
      steps: [check("css=.action-select"), select("label=Action", "Delete selected customers")],
      submit: click('button "Go"'),
      write: /^POST .*post=yes/,
    })),
  ),
];

const WRONG_ROWS = {
  4: { invalid: "a bad address", cells: { email: "nobody@nowhere" } },
  9: { invalid: "a bad postcode", cells: { postcode: "1234" } },
  12: { fault: 500 },
  15: { invalid: "no address", cells: { email: "" } },
  18: { invalid: "too much discount", cells: { discount: "75" } },
  21: { fault: 502 },
  24: { invalid: "a bad postcode", cells: { postcode: "SW1A 1AA" } },
  27: { fault: CUT_BEFORE },
  30: { fault: STRANGER },
  31: { fault: STRANGER },
  32: { fault: STRANGER },
  33: { fault: STRANGER },
  37: { invalid: "a negative discount", cells: { discount: "-5" } },
  41: { fault: 500 },
  42: { fault: 503 },
  46: { invalid: "a bad address", cells: { email: "two@@example.test" } },
  50: { fault: CUT_AFTER },
  53: { invalid: "no postcode", cells: { postcode: "" } },
  57: { fault: 500 },
  60: { invalid: "too much discount", cells: { discount: "51" } },
};

export const batch = (app, id) => ({
  open: `${CUSTOMERS}add/`,
  steps: [...typed({ Name: "{{key}}", Email: "{{email}}", Postcode: "{{postcode}}", Discount: "{{discount}}" }), SAVE],
  rows: Array.from({ length: 60 }, (_, at) => {
    const [key, wrong] = [`${id}-${101 + at}`, WRONG_ROWS[at + 1]];
    return {
      ...wrong,
      cells: { key, email: `${key}@example.test`, postcode: "20095", discount: "10", ...wrong?.cells },
    };
  }),
  write: app.writes,
  keys: async () => (await app.sql("select name from shop_customer")).flat(),
});
