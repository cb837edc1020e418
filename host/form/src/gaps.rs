//! The details that an address still lacks. A form with a name, a street and a city is very likely to ask for a postcode
//! too, so there less evidence will do.

use crate::assign::Found;
use crate::hints::{
    Basis, Hint, Owner, by_end_of_code, has_stem, is_about_another, of_field, of_key, owner_of_section, suits_type,
};
use crate::normal::{words, words_of_code};
use crate::reading::Reading;
use crate::task::says;
use crate::{Field, FieldKind, vocabulary as v};

/// How many different details a form must clearly ask for, with a part of an address among them. Being an order counts as one.
const MIN_DETAILS: usize = 3;
/// A text with so many digits is an example of a phone number.
const PHONE_DIGITS: usize = 7;
const MAX_UNKNOWN_WORDS: usize = 4;
const NAMES: [&str; 3] = ["name", "first_name", "last_name"];

fn users_keys(found: &[Found]) -> Vec<&'static str> {
    let hints = found.iter().flatten().map(|(hint, _)| hint);
    let mut keys: Vec<_> =
        hints.filter(|hint| hint.owner == Owner::Person && hint.is_contact_detail()).map(|hint| hint.key).collect();
    keys.sort_unstable();
    keys.dedup();
    keys
}

/// The field as it would be if it did not speak of a recipient. `None` if it does not.
fn without_recipient(field: &Field) -> Option<Field> {
    let strip = |mut words: Vec<String>| {
        words.retain(|word| !v::RECIPIENTS.contains(word));
        words.join(" ")
    };
    if !says(field, &v::RECIPIENTS) {
        return None;
    }
    let mut plain = field.clone();
    plain.label = if v::RECIPIENTS.is(&words(&field.label)) { "Name".into() } else { strip(words(&field.label)) };
    (plain.name, plain.dom_id) = (strip(words_of_code(&field.name)), strip(words_of_code(&field.dom_id)));
    for section in &mut plain.sections {
        section.title = strip(words(&section.title));
    }
    Some(plain)
}

/// The recipient is the user, if the form asks for no other name, and for the user's street or for a delivery that is no gift.
fn add_recipient(fields: &[&mut Field], found: &mut [Found]) {
    let keys = users_keys(found);
    let form_says = |phrases| fields.iter().any(|field| says(field, phrases));
    if keys.iter().any(|key| NAMES.contains(key)) || !form_says(&v::RECIPIENTS) || form_says(&v::GIFTS) {
        return;
    }
    if !keys.contains(&"street") && !form_says(&v::DELIVERY) {
        return;
    }
    for (field, found) in fields.iter().zip(found).filter(|(_, found)| found.is_none()) {
        *found = without_recipient(field).as_ref().and_then(of_field).filter(|(hint, _)| !keys.contains(&hint.key));
    }
}

