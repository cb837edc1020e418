//! Judging what a field holds after typing.

use pillion_form::dates::is_same_date;
use pillion_form::normal::holds_text;
use pillion_model::essence;

/// After one of these, a field may make a tag of what has been typed.
const SEPARATORS: [char; 3] = [',', ';', ' '];

/// What the page made of a text.
#[derive(Debug, PartialEq, Eq)]
pub(super) enum ReadBack {
    Kept,
    /// Only punctuation, spacing or letter case differ, or the page added something around it.
    Formatted,
    Altered,
    Refused,
}

/// For a number: whether it is negative, and how many decimals it has. Three digits may as well be thousands.
fn magnitude(text: &str) -> (bool, usize) {
    let negative = text.split(|c: char| c.is_ascii_digit()).next().is_some_and(|start| start.contains(['-', '−']));
    let mark = text.rfind(['.', ',']).filter(|&at| text.matches(&text[at..=at]).count() == 1);
    let decimals = mark.map_or(0, |at| text[at..].chars().filter(char::is_ascii_digit).count());
    (negative, if decimals == 3 { 0 } else { decimals })
}

fn keeps_marks(wanted: &str, now: &str) -> bool {
    let has_lost = |mark: char| !mark.is_alphanumeric() && !mark.is_whitespace() && !now.contains(mark);
    // An editor makes curly quotes and lists of what is typed.
    !wanted.contains(has_lost) || !now.is_ascii() || wanted.contains('\n') || holds_text(wanted, now)
}

pub(super) fn read_back(wanted: &str, before: &str, now: &str) -> ReadBack {
    let (wanted_essence, essence_now) = (essence(wanted), essence(now));
    if now == wanted {
        ReadBack::Kept
    } else if is_same_date(wanted, now) {
        ReadBack::Formatted
    } else if essence_now == wanted_essence && (!now.is_empty() || wanted.trim().is_empty()) {
        let is_number = !wanted_essence.is_empty() && wanted_essence.bytes().all(|byte| byte.is_ascii_digit());
        // A mask may swap the marks of a number, but none takes them out of a name or an address.
        let is_whole = if is_number { magnitude(wanted) == magnitude(now) } else { keeps_marks(wanted, now) };
        let count_words = |text: &str| text.split_whitespace().filter(|word| !essence(word).is_empty()).count();
        let has_joined_lines = wanted.contains('\n') && count_words(now) < count_words(wanted);
        if is_whole && !has_joined_lines { ReadBack::Formatted } else { ReadBack::Altered }
    } else if now == before || essence_now.is_empty() {
        ReadBack::Refused
    } else {
        ReadBack::Altered
    }
}

impl ReadBack {
    pub fn is_doubtful(&self) -> bool {
        matches!(self, Self::Altered | Self::Refused)
    }
}

/// Whether the field has emptied itself after a separator, as one does that makes tags.
pub(super) fn may_be_used(wanted: &str, now: &str) -> bool {
    wanted.contains(SEPARATORS) && wanted != now && wanted.ends_with(now)
}

/// Whether all that the field has let go of now shows `beside` it.
fn shows_each_word(wanted: &str, now: &str, beside: &str) -> bool {
    let gone = wanted.strip_suffix(now).unwrap_or_default();
    !essence(gone).is_empty() && gone.split(SEPARATORS).all(|word| essence(beside).contains(&essence(word)))
}

/// Whether the page may have taken the text out of its field, for tags. It must then not go in again.
pub(crate) fn may_be_tags(wanted: &str, now: &str, beside: &str) -> bool {
    (now.is_empty() || may_be_used(wanted, now)) && shows_each_word(wanted, now, beside)
}

/// Whether the field has made tags of what it has let go of. A message that only quotes the text has its commas too.
pub(super) fn is_passed_on(wanted: &str, now: &str, beside: &str) -> bool {
    let gone = wanted.strip_suffix(now).unwrap_or_default();
    let parts = gone.trim_end_matches(SEPARATORS);
    let is_quoted = parts.contains(SEPARATORS) && beside.contains(parts);
    gone.contains([',', ';']) && !is_quoted && shows_each_word(wanted, now, beside)
}

