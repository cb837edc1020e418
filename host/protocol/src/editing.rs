//! On macOS the system, and not the page, turns a shortcut into an editing command. A key that comes over CDP passes
//! the system by, so it has to name its command.

/// A key's `code`, its command, and its command with Shift.
type Shortcut = (&'static str, &'static str, Option<&'static str>);

/// With Meta. Control does the same, as on other systems, unless the page takes the key for itself.
const LETTERS: [Shortcut; 4] =
    [("KeyA", "selectAll", None), ("KeyC", "copy", None), ("KeyX", "cut", None), ("KeyZ", "undo", Some("redo"))];

/// With Meta alone.
const MOVES: [Shortcut; 5] = [
    ("ArrowLeft", "moveToLeftEndOfLine", Some("moveToLeftEndOfLineAndModifySelection")),
    ("ArrowRight", "moveToRightEndOfLine", Some("moveToRightEndOfLineAndModifySelection")),
    ("ArrowUp", "moveToBeginningOfDocument", Some("moveToBeginningOfDocumentAndModifySelection")),
    ("ArrowDown", "moveToEndOfDocument", Some("moveToEndOfDocumentAndModifySelection")),
    ("Backspace", "deleteToBeginningOfLine", None),
];

/// `modifiers` has CDP's bits: 1 for Alt, 2 for Control, 4 for Meta and 8 for Shift.
pub fn mac_command(code: &str, modifiers: u8) -> Option<&'static str> {
    let moves: &[Shortcut] = match modifiers & !8 {
        2 => &[],
        4 => &MOVES,
        _ => return None,
    };
    let &(_, plain, shifted) = LETTERS.iter().chain(moves).find(|(key, ..)| *key == code)?;
    if modifiers & 8 == 0 { Some(plain) } else { shifted }
}

/// Whether a shortcut has this command. None reads the clipboard.
pub fn is_mac_command(name: &str) -> bool {
    LETTERS.iter().chain(&MOVES).any(|&(_, plain, shifted)| plain == name || shifted == Some(name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shortcut_has_its_command() {
        for (code, modifiers, command) in [
            ("KeyA", 4, Some("selectAll")),
            ("KeyA", 2, Some("selectAll")),
            ("KeyZ", 2 | 8, Some("redo")),
            ("KeyX", 4, Some("cut")),
            ("ArrowLeft", 4 | 8, Some("moveToLeftEndOfLineAndModifySelection")),
            ("ArrowLeft", 2, None),
            ("KeyA", 0, None),
            ("KeyA", 4 | 8, None),
            ("KeyA", 4 | 1, None),
            ("KeyV", 4, None),
        ] {
            assert_eq!(mac_command(code, modifiers), command, "{code} {modifiers}");
            assert!(command.is_none_or(is_mac_command));
        }
        assert!(!is_mac_command("paste"));
    }
}