/// How many signs there are that a field asks for a detail. There are none if its label speaks of something else.
fn signs_of(field: &Field, key: &'static str) -> usize {
    let hint = Some(Hint { owner: Owner::Person, key });
    let (label, shown) = (Reading::of_label(&field.label), Reading::of_label(&field.placeholder));
    if field.search {
        return usize::from(label.whole() == hint);
    }
    if !suits_type(field, key) {
        return 0;
    }
    let coded = by_end_of_code(field);
    let is_coded = coded == hint || coded.is_none() && field.is_of_order && has_stem(field, key);
    let is_gist = |text: &Reading| text.gist() == hint && !text.has_other_detail() && !text.is_loose();
    // Outside an order, a word that is not known may be "Dentist".
    let is_narrowed = !label.unknown.is_empty() && !field.is_of_order;
    let mentions_other =
        label.details().iter().any(|other| *other != key && !(*other == "name" && NAMES.contains(&key)));
    // "Code" is a detail of its own, but also a part of "postcode" in words that are not known.
    let is_other_detail = label.has_other_detail() && (key != "postal_code" || label.unknown.is_empty());
    if is_narrowed || mentions_other || is_other_detail || label.is_only_number() && key != "phone" {
        return 0;
    }
    let title = field.sections.first().filter(|section| section.inside).and_then(|section| of_key(&section.title));
    let has_digits = |text: &str| text.chars().filter(char::is_ascii_digit).count() >= PHONE_DIGITS;
    let is_typed = match key {
        "email" => field.input_type == "email" || field.placeholder.contains('@'),
        "phone" => has_digits(&field.placeholder) && field.input_type == "tel" || field.placeholder.starts_with('+'),
        _ => false,
    };
    let is_titled = title == hint && key != "street";
    let is_shown = field.placeholder != field.label && is_gist(&shown);
    let signs = [is_coded, is_shown, is_titled, is_typed].into_iter().filter(|holds| *holds).count();
    // A label that is understood in part is enough only in an order, and never for a whole name.
    let is_enough = field.is_of_order && coded.is_none() && label.unknown.len() <= MAX_UNKNOWN_WORDS;
    match (key, is_gist(&label)) {
        ("name", is_said) => usize::from(is_said && is_coded && field.is_of_order),
        (_, true) if signs > 0 || is_enough => signs + 1,
        _ => signs,
    }
}

fn is_open(field: &Field) -> bool {
    let is_box = matches!(field.kind, FieldKind::Text | FieldKind::Combobox) && !field.read_only && !field.disabled;
    is_box
        && owner_of_section(field) == Some(Owner::Person)
        && !is_about_another(&words(&field.label))
        && !v::SIDE_FORMS.occur_in(&words(&field.label))
}

/// Gives each detail that the form lacks to the field with the most signs of it, if one field stands out.
fn add_lacking(fields: &[&mut Field], found: &mut [Found]) {
    let keys = users_keys(found);
    let is_of_order = fields.iter().any(|field| field.is_of_order);
    if keys.len() + usize::from(is_of_order) < MIN_DETAILS
        || !keys.iter().any(|key| matches!(*key, "street" | "city" | "postal_code"))
    {
        return;
    }
    for (key, _) in v::STEMS.into_iter().filter(|(key, _)| !keys.contains(key)) {
        if key == "name" && users_keys(found).iter().any(|key| NAMES.contains(key)) {
            continue;
        }
        let open = (0..fields.len()).filter(|&at| found[at].is_none() && is_open(fields[at]));
        let mut signs: Vec<_> =
            open.map(|at| (signs_of(fields[at], key), at)).filter(|(signs, _)| *signs > 0).collect();
        signs.sort_unstable();
        let at = match signs[..] {
            [.., (second, _), (most, _)] if second == most => continue,
            [.., (_, at)] => at,
            [] => continue,
        };
        found[at] = Some((Hint { owner: Owner::Person, key }, Basis::Context));
    }
}

/// The only box of a newsletter or a sign-in may have a whole sentence for its label.
fn add_lone_email(fields: &[&mut Field], found: &mut [Found]) {
    let mut boxes = (0..fields.len()).filter(|&at| fields[at].kind == FieldKind::Text);
    let (Some(at), None) = (boxes.next(), boxes.next()) else { return };
    let (field, hint) = (&fields[at], Hint { owner: Owner::Person, key: "email" });
    let is_email =
        field.input_type == "email" || [by_end_of_code(field), of_key(&field.placeholder)].contains(&Some(hint));
    let is_users = owner_of_section(field) == Some(Owner::Person) && !is_about_another(&words(&field.label));
    if found[at].is_none() && is_email && is_users && !field.search && v::SIDE_FORMS.occur_in(&words(&field.label)) {
        found[at] = Some((hint, Basis::Context));
    }
}

pub(crate) fn fill(fields: &[&mut Field], found: &mut [Found]) {
    add_recipient(fields, found);
    add_lacking(fields, found);
    add_lone_email(fields, found);
}
