//! What a GraphQL document would change. It is scanned and not parsed, so that a newer syntax hides no mutation.

/// Each call at the top of its mutations, with its arguments, such as `closeIssue(id: 4)`.
pub(super) fn mutations(document: &str) -> Vec<&str> {
    let mut calls = Vec::<std::ops::Range<usize>>::new();
    let (mut braces, mut brackets, mut is_mutation, mut at) = (0, 0, false, 0);
    let is_of_name = |c: char| c.is_ascii_alphanumeric() || c == '_';
    while let Some(first) = document[at..].chars().next() {
        let rest = &document[at..];
        let length = match first {
            '"' => length_of_string(rest),
            '#' => rest.find('\n').unwrap_or(rest.len()),
            _ if is_of_name(first) => rest.find(|c| !is_of_name(c)).unwrap_or(rest.len()),
            _ => first.len_utf8(),
        };
        let is_at_top = is_mutation && braces == 1;
        match &rest[..length] {
            "(" => brackets += 1,
            ")" => {
                brackets -= 1;
                if is_at_top && let Some(call) = calls.last_mut() {
                    call.end = at + 1;
                }
            }
            _ if brackets > 0 => {}
            "{" => braces += 1,
            "}" => {
                braces -= 1;
                is_mutation &= braces > 0;
            }
            "mutation" if braces == 0 => is_mutation = true,
            // The name before a colon is an alias.
            ":" if is_at_top => _ = calls.pop(),
            _ if is_at_top && is_of_name(first) && !document[..at].ends_with('@') => calls.push(at..at + length),
            _ => {}
        }
        at += length;
    }
    calls.into_iter().map(|call| &document[call]).collect()
}

/// Of the string with which `text` starts, with its quotes.
fn length_of_string(text: &str) -> usize {
    let quote = if text.starts_with("\"\"\"") { "\"\"\"" } else { "\"" };
    let is_unescaped = |at: &usize| text[..*at].bytes().rev().take_while(|byte| *byte == b'\\').count() % 2 == 0;
    let mut ends = text[quote.len()..].match_indices(quote).map(|(at, _)| at + quote.len());
    ends.find(is_unescaped).map_or(text.len(), |at| at + quote.len())
}

pub(super) fn name_of_call(call: &str) -> &str {
    call.split(['(', ' ', '\n', '@']).next().unwrap_or_default()
}
