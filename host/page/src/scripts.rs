//! The code that runs inside pages. Each source is one expression, whose value has a `call(method, args)` that
//! takes JSON text and resolves to JSON text.

/// Gathers facts about a document, in an isolated world. The world outlives a debugger session, and so do its ids.
pub const COLLECTOR: &str = concat!(
    "globalThis.pillionCollector ??= (() => {\n",
    include_str!("../../broker/page/sensitive.js"),
    include_str!("../collector/dom/tree.js"),
    include_str!("../collector/dom/roles.js"),
    include_str!("../collector/dom/names.js"),
    include_str!("../collector/dom/identity.js"),
    include_str!("../collector/read/lines.js"),
    include_str!("../collector/dom/visibility.js"),
    include_str!("../collector/dom/reading-order.js"),
    include_str!("../collector/read/structure.js"),
    include_str!("../collector/read/snapshot.js"),
    include_str!("../collector/read/find.js"),
    include_str!("../collector/act/aim.js"),
    include_str!("../collector/act/hit-target.js"),
    include_str!("../collector/act/fields.js"),
    include_str!("../collector/act/options.js"),
    include_str!("../collector/act/control-context.js"),
    include_str!("../collector/read/captcha.js"),
    include_str!("../collector/act/links.js"),
    include_str!("../collector/read/stable-target.js"),
    include_str!("../collector/act/secrets.js"),
    include_str!("../collector/act/scroll.js"),
    include_str!("../collector/screenshot/marks.js"),
    include_str!("../collector/extract/content.js"),
    include_str!("../collector/extract/article.js"),
    include_str!("../collector/extract/records.js"),
    include_str!("../collector/extract/rows.js"),
    include_str!("../collector/extract/pager.js"),
    include_str!("../collector/extract/row-scan.js"),
    include_str!("../collector/forms/parts.js"),
    include_str!("../collector/forms/labels.js"),
    include_str!("../collector/forms/errors.js"),
    include_str!("../collector/forms/values.js"),
    include_str!("../collector/forms/scan.js"),
    include_str!("../collector/feedback/notices.js"),
    include_str!("../collector/feedback/page-state.js"),
    include_str!("../collector/act/calendar.js"),
    include_str!("../collector/api.js"),
    "return makeCollector();\n})()",
);

/// Watches the timers that an action starts, in the page's own world. It leaves no global behind.
pub const WATCH: &str = concat!(
    "(() => {\n",
    include_str!("../watch/workers.js"),
    include_str!("../watch/watch.js"),
    "return makeWatch();\n})()\n//# sourceURL=pillion-watch"
);

/// A method for a file input. It gives a function that tells how many files have arrived there.
pub const COUNT_FILES: &str =
    concat!("function () {\n", include_str!("../watch/count-files.js"), "return countFiles.call(this);\n}");

/// A function of the agent's source and its argument, for the page's own world. It resolves to JSON text.
pub const EVALUATE: &str = concat!("(() => {\n", include_str!("../watch/evaluate.js"), "return evaluate;\n})()");

/// The same for a function that is compiled already and gives its result at once. It gives JSON text, or throws.
pub const PEEK: &str = concat!("(() => {\n", include_str!("../watch/evaluate.js"), "return peek;\n})()");
