//! Which value of a profile a field asks for. A label counts by itself only if all of it is understood, so that
//! "Manager's email" is not taken for "email". `assign.rs` then weighs each hint against the rest of the form.

use pillion_model::Phrases;

use crate::labels::split_asides;
use crate::normal::{words, words_of_code};
use crate::reading::Reading;
use crate::vocabulary::{self as v, KeyTable};
use crate::{Field, FieldKind};

const MAX_UNKNOWN_WORDS: usize = 3;
/// A longer heading outside a form is the page's own text, and says nothing of whose details are asked for.
const MAX_TITLE_WORDS: usize = 12;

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

    pub(crate) fn is_contact_detail(self) -> bool {
        self.is_identity() || self.is_address_part()
    }

    pub(crate) fn is_address_part(self) -> bool {
        matches!(self.key, "street" | "city" | "postal_code")
    }

    /// Whether it says who the user is.
    pub fn is_identity(self) -> bool {
        self.owner == Owner::Person && matches!(self.key, "name" | "first_name" | "last_name" | "email" | "phone")
    }
}

/// How well a hint is founded, from the best.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Basis {
    Plain,
    /// As in "Work phone".
    Qualified,
    /// The label was not understood.
    Code,
    /// It holds only in a form that clearly asks for other details of the user's.
    Context,
}

pub(crate) fn look_up(table: &KeyTable, words: &[String], fillers: &[&Phrases]) -> Option<&'static str> {
    let covers = table.iter().filter_map(|(key, _, phrases)| Some((phrases.cover(words, fillers)?, *key)));
    covers.rev().max_by_key(|(covered, _)| *covered).map(|(_, key)| key)
}

/// What a profile's own key, such as `Surname` or `zip`, is known as.
pub fn known_key(owner: Owner, key: &str) -> Option<Hint> {
    let table = if owner == Owner::Files { &v::DOCUMENT_KEYS } else { &v::DETAIL_KEYS };
    let in_code = words_of_code(key);
    if let Some((key, ..)) = table.iter().find(|(own, _, phrases)| words(own) == in_code || phrases.is(&in_code)) {
        return Some(Hint { owner, key });
    }
    // `work_email` and `billing_address` are for the fields with those labels.
    let reading = Reading::of_code(key);
    let is_vague = reading.is_loose() && !in_code.concat().starts_with("line");
    if owner == Owner::Files || reading.is_qualified() || is_vague || v::ORDER_ADDRESSES.occur_in(&in_code) {
        return None;
    }
    reading.whole().map(|hint| if owner == Owner::Company { Hint { owner, ..hint } } else { hint })
}

fn by_label(text: &str) -> Option<(Hint, Basis)> {
    let reading = Reading::of_label(text);
    let basis = match (reading.is_loose(), reading.is_qualified()) {
        (true, _) => Basis::Context,
        (false, true) => Basis::Qualified,
        (false, false) => Basis::Plain,
    };
    Some((reading.whole()?, basis))
}

pub(crate) fn by_autocomplete(field: &Field) -> Option<Hint> {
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
    let is_possessive = words.windows(3).any(|three| three[1] == "s" && three[0] != "u" && !v::FILLERS.is(&three[..2]));
    v::SHIFTS.occur_in(words) || is_possessive || words.len() > 2 && words.ends_with(&["s".into()])
}

/// Whether words in a label's brackets could make it ask for something else, as in "Country (of issue)".
pub(crate) fn has_shifting_aside(label: &str) -> bool {
    let mut asides = split_asides(label).1.into_iter().map(words);
    asides.any(|aside| shifts(&aside) || aside.len() > 1 && v::OF.lead(&aside).is_some())
}

/// Whether words that are not all understood make a detail somebody else's, or of another time.
pub(crate) fn is_about_another(words: &[String]) -> bool {
    names_other(words, true) || shifts(words)
}

