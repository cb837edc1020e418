// Buttons, toggles, links, sliders, and what opens and closes.
import { refOf } from "../../support/agent.js";
import { all, check, click, countIs, has, isShown, press, textHas, type, valueIs } from "./entry.js";

/** @type {import("./entry.js").Entry[]} */
export const CONTROLS = [
  {
    page: "accordion/accordion",
    shows: [
      /button "Personal Information".* expanded/,
      /button "Billing Address".* collapsed/,
      /textbox "Name.* required/,
    ],
    calls: [click('button "Billing Address"'), type('textbox "Address 1"', "4 Elm Row")],
    outcome: valueIs("#b-add1", "4 Elm Row"),
  },
  {
    page: "alert/alert",
    shows: [/button "Trigger Alert"/],
    calls: [click('button "Trigger Alert"')],
    outcome: textHas("#example", "Hello"),
  },
  {
    page: "alertdialog/alertdialog",
    shows: [/textbox "Notes".* value=/, /button "Discard"/],
    calls: [click('button "Discard"'), click('button "Yes"')],
    outcome: valueIs("#notes", ""),
  },
  ...["button/button", "button/button_idl"].map((page) => ({
    page,
    shows: [/button "Print Page"/, /button "Mute"/],
    calls: [check('button "Mute"')],
    outcome: has("#toggle[aria-pressed=true]"),
  })),
  // The carousel turns to its second slide as it loads.
  {
    page: "carousel/carousel-1-prev-next",
    shows: [/button "Next Slide"/, /group "\d of 6"/],
    calls: [click('button "Previous Slide"')],
    outcome: has(".carousel-item.active:first-child"),
  },
  {
    page: "carousel/carousel-2-tablist",
    shows: [/tab "Slide \d".* selected/, /tabpanel "\d of 6"/],
    calls: [click('tab "Slide 5"')],
    outcome: has("#carousel-item-5.active"),
  },
  {
    page: "checkbox/checkbox",
    shows: [/checkbox "Lettuce".* unchecked/, /checkbox "Tomato".* checked/],
    calls: [check('checkbox "Mustard"'), check('checkbox "Tomato"', false)],
    outcome: all(textHas("#ex1 [aria-checked=true]", "Mustard"), countIs("#ex1 [aria-checked=true]", 1)),
  },
  {
    page: "checkbox/checkbox-mixed",
    shows: [/checkbox "All condiments".* mixed/],
    calls: [check('checkbox "All condiments"', false)],
    outcome: countIs("#ex1 :checked", 0),
  },
  {
    page: "dialog-modal/dialog",
    shows: [/button "Add Delivery Address"/],
    calls: [click('button "Add Delivery Address"'), type('textbox "Street"', "4 Elm Row"), click('button "Add"')],
    outcome: all(valueIs("#dialog1 input", "4 Elm Row"), isShown("#dialog3")),
  },
  {
    page: "disclosure/disclosure-card",
    shows: [/button "Folk Futures.* collapsed/],
    calls: [
      ["click", (reply) => ({ target: refOf(reply, 'button "Folk Futures') })],
      ["read_page", { filter: "interactive" }],
      ["check", (reply) => ({ target: refOf(reply, 'button "Folk Futures', "checkbox ") })],
    ],
    outcome: has("#details-folk-futures :checked"),
  },
  {
    page: "disclosure/disclosure-faq",
    shows: [/button "Is there free parking.* collapsed/],
    calls: [["click", (reply) => ({ target: refOf(reply, 'button "Is there free') })]],
    outcome: isShown("#faq3_desc"),
  },
  {
    page: "disclosure/disclosure-image-description",
    shows: [/img "Charles Minard/, /button "Data Table.* collapsed/],
    calls: [["click", (reply) => ({ target: refOf(reply, 'button "Data Table') })]],
    outcome: isShown("#id_long_desc"),
  },
  {
    page: "disclosure/disclosure-navigation",
    shows: [/button "Admissions".* collapsed/],
    calls: [click('button "Admissions"'), click('link "Tuition"')],
    outcome: textHas("#exTest [aria-current]", "Tuition"),
  },
  {
    page: "disclosure/disclosure-navigation-hybrid",
    shows: [/link "Admissions"/, /button "More Admissions pages".* collapsed/],
    calls: [click('button "More Admissions pages"'), click('link "Tuition"')],
    outcome: textHas("#exTest [aria-current]", "Tuition"),
  },
  {
    page: "link/link",
    shows: [/link "W3C website"/, /link "W3C Website"/],
    calls: [["click", (reply) => ({ target: refOf(reply, 'link "W3C Website"') })]],
    leavesFor: "www.w3.org/",
  },
  {
    page: "meter/meter",
    shows: [/meter "Central Processing.* value="\d/],
    calls: [click('button "Pause Updates"')],
    outcome: `!${textHas(".play-meters", "Pause")}`,
  },
  ...["radio/radio", "radio/radio-activedescendant"].map((page) => ({
    page,
    shows: [/radiogroup "Pizza Crust"/, /radio "Deep dish".* unchecked/],
    calls: [check('radio "Thin crust"')],
    outcome: textHas("#ex1 [aria-checked=true]", "Thin crust"),
  })),
  {
    page: "radio/radio-rating",
    shows: [/radiogroup "Rating"/, /radio "four stars".* unchecked/],
    calls: [check('radio "four stars"')],
    outcome: has("[data-rating='4'][aria-checked=true]"),
  },
  {
    page: "slider/slider-color-viewer",
    shows: [/slider "Green".* value="128"/],
    calls: [press('slider "Green"', "End")],
    outcome: all(has(".green[aria-valuenow='255']"), has(".red[aria-valuenow='128']")),
  },
  {
    page: "slider/slider-rating",
    shows: [/slider "Rate your.* value=/],
    calls: [["press_key", (reply) => ({ target: refOf(reply, 'slider "Rate'), key: "ArrowRight" })]],
    outcome: has("#id-rating[aria-valuenow='1']"),
  },
  {
    page: "slider/slider-seek",
    shows: [/slider "Seek".* value="1 minute 30/i],
    calls: [["drag", { target: 'slider "Seek"', to: 'text="4:00"' }]],
    outcome: `Math.abs(document.querySelector("#id-seek").ariaValueNow - 240) < 5`,
  },
  {
    page: "slider/slider-temperature",
    shows: [/slider "Temperature".* value="25/],
    calls: [press('slider "Temperature"', "ArrowUp")],
    outcome: has("#id-temp-slider[aria-valuenow='25.1']"),
  },
  {
    page: "slider-multithumb/slider-multithumb",
    shows: [/slider "Hotel Minimum.* value="100"/, /slider "Hotel Maximum.* value="250"/],
    calls: [["press_key", (reply) => ({ target: refOf(reply, 'slider "Hotel Max'), key: "ArrowRight" })]],
    outcome: all(has(".maximum[aria-valuenow='251']"), has(".minimum[aria-valuenow='100']")),
  },
  {
    page: "spinbutton/datepicker-spinbuttons",
    shows: [/spinbutton "Day".* value=/, /spinbutton "Month".* value="[A-Z]/],
    calls: [press('spinbutton "Year"', "End"), click('button "previous year"')],
    outcome: has(".year [aria-valuenow='2039']"),
  },
  {
    page: "spinbutton/quantity-spinbutton",
    shows: [/spinbutton "Adults".* value="1"/, /button "Remove adult".* disabled/],
    calls: [type('spinbutton "Kids"', "3"), click('button "Add kid"')],
    outcome: valueIs("#kids", "4"),
  },
  {
    page: "switch/switch",
    shows: [/switch "Notifications".* unchecked/],
    calls: [check('switch "Notifications"')],
    outcome: has("#ex1 [aria-checked=true]"),
  },
  {
    page: "switch/switch-button",
    shows: [/switch "Outdoor Lights".* unchecked/],
    calls: [check('switch "Outdoor Lights"')],
    outcome: textHas("#ex1 [aria-checked=true]", "Outdoor"),
  },
  {
    page: "switch/switch-checkbox",
    shows: [/switch "Show captions".* unchecked/],
    calls: [check('switch "Show captions"')],
    outcome: has("#id-switch-2:checked"),
  },
];
