//! Which value of a profile a field asks for. A label counts only if all of it is understood, so that "Manager's email"
//! is not taken for "email".

use pillion_model::Phrases;

use crate::labels::split_asides;
use crate::normal::{words, words_of_code};
use crate::vocabulary::{self as v, KeyTable};
use crate::{Field, FieldKind};

const MAX_UNKNOWN_WORDS: usize = 3;

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Owner {
    Person,
    Company,
    Files,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, derive_more::Display)]
#[display("{owner}.{key}")]
pub struct Hint {
    pub owner: Owner,
    pub key: &'static str,
}

impl Hint {
    const COMPANY_NAME: Self = Self { owner: Owner::Company, key: "name" };

    /// Whether it says who the user is.
    pub fn is_identity(self) -> bool {
        self.owner == Owner::Person && matches!(self.key, "name" | "first_name" | "last_name" | "email" | "phone")
    }
}

/// How well a hint is founded, from the best.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Basis {
    Plain,
    /// As in "Work phone".
    Qualified,
    /// The label was not understood.
    Code,
}

fn look_up(table: &KeyTable, words: &[String], fillers: &[&Phrases]) -> Option<&'static str> {
    let covers = table.iter().filter_map(|(key, _, phrases)| Some((phrases.cover(words, fillers)?, *key)));
    covers.rev().max_by_key(|(covered, _)| *covered).map(|(_, key)| key)
}

/// The key under which a profile's own key, such as `Surname` or `zip`, is known.
pub fn known_key(owner: Owner, key: &str) -> Option<&'static str> {
    let table = if owner == Owner::Files { &v::DOCUMENT_KEYS } else { &v::DETAIL_KEYS };
    let key = words_of_code(key);
    table.iter().find(|(own, _, phrases)| words(own) == key || phrases.is(&key)).map(|entry| entry.0)
}

fn by_words(words: &[String], in_code: bool) -> Option<(Hint, Basis)> {
    let plain: &[&Phrases] =
        if in_code { &[&v::FILLERS, &v::REPEATS, &v::CODE_FILLERS] } else { &[&v::FILLERS, &v::REPEATS] };
    let with = |more: &Phrases| look_up(&v::DETAIL_KEYS, words, &[plain, &[more]].concat());
    let of = |owner, basis| move |key| (Hint { owner, key }, basis);
    (look_up(&v::DETAIL_KEYS, words, plain).map(of(Owner::Person, Basis::Plain)))
        .or_else(|| v::COMPANY.cover(words, plain).map(|_| (Hint::COMPANY_NAME, Basis::Plain)))
        .or_else(|| with(&v::COMPANY).map(of(Owner::Company, Basis::Plain)))
        .or_else(|| with(&v::QUALIFIERS).filter(|key| *key != "name").map(of(Owner::Person, Basis::Qualified)))
}

fn by_autocomplete(field: &Field) -> Option<Hint> {
    let token = field.autocomplete.split_whitespace().rfind(|token| *token != "webauthn")?.to_lowercase();
    let key = match token.as_str() {
        "organization" => return Some(Hint::COMPANY_NAME),
        "bday-day" | "bday-month" | "bday-year" => "birth_date",
        token => v::DETAIL_KEYS.iter().find(|(_, tokens, _)| tokens.split(' ').any(|own| own == token))?.0,
    };
    Some(Hint { owner: Owner::Person, key })
}

fn names_other(words: &[String], likely_too: bool) -> bool {
    v::OTHERS.occur_in(words) || likely_too && v::LIKELY_OTHERS.occur_in(words)
}

/// Whether words that are not understood could make a field ask for something else, as "Accountant's" does.
fn shifts(words: &[String]) -> bool {
    let is_possessive = words.windows(3).any(|three| three[1] == "s" && !v::FILLERS.is(&three[..2]));
    v::SHIFTS.occur_in(words) || is_possessive || words.len() > 2 && words.ends_with(&["s".into()])
}

/// Whether words in a label's brackets could make it ask for something else, as in "Country (of issue)".
pub(crate) fn has_shifting_aside(label: &str) -> bool {
    let mut asides = split_asides(label).1.into_iter().map(words);
    asides.any(|aside| shifts(&aside) || aside.len() > 1 && v::OF.lead(&aside).is_some())
}

