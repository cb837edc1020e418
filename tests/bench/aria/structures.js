// Feeds, grids, tables, tabs, trees and landmarks.
import { refOf } from "../../support/agent.js";
import { all, click, countIs, has, isShown, press, textHas, type, valueIs } from "./entry.js";

const LANDMARKS = [/^ *banner/m, /^ *navigation/m, /^ *main/m, /^ *complementary "/m, /^ *contentinfo/m];
const LANDMARK_PAGES = "HTML5 at banner complementary contentinfo general-principles main navigation resources";

/** @type {import("./entry.js").Entry[]} */
export const STRUCTURES = [
  { page: "breadcrumb/breadcrumb", shows: [/navigation "Breadcrumb"/, /link "Breadcrumb Example".* current/] },
  {
    page: "feed/feed",
    shows: [/iframe "Feed example"/, /article "/, /button "Bookmark"/],
    // The articles come one by one, and at first there is nothing to scroll.
    calls: [
      ["wait", { target: "css=[role=article][aria-posinset='5']" }],
      ["scroll", { target: 'iframe "Feed example"', direction: "bottom" }],
    ],
    outcome: "frames[0].scrollY > 0",
  },
  {
    page: "grid/data-grids",
    shows: [/grid "Transactions January 1 through January 6"/, /row "03-Jan-16 \| Debit \| Hot Coffee \| \$9.00/],
    calls: [click('button "Amount"')],
    outcome: textHas("#ex2-grid [aria-sort$=ending]", "Amount"),
  },
  {
    page: "grid/data-grids",
    shows: [/button "Groceries"/],
    calls: [click('button "Groceries"'), click('menuitem "Auto"')],
    outcome: textHas("#ex2-grid tr:nth-child(3) button", "Auto"),
  },
  {
    page: "grid/data-grids",
    shows: [/button "Hot Coffee"/],
    calls: [
      click('button "Hot Coffee"'),
      ["type", (reply) => ({ target: refOf(reply, "textbox"), text: "Tea", submit: true })],
    ],
    outcome: textHas("#ex2-grid tr:nth-child(4) .edit-text-button", "Tea"),
  },
  {
    page: "grid/data-grids",
    shows: [/grid "Transactions for January 1/],
    calls: [click('button "Hide Type and Category"')],
    outcome: `!${isShown("#ex3-grid th:nth-child(2)")}`,
  },
  {
    page: "grid/layout-grids",
    shows: [/grid "Related Documents"/, /button "Remove Recipient Name 1"/],
    calls: [type('textbox "Add Recipient"', "Casey", { submit: true }), click('button "Remove Recipient Name 1"')],
    outcome: all(textHas("#ex2-grid", "Casey"), countIs("#r1", 0), has("#r2")),
  },
  { page: "table/table", shows: [/table "Students"/, /row "First Name \| Last Name/, /row "Sara \| James \| Acme/] },
  {
    page: "table/sortable-table",
    shows: [/Last Name.* sorted=ascending/, /row "Fred \| Jackson/],
    calls: [click('button "Favorite Number"')],
    outcome: textHas(".sortable [aria-sort]", "Favorite Number"),
  },
  {
    page: "tabs/tabs-actions",
    shows: [/tab "Nurse shark".* selected/],
    calls: [click('button "Actions for Whale shark tab"'), click('menuitem "Close tab"')],
    outcome: all(countIs("#tab-3", 0), countIs("#ex1 [role=tab]", 3)),
  },
  ...["tabs/tabs-automatic", "tabs/tabs-manual"].map((page) => ({
    page,
    shows: [/tab "Maria Ahlefeldt".* selected/, /tabpanel "Maria Ahlefeldt"/],
    calls: [click('tab "Peter Müller"')],
    outcome: isShown("#tabpanel-4"),
  })),
  {
    page: "treegrid/treegrid-1",
    shows: [/treegrid "Inbox"/, /row "Treegrids are.* expanded/, /row "re: .* collapsed/],
    calls: [["press_key", (reply) => ({ target: refOf(reply, "They are great"), key: "ArrowRight" })]],
    outcome: has("#treegrid tbody tr:nth-child(3)[aria-expanded=true]"),
  },
  ...["treeview/treeview-1a", "treeview/treeview-1b"].map((page) => ({
    page,
    shows: [/tree "My Documents"/, /treeitem "Projects".* collapsed/],
    calls: [click('treeitem "Projects"'), click('treeitem "project-2.docx"')],
    outcome: valueIs("#last_action", "project-2.docx"),
  })),
  {
    page: "treeview/treeview-navigation",
    shows: [/treeitem "Home".* current/, /treeitem "About".* collapsed/],
    calls: [press('treeitem "About"', "ArrowRight"), click('treeitem "Overview"')],
    outcome: has("#ex1 [href='#overview'][aria-current]"),
  },
  ...LANDMARK_PAGES.split(" ").map((name) => ({ page: `landmarks/${name}`, shows: LANDMARKS })),
  { page: "landmarks/form", shows: [...LANDMARKS, /^ *form "/m] },
  { page: "landmarks/region", shows: [...LANDMARKS, /^ *region "Coding Techniques"/m] },
  { page: "landmarks/search", shows: [...LANDMARKS, /^ *search\b/m] },
];
