//! What a field must come to hold, and whether it does.

use std::path::Path;

use pillion_model::{brief, is_listed, on_one_line};
use serde::Serialize;

use crate::dates::part_of;
use crate::labels::bare;
use crate::normal::{find, holds_text, normal};
use crate::phone::fitted;
use crate::vocabulary::{NO, YES};
use crate::{Date, Field, FieldKind, Match, Value, Wanted};

/// How a media type starts, and the extensions of its files.
const EXTENSIONS: [(&str, &str); 5] = [
    ("image/", "png|jpg|jpeg|gif|webp|svg|heic|bmp|tif|tiff|avif"),
    ("application/pdf", "pdf"),
    ("application/msword", "doc"),
    ("application/vnd.openxmlformats-officedocument.wordprocessingml", "docx"),
    ("text/", "txt|csv|md|html|rtf|xml"),
];

/// Why a field is not as it should be.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Shortfall {
    NoValue,
    AmbiguousKey,
    NoMatchingOption,
    AmbiguousOption,
    UnsuitableValue,
    Disabled,
    NotActionable,
    NotCommitted,
    Overwritten,
    Rejected,
    Gone,
    OutOfTime,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Problem {
    pub reason: Shortfall,
    pub detail: String,
}

impl Shortfall {
    pub fn because(self, detail: impl Into<String>) -> Problem {
        Problem { reason: self, detail: detail.into() }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Want {
    /// Any of these, the first if the page takes it.
    Text(Vec<String>),
    /// By its name.
    Secret(String),
    Flag(bool),
    /// For each option, whether it is to be chosen.
    Options(Vec<bool>),
    /// In a list that must be opened to be seen.
    Choose(Vec<Vec<String>>),
    Files(Vec<String>),
    /// Nothing can be done.
    Nothing,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Goal {
    pub want: Want,
    /// What cannot be done of the wanted value.
    pub problem: Option<Problem>,
}

pub fn no_option(missing: &[String]) -> Problem {
    let missing: Vec<_> = missing.iter().take(5).map(|text| brief(text)).collect();
    Shortfall::NoMatchingOption.because(format!("No option equals {}.", missing.join(" or ")))
}

pub fn several_options() -> Problem {
    Shortfall::AmbiguousOption.because("Several options equal the value. Give one's exact text or value.")
}

/// A value's items, each with the spellings that this field may have for it.
fn items(field: &Field, value: &Value) -> Vec<Vec<String>> {
    let spell = |text: &String| Date::parse(text).map_or_else(|| vec![text.clone()], |date| date.for_field(field));
    match value {
        Value::Texts(items) => items.iter().map(|item| item.iter().flat_map(spell).collect()).collect(),
        Value::Flag(flag) => {
            let is_label = |word: &&str| word.chars().count() > 1 && !matches!(*word, "on" | "off");
            vec![if *flag { YES } else { NO }.into_iter().filter(is_label).map(Into::into).collect()]
        }
        Value::Secret(_) => Vec::new(),
    }
}

fn among_options(field: &Field, value: &Value) -> Goal {
    // Months may count from 0 behind their names.
    let by_value = part_of(field).is_none();
    let options =
        || field.options.iter().map(|it| (it.label.as_str(), if by_value { it.value.as_deref() } else { None }));
    let takes_several = field.multiple || field.kind == FieldKind::CheckboxGroup;
    let (mut chosen, mut missing, mut problem) = (vec![false; field.options.len()], Vec::new(), None);
    for item in if value.is_blank() { Vec::new() } else { items(field, value) } {
        let is_usable = |found: &Match| !matches!(found, Match::One(at) if field.options[*at].disabled && !field.options[*at].selected);
        match item.iter().map(|text| find(options(), text)).filter(is_usable).find(|found| *found != Match::None) {
            Some(Match::One(at)) => chosen[at] = true,
            Some(_) => problem = Some(several_options()),
            None => missing.extend(item.into_iter().take(1)),
        }
        if !takes_several && (chosen.contains(&true) || problem.is_some()) {
            missing.clear();
            break;
        }
    }
    let can_be_emptied = value.is_blank() && (takes_several || field.is_empty());
    let problem = if problem.is_none() && !missing.is_empty() { Some(no_option(&missing)) } else { problem };
    match (chosen.contains(&true) || can_be_emptied, problem) {
        (true, problem) => Goal { want: Want::Options(chosen), problem },
        (false, Some(problem)) => Goal::blocked(problem),
        (false, None) => Goal::unsuitable("This field cannot be emptied. Give an option."),
    }
}

fn some_boxes(field: &Field, boxes: &[(String, Value)]) -> Goal {
    let state = |label: &str, now| {
        boxes.iter().find(|(key, _)| *key == normal(&bare(label))).map_or(Some(now), |(_, value)| value.flag())
    };
    let states = field.options.iter().map(|option| state(&option.label, option.selected)).collect::<Option<_>>();
    states.map_or_else(not_a_flag, |states| Want::Options(states).into())
}

fn not_a_flag() -> Goal {
    Goal::unsuitable("A checkbox takes true or false.")
}

/// Whether a file's name fits an `accept` list. A type of which the name tells nothing passes.
fn is_accepted(path: &str, accept: &str) -> bool {
    let name = path.to_lowercase();
    let fits = |rule: &str| match EXTENSIONS.iter().find(|(kind, _)| rule.starts_with(kind)) {
        Some((_, extensions)) => name.rsplit_once('.').is_some_and(|(_, extension)| is_listed(extensions, extension)),
        None => !rule.starts_with('.') || name.ends_with(rule),
    };
    accept.trim().is_empty()
        || accept.to_lowercase().split(',').map(str::trim).filter(|rule| !rule.is_empty()).any(fits)
}

fn files(field: &Field, paths: Vec<String>) -> Goal {
    let (fitting, others): (Vec<_>, Vec<_>) = paths.into_iter().partition(|path| is_accepted(path, &field.accept));
    let problem = Shortfall::UnsuitableValue.because("The field does not accept this type of file.");
    match fitting.first() {
        None => Goal::blocked(problem),
        Some(first) if !field.multiple => Want::Files(vec![first.clone()]).into(),
        Some(_) => Goal { want: Want::Files(fitting), problem: (!others.is_empty()).then_some(problem) },
    }
}

fn one_line(field: &Field, texts: Vec<String>) -> Goal {
    if let Some(phone_box) = &field.phone_box
        && texts.iter().any(|text| phone_box.is_whole(text))
    {
        let why = "The phone number does not fit these boxes. Give each box its part, by its id.";
        return phone_box.part_of(&texts).map_or_else(|| Goal::unsuitable(why), |part| Want::Text(vec![part]).into());
    }
    let is_code = field.hint.is_some_and(|hint| matches!(hint.key, "phone" | "postal_code"));
    Want::Text(if is_code { fitted(field, texts) } else { texts }).into()
}

impl From<Want> for Goal {
    fn from(want: Want) -> Self {
        Self { want, problem: None }
    }
}

impl Goal {
    fn blocked(problem: Problem) -> Self {
        Self { want: Want::Nothing, problem: Some(problem) }
    }

    fn unsuitable(why: &str) -> Self {
        Self::blocked(Shortfall::UnsuitableValue.because(why))
    }

    pub fn of(field: &Field, wanted: &Wanted) -> Self {
        let value = match wanted {
            Wanted::Value(value) => value,
            Wanted::Boxes(boxes) => return some_boxes(field, boxes),
            Wanted::Unclear => {
                let why = "The key fits several fields. Name each by its id.";
                return Self::blocked(Shortfall::AmbiguousKey.because(why));
            }
        };
        match (field.kind, value) {
            (FieldKind::Text | FieldKind::Password, Value::Secret(name)) => Want::Secret(name.clone()).into(),
            (_, Value::Secret(_)) => Self::unsuitable("A secret goes only into a text box."),
            (FieldKind::Checkbox, _) => value.flag().map_or_else(not_a_flag, |flag| Want::Flag(flag).into()),
            (FieldKind::Select | FieldKind::Radio | FieldKind::CheckboxGroup, _) => among_options(field, value),
            (FieldKind::Combobox | FieldKind::File, _) if value.is_blank() && field.is_empty() => {
                Want::Text(vec![String::new()]).into()
            }
            (FieldKind::Combobox | FieldKind::File, _) if value.is_blank() => {
                Self::unsuitable("This field must be emptied by its own control.")
            }
            (FieldKind::Combobox, _) => Want::Choose(items(field, value)).into(),
            (FieldKind::File, _) => files(field, value.texts()),
            (_, Value::Flag(_)) => Want::Text(value.texts()).into(),
            _ if value.is_blank() => Want::Text(vec![String::new()]).into(),
            (FieldKind::Textarea | FieldKind::Editor, _) => Want::Text(items(field, value).concat()).into(),
            _ => one_line(field, items(field, value).concat().iter().map(|text| on_one_line(text)).collect()),
        }
    }

    /// Whether the field, as it reads, holds all that can be done of it.
    pub fn is_met(&self, field: &Field) -> bool {
        match &self.want {
            Want::Text(texts) if field.is_empty() && texts.contains(&String::new()) => true,
            // A comparison would let the agent guess at a password.
            Want::Text(_) | Want::Secret(_) if field.kind == FieldKind::Password => false,
            Want::Text(texts) => texts.iter().any(|text| holds_text(text, field.text())),
            Want::Flag(flag) => *flag != field.is_empty(),
            Want::Options(chosen) => field.options.iter().map(|option| option.selected).eq(chosen.iter().copied()),
            Want::Choose(items) => {
                let is_shown = |item: &Vec<String>| item.iter().any(|text| shows(field, text));
                // The first item is the best of one, and a field that shows several takes several.
                if field.multiple || field.values.len() > 1 {
                    items.iter().all(is_shown)
                } else {
                    items.len() == 1 && is_shown(&items[0])
                }
            }
            Want::Files(paths) => paths.iter().all(|path| {
                Path::new(path).file_name().is_some_and(|name| {
                    field.values.iter().any(|shown| shown.rsplit(['/', '\\']).next() == name.to_str())
                })
            }),
            Want::Secret(_) | Want::Nothing => false,
        }
    }

    /// Whether the field holds something that the profile allows, though maybe not the best.
    pub fn allows(&self, field: &Field) -> bool {
        match &self.want {
            Want::Choose(items) if !field.multiple && field.values.len() == 1 => {
                items.iter().flatten().any(|text| shows(field, text))
            }
            Want::Text(_) | Want::Secret(_) if field.kind == FieldKind::Password => !field.is_empty(),
            Want::Secret(_) => !field.is_empty(),
            _ => self.is_met(field),
        }
    }
}

/// Whether a custom select shows the option with this text or value.
pub fn shows(field: &Field, text: &str) -> bool {
    let chosen = field.options.iter().filter(|option| option.selected && part_of(field).is_none());
    let shown = field.values.iter().map(|value| (value.as_str(), None));
    find(shown.chain(chosen.map(|option| ("", option.value.as_deref()))), text) != Match::None
}
