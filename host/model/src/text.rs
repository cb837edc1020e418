//! Text from a page, made safe to stand in a reply.

use std::fmt::Write;

/// Whether a model can read the character and a person cannot, as with Unicode tags and direction overrides.
fn is_unseen(c: char) -> bool {
    matches!(c, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}' | '\u{E0000}'..='\u{E007F}')
}

/// Text without the characters that a person cannot see.
pub fn legible(text: &str) -> String {
    text.chars().filter(|&c| !is_unseen(c) && (!c.is_control() || matches!(c, '\n' | '\t'))).collect()
}

/// Quotes text so that it stays on one line and inside its quotes. Characters that a person cannot see are dropped.
pub fn quote(text: &str) -> String {
    let mut quoted = String::with_capacity(text.len() + 2);
    quoted.push('"');
    for c in text.chars() {
        match c {
            '"' | '\\' => quoted.extend(['\\', c]),
            '\n' | '\u{2028}' | '\u{2029}' => quoted.push_str("\\n"),
            '\t' => quoted.push_str("\\t"),
            c if is_unseen(c) => {}
            c if c.is_control() => _ = write!(quoted, "\\u{:04x}", c as u32),
            c => quoted.push(c),
        }
    }
    quoted.push('"');
    quoted
}

/// Cuts text to `max` characters. The cut falls between words where it can, so that it cannot leave the first
/// half of a secret for the mask to miss.
pub fn shorten(text: &str, max: usize) -> String {
    let Some((end, _)) = text.char_indices().nth(max) else { return text.into() };
    let head = &text[..end];
    let boundary = head.rfind([' ', '\n', '&', '?', '/']).filter(|&at| end - at < 80 && at > 0);
    format!("{}…", &head[..boundary.unwrap_or(end)])
}

/// [`shorten`], then [`quote`], for text inside a sentence.
pub fn brief(text: &str) -> String {
    quote(&shorten(text, 100))
}

/// With a space for each line break, as when it is pasted into a box of one line.
pub fn on_one_line(text: &str) -> String {
    text.split(['\r', '\n']).filter(|line| !line.is_empty()).collect::<Vec<_>>().join(" ")
}

/// The letters and digits of `text`, in lower case.
pub fn essence(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// Up to `count` of `candidates`, those whose names are most like `wanted` first.
pub fn nearest<T>(wanted: &str, candidates: Vec<T>, name: impl Fn(&T) -> &str, count: usize) -> Vec<T> {
    let wanted = essence(wanted);
    let likeness = |candidate: &T| {
        let name = essence(name(candidate));
        let contained = !name.is_empty() && (name.contains(&wanted) || wanted.contains(&name));
        strsim::sorensen_dice(&wanted, &name) + f64::from(u8::from(contained))
    };
    let mut scored: Vec<_> = candidates.into_iter().map(|candidate| (likeness(&candidate), candidate)).collect();
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    scored.into_iter().take(count).map(|(_, candidate)| candidate).collect()
}
