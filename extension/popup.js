import init, { start_popup } from "./pillion.js";

init().then(start_popup);
