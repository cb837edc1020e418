// Comboboxes, date pickers, listboxes, menus and the toolbar.
import { refOf } from "../../support/agent.js";
import { all, check, click, countIs, has, press, select, styleIs, textHas, valueIs } from "./entry.js";

const CHOSEN = "[role=option][aria-selected=true]";
const clickDay = (day) => ["click", (reply) => ({ target: refOf(reply, ` "${day}" [`) })];
const dayIs = (css, day) => `document.querySelector("${css}").value.includes("/${day}/")`;

/** @type {import("./entry.js").Entry[]} */
export const CHOICES = [
  ...["combobox/combobox-autocomplete-both", "combobox/combobox-autocomplete-list"].map((page) => ({
    page,
    shows: [/combobox "State"/],
    calls: [select('combobox "State"', "Virginia")],
    outcome: valueIs("#cb1-input", "Virginia"),
  })),
  {
    page: "combobox/combobox-autocomplete-none",
    shows: [/combobox "Search"/],
    calls: [select('combobox "Search"', "gas prices")],
    outcome: valueIs("#cb1-input", "gas prices"),
  },
  {
    page: "combobox/combobox-datepicker",
    shows: [/combobox "Date"/, /button "Choose Date"/],
    calls: [click('button "Choose Date"'), clickDay(17)],
    outcome: dayIs("#cb-textbox-1", 17),
  },
  {
    page: "combobox/combobox-select-only",
    shows: [/combobox "Favorite Fruit".* value="Choose a Fruit"/],
    calls: [select('combobox "Favorite Fruit"', "Guava")],
    outcome: textHas("#combo1", "Guava"),
  },
  {
    page: "combobox/grid-combo",
    shows: [/combobox "Fruits and vegetables"/],
    calls: [select('combobox "Fruits and vegetables"', "Carrot")],
    outcome: all(valueIs("#ex1-input", "Carrot"), has("#ex1-grid.hidden")),
  },
  {
    page: "dialog-modal/datepicker-dialog",
    shows: [/textbox "Date"/, /button "Choose Date"/],
    calls: [click('button "Choose Date"'), clickDay(17)],
    outcome: dayIs("#id-textbox-1", 17),
  },
  {
    page: "listbox/listbox-actions",
    shows: [/listbox "Bucket List/, /option ".*Learn archery/],
    calls: [select('listbox "Bucket List"', "Learn archery")],
    outcome: has("#ss_elem_list[aria-activedescendant=ss_elem_Archery]"),
  },
  {
    page: "listbox/listbox-actions",
    shows: [/button "delete".* on-hover/],
    calls: [["click", (reply) => ({ target: refOf(reply, "Climb Everest", 'button "delete"') })]],
    outcome: all(countIs("#ss_elem_Everest", 0), has("#ss_elem_IronMan"), has("#ss_elem_Archery")),
  },
  {
    page: "listbox/listbox-collapsible",
    shows: [/button "Choose an element: Neptunium"/],
    calls: [["select", (reply) => ({ target: refOf(reply, 'button "Choose an element'), values: ["Hassium"] })]],
    outcome: textHas("#exp_button", "Hassium"),
  },
  {
    page: "listbox/listbox-grouped",
    shows: [/listbox "Choose your animal/, /group "Water"/, /option "Eel"/],
    calls: [select('listbox "Choose your animal sidekick"', "Falcon")],
    outcome: textHas(CHOSEN, "Falcon"),
  },
  {
    page: "listbox/listbox-rearrangeable",
    shows: [/listbox "Important Features/, /button "Not Important".* disabled/],
    calls: [select('listbox "Important Features"', "Neighborhood walkability"), click('button "Not Important"')],
    outcome: has("#ss_unimp_list #ss_opt6"),
  },
  {
    page: "listbox/listbox-rearrangeable",
    shows: [/listbox "Available upgrades/],
    calls: [select('listbox "Available upgrades"', "Leather seats", "Food synthesizer"), click('button "Add"')],
    outcome: all(has("#ms_unimp_list #ms_opt1"), has("#ms_unimp_list #ms_opt8"), countIs("#ms_unimp_list li", 2)),
  },
  {
    page: "listbox/listbox-scrollable",
    shows: [/listbox "Transuranium elements/, /option "Neptunium"/],
    calls: [select('listbox "Transuranium elements"', "Oganesson")],
    outcome: textHas(CHOSEN, "Oganesson"),
  },
  {
    page: "menu-button/menu-button-actions",
    shows: [/button "Actions".* collapsed/],
    calls: [click('button "Actions"'), click('menuitem "Action 3"')],
    outcome: valueIs("#action_output", "Action 3"),
  },
  {
    page: "menu-button/menu-button-actions-active-descendant",
    shows: [/button "Actions".* collapsed/],
    calls: [click('button "Actions"'), click('menuitem "Action 4"')],
    outcome: valueIs("#action_output", "Action 4"),
  },
  {
    page: "menu-button/menu-button-links",
    shows: [/button "WAI-ARIA Quick Links".* collapsed/],
    calls: [click('button "WAI-ARIA Quick Links"'), click('menuitem "W3C Home Page"')],
    leavesFor: "www.w3.org/",
  },
  {
    page: "menubar/menubar-editor",
    shows: [/menubar "Text Formatting"/, /menuitem "Style\/Color".* collapsed/],
    calls: [click('menuitem "Style/Color"'), check('menuitemcheckbox "Italic"')],
    outcome: styleIs("#ex1 textarea", "fontStyle", "italic"),
  },
  {
    page: "menubar/menubar-navigation",
    shows: [/menuitem "Home".* current/, /menuitem "Admissions".* collapsed/],
    calls: [click('menuitem "Admissions"'), click('menuitem "Visit"')],
    outcome: has("#ex1 [href='#visit'][aria-current]"),
  },
  {
    page: "toolbar/toolbar",
    shows: [
      /toolbar "Text Formatting"/,
      /button "Bold"/,
      /radio "Text Align Left".* checked/,
      /button "Cut".* disabled/,
    ],
    calls: [check('button "Bold"'), check('radio "Text Align Right"')],
    outcome: all(styleIs("#textarea1", "fontWeight", "700"), styleIs("#textarea1", "textAlign", "right")),
  },
  {
    page: "toolbar/toolbar",
    shows: [/button "Font: Sans-serif".* collapsed/, /spinbutton "Font size in points".* value="14/],
    calls: [select('button "Font: Sans-serif"', "Monospace"), press('spinbutton "Font size in points"', "ArrowUp")],
    outcome: all(styleIs("#textarea1", "fontFamily", "monospace"), has(".spinbutton[aria-valuenow='15']")),
  },
];
