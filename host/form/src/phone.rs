//! A phone number, in the boxes that a form has for it.

use std::ops::Range;

use crate::hints::{Hint, Owner, of_key, owner_of_section};
use crate::labels::split_asides;
use crate::normal::{words, words_of_code};
use crate::vocabulary::{AREA_CODE, DIALLING_CODE, NUMBER};
use crate::{Field, FieldKind, Value};

/// A box that takes more digits could take a whole number.
const MAX_PART_DIGITS: usize = 8;

/// The boxes over which a number is split, and which of them a field is.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct PhoneBox {
    /// Whether a box for the country's code comes first.
    has_country: bool,
    /// The `maxlength` of each box after that one.
    widths: Vec<Option<usize>>,
    /// Among all the boxes, from 0.
    place: usize,
}

fn token(field: &Field) -> &str {
    field.autocomplete.split_whitespace().next_back().unwrap_or_default()
}

fn is_box(field: &Field) -> bool {
    field.kind == FieldKind::Text && !field.read_only && !field.disabled && owner_of_section(field).is_some()
}

fn is_phone(field: &Field) -> bool {
    field.hint.is_some_and(|hint| hint.key == "phone")
}

fn is_short(field: &Field) -> bool {
    field.max_length.is_some_and(|most| most <= MAX_PART_DIGITS)
}

fn takes_country(field: &Field) -> bool {
    token(field) == "tel-country-code"
        || DIALLING_CODE.occur_in(&words(&field.label))
        || DIALLING_CODE.occur_in(&words_of_code(&field.name)) && !AREA_CODE.is(&words(&field.placeholder))
}

fn takes_area(field: &Field) -> bool {
    let label = words(&split_asides(&field.label).0);
    let is_named = AREA_CODE.is(&label) && label != ["area"] || AREA_CODE.occur_in(&label) && is_short(field);
    token(field) == "tel-area-code" || is_named
}

/// Whether a box can be the next part of the number that `first` starts.
fn goes_on(first: &Field, next: &Field) -> bool {
    let (label, code) = (words(&next.label), words_of_code(&next.name));
    if label.iter().chain(&code).any(|word| word.starts_with("ext")) || next.hint.is_some() && !is_phone(next) {
        return false;
    }
    let is_unnamed = !next.label.contains(char::is_alphabetic) || next.label == first.label || NUMBER.is(&label);
    let is_of_phone =
        label.iter().chain(&code).any(|word| matches!(word.as_str(), "phone" | "tel" | "prefix" | "suffix"));
    let is_last_part = takes_area(first) && (is_unnamed || of_key(&next.label).is_some_and(|hint| hint.key == "phone"));
    token(next).starts_with("tel-local") || is_last_part || is_short(next) && (is_unnamed || is_of_phone)
}

/// The boxes from `start` on that share one number without its country's code. One box may be all of them.
fn national_boxes(fields: &[&mut Field], start: usize) -> Option<Range<usize>> {
    let first = fields.get(start).filter(|field| is_box(field))?;
    let is_titled = first.hint.is_none()
        && first.sections.first().and_then(|section| of_key(&section.title)).is_some_and(|hint| hint.key == "phone");
    let mut end = start + 1;
    if takes_area(first) || is_short(first) && (is_phone(first) || is_titled) {
        while end < start + 3 && fields.get(end).is_some_and(|next| is_box(next) && goes_on(first, next)) {
            end += 1;
            if !is_short(fields[end - 1]) && token(fields[end - 1]) != "tel-local-prefix" {
                break;
            }
        }
    }
    (end > start + 1 || is_phone(first) && !takes_country(first)).then_some(start..end)
}

/// Finds the numbers that a form splits over several boxes, and gives each box the hint.
pub(crate) fn gather(fields: &mut [&mut Field]) {
    let mut start = 0;
    while start < fields.len() {
        let has_country = is_box(fields[start]) && takes_country(fields[start]);
        let national = national_boxes(fields, start + usize::from(has_country));
        let Some(national) = national.filter(|national| has_country || national.len() > 1) else {
            start += 1;
            continue;
        };
        let widths: Vec<_> = fields[national.clone()].iter().map(|field| field.max_length).collect();
        let boxes = &mut fields[start..national.end];
        let owner = boxes.iter().find(|field| is_phone(field)).and_then(|field| field.hint).map(|hint| hint.owner);
        let owner = owner.or_else(|| owner_of_section(boxes[0])).unwrap_or(Owner::Person);
        for (place, field) in boxes.iter_mut().enumerate() {
            field.hint = Some(Hint { owner, key: "phone" });
            field.phone_box = Some(PhoneBox { has_country, widths: widths.clone(), place });
        }
        start = national.end;
    }
}