/// Whether each letter and digit is still in the field, in whatever order. The page has then taken none for itself.
pub(super) fn holds_every_letter(wanted: &str, now: &str) -> bool {
    let sorted = |text| {
        let mut letters: Vec<_> = essence(text).chars().collect();
        letters.sort_unstable();
        letters
    };
    !now.is_empty() && sorted(wanted) == sorted(now)
}

#[cfg(test)]
mod tests {
    use super::{ReadBack, holds_every_letter, is_passed_on, read_back};

    #[test]
    fn text_is_passed_on_only_if_all_that_left_the_field_shows_beside_it() {
        for (wanted, now, beside, is_passed) in [
            ("bo,cy,", "", "ada × bo × cy ×", true),
            ("red, green", "green", "Red", true),
            ("bo,cy,", "", "bo is no address", false),
            ("John Smith", "", "No user named John Smith", false),
            ("Paris, Texas", "", "Paris, Texas is not served", false),
            ("one two", "one", "one two", false),
            (", ", "", "anything", false),
        ] {
            assert_eq!(is_passed_on(wanted, now, beside), is_passed, "{wanted}");
        }
        assert!(holds_every_letter("5551234", "(555) 234-1") && !holds_every_letter("red,green", "green"));
    }

    #[test]
    fn a_read_back_tells_formatting_from_loss() {
        assert_eq!(read_back("abc", "", "abc"), ReadBack::Kept);
        assert_eq!(read_back("", "old", ""), ReadBack::Kept);
        assert_eq!(read_back("5551234", "", "555-1234"), ReadBack::Formatted);
        assert_eq!(read_back("ab-1234", "", "AB 1234"), ReadBack::Formatted);
        assert_eq!(read_back("1250", "", "$1,250"), ReadBack::Formatted);
        assert_eq!(read_back("01.02.30", "", "01/02/30"), ReadBack::Formatted);
        assert_eq!(read_back("2027-03-04", "", "Mar 4, 2027"), ReadBack::Formatted);
        assert_eq!(read_back("2027-03-04", "", "Apr 3, 2027"), ReadBack::Altered);
        assert_eq!(read_back("2027-03-04", "", "04/03/2027"), ReadBack::Formatted);
        assert_eq!(read_back("2027-03-04", "", "Mar 4, 2027, 6:00:00 PM"), ReadBack::Formatted);
        assert_eq!(read_back("2027-03-04", "", "03/05/27 04:00"), ReadBack::Altered);
        assert_eq!(read_back("3/4/2027", "", "03/04/2027"), ReadBack::Formatted);
        assert_eq!(read_back("3/4/2027", "", "Thu Mar 04 2027"), ReadBack::Formatted);
        assert_eq!(read_back("3/4/2027", "", "04/03/2027"), ReadBack::Altered);
        assert_eq!(read_back("03/13/2027", "", "03/13/0020"), ReadBack::Altered);
        for (wanted, now) in
            [("12,5", "125"), ("-12.50", "12.50"), ("1250", "12.50"), ("C++", "C"), ("jo+tag@a.test", "jotag@a.test")]
        {
            assert_eq!(read_back(wanted, "", now), ReadBack::Altered);
        }
        assert_eq!(read_back("One.\n\nTwo.", "", "One.Two."), ReadBack::Altered);
        assert_eq!(read_back("One.\n\nTwo.", "", "One.\nTwo."), ReadBack::Formatted);
        assert_eq!(read_back("abcdef", "", "abc"), ReadBack::Altered);
        assert_eq!(read_back("new", "old", "old"), ReadBack::Refused);
        assert_eq!(read_back("abc", "", "(___) ___"), ReadBack::Refused);
        assert_eq!(read_back("!!!", "", ""), ReadBack::Refused);
    }
}
