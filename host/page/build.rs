fn main() {
    pillion_bundler::build(&["collector/api.js", "watch/watch.js", "watch/count-files.js", "watch/evaluate.js"]);
}