/// Whether a key could be asked of anybody, as "Email" could and "Degree" could not.
pub(crate) fn is_anybodys(key: &str) -> bool {
    of_key(key).is_some() || v::WHEREABOUTS.cover(&words(key), &[&v::FILLERS]).is_some()
}

/// The hint that a field with this key for its label would get.
pub(crate) fn of_key(key: &str) -> Option<Hint> {
    by_label(key).filter(|(_, basis)| *basis != Basis::Context).map(|(hint, _)| hint)
}

/// "Gift card" or "Bank transfer" may be the last heading before a field whose markup says that it is for billing or shipping.
fn is_stray_heading(field: &Field, title: &[String]) -> bool {
    let mut codes = [&field.name, &field.dom_id, &field.autocomplete].into_iter().map(|code| words_of_code(code));
    field.is_of_order
        && v::ORDER_EXTRAS.occur_in(title)
        && !v::RECIPIENTS.occur_in(title)
        && codes.any(|code| v::ORDER_ADDRESSES.occur_in(&code))
}

/// Whose details the sections above a field ask for. `None` is somebody else's.
pub fn owner_of_section(field: &Field) -> Option<Owner> {
    for section in &field.sections {
        let mut title = words(&section.title);
        if field.is_of_order && !section.title.contains(|c: char| c.is_ascii_digit()) {
            title.retain(|word| !v::NOBODY_IN_ORDER.contains(word));
        }
        if !section.inside && title.len() > MAX_TITLE_WORDS || is_stray_heading(field, &title) {
            continue;
        } else if names_other(&title, section.inside && !v::ORDER_ADDRESSES.occur_in(&title)) {
            return None;
        } else if v::ONESELF.occur_in(&title) || v::PRIVATE_PERSON.occur_in(&title) {
            break;
        } else if v::COMPANY.occur_in(&title) && (section.inside || title.len() <= 3) {
            return Some(Owner::Company);
        }
    }
    // In a shop, `guest_email` is that of a customer with no account.
    let mut code = words_of_code(&field.name);
    if (field.is_of_order || code.iter().any(|word| word == "email"))
        && !field.name.contains(|c: char| c.is_ascii_digit())
    {
        code.retain(|word| word != "guest");
    }
    (!names_other(&code, true)).then_some(Owner::Person)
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

pub(crate) fn of_field(field: &Field) -> Option<(Hint, Basis)> {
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
    let (hint, mut basis) = by_evidence(field, &label)?;
    if asides.iter().any(|aside| v::QUALIFIERS.occur_in(&words(aside))) {
        basis = basis.max(Basis::Qualified);
    }
    let label = words(&label);
    let in_code = words_of_code(&field.name);
    let is_companys = owner == Owner::Company && !words(&field.label).iter().any(|word| word == "your")
        || v::COMPANY.occur_in(&in_code);
    let can_be_companys =
        !matches!(hint.key, "first_name" | "middle_name" | "last_name" | "job_title" | "birth_date" | "gender");
    if is_companys && hint.key == "name" && hint.owner == Owner::Person && label.iter().any(|word| word == "full") {
        return None;
    }
    let owner = if is_companys && can_be_companys || hint.key == "vat_id" { Owner::Company } else { hint.owner };
    let suits_kind = match field.kind {
        // A list beside a phone number holds its prefix or its type.
        FieldKind::Select | FieldKind::Radio if hint.key == "phone" => false,
        kind => kind != FieldKind::Date && !is_part || hint.key == "birth_date",
    };
    (suits_kind && suits_type(field, hint.key)).then_some((Hint { owner, ..hint }, basis))
}

/// Whether a box of this type can be meant for a detail. Shops give a box for any digits the type `tel`.
pub(crate) fn suits_type(field: &Field, key: &str) -> bool {
    match field.input_type.as_str() {
        "email" => key == "email",
        "tel" | "number" => !matches!(key, "name" | "first_name" | "last_name" | "email" | "street" | "city"),
        _ => true,
    }
}

/// What the end of a field's name or id asks for.
pub(crate) fn by_end_of_code(field: &Field) -> Option<Hint> {
    let codes = [&field.name, &field.dom_id];
    if codes.iter().any(|code| shifts(&words_of_code(code)) || v::OTHERS.occur_in(&words_of_code(code))) {
        return None;
    }
    // `street[1]` is the second line.
    let hint = codes.into_iter().find_map(|code| Reading::of_code(code).ending())?;
    Some(if hint.key == "street" && field.name.ends_with("[1]") { Hint { key: "street2", ..hint } } else { hint })
}

/// Whether a name or an id has the usual English word for a detail anywhere in it, as `txtshipzipbox` does.
pub(crate) fn has_stem(field: &Field, key: &str) -> bool {
    let Some((_, stems)) = v::STEMS.iter().find(|(own, _)| *own == key) else { return false };
    [&field.name, &field.dom_id].into_iter().any(|code| {
        let (reading, joined) = (Reading::of_code(code), words_of_code(code).concat());
        let is_for_other = reading.has_other_detail() && key != "postal_code" || is_about_another(&words_of_code(code));
        !is_for_other && stems.split('|').any(|stem| joined.contains(stem))
    })
}

/// Weighs what a field's label, `autocomplete`, placeholder and name say.
fn by_evidence(field: &Field, label: &str) -> Option<(Hint, Basis)> {
    let (declared, coded) = (by_autocomplete(field), by_end_of_code(field));
    let shown = by_label(&split_asides(&field.placeholder).0).map(|(hint, _)| hint);
    if let Some((hint, basis)) = by_label(label) {
        let is_vague = matches!(hint.key, "name" | "street") && hint.owner == Owner::Person;
        let is_part = |code: &Hint| match hint.key {
            "name" => is_lone_name(field) && matches!(code.key, "first_name" | "last_name"),
            _ => code.key == "street2" && Reading::of_label(label).details().is_empty(),
        };
        return Some(match (declared, coded) {
            // "Name" and "Address" can mean several things.
            (Some(declared), _) if is_vague => (declared, basis.min(Basis::Qualified)),
            (_, Some(coded)) if is_vague && is_part(&coded) => (coded, basis),
            (Some(declared), _) if basis == Basis::Context => (declared, Basis::Qualified),
            (_, Some(coded)) if basis == Basis::Context && coded == hint => (hint, Basis::Code),
            // A "Location" with the name `line1` is no city.
            (_, Some(coded)) if basis == Basis::Context && hint.key == "city" && coded.key == "street" => return None,
            // The text beside a field may be its neighbour's label.
            (_, Some(coded)) if shown == Some(coded) && coded != hint && !is_vague && coded.key != "name" => {
                (coded, Basis::Code)
            }
            _ => (hint, basis),
        });
    }
    let label_words = words(label);
    if let Some(declared) = declared {
        // Some pages declare the street on every part of an address.
        let is_wider = |coded: Hint| matches!(coded.key, "city" | "postal_code" | "state" | "country");
        if declared.key == "street" && coded.is_some_and(is_wider) {
            return None;
        }
        return (!shifts(&label_words) || declared.key == "birth_date").then_some((declared, Basis::Qualified));
    }
    if shifts(&label_words) || field.kind == FieldKind::Radio && !label.is_empty() {
        return None;
    }
    let reading = Reading::of_label(label);
    if let Some(hint) = by_code(field, &label_words, &reading) {
        return Some((hint, Basis::Code));
    }
    if v::SIDE_FORMS.occur_in(&label_words) {
        return None;
    }
    let stemmed = reading.gist().filter(|hint| field.is_of_order && has_stem(field, hint.key));
    let marked = [shown, coded.or(stemmed)];
    let hint = before_help(label).and_then(of_key).or_else(|| by_agreement(field, &reading, marked))?;
    Some((hint, Basis::Context))
}

/// "Postcode" in "Postcode Enter five digits".
fn before_help(label: &str) -> Option<&str> {
    let is_help = |rest: &str| rest.starts_with(char::is_uppercase) && v::INSTRUCTIONS.lead(&words(rest)).is_some();
    label.match_indices(' ').take(6).find(|(at, _)| is_help(&label[at + 1..])).map(|(at, _)| &label[..at])
}

/// For a short label in an unknown language. One that has a known word among unknown ones, such as "Email of the venue",
/// asks for something else.
fn by_code(field: &Field, label: &[String], reading: &Reading) -> Option<Hint> {
    let says_something = !reading.details().is_empty() || reading.has_other_detail();
    if label.len() > MAX_UNKNOWN_WORDS || says_something || field.kind == FieldKind::Textarea && !label.is_empty() {
        return None;
    }
    let named = [&field.name, &field.dom_id].into_iter().find_map(|code| Reading::of_code(code).whole());
    let is_telling = |hint: &Hint| {
        label.is_empty()
            || matches!(hint.key, "email" | "phone" | "first_name" | "last_name" | "postal_code" | "birth_date")
    };
    let by_type =
        (field.input_type == "email" && label.is_empty()).then_some(Hint { owner: Owner::Person, key: "email" });
    named.filter(is_telling).or(by_type)
}

/// For a label that is not all understood: what the markup says, if the label says nothing against it.
fn by_agreement(field: &Field, label: &Reading, marked: [Option<Hint>; 2]) -> Option<Hint> {
    // "Dentist phone" with the name `dentist_phone` is the dentist's.
    let code = [words_of_code(&field.name), words_of_code(&field.dom_id)].concat();
    let is_narrowed = label.unknown.iter().any(|word| word.chars().count() > 3 && code.contains(word));
    let titled = field.sections.first().filter(|section| section.inside && label.details().is_empty());
    let titled = titled.and_then(|section| of_key(&section.title)).filter(|hint| matches!(hint.key, "email" | "phone"));
    let hint = marked.into_iter().flatten().chain(titled).next()?;
    let mentioned = label.details();
    let is_mentioned = mentioned.contains(&hint.key) || label.gist() == Some(hint);
    let agrees = match hint.key {
        _ if is_narrowed || mentioned.contains(&"city") && mentioned.contains(&"postal_code") => false,
        _ if !is_mentioned && label.unknown.len() > MAX_UNKNOWN_WORDS && marked.contains(&Some(hint)) => false,
        // "Product name" has the name `name` too.
        "name" if hint.owner == Owner::Person => {
            let is_shown =
                field.is_of_order && field.placeholder != field.label && of_key(&field.placeholder) == Some(hint);
            (is_shown || code.concat().contains("fullname"))
                && (is_mentioned || mentioned.is_empty())
                && !label.has_other_detail()
        }
        "name" => (is_mentioned || mentioned.is_empty()) && !label.has_other_detail() && !label.is_only_number(),
        "first_name" | "last_name" => mentioned.iter().all(|key| [hint.key, "name"].contains(key)),
        "street" if !mentioned.contains(&"street") => {
            mentioned.is_empty() && !label.has_other_detail() && !label.is_only_number()
        }
        "email" | "phone" | "street" | "city" | "postal_code" => {
            is_mentioned || mentioned.is_empty() && !label.has_other_detail()
        }
        _ => false,
    };
    let is_free_text = field.kind == FieldKind::Textarea && hint.key != "street";
    (agrees && !is_free_text).then_some(hint)
}

/// Whether the label is one word, such as "Name", "Nom" or "Nombre", which may mean a part of the name.
pub(crate) fn is_lone_name(field: &Field) -> bool {
    let mut label = words(&split_asides(&field.label).0);
    let says_whole = label.iter().any(|word| matches!(word.as_str(), "full" | "completo" | "lengkap"));
    label.retain(|word| word.chars().count() > 1 && !v::FILLERS.contains(word) && !v::ORDER_ADDRESSES.contains(word));
    label.len() == 1 && !says_whole
}
