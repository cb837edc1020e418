//! Weighing each field's hint against the rest of its form.

use pillion_model::Phrases;

use crate::hints::{Basis, Hint, Owner, is_lone_name, look_up, of_field};
use crate::normal::words;
use crate::{Field, vocabulary as v};

/// How many different details a form must clearly ask for, before a doubtful field counts as one more.
const MIN_CLEAR_DETAILS: usize = 2;
/// How far apart two fields may be, and still be parts of one name or one address.
pub(crate) const NEAR: usize = 3;

pub(crate) type Found = Option<(Hint, Basis)>;

fn is_under_own_title(field: &Field) -> bool {
    field.sections.iter().any(|section| section.inside && v::ONESELF.occur_in(&words(&section.title)))
}

pub(crate) fn is_under_unknown_title(field: &Field) -> bool {
    let known: [&Phrases; 6] = [&v::FILLERS, &v::NEUTRAL, &v::REPEATS, &v::QUALIFIERS, &v::COMPANY, &v::ADDRESS];
    let is_known = |title: &[String]| {
        look_up(&v::DETAIL_KEYS, title, &known).is_some()
            || known.iter().any(|phrases| phrases.cover(title, &known).is_some())
            || v::ORDER_ADDRESSES.occur_in(title)
            || field.is_of_order && (v::CHECKOUT.occur_in(title) || v::ADDRESS.occur_in(title))
    };
    !is_under_own_title(field)
        && field.sections.iter().any(|section| section.inside && !is_known(&words(&section.title)))
}

/// Where the user's details have a section of their own, a name or an address in another is not theirs. An order's
/// address is the user's under any title.
fn drop_misplaced(fields: &[&mut Field], found: &mut [Found]) {
    if !fields.iter().any(|field| is_under_own_title(field)) {
        return;
    }
    for (field, found) in fields.iter().zip(found) {
        found.take_if(|(hint, _)| {
            hint.owner == Owner::Person
                && !matches!(hint.key, "linkedin" | "github" | "username")
                && !(field.is_of_order && hint.is_address_part())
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

/// Gives hints to the fields of one form.
pub(crate) fn assign(fields: &mut [&mut Field]) {
    let mut found: Vec<_> = fields.iter().map(|field| of_field(field)).collect();
    drop_misplaced(fields, &mut found);
    drop_doubtful(&mut found);
    crate::gaps::fill(fields, &mut found);
    drop_misplaced(fields, &mut found);
    settle_names(fields, &mut found);
    let hints = crate::rivals::winners(fields, &found);
    for (field, hint) in fields.iter_mut().zip(hints) {
        field.hint = hint;
    }
    crate::phone::gather(fields);
}