/// Whether a key could be asked of anybody, as "Email" could and "Degree" could not.
pub(crate) fn is_anybodys(key: &str) -> bool {
    of_key(key).is_some() || v::WHEREABOUTS.cover(&words(key), &[&v::FILLERS]).is_some()
}

/// The hint that a field with this key for its label would get.
pub(crate) fn of_key(key: &str) -> Option<Hint> {
    by_words(&words(key), false).map(|(hint, _)| hint)
}

/// Whose details the sections above a field ask for. `None` is somebody else's.
pub fn owner_of_section(field: &Field) -> Option<Owner> {
    for section in &field.sections {
        let title = words(&section.title);
        if names_other(&title, section.inside) {
            return None;
        } else if v::ONESELF.occur_in(&title) {
            break;
        } else if v::COMPANY.occur_in(&title) && (section.inside || title.len() <= 3) {
            return Some(Owner::Company);
        }
    }
    (!names_other(&words_of_code(&field.name), true)).then_some(Owner::Person)
}

fn of_document(field: &Field) -> Option<Hint> {
    let label = words(&split_asides(&field.label).0);
    let by_code = || look_up(&v::DOCUMENT_KEYS, &words_of_code(&field.name), &[&v::FILLERS, &v::CODE_FILLERS]);
    let says_nothing = label.iter().all(|word| v::FILLERS.contains(word) || v::UPLOADING.contains(word));
    let is_telling = says_nothing || v::DOCUMENT_KEYS.iter().any(|(_, _, phrases)| phrases.occur_in(&label));
    let key =
        look_up(&v::DOCUMENT_KEYS, &label, &[&v::FILLERS]).or_else(|| if is_telling { by_code() } else { None })?;
    (!names_other(&label, true)).then_some(Hint { owner: Owner::Files, key })
}

fn of_field(field: &Field) -> Option<(Hint, Basis)> {
    let owner = owner_of_section(field)?;
    match field.kind {
        _ if field.search => return None,
        FieldKind::File => return of_document(field).map(|hint| (hint, Basis::Plain)),
        FieldKind::Checkbox
        | FieldKind::CheckboxGroup
        | FieldKind::Password
        | FieldKind::Slider
        | FieldKind::Editor => return None,
        _ => {}
    }
    let is_part = crate::dates::part_of(field).is_some();
    let label = if is_part { field.sections.first().map_or("", |section| &section.title) } else { &field.label };
    if names_other(&words(label), true) && of_key(label).is_none() || has_shifting_aside(label) {
        return None;
    }
    let (label, asides) = split_asides(label);
    let label = words(&label);
    let qualified = |basis: Basis| {
        if asides.iter().any(|aside| v::QUALIFIERS.occur_in(&words(aside))) { Basis::Qualified } else { basis }
    };
    let declared = by_autocomplete(field);
    let (hint, basis) = match (by_words(&label, false), declared) {
        // "Name" and "Address" can mean several things.
        (Some((hint, basis)), Some(declared))
            if matches!(hint.key, "name" | "street") && hint.owner == Owner::Person =>
        {
            (declared, basis)
        }
        (Some((hint, basis)), _) => (hint, qualified(basis)),
        (None, Some(declared)) if shifts(&label) && declared.key != "birth_date" => return None,
        (None, Some(declared)) => (declared, Basis::Qualified),
        (None, None) if matches!(field.kind, FieldKind::Radio | FieldKind::Textarea) && !label.is_empty() => {
            return None;
        }
        (None, None) => (by_code(field, &label)?, Basis::Code),
    };
    let in_code = words_of_code(&field.name);
    let is_companys = owner == Owner::Company && !words(&field.label).iter().any(|word| word == "your")
        || v::COMPANY.occur_in(&in_code);
    let can_be_companys =
        !matches!(hint.key, "first_name" | "middle_name" | "last_name" | "job_title" | "birth_date" | "gender");
    if is_companys && hint.key == "name" && hint.owner == Owner::Person && label.iter().any(|word| word == "full") {
        return None;
    }
    let owner = if is_companys && can_be_companys || hint.key == "vat_id" { Owner::Company } else { hint.owner };
    let fits = match field.input_type.as_str() {
        "email" => hint.key == "email",
        // A list beside a phone number holds its prefix or its type.
        _ if matches!(field.kind, FieldKind::Select | FieldKind::Radio) && hint.key == "phone" => false,
        _ => (field.kind != FieldKind::Date && !is_part) || hint.key == "birth_date",
    };
    fits.then_some((Hint { owner, ..hint }, basis))
}

