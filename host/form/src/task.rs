//! What a form is for: an order, or something beside the point of its page.

use pillion_model::Phrases;

use crate::normal::{words, words_of_code};
use crate::vocabulary::{CHECKOUT, ORDER_ADDRESSES, SIDE_FORMS};
use crate::{Field, FieldKind, FormControl, Scan};

fn speaks_of_order(text: &[String]) -> bool {
    [&ORDER_ADDRESSES, &CHECKOUT].iter().any(|phrases| phrases.occur_in(text))
}

/// Whether a field's label, markup or titles have one of the phrases.
pub(crate) fn says(field: &Field, phrases: &Phrases) -> bool {
    let codes = [&field.name, &field.dom_id, &field.autocomplete].map(|code| words_of_code(code));
    let titles = field.sections.iter().map(|section| words(&section.title));
    codes.into_iter().chain([words(&field.label)]).chain(titles).any(|words| phrases.occur_in(&words))
}

impl Scan {
    /// Whether the form's own markup, titles or buttons speak of an order, a delivery or a payment.
    pub(crate) fn says_order(&self, form: usize) -> bool {
        let is_telling = |field: &Field| {
            let codes = [&field.name, &field.dom_id, &field.autocomplete].map(|code| words_of_code(code));
            let titles = field.sections.iter().filter(|section| section.inside).map(|section| words(&section.title));
            codes.into_iter().chain(titles).any(|text| speaks_of_order(&text))
        };
        speaks_of_order(&words_of_code(&self.forms[form - 1].code))
            || self.fields_of(form).any(is_telling)
            || self.controls_of(form).any(|control| speaks_of_order(&words(&control.node.name)))
    }

    /// Whether the form says so, or a heading above it does. A page's heading stands above its newsletter too.
    pub(crate) fn stands_in_order(&self, form: usize) -> bool {
        let mut titles = self.fields_of(form).flat_map(|field| &field.sections);
        self.says_order(form) || titles.any(|section| speaks_of_order(&words(&section.title)))
    }

    /// What [`Self::stands_in_order`] has found, without reading the form again.
    pub(crate) fn is_of_order(&self, form: usize) -> bool {
        self.fields_of(form).any(|field| field.is_of_order)
    }

    /// Whether it stands in a footer, a sidebar, a search or the like.
    pub(crate) fn is_beside_content(&self, form: usize) -> bool {
        self.fields_of(form).all(|field| field.aside)
    }

    /// Whether it is a sign-in, a newsletter, a search or the like.
    pub(crate) fn is_side_form(&self, form: usize) -> bool {
        let is_telling = |field: &Field| {
            let title = field.sections.first().map_or("", |section| &section.title);
            let texts = [words(&field.label), words(title), words_of_code(&field.name), words_of_code(&field.dom_id)];
            field.aside || field.kind == FieldKind::Password || texts.iter().any(|text| SIDE_FORMS.occur_in(text))
        };
        // The fields that are in no form element may have the page's search and a box for a coupon among them.
        let counts = |field: &&Field| field.hint.is_some() || field.kind == FieldKind::Password;
        let has_button = self.controls_of(form).any(|control| SIDE_FORMS.occur_in(&words(&control.node.name)));
        SIDE_FORMS.occur_in(&words_of_code(&self.forms[form - 1].code))
            || self.fields_of(form).filter(counts).any(is_telling)
            || has_button && !self.controls_of(form).any(FormControl::advances)
    }

    pub(crate) fn asks_for(&self, form: usize, key: &str) -> bool {
        self.fields_of(form).any(|field| field.hint.is_some_and(|hint| hint.key == key))
    }

    pub(crate) fn asks_for_address(&self, form: usize) -> bool {
        self.asks_for(form, "street") && (self.asks_for(form, "city") || self.asks_for(form, "postal_code"))
    }
}
