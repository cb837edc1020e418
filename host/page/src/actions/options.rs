//! Which option of a select a text means: one that the agent gives, or one that the select shows.

use pillion_model::{Code, Handle, Result, brief, essence, nearest};
use serde::Deserialize;

use crate::Line;

const MAX_LISTED: usize = 15;

#[derive(Debug, Clone, Deserialize)]
pub(crate) struct ListedOption {
    pub(super) handle: Handle,
    pub label: String,
    /// What it shows, which lacks the names of its icons.
    #[serde(default)]
    text: String,
    pub value: Option<String>,
    pub(super) selected: bool,
    pub disabled: bool,
    /// Whether it is a menu's item, which may act and leave no value.
    #[serde(rename = "isCommand")]
    pub(super) is_command: bool,
    /// Whether the list only offers to make it, of the text that was searched for.
    #[serde(rename = "isNew")]
    pub(super) is_new: bool,
}

/// The options that `wanted` names, by the strictest comparison that finds any. A part of a label finds none.
pub(super) fn matching<'a>(options: &'a [ListedOption], wanted: &str) -> Vec<&'a ListedOption> {
    let plain = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase();
    let tests: [&dyn Fn(&ListedOption) -> bool; 4] = [
        &|option| option.label == wanted.trim(),
        &|option| option.value.as_deref() == Some(wanted),
        &|option| plain(&option.label) == plain(wanted),
        &|option| !option.text.is_empty() && plain(&option.text) == plain(wanted),
    ];
    let mut found = tests.iter().map(|test| options.iter().filter(|option| test(option)).collect::<Vec<_>>());
    found.find(|found| !found.is_empty()).unwrap_or_default()
}

pub(super) fn pick(select: &Line, options: &[ListedOption], wanted: &str) -> Result<ListedOption> {
    let (label, quoted) = (select.label(), brief(wanted));
    let describe = |option: &ListedOption| match &option.value {
        Some(value) => format!("option {} value={}", brief(&option.label), brief(value)),
        None => format!("option {}", brief(&option.label)),
    };
    let list = |options: Vec<&ListedOption>| -> Vec<_> { options.into_iter().map(describe).collect() };
    match matching(options, wanted)[..] {
        [] if options.is_empty() => Err(Code::TargetNotFound
            .because(format!("No options were found in {label}, so {quoted} was not chosen."))
            .hint("If that text is in view, click it. If the list opens in another way, as a grid's cell does by a double click, open it first.")
            .caused_by("the list has no such option")),
        [] => Err(Code::TargetNotFound
            .because(format!(
                "{label} has no option {quoted}. Give the whole text of one of its {} options.",
                options.len()
            ))
            .caused_by("the list has no such option")
            .listing(list(nearest(wanted, options.iter().collect(), |option| &option.label, MAX_LISTED)))),
        [option] if option.disabled => Err(Code::NotActionable
            .because(format!("The option {quoted} is disabled."))
            .hint("Choose another.")
            .caused_by("the option was disabled")),
        [option] => Ok(option.clone()),
        [first, ref rest @ ..] if first.value.is_some() && rest.iter().all(|other| other.value == first.value) => {
            Ok(first.clone())
        }
        ref several => Err(Code::TargetNotUnique
            .because(format!("{label} has {} options {quoted}.", several.len()))
            .hint("Give the value of one, or click it.")
            .listing(list(several.iter().take(MAX_LISTED).copied().collect()))),
    }
}

/// Whether a text that a widget shows, or one of a list in it, is this option: its label, text or value. It may also be
/// short for it: the start of a label that has a description after it, or the code in brackets that ends one.
pub(super) fn names_option(text: &str, option: &ListedOption, may_be_short: bool) -> bool {
    let names = [essence(&option.label), essence(&option.text)];
    let is_it = |part: &str| {
        let words = part.trim_matches(|c: char| !c.is_alphanumeric());
        let leads = option.label.strip_prefix(words).is_some_and(|rest| rest.starts_with(' '));
        let is_short = may_be_short && (leads || option.label.ends_with(&format!("({})", part.trim())));
        !essence(part).is_empty()
            && (names.contains(&essence(part)) || option.value.as_deref() == Some(part) || is_short)
    };
    is_it(text) || text.split([',', ':', ';']).any(is_it)
}
