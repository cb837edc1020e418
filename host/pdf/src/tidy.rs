//! A page's text as one would type it, so that a query finds it and a reply is short.

/// The row of dots that leads from a heading to its page number is cut to this many.
const MAX_DOTS: usize = 3;

pub fn tidy(text: &str) -> String {
    let lines = text.lines().filter(|line| !line.trim().is_empty());
    lines.map(tidy_line).collect::<Vec<_>>().join("\n")
}

fn tidy_line(line: &str) -> String {
    let mut tidy = String::with_capacity(line.len());
    let mut dots = 0;
    for c in line.trim_end().chars() {
        match c {
            '.' => dots += 1,
            ' ' => {}
            _ => dots = 0,
        }
        match c {
            '.' if dots > MAX_DOTS => {}
            ' ' if dots > MAX_DOTS && tidy.ends_with(' ') => {}
            'ﬀ' => tidy.push_str("ff"),
            'ﬁ' => tidy.push_str("fi"),
            'ﬂ' => tidy.push_str("fl"),
            'ﬃ' => tidy.push_str("ffi"),
            'ﬄ' => tidy.push_str("ffl"),
            'ﬅ' | 'ﬆ' => tidy.push_str("st"),
            '\u{A0}' => tidy.push(' '),
            '\u{AD}' => {}
            c => tidy.push(c),
        }
    }
    tidy
}

#[test]
fn text_is_as_one_would_type_it() {
    for (text, wanted) in [
        ("oﬃce ﬁle", "office file"),
        ("One\n\n \nTwo  ", "One\nTwo"),
        ("Index . . . . . . . 12", "Index . . . 12"),
        ("Tea..........3.50", "Tea...3.50"),
        ("10.0.0.1.2 and so on...", "10.0.0.1.2 and so on..."),
        ("\tTotal\t\t32", "\tTotal\t\t32"),
    ] {
        assert_eq!(tidy(text), wanted);
    }
}
