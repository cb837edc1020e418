//! Of several fields that seem to ask for the same, only the likeliest does. But a value may be confirmed, an order has
//! two addresses, and each `form` element may ask anew.

use crate::assign::{Found, NEAR, is_under_unknown_title};
use crate::dates::{DatePart, part_of};
use crate::hints::{Basis, Hint, by_autocomplete, by_end_of_code};
use crate::normal::{words, words_of_code};
use crate::task::says;
use crate::{Field, vocabulary as v};

/// An order may have an address for billing, for shipping and for a pick-up. A form with more is a list of other people.
const MAX_ADDRESSES: usize = 3;

/// A field that has a hint so far.
struct Claim<'a> {
    at: usize,
    field: &'a Field,
    hint: Hint,
    basis: Basis,
    confirms: bool,
    /// Whether it says "billing", "shipping" or the like.
    names_address: bool,
    declares: bool,
    part: Option<DatePart>,
    /// The lowest is the likeliest.
    rank: (Basis, bool, bool, usize),
}

impl<'a> Claim<'a> {
    fn new(at: usize, field: &'a Field, hint: Hint, basis: Basis) -> Self {
        let declares = by_autocomplete(field).is_some();
        let markup = [words_of_code(&field.name), words_of_code(&field.dom_id), words(&field.placeholder)];
        let is_search = hint.key == "street" && markup.iter().any(|text| v::LOOKUPS.occur_in(text));
        // Of two labels that are as clear, one may be a search for addresses, whose markup does not bear it out.
        let is_doubtful = hint.key == "street" && !declares && by_end_of_code(field) != Some(hint);
        Self {
            at,
            field,
            hint,
            basis,
            confirms: says(field, &v::REPEATS),
            names_address: says(field, &v::ORDER_ADDRESSES),
            declares,
            part: part_of(field),
            rank: (basis, is_search, is_doubtful, at),
        }
    }

    fn is_near(&self, other: &Self) -> bool {
        self.at.abs_diff(other.at) <= NEAR
    }

    fn shares_title(&self, other: &Self) -> bool {
        let [own, others] = [self, other].map(|claim| claim.field.sections.first().map(|section| &section.title));
        own == others
    }

    /// Whether an order asks for this detail again together with another, in a second address. A second traveller or pupil has
    /// no address, or a title that is not known.
    fn is_of_second_address(&self, other: &Self, all: &[Self]) -> bool {
        let (first, second) = if self.at < other.at { (self, other) } else { (other, self) };
        let is_clear = self.basis < Basis::Context && self.hint.is_contact_detail();
        if !self.field.is_of_order
            || !is_clear
            || all.iter().filter(|one| one.hint == self.hint).count() > MAX_ADDRESSES
        {
            return false;
        }
        if !self.shares_title(other) && is_under_unknown_title(second.field) {
            return false;
        }
        let is_asked_twice = |one: &Self| all.iter().any(|two| two.hint == one.hint && two.at > one.at + 1);
        let is_beside_first = |one: &&Self| one.hint != self.hint && one.is_near(first) && one.at < second.at;
        let comes_again = |one: &Self| {
            all.iter().any(|two| two.hint == one.hint && two.is_near(second) && two.at > first.at.max(one.at))
        };
        all.iter().filter(is_beside_first).any(comes_again)
            && all.iter().any(|one| one.hint.is_address_part() && is_asked_twice(one))
    }

    /// An order may ask for a "Phone" and a "Mobile". A "Work phone" gets the number too only if it is required.
    fn is_second_phone(&self, other: &Self) -> bool {
        let is_labelled = self.basis == Basis::Plain || self.basis == Basis::Qualified && self.field.required.is_some();
        self.hint.key == "phone"
            && self.field.is_of_order
            && is_labelled
            && self.shares_title(other)
            && self.field.label != other.field.label
    }

    fn yields_to(&self, other: &Self, all: &[Self]) -> bool {
        if other.hint != self.hint || other.rank >= self.rank {
            return false;
        }
        let is_same_part = self.part == other.part || self.part.zip(other.part).is_none();
        let confirms = (self.confirms || other.confirms) && self.hint.key != "street";
        if !is_same_part || confirms || self.is_second_phone(other) {
            return false;
        }
        let is_one_block =
            self.is_near(other) && self.shares_title(other) && !matches!(self.hint.key, "email" | "phone");
        let asks_anew = self.names_address || other.names_address || self.field.group != other.field.group;
        let is_declared_anew = self.declares && !self.is_near(other) && self.part.is_none();
        (is_one_block || !asks_anew && !is_declared_anew) && !self.is_of_second_address(other, all)
    }
}

/// For each field, its hint, unless a rival takes that.
pub(crate) fn winners(fields: &[&mut Field], found: &[Found]) -> Vec<Option<Hint>> {
    let mut claims = Vec::new();
    for (at, field) in fields.iter().enumerate() {
        claims.extend(found[at].map(|(hint, basis)| Claim::new(at, field, hint, basis)));
    }
    let mut hints = vec![None; fields.len()];
    for claim in &claims {
        if !claims.iter().any(|other| claim.yields_to(other, &claims)) {
            hints[claim.at] = Some(claim.hint);
        }
    }
    hints
}
