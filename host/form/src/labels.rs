//! Taking the marks off a label, and what they say.

use crate::normal::words;
use crate::vocabulary::{AFTER_PROMPT, OPTIONAL, PROMPTS, REQUIRED};
use crate::{Field, FieldKind, Requirement};

const STARS: [char; 4] = ['*', '✱', '∗', '＊'];

/// A text without its brackets and what is in them, and those asides.
pub fn split_asides(text: &str) -> (String, Vec<&str>) {
    let (mut main, mut asides, mut rest) = (String::new(), Vec::new(), text);
    while let Some((before, (aside, after))) =
        rest.split_once(['(', '[']).and_then(|(before, inside)| Some((before, inside.split_once([')', ']'])?)))
    {
        main += before;
        asides.push(aside);
        rest = after;
    }
    (main + rest, asides)
}

/// A label without its number, colon, asterisk and note of being required or optional.
pub fn bare(label: &str) -> String {
    let is_note = |text: &str| REQUIRED.is(&words(text)) || OPTIONAL.is(&words(text));
    let mut text = label.replace(STARS, " ");
    for note in split_asides(label).1.into_iter().filter(|aside| is_note(aside)) {
        text = text.replace(&format!("({note})"), "").replace(&format!("[{note}]"), "");
    }
    let mut parts: Vec<_> = text.split_whitespace().collect();
    let is_number = |part: &str| part.strip_suffix(['.', ')']).is_some_and(|number| number.parse::<u16>().is_ok());
    if parts.len() > 1 && is_number(parts[0]) {
        parts.remove(0);
    }
    if let [.., before, last] = parts[..]
        && is_note(last)
        && (last.starts_with(char::is_uppercase) || before.ends_with([',', '-', '–', ':']))
    {
        parts.pop();
    }
    // A note for screen readers may follow with no space, as in "Cityrequired".
    if let Some(last) = parts.last_mut()
        && let Some(word) = last.strip_suffix("required").or_else(|| last.strip_suffix("Required"))
        && word.ends_with(char::is_alphabetic)
        && word.chars().count() > 2
    {
        *last = word;
    }
    parts.join(" ").trim_end_matches([':', ' ', ',', '-', '–']).into()
}

/// Whether a select's text only asks for a choice.
pub fn is_prompt(text: &str) -> bool {
    let words = words(text);
    let trails = text.ends_with(['…', '.', '-'])
        || words.len() == 1
        || words.len() <= 6 && words.iter().skip(1).any(|word| AFTER_PROMPT.contains(word));
    words.is_empty() && text.chars().all(|c| c.is_ascii_punctuation() || "…–— ".contains(c))
        || PROMPTS.lead(&words).is_some() && trails
}

/// Reads what a field's label says of it, and takes its placeholders out of its value.
pub fn tidy(field: &mut Field) {
    let plain = bare(&field.label);
    let noted: Vec<_> = words(&field.label).into_iter().filter(|word| !words(&plain).contains(word)).collect();
    field.optional = OPTIONAL.occur_in(&noted)
        || OPTIONAL.lead(&words(&field.help)).is_some()
        || OPTIONAL.is(&words(&field.placeholder));
    let says = (REQUIRED.occur_in(&noted) || REQUIRED.is(&words(&field.help))) && !field.optional;
    field.required = field
        .required
        .or(field.label.contains(STARS).then_some(Requirement::Asterisk))
        .or(says.then_some(Requirement::Label));
    field.label = plain;
    for section in field.sections.iter_mut() {
        section.title = bare(&section.title);
    }

    if matches!(field.kind, FieldKind::Select | FieldKind::Combobox) && !field.options.is_empty() {
        let mut place = 0..;
        field.options.retain(|option| {
            let is_first = place.next() == Some(0);
            !(option.value.as_deref() == Some("") || is_first && is_prompt(&option.label))
        });
    }
    match field.kind {
        FieldKind::Select | FieldKind::Radio | FieldKind::CheckboxGroup => {
            field.values =
                field.options.iter().filter(|option| option.selected).map(|option| option.label.clone()).collect();
        }
        FieldKind::Combobox => field.values.retain(|value| !is_prompt(value) && bare(value) != field.label),
        // An empty mask.
        FieldKind::Text if field.text().contains("__") && !field.text().contains(char::is_alphabetic) => {
            field.values.clear()
        }
        _ => field.values.retain(|value| !value.is_empty()),
    }
}
