fn main() {
    pillion_bundler::build(&["page/guard.js", "page/browser-api.js", "page/writes.js"]);
}
