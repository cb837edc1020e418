fn main() {
    pillion_bundler::build(&["page/guard.js", "page/clipboard-api.js", "page/writes.js"]);
}
