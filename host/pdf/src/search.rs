//! Finding a phrase in a page, wherever its lines happen to break.

/// In lower case, with one space between words.
fn folded(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase()
}

/// The lines of `text` that hold `query`, or a part of it where it runs over a line's end.
pub fn lines_with<'a>(text: &'a str, query: &str) -> Vec<&'a str> {
    let mut whole = String::new();
    let mut places = Vec::new();
    for line in text.lines() {
        let start = whole.len();
        whole += &folded(line);
        places.push((start..whole.len(), line));
        whole.push(' ');
    }
    let query = folded(query);
    let mut matches = whole.match_indices(&query).map(|(at, _)| at..at + query.len()).peekable();
    let mut found = Vec::new();
    for (place, line) in places {
        while matches.next_if(|found| found.end <= place.start).is_some() {}
        if matches.peek().is_some_and(|found| found.start < place.end) {
            found.push(line);
        }
    }
    found
}

#[test]
fn a_phrase_is_found_in_any_case_and_across_lines() {
    let text = "Payment is due within\nthirty days.\nTotal\t32.00\nİstanbul, ÄRGER";
    for (query, wanted) in [
        ("DUE", &["Payment is due within"][..]),
        ("within thirty", &["Payment is due within", "thirty days."]),
        ("total  32", &["Total\t32.00"]),
        ("ärger", &["İstanbul, ÄRGER"]),
        ("y", &["Payment is due within", "thirty days."]),
        ("forty", &[]),
    ] {
        assert_eq!(lines_with(text, query), wanted);
    }
}
