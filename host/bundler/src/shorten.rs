//! Makes a bundle cheaper to send, line by line.

use std::fmt::Write;

use crate::Result;

/// Drops indents, and lines that hold only a comment. It also escapes all but ASCII: with one such character, the browser
/// passes the whole script on in two bytes a character.
pub fn shorten(script: &str) -> Result<String> {
    let (mut short, mut is_in_comment) = (String::new(), false);
    for mut line in script.lines().map(str::trim) {
        if is_in_comment || line.starts_with("/*") {
            is_in_comment = !line.contains("*/");
            line = line.split_once("*/").map_or("", |(_, code)| code.trim_start());
        }
        if line.is_empty() || line.starts_with("//") {
            continue;
        }
        if line.matches('`').count() % 2 == 1 {
            return Err(format!("a template must end on the line where it starts: {line}"));
        }
        for unit in line.encode_utf16() {
            match u8::try_from(unit) {
                Ok(byte) if byte.is_ascii() => short.push(byte.into()),
                _ => _ = write!(short, "\\u{unit:04x}"),
            }
        }
        short.push('\n');
    }
    Ok(short)
}

#[cfg(test)]
mod tests {
    use super::shorten;

    #[test]
    fn only_code_is_left_and_in_ascii() {
        for (script, short) in [
            ("// A note.\n\nif (a) {\n  b(); // Why.\n}", "if (a) {\nb(); // Why.\n}\n"),
            ("/**\n * Takes `a.\n */\nf();\n  /** One line. */\ng();", "f();\ng();\n"),
            ("  /** @type {A} */ (a).b();", "(a).b();\n"),
            ("a\n  * b;\nc = \"http://x/*\";\nd();", "a\n* b;\nc = \"http://x/*\";\nd();\n"),
            ("/é😀/u", "/\\u00e9\\ud83d\\ude00/u\n"),
        ] {
            assert_eq!(shorten(script).as_deref(), Ok(short));
        }
        assert!(shorten("a = `one\n  // two`;").is_err());
    }
}
