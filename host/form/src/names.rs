//! A person's first and last name, from the whole name.

use crate::normal::words;
use crate::vocabulary::{NAME_PARTICLES, NAME_TITLES};

/// Splits "Ada Byron", "Byron, Ada" and "Ada van Dijk". In "Ada King Byron" nothing tells where the last name starts.
pub(crate) fn split(name: &str) -> Option<(String, String)> {
    let parts: Vec<_> = name.split_whitespace().collect();
    // In Chinese, Japanese and Korean the family name comes first, though not in every profile.
    let is_east_asian = name.contains(|c| matches!(c, '\u{2E80}'..='\u{9FFF}' | '가'..='힣'));
    if is_east_asian || parts.iter().any(|part| NAME_TITLES.is(&words(part))) {
        return None;
    }
    if let Some((last, first)) = name.split_once(',') {
        let (first, last) = (first.trim(), last.trim());
        return (!first.is_empty() && !last.is_empty() && !first.contains(',')).then(|| (first.into(), last.into()));
    }
    let is_initial = |part: &str| part.trim_end_matches('.').chars().count() == 1;
    match parts[..] {
        [first, last] => Some((first.into(), last.into())),
        [first, initial, last] if is_initial(initial) => Some((first.into(), last.into())),
        [first, particle, ..] if particle.starts_with(char::is_lowercase) && NAME_PARTICLES.contains(particle) => {
            Some((first.into(), parts[1..].join(" ")))
        }
        _ => None,
    }
}
