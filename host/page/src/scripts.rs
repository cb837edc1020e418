//! The code that runs inside pages. Each source is one expression, whose value has a `call(method, args)` that
//! takes JSON text and resolves to JSON text.

/// Gathers facts about a document, in an isolated world. The world outlives a debugger session, and so do its ids.
pub const COLLECTOR: &str = concat!(
    "globalThis.pillionCollector ??= (() => {\n",
    include_str!("../../broker/page/sensitive.js"),
    include_str!("../collector/tree.js"),
    include_str!("../collector/roles.js"),
    include_str!("../collector/names.js"),
    include_str!("../collector/identity.js"),
    include_str!("../collector/lines.js"),
    include_str!("../collector/sight.js"),
    include_str!("../collector/order.js"),
    include_str!("../collector/structure.js"),
    include_str!("../collector/snapshot.js"),
    include_str!("../collector/find.js"),
    include_str!("../collector/aim.js"),
    include_str!("../collector/witness.js"),
    include_str!("../collector/fields.js"),
    include_str!("../collector/options.js"),
    include_str!("../collector/stakes.js"),
    include_str!("../collector/captcha.js"),
    include_str!("../collector/links.js"),
    include_str!("../collector/lasting.js"),
    include_str!("../collector/secrets.js"),
    include_str!("../collector/scroll.js"),
    include_str!("../collector/marks.js"),
    include_str!("../collector/content.js"),
    include_str!("../collector/article.js"),
    include_str!("../collector/records.js"),
    include_str!("../collector/rows.js"),
    include_str!("../collector/pager.js"),
    include_str!("../collector/harvest.js"),
    include_str!("../collector/form-parts.js"),
    include_str!("../collector/form-labels.js"),
    include_str!("../collector/form-errors.js"),
    include_str!("../collector/form-values.js"),
    include_str!("../collector/form.js"),
    include_str!("../collector/notices.js"),
    include_str!("../collector/landing.js"),
    include_str!("../collector/calendar.js"),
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
