//! The passwords, one-time codes and card numbers that the person typed, kept so that replies can mask them.

use pillion_wire::is_card_number;
use serde::{Deserialize, Serialize};

const MAX_REMEMBERED: usize = 1_000;
/// Shorter values would mask ordinary text. They are still masked in their own fields.
const MIN_CHARS: usize = 3;

/// What a page says of a field after an edit.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub struct Edit {
    /// Names one entry into one field. A later edit with the same name replaces this one.
    pub entry: String,
    /// The field's value, or the joined values of a row of one-character boxes. `None` if it is too long to send.
    pub value: Option<String>,
    /// The text that this edit has put in, and whether it was a Backspace.
    pub inserted: String,
    pub erased: bool,
    /// Whether the field is, or ever was, of a kind that holds a secret.
    pub sensitive: bool,
    /// The field's autocomplete token, name, id and label.
    pub hints: String,
}

impl Edit {
    pub fn is_secret(&self, value: &str) -> bool {
        let digits: Vec<u32> = value.chars().filter_map(|c| c.to_digit(10)).collect();
        let numeric = value.chars().all(|c| c.is_ascii_digit() || c == ' ' || c == '-');
        let hints = self.hints.to_lowercase();
        let mundane = ["zip", "postal", "postcode", "phone", "amount", "price", "quantity", "date", "search", "order"];
        let named_code = hints.split(|c: char| !c.is_alphanumeric()).any(|word| word == "code")
            && (4..=16).contains(&value.len())
            && !["country", "area", "promo", "coupon", "discount", "product"].iter().any(|word| hints.contains(word));
        let looks_like_code = numeric && (6..=8).contains(&digits.len()) && value.matches('-').count() < 2;
        let code = (named_code || looks_like_code) && !mundane.iter().any(|word| hints.contains(word));
        self.sensitive || code || numeric && is_card_number(&digits)
    }
}

fn is_maskable(value: &str) -> bool {
    value.trim().chars().count() >= MIN_CHARS
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct TypedSecrets {
    /// The name of each entry, and its value.
    entries: Vec<(String, String)>,
    /// Whether the person has last clicked or tabbed into a field for a secret. If the focus has been moved since, they
    /// type their secret into another field.
    #[serde(skip)]
    pub means_secret: bool,
}

impl TypedSecrets {
    /// Takes an edit that the person has made. Returns whether anything changed.
    pub fn record(&mut self, edit: Edit) -> bool {
        let is_astray = self.means_secret && !edit.sensitive;
        if is_astray {
            // The field may hold other text too, and the page may show the person's part alone.
            let entry = format!("{} astray", edit.entry);
            let mut typed = self.remove(&entry).unwrap_or_default() + &edit.inserted;
            if edit.erased {
                typed.pop();
            }
            self.add(entry, typed);
        }
        let Some(value) = edit.value.as_deref() else { return is_astray };
        let was_secret = self.remove(&edit.entry).is_some();
        let is_secret = is_astray || edit.is_secret(value);
        if is_secret {
            self.add(edit.entry.clone(), value.into());
        }
        was_secret || is_secret
    }

    fn remove(&mut self, entry: &str) -> Option<String> {
        let at = self.entries.iter().position(|(other, _)| other == entry)?;
        Some(self.entries.remove(at).1)
    }

    fn add(&mut self, entry: String, value: String) {
        if self.entries.len() == MAX_REMEMBERED {
            self.entries.remove(0);
        }
        self.entries.push((entry, value));
    }

    /// Takes an edit that the agent has made. What it makes of a secret is secret too. Returns whether it was one.
    pub fn record_derived(&mut self, edit: Edit) -> bool {
        let Some(value) = &edit.value else { return false };
        let derived = self.entries.iter().any(|(entry, secret)| *entry == edit.entry && is_maskable(secret));
        let masked_already = self.values().iter().any(|secret| value.contains(secret));
        derived
            && !masked_already
            && self.record(Edit { entry: format!("{} {value}", edit.entry), sensitive: true, ..edit })
    }

    pub fn values(&self) -> Vec<String> {
        self.entries.iter().map(|(_, value)| value.clone()).filter(|value| is_maskable(value)).collect()
    }
}
