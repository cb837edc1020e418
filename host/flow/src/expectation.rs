//! What a flow should expect after its submission: the part of what really appeared that will be the same for every row.

use pillion_model::essence;
use pillion_wire::url_matches;

use crate::template::escape;
use crate::{Appeared, Expect, ShownStep};

const MAX_WORDS: usize = 10;
const MIN_LETTERS: usize = 4;

/// The longest run of words that has no number, no quotation and no word of the row's values.
fn steady_words(text: &str, values: &[String]) -> Option<String> {
    let of_values: Vec<_> = values.iter().flat_map(|value| value.split_whitespace()).map(essence).collect();
    let varies = |word: &&str| {
        let word_letters = essence(word);
        // Some scripts put no spaces between words.
        let holds = |value: &String| word_letters == *value || value.len() > 3 && word_letters.contains(value.as_str());
        word.contains(|letter: char| letter.is_numeric() || letter == '@')
            || !word_letters.is_empty() && of_values.iter().any(holds)
    };
    let mut runs = Vec::new();
    for unquoted in text.split(['"', '“', '”', '„', '«', '»', '「', '」']).step_by(2) {
        let words: Vec<_> = unquoted.split_whitespace().collect();
        for run in words.split(varies).flat_map(|run| run.split_inclusive(|word| word.ends_with(['.', '!']))) {
            let run = run[..run.len().min(MAX_WORDS)].join(" ");
            runs.push(run.trim_matches(|letter: char| !letter.is_alphanumeric()).to_owned());
        }
    }
    runs.into_iter().rev().max_by_key(|run| essence(run).len()).filter(|run| essence(run).len() >= MIN_LETTERS)
}

/// A pattern for the path of `address`, with `*` for each part that may differ from row to row.
fn steady_path(address: &str, values: &[String]) -> Option<String> {
    let url = url::Url::parse(address).ok()?;
    let varies = |part: &str| {
        let holds = |value: &String| value.len() > 2 && essence(part).contains(&essence(value));
        part.contains(|letter: char| letter.is_ascii_digit() || letter == '%') || values.iter().any(holds)
    };
    let parts: Vec<_> = url.path().split('/').map(|part| if varies(part) { "*" } else { part }).collect();
    Some(format!("*{}*", parts.join("/")).replace("**", "*"))
}

/// `values` are the row's texts, and `templates` gives for some of them what stands for them in every row. The steps begin with the one
/// that submits.
pub(crate) fn expectation(steps: &[ShownStep], values: &[String], templates: &[(String, String)]) -> Option<Expect> {
    let before = &steps[0].element;
    let Appeared { headline, address, .. } =
        &steps.iter().rfind(|it| !it.appeared.address.is_empty()).unwrap_or(&steps[0]).appeared;
    let awaited = steps.iter().filter(|it| it.step.is("wait") && !it.step.args.contains_key("state"));
    let awaited = awaited.filter_map(|it| it.step.text("text"));
    let notices = steps.iter().flat_map(|it| &it.appeared.notices).map(String::as_str);
    let new_headline = Some(headline.as_str()).filter(|headline| **headline != before.headline);
    let by_words = |text| steady_words(text, values).map(|words| escape(&words));
    let by_value = || {
        let shown = templates.iter().filter(|(value, _)| new_headline.is_some_and(|headline| headline.contains(value)));
        shown.max_by_key(|(value, _)| value.len()).map(|(_, template)| template.clone())
    };
    let by_headline = || new_headline.and_then(by_words).filter(|words| !before.headline.contains(words));
    if let Some(text) = awaited.chain(notices).find_map(by_words).or_else(by_value).or_else(by_headline) {
        return Some(Expect { text: Some(text), ..Expect::default() });
    }
    let url = steady_path(address, values).filter(|pattern| !url_matches(pattern, &before.page))?;
    Some(Expect { url: Some(url), ..Expect::default() })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_words_that_every_row_gets_are_expected() {
        let values = ["Ann Lee".to_owned(), "Oslo".to_owned()];
        for (notice, wanted) in [
            ("The customer “Ann Lee” was added successfully.", Some("was added successfully")),
            ("Thank you, ANN! Your order 1043 is on its way to Oslo.", Some("is on its way to")),
            ("Saved.", Some("Saved")),
            ("Ann Lee #17", None),
            ("保存しました", Some("保存しました")),
        ] {
            assert_eq!(steady_words(notice, &values).as_deref(), wanted);
        }
        assert_eq!(steady_path("https://a.test/people/ann-lee/17?new=1", &values).unwrap(), "*/people/*/*");
    }
}
