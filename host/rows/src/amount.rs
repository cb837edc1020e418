//! The number that a text stands for. It serves only to recognise totals: no cell is changed by it.

const MAX_BYTES: usize = 40;
/// Of a unit or a currency's code, such as `kg` or `EUR`.
const MAX_UNIT_CHARS: usize = 3;

/// A number, read once with a point as the decimal mark and once with a comma. `1,234` differs in the two.
pub type Amount = [f64; 2];

fn read_with(digits: &str, decimal: char, grouping: char) -> Option<f64> {
    let (whole, fraction) = digits.split_once(decimal).unwrap_or((digits, ""));
    let groups: Vec<_> = whole.split(grouping).collect();
    // In India, the groups before the last have two digits.
    let is_grouped = match &groups[..] {
        [first, between @ .., last] => {
            (1..=3).contains(&first.len()) && between.iter().all(|it| (2..=3).contains(&it.len())) && last.len() == 3
        }
        _ => true,
    };
    if is_grouped { format!("{}.{fraction}", groups.concat()).parse().ok() } else { None }
}

pub fn amount_of(text: &str) -> Option<Amount> {
    if text.len() > MAX_BYTES {
        return None;
    }
    let is_unit = |word: &&str| {
        word.chars().count() <= MAX_UNIT_CHARS
            && word.starts_with(char::is_alphabetic)
            && !word.contains(char::is_numeric)
    };
    let bare: String = text.split_whitespace().filter(|word| !is_unit(word)).collect();
    let is_mark = |c: char| !c.is_alphanumeric() && !matches!(c, '.' | ',');
    let digits = bare.trim_matches(is_mark).replace(['\'', '’'], "");
    if !digits.chars().all(|c| c.is_ascii_digit() || matches!(c, '.' | ',')) {
        return None;
    }
    let sign = if bare.contains(['-', '−', '(']) { -1.0 } else { 1.0 };
    let (by_point, by_comma) = (read_with(&digits, '.', ','), read_with(&digits, ',', '.'));
    Some([sign * by_point.or(by_comma)?, sign * by_comma.or(by_point)?])
}

#[test]
fn amounts_are_read_in_any_spelling() {
    let cases = [
        ("1,234.50", Some([1234.5; 2])),
        ("1.234,50 €", Some([1234.5; 2])),
        ("CHF 1'234.50", Some([1234.5; 2])),
        ("1 234,5", Some([1234.5; 2])),
        ("$(7.25)", Some([-7.25; 2])),
        ("12,34,567", Some([1_234_567.0; 2])),
        ("1,234", Some([1234.0, 1.234])),
        ("01.03.2024", None),
        ("2024-03-01", None),
        ("A12", None),
        ("-", None),
    ];
    for (text, amount) in cases {
        assert_eq!(amount_of(text), amount, "{text}");
    }
}
