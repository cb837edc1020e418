//! The passwords, one-time codes and card numbers that the person typed, kept so that replies can mask them.

use serde::{Deserialize, Serialize};

const MAX_REMEMBERED: usize = 200;
/// Shorter values would mask ordinary text. They are still masked in their own fields.
const MIN_CHARS: usize = 3;

/// What a page says of a field after an edit.
#[derive(Debug, Clone, Default, Deserialize)]
pub struct Edit {
    /// Names one entry into one field. A later edit with the same name replaces this one.
    pub entry: String,
    /// The field's value, or the joined values of a row of one-character boxes.
    pub value: String,
    /// Whether the field is, or ever was, of a kind that holds a secret.
    pub sensitive: bool,
    /// The field's autocomplete token, name, id and label.
    pub hints: String,
}

impl Edit {
    fn is_secret(&self) -> bool {
        let digits: Vec<u32> = self.value.chars().filter_map(|c| c.to_digit(10)).collect();
        let numeric = self.value.chars().all(|c| c.is_ascii_digit() || c == ' ' || c == '-');
        let hints = self.hints.to_lowercase();
        let mundane = ["zip", "postal", "postcode", "phone", "amount", "price", "quantity", "date", "search", "order"];
        let named_code = hints.split(|c: char| !c.is_alphanumeric()).any(|word| word == "code")
            && (4..=16).contains(&self.value.len())
            && !["country", "area", "promo", "coupon", "discount", "product"].iter().any(|word| hints.contains(word));
        let looks_like_code = numeric && (6..=8).contains(&digits.len()) && self.value.matches('-').count() < 2;
        let code = (named_code || looks_like_code) && !mundane.iter().any(|word| hints.contains(word));
        self.sensitive || code || numeric && is_card_number(&digits)
    }
}

fn is_card_number(digits: &[u32]) -> bool {
    let weigh = |(place, &digit): (usize, &u32)| if place % 2 == 1 { digit * 2 / 10 + digit * 2 % 10 } else { digit };
    (13..=19).contains(&digits.len()) && digits.iter().rev().enumerate().map(weigh).sum::<u32>() % 10 == 0
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Typed {
    entries: Vec<(String, String)>,
}

impl Typed {
    /// Returns whether anything changed.
    pub fn record(&mut self, edit: Edit) -> bool {
        let before = self.entries.len();
        self.entries.retain(|(entry, _)| *entry != edit.entry);
        if !edit.is_secret() || edit.value.trim().chars().count() < MIN_CHARS {
            return self.entries.len() != before;
        }
        if self.entries.len() == MAX_REMEMBERED {
            self.entries.remove(0);
        }
        self.entries.push((edit.entry, edit.value));
        true
    }

    /// Takes an edit that the agent has made. What it makes of a secret is secret too. Returns whether it was one.
    pub fn record_derived(&mut self, edit: Edit) -> bool {
        let derived = self.entries.iter().any(|(entry, _)| *entry == edit.entry);
        let masked_already = self.entries.iter().any(|(_, secret)| edit.value.contains(secret));
        derived
            && !masked_already
            && self.record(Edit { entry: format!("{} {}", edit.entry, edit.value), sensitive: true, ..edit })
    }

    pub fn values(&self) -> Vec<String> {
        self.entries.iter().map(|(_, value)| value.clone()).collect()
    }
}