/// A number's country code, if it has one, and its other digits in the groups in which they are written.
fn parse(text: &str) -> Option<(Option<String>, Vec<String>)> {
    if text.contains(char::is_alphabetic) {
        return None;
    }
    let text = text.trim().replace("(0)", " ");
    let groups = text.split(|c: char| !c.is_ascii_digit()).filter(|group| !group.is_empty());
    let mut groups: Vec<String> = groups.map(Into::into).collect();
    if !text.starts_with('+') {
        return Some((None, groups));
    }
    // No other code starts with 1 or 7. Any other is known only by the gap after it.
    let first = groups.first_mut()?;
    let length = if first.starts_with(['1', '7']) { 1 } else { first.len() };
    let code: String = first.drain(..length).collect();
    groups.retain(|group| !group.is_empty());
    (length <= 3 && !groups.is_empty()).then(|| (Some(format!("+{code}")), groups))
}

impl PhoneBox {
    /// The digits for each box after the country's.
    fn cut(&self, groups: &[String]) -> Option<Vec<String>> {
        let digits = groups.concat();
        let widths: Option<Vec<_>> = self.widths.iter().copied().collect();
        let parts = match widths {
            Some(widths) if widths.iter().sum::<usize>() == digits.len() => {
                let mut rest = digits.chars();
                widths.into_iter().map(|width| rest.by_ref().take(width).collect()).collect()
            }
            _ if self.widths.len() == 1 => vec![digits],
            _ if self.widths.len() == groups.len() => groups.to_vec(),
            _ if self.widths.len() == 2 && groups.len() > 2 => vec![groups[0].clone(), groups[1..].concat()],
            _ => return None,
        };
        let fits = parts.iter().zip(&self.widths).all(|(part, width)| width.is_none_or(|width| part.len() <= width));
        fits.then_some(parts)
    }

    /// The text for each box, if the number can be split without a guess.
    fn split(&self, number: &str) -> Option<Vec<String>> {
        let (country, groups) = parse(number)?;
        let parts = self.cut(&groups)?;
        match (country, self.has_country) {
            (Some(country), true) => Some([vec![country], parts].concat()),
            // Most other countries put a 0 in the place of their code, but not all.
            (Some(country), false) => (country == "+1").then_some(parts),
            (None, true) => None,
            (None, false) => Some(parts),
        }
    }

    /// This box's part of the first variant that fits all the boxes. Failing that, a number with no country code leaves
    /// that one box out.
    pub(crate) fn part_of(&self, variants: &[String]) -> Option<String> {
        if let Some(parts) = variants.iter().find_map(|number| self.split(number)) {
            return parts.into_iter().nth(self.place);
        }
        let place = self.place.checked_sub(usize::from(self.has_country))?;
        let mut national = variants.iter().filter_map(|number| parse(number)).filter(|(country, _)| country.is_none());
        national.find_map(|(_, groups)| self.cut(&groups))?.into_iter().nth(place)
    }

    /// Whether a value is a whole number, and not just what the agent wants in this one box.
    pub(crate) fn is_whole(&self, text: &str) -> bool {
        let digits = text.chars().filter(char::is_ascii_digit).count();
        match self.place.checked_sub(usize::from(self.has_country)) {
            None => digits > 3,
            Some(_) if self.widths.len() == 1 => text.starts_with('+'),
            Some(0) => digits > 5,
            Some(_) => digits > MAX_PART_DIGITS || digits > 6 && !text.chars().all(|c| c.is_ascii_digit()),
        }
    }
}

/// All the boxes of the number that `field` is a part of, if `value` is a whole number.
pub(crate) fn sharing<'a>(
    all: impl Iterator<Item = &'a Field>,
    field: &Field,
    value: &Value,
) -> Option<Vec<&'a Field>> {
    let own = field.phone_box.as_ref().filter(|own| value.texts().iter().any(|text| own.is_whole(text)))?;
    let all: Vec<_> = all.collect();
    let start = all.iter().position(|other| other.id == field.id)?.checked_sub(own.place)?;
    all.get(start..start + usize::from(own.has_country) + own.widths.len()).map(<[_]>::to_vec)
}

/// The variants of a phone number or a postcode for one box. Those that it has no room for come last, after their forms
/// with no gaps.
pub(crate) fn fitted(field: &Field, variants: Vec<String>) -> Vec<String> {
    let fits = |text: &String| {
        field.max_length.is_none_or(|most| text.chars().count() <= most)
            && (field.input_type != "number" || text.chars().all(|c| c.is_ascii_digit()))
    };
    let (mut fitting, others): (Vec<_>, Vec<_>) = variants.into_iter().partition(fits);
    let compact = others.iter().map(|text| text.replace("(0)", "").replace([' ', '-', '.', '/', '(', ')'], ""));
    fitting.extend(compact.filter(fits));
    if token(field) == "tel-national" {
        fitting.sort_by_key(|text| text.starts_with('+'));
    }
    fitting.extend(others);
    fitting
}
