import init, { start_pill } from "./pillion.js";

init().then(start_pill);
