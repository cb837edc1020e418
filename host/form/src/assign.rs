//! Weighing each field's hint against the rest of its form.

use pillion_model::Phrases;

use crate::hints::{Basis, Hint, Owner, by_autocomplete, by_end_of_code, is_lone_name, look_up, of_field};
use crate::normal::{words, words_of_code};
use crate::{Field, vocabulary as v};

/// How many different details a form must clearly ask for, before a doubtful field counts as one more.
const MIN_CLEAR_DETAILS: usize = 2;
/// How far apart two fields may be, and still be parts of one name or one address.
const NEAR: usize = 3;

type Found = Option<(Hint, Basis)>;

fn says(field: &Field, phrases: &Phrases) -> bool {
    let codes = [&field.name, &field.dom_id, &field.autocomplete].map(|code| words_of_code(code));
    let titles = field.sections.iter().map(|section| words(&section.title));
    codes.into_iter().chain([words(&field.label)]).chain(titles).any(|words| phrases.occur_in(&words))
}

fn is_under_own_title(field: &Field) -> bool {
    field.sections.iter().any(|section| section.inside && v::ONESELF.occur_in(&words(&section.title)))
}

fn is_under_unknown_title(field: &Field) -> bool {
    let known: [&Phrases; 6] = [&v::FILLERS, &v::NEUTRAL, &v::REPEATS, &v::QUALIFIERS, &v::COMPANY, &v::ADDRESS];
    let is_known = |title: &[String]| {
        look_up(&v::DETAIL_KEYS, title, &known).is_some()
            || known.iter().any(|phrases| phrases.cover(title, &known).is_some())
            || v::ORDER_ADDRESSES.occur_in(title)
    };
    !is_under_own_title(field)
        && field.sections.iter().any(|section| section.inside && !is_known(&words(&section.title)))
}

/// Where the user's details have a section of their own, a name or an address in another is not theirs.
fn drop_misplaced(fields: &[&mut Field], found: &mut [Found]) {
    if !fields.iter().any(|field| is_under_own_title(field)) {
        return;
    }
    for (field, found) in fields.iter().zip(found) {
        found.take_if(|(hint, _)| {
            hint.owner == Owner::Person
                && !matches!(hint.key, "linkedin" | "github" | "username")
                && is_under_unknown_title(field)
        });
    }
}

fn drop_doubtful(found: &mut [Found]) {
    let clear = found.iter().flatten().filter(|(hint, basis)| *basis < Basis::Context && hint.is_contact_detail());
    let mut keys: Vec<_> = clear.map(|(hint, _)| hint.key).collect();
    keys.sort_unstable();
    keys.dedup();
    if keys.len() < MIN_CLEAR_DETAILS {
        for found in found {
            found.take_if(|(_, basis)| *basis == Basis::Context);
        }
    }
}

/// Beside a first name, "Name" and "Nom" are the last one. Beside a last name, "Nombre" and "Nome" are the first.
fn settle_names(fields: &[&mut Field], found: &mut [Found]) {
    let before = found.to_vec();
    let has =
        |among: &[Found], key| among.iter().flatten().any(|(hint, _)| *hint == Hint { owner: Owner::Person, key });
    for (at, field) in fields.iter().enumerate() {
        let Some((hint @ Hint { owner: Owner::Person, key: "name" }, _)) = &mut found[at] else { continue };
        if !is_lone_name(field) {
            continue;
        }
        let near = &before[at.saturating_sub(NEAR)..before.len().min(at + NEAR + 1)];
        let among = if has(near, "first_name") || has(near, "last_name") { near } else { &before };
        match (has(among, "first_name"), has(among, "last_name")) {
            (true, false) => hint.key = "last_name",
            (false, true) => hint.key = "first_name",
            _ => {}
        }
    }
}

/// Of several fields that seem to ask for the same, only the likeliest does. But a value may be confirmed, an order has
/// two addresses, and each `form` element may ask anew.
fn drop_rivals(fields: &mut [&mut Field], found: &[Found]) {
    let has_hint = |at: usize| found[at].is_some();
    let mark = |phrases: &Phrases| -> Vec<_> {
        fields.iter().enumerate().map(|(at, field)| has_hint(at) && says(field, phrases)).collect()
    };
    let (confirms, of_order) = (mark(&v::REPEATS), mark(&v::ORDER_ADDRESSES));
    let parts: Vec<_> = fields.iter().map(|field| crate::dates::part_of(field)).collect();
    let declares: Vec<_> = fields.iter().map(|field| by_autocomplete(field).is_some()).collect();
    // Of two labels that are as clear, one may be a search for addresses, whose markup does not bear it out.
    let rank = |at: usize| {
        let (hint, basis) = found[at]?;
        let is_borne_out = declares[at] || by_end_of_code(fields[at]) == Some(hint);
        Some((hint, (basis, hint.key == "street" && !is_borne_out, at)))
    };
    let ranks: Vec<_> = (0..fields.len()).map(rank).collect();
    for at in 0..fields.len() {
        let Some((hint, rank)) = ranks[at] else {
            fields[at].hint = None;
            continue;
        };
        let is_rival = |other: usize| {
            let is_same_part = parts[other] == parts[at] || parts[other].zip(parts[at]).is_none();
            let title = |at: usize| fields[at].sections.first().map(|section| &section.title);
            let is_one_block =
                at.abs_diff(other) <= NEAR && title(at) == title(other) && !matches!(hint.key, "email" | "phone");
            let asks_anew = of_order[at] || of_order[other] || fields[at].group != fields[other].group;
            let confirms = (confirms[at] || confirms[other]) && hint.key != "street";
            let is_declared_anew = declares[at] && at.abs_diff(other) > NEAR && parts[at].is_none();
            is_same_part && !confirms && (is_one_block || !asks_anew && !is_declared_anew)
        };
        let is_beaten =
            ranks.iter().flatten().any(|&(other, better)| other == hint && better < rank && is_rival(better.2));
        fields[at].hint = (!is_beaten).then_some(hint);
    }
}

/// Gives hints to the fields of one form.
pub(crate) fn assign(fields: &mut [&mut Field]) {
    let mut found: Vec<_> = fields.iter().map(|field| of_field(field)).collect();
    drop_misplaced(fields, &mut found);
    drop_doubtful(&mut found);
    settle_names(fields, &mut found);
    drop_rivals(fields, &found);
    crate::phone::gather(fields);
}
