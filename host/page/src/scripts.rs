//! The code that runs inside pages. Each source is one expression, whose value has a `call(method, args)` that
//! takes JSON text and resolves to JSON text.

/// Gathers facts about a document, in an isolated world. The world outlives a debugger session, and so do its ids.
pub const COLLECTOR: &str = concat!(
    "globalThis.pillionCollector ??= (() => {\n",
    include_str!(concat!(env!("OUT_DIR"), "/collector/api.js")),
    "return makeCollector();\n})()",
);

/// The same without the second names of `collector/dom/aliases.js`. Firefox's sandbox shows an element's own properties
/// whatever its fields are called, and would lack the second names on an element that comes from another document.
pub const PLAIN_COLLECTOR: &str = concat!(
    "globalThis.pillionCollector ??= (() => {\n",
    include_str!(concat!(env!("OUT_DIR"), "/collector/api.plain.js")),
    "return makeCollector();\n})()",
);

/// Watches the timers that an action starts, in the page's own world. It leaves no global behind.
pub const WATCH: &str = concat!(
    "(() => {\n",
    include_str!(concat!(env!("OUT_DIR"), "/watch/watch.js")),
    "return makeWatch();\n})()\n//# sourceURL=pillion-watch"
);

/// A method for a file input. It gives a function that tells how many files have arrived there.
pub const COUNT_FILES: &str = concat!(
    "function () {\n",
    include_str!(concat!(env!("OUT_DIR"), "/watch/count-files.js")),
    "return countFiles.call(this);\n}"
);

/// A function of the agent's source and its argument, for the page's own world. It resolves to JSON text.
pub const EVALUATE: &str =
    concat!("(() => {\n", include_str!(concat!(env!("OUT_DIR"), "/watch/evaluate.js")), "return evaluate;\n})()");

/// The same for a function that is compiled already and gives its result at once. It gives JSON text, or throws.
pub const PEEK: &str =
    concat!("(() => {\n", include_str!(concat!(env!("OUT_DIR"), "/watch/evaluate.js")), "return peek;\n})()");

/// A function of the objects of a console message, for the page's own world. It gives their contents as JSON text.
pub const LOGGED_OBJECTS: &str = concat!(
    "function (...objects) {\n",
    include_str!(concat!(env!("OUT_DIR"), "/watch/logged-objects.js")),
    "return contentsOf(objects);\n}"
);

/// Two files of the extension, for a tab in which the person records a flow. The second runs in the page's own world.
pub const RECORDER_FILES: [(&str, &str); 2] = [
    (
        "recorder.js",
        concat!(
            "(() => {\n",
            include_str!(concat!(env!("OUT_DIR"), "/recorder/recorder.js")),
            "startRecorder(String.raw`",
            include_str!("../../broker/page/overlay.css"),
            include_str!("../../broker/page/pill.css"),
            "`);\n})();\n",
        ),
    ),
    (
        "record-dialogs.js",
        concat!(
            "(() => {\n",
            include_str!(concat!(env!("OUT_DIR"), "/watch/record-dialogs.js")),
            "recordDialogs();\n})();\n"
        ),
    ),
];
