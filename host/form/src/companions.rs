//! The other forms of a page that belong to the same task. A checkout may have one form for the email, one for the
//! delivery address and one for the payment.

use crate::controls::Purpose;
use crate::hints::Hint;
use crate::{Profile, Scan};

fn identity_hints(scan: &Scan, form: usize) -> impl Iterator<Item = Hint> {
    scan.fields_of(form).filter_map(|field| field.hint).filter(|hint| hint.is_identity())
}

fn has_button(scan: &Scan, form: usize, purpose: Purpose) -> bool {
    scan.controls_of(form).any(|control| control.purpose() == Some(purpose))
}

/// A form of another origin, or beside the page's content, is for another task. So is one that comes after a form which asks
/// who the user is and then submits, unless both are parts of an order.
fn may_belong(scan: &Scan, form: usize, main: usize) -> bool {
    let origin = |form| scan.fields_of(form).next().map(|field| field.url.splitn(4, '/').take(3).collect::<Vec<_>>());
    if origin(form) != origin(main) || scan.is_beside_content(form) {
        return false;
    }
    let ends_task = identity_hints(scan, main).next().is_some() && has_button(scan, main, Purpose::Submit);
    if form <= main || !ends_task {
        return true;
    }
    scan.is_of_order(main) && (scan.says_order(form) || has_button(scan, form, Purpose::Save))
}

/// Whether a form with no address of its own asks who orders, or where to.
fn is_step(scan: &Scan, form: usize, main: usize, addresses: &[usize]) -> bool {
    if scan.is_side_form(form) {
        return false;
    }
    let is_earlier = addresses.iter().any(|&address| form < address);
    let is_left_out = |hint: Hint| addresses.iter().all(|&address| !scan.asks_for(address, hint.key));
    if is_earlier && identity_hints(scan, form).any(is_left_out) {
        return true;
    }
    // A lone box for an email is mostly a newsletter's, in words that are not known.
    let asks_for_more = |hint: Hint| hint.is_contact_detail() && (hint.key != "email" || is_earlier);
    scan.says_order(form)
        && scan.is_of_order(main)
        && scan.fields_of(form).filter_map(|field| field.hint).any(asks_for_more)
}

/// The forms that are filled along with `main`. There are none once the agent names a field, and so means one form.
pub fn of(scan: &Scan, main: usize, profile: &Profile) -> Vec<usize> {
    if profile.names_fields_inline() {
        return Vec::new();
    }
    let mut forms: Vec<_> = (1..=scan.forms.len()).filter(|&form| may_belong(scan, form, main)).collect();
    let addresses: Vec<_> = forms.iter().copied().filter(|&form| scan.asks_for_address(form)).collect();
    forms.retain(|&form| form != main && (addresses.contains(&form) || is_step(scan, form, main, &addresses)));
    forms
}