/// For a short label in an unknown language. One that has a known word among unknown ones, such as "Email of the venue",
/// asks for something else.
fn by_code(field: &Field, label: &[String]) -> Option<Hint> {
    if label.len() > MAX_UNKNOWN_WORDS
        || shifts(label)
        || v::DETAIL_KEYS.iter().any(|(_, _, phrases)| phrases.occur_in(label))
    {
        return None;
    }
    let named = [&field.name, &field.dom_id].into_iter().find_map(|code| by_words(&words_of_code(code), true));
    let is_telling = |hint: &Hint| {
        label.is_empty()
            || matches!(hint.key, "email" | "phone" | "first_name" | "last_name" | "postal_code" | "birth_date")
    };
    let by_type =
        (field.input_type == "email" && label.is_empty()).then_some(Hint { owner: Owner::Person, key: "email" });
    named.map(|(hint, _)| hint).filter(is_telling).or(by_type)
}

fn is_repeat(field: &Field) -> bool {
    let titles = field.sections.iter().map(|section| words(&section.title));
    let mut texts =
        [words(&field.label), words_of_code(&field.name), words(&field.autocomplete)].into_iter().chain(titles);
    texts.any(|words| v::REPEATS.occur_in(&words))
}

fn is_under_own_title(field: &Field) -> bool {
    field.sections.iter().any(|section| section.inside && v::ONESELF.occur_in(&words(&section.title)))
}

fn is_under_unknown_title(field: &Field) -> bool {
    let known: [&Phrases; 5] = [&v::FILLERS, &v::NEUTRAL, &v::REPEATS, &v::QUALIFIERS, &v::COMPANY];
    let is_known = |title: &[String]| {
        look_up(&v::DETAIL_KEYS, title, &known).is_some()
            || known.iter().any(|phrases| phrases.cover(title, &known).is_some())
    };
    !is_under_own_title(field)
        && field.sections.iter().any(|section| section.inside && !is_known(&words(&section.title)))
}

/// Gives hints to the fields of one form.
pub(crate) fn assign(fields: &mut [&mut Field]) {
    // Where the user's details have a section of their own, a name or an address in another is not theirs.
    let has_own_section = fields.iter().any(|field| is_under_own_title(field));
    let is_misplaced = |field: &Field, hint: Hint| {
        has_own_section
            && hint.owner == Owner::Person
            && !matches!(hint.key, "linkedin" | "github" | "username")
            && is_under_unknown_title(field)
    };
    let mut found: Vec<_> =
        fields.iter().map(|field| of_field(field).filter(|(hint, _)| !is_misplaced(field, *hint))).collect();
    let has = |key| found.iter().flatten().any(|(hint, _)| *hint == Hint { owner: Owner::Person, key });
    // Beside a first name, "Name" and "Nom" are the last one. Beside a last name, "Nombre" and "Nome" are the first.
    let lone = match (has("first_name"), has("last_name")) {
        (true, false) => "last_name",
        (false, true) => "first_name",
        _ => "name",
    };
    for (field, found) in fields.iter().zip(&mut found) {
        if let Some((hint @ Hint { owner: Owner::Person, key: "name" }, _)) = found
            && words(&field.label).iter().filter(|word| !v::FILLERS.contains(word)).count() == 1
        {
            hint.key = lone;
        }
    }
    // Of several fields that seem to ask for the same, only the likeliest does.
    let repeats: Vec<_> = fields.iter().map(|field| is_repeat(field)).collect();
    let parts: Vec<_> = fields.iter().map(|field| crate::dates::part_of(field)).collect();
    for (at, field) in fields.iter_mut().enumerate() {
        field.hint = found[at].map(|(hint, _)| hint).filter(|&hint| {
            let rivals = (0..found.len()).filter(|&other| {
                !repeats[other] && (parts[other] == parts[at] || parts[other].zip(parts[at]).is_none())
            });
            let ranked =
                rivals.filter_map(|other| found[other].filter(|found| found.0 == hint).map(|found| (found.1, other)));
            repeats[at] || ranked.min().is_some_and(|(_, best)| best == at)
        });
    }
}
