// The methods that Rust calls by name. `page/src/client.rs` gives the types of each.

export { aim, throughFrame } from "./act/aim.js";
export { calendarStep, noteCalendars, showsCalendar } from "./act/calendar.js";
export { caretIn, keepCaretAfterBreak } from "./act/caret.js";
export { contextOfElement } from "./act/control-context.js";
export {
  boxesOf,
  boxInVacatedPlace,
  describeField,
  describeFocus,
  editableBody,
  focusField,
  inspectField,
  inspectToggle,
  readField,
  readToggle,
  setPicker,
} from "./act/fields.js";
export {
  checkAnyKey,
  checkDrop,
  checkPress,
  expectKey,
  highlight,
  isUnderPointer,
  noteDrop,
  takeVerdict,
} from "./act/hit-target.js";
export { hasLink, holdLink, takeHeldLink } from "./act/links.js";
export { primeSelect, selectChanged, setSelected } from "./act/native-select.js";
export { inspectChooser, listOptions, readChooser } from "./act/options.js";
export { blankBeside, hasOpenPicker, showsSuggestions } from "./act/popups.js";
export { privateClipboard } from "./act/private-clipboard.js";
export {
  bringIntoView,
  confineWheel,
  piecesOfContent,
  placeOfContent,
  scrollContainer,
  scrollPage,
  scrollsInside,
  wheelBox,
} from "./act/scroll.js";
export { putSecret } from "./act/secrets.js";
export { awaitWidgetOfUpload, inspectUpload } from "./act/upload.js";
export { areThere } from "./dom/identity.js";
export { learnDelegates } from "./dom/listeners.js";
export { nextFrame, queuedTasks } from "./dom/timing.js";
export { article, chosenArticle, pageBlocks } from "./extract/article.js";
export { findRecords } from "./extract/records.js";
export { endRowScan, moveRowScan, readRowScan, startRowScan } from "./extract/row-scan.js";
export { afterAction, beginAction } from "./feedback/action.js";
export { takeNotices } from "./feedback/notices.js";
export { pageAfter, pageBefore } from "./feedback/page-state.js";
export { readBlocks, showsFiles, textBesideField } from "./feedback/typed.js";
export { focusPlainField, isFieldCovered, leaveField, scanForm } from "./forms/scan.js";
export { hasWebMcp, timeZoneNamed } from "./read/browser-facts.js";
export { holdsBotCheck, showsBotCheck } from "./read/captcha.js";
export { alternatives, checkHandle, findMatches, showsText } from "./read/find.js";
export { layoutFaults } from "./read/layout-faults.js";
export { pdfViewerHost, pdfViewerText, showsPdf, storedPdf } from "./read/pdf.js";
export { pickedElement } from "./read/picked.js";
export { snapshot, summary } from "./read/snapshot.js";
export { sourceMapOf } from "./read/source-map.js";
export { elementTraits, shownText } from "./read/stable-target.js";
export { whereabouts } from "./read/whereabouts.js";
export { boxInView, boxThroughFrame, geometry, whatIsAt } from "./screenshot/coordinates.js";
export { clearMarks, coverSecrets, drawMarks, pinWidth, secretsInPrint, uncoverSecrets } from "./screenshot/marks.js";
