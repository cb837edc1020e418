//! The other forms of a page that belong to the same task. A checkout may have one form for the email, one for the
//! delivery address and one for the payment.

use crate::controls::Purpose;
use crate::normal::{words, words_of_code};
use crate::vocabulary::SIDE_FORMS;
use crate::{Field, FieldKind, Profile, Scan};

fn asks_for(scan: &Scan, form: usize, key: &str) -> bool {
    scan.fields_of(form).any(|field| field.hint.is_some_and(|hint| hint.key == key))
}

fn asks_for_address(scan: &Scan, form: usize) -> bool {
    asks_for(scan, form, "street") && (asks_for(scan, form, "city") || asks_for(scan, form, "postal_code"))
}

/// Whether it is a sign-in, a newsletter, a search or the like.
fn is_side_form(scan: &Scan, form: usize) -> bool {
    let is_aside = |field: &Field| {
        let title = field.sections.first().map_or("", |section| &section.title);
        let texts = [words(&field.label), words(title), words_of_code(&field.name), words_of_code(&field.dom_id)];
        field.aside || field.kind == FieldKind::Password || texts.iter().any(|text| SIDE_FORMS.occur_in(text))
    };
    scan.fields_of(form).filter(|field| field.kind != FieldKind::Checkbox).any(is_aside)
        || scan.controls_of(form).any(|control| SIDE_FORMS.occur_in(&words(&control.node.name)))
}

/// Whether a form asks who orders, ahead of an address form that leaves that out.
fn is_earlier_step(scan: &Scan, form: usize, addresses: &[usize]) -> bool {
    let is_left_out = |key| addresses.iter().all(|&address| !asks_for(scan, address, key));
    addresses.iter().any(|&address| form < address)
        && scan.fields_of(form).filter_map(|field| field.hint).any(|hint| hint.is_identity() && is_left_out(hint.key))
        && !is_side_form(scan, form)
}

/// A form of another origin, or beside the page's content, is for another task. So is one that comes after a form which asks
/// who the user is and then submits.
fn may_belong(scan: &Scan, form: usize, main: usize) -> bool {
    let origin = |form| scan.fields_of(form).next().map(|field| field.url.splitn(4, '/').take(3).collect::<Vec<_>>());
    let ends_task = scan.fields_of(main).any(|field| field.hint.is_some_and(|hint| hint.is_identity()))
        && scan.controls_of(main).any(|control| control.purpose() == Some(Purpose::Submit));
    origin(form) == origin(main) && scan.fields_of(form).all(|field| !field.aside) && !(ends_task && form > main)
}

/// The forms that are filled along with `main`. There are none once the agent names a field, and so means one form.
pub fn of(scan: &Scan, main: usize, profile: &Profile) -> Vec<usize> {
    if profile.entries.iter().any(|entry| entry.line.is_none() && entry.owner.is_none()) {
        return Vec::new();
    }
    let forms = 1..=scan.forms.len();
    let addresses: Vec<_> =
        forms.clone().filter(|&form| asks_for_address(scan, form) && may_belong(scan, form, main)).collect();
    let is_of_order =
        |form| addresses.contains(&form) || is_earlier_step(scan, form, &addresses) && may_belong(scan, form, main);
    forms.filter(|&form| form != main && is_of_order(form)).collect()
}
