fn main() {
    pillion_bundler::build(&["page/input-marks.js", "page/helper.js", "page/main-world.js"]);
}
