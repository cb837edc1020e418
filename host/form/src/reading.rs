//! Which detail a label, a placeholder or a name in code speaks of.

use pillion_model::Phrases;

use crate::hints::{Hint, Owner};
use crate::normal::{words, words_of_code};
use crate::vocabulary::{self as v, KeyTable};

/// What one phrase of a text stands for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Term {
    Detail(&'static str),
    /// A detail, by a word that has other meanings too.
    Loose(&'static str),
    Address,
    Number,
    Company,
    Qualifier,
    Joiner,
    Filler,
    /// A detail that no profile holds under a standard name, such as a floor.
    OtherDetail,
    Unknown,
}

/// A text, cut into the longest phrases that are known.
pub(crate) struct Reading {
    terms: Vec<Term>,
    pub unknown: Vec<String>,
}

/// The phrase with which `words` start, and its number of words.
fn first_term(words: &[String], in_code: bool) -> (Term, usize) {
    let keys = |table: &'static KeyTable, term: fn(&'static str) -> Term| {
        table.iter().map(move |(key, _, phrases)| (term(key), phrases))
    };
    let lists: [(Term, &Phrases); 9] = [
        (Term::Address, &v::ADDRESS),
        (Term::Number, &v::NUMBER),
        (Term::Company, &v::COMPANY),
        (Term::Qualifier, &v::QUALIFIERS),
        (Term::Joiner, &v::JOINERS),
        (Term::Filler, &v::FILLERS),
        (Term::Filler, &v::REPEATS),
        (Term::Filler, &v::ORDER_ADDRESSES),
        (Term::OtherDetail, &v::OTHER_DETAILS),
    ];
    let of_code = in_code.then_some((Term::Filler, &*v::CODE_FILLERS));
    let all = keys(&v::DETAIL_KEYS, Term::Detail).chain(of_code).chain(lists).chain(keys(&v::LOOSE_KEYS, Term::Loose));
    // Spaces do not count, so each start of the text is joined once and looked up in every list.
    let starts: Vec<_> = (1..=words.len().min(6)).map(|count| words[..count].concat()).collect();
    let (mut best, mut longest) = (Term::Unknown, 0);
    for (term, phrases) in all {
        let count = starts.iter().rposition(|start| phrases.contains(start)).map_or(0, |at| at + 1);
        if count > longest {
            (best, longest) = (term, count);
        }
    }
    (best, longest.max(1))
}

impl Reading {
    fn of(mut words: &[String], in_code: bool) -> Self {
        let mut reading = Self { terms: Vec::new(), unknown: Vec::new() };
        while !words.is_empty() {
            let (term, count) = first_term(words, in_code);
            if term == Term::Unknown {
                reading.unknown.push(words[0].clone());
            }
            reading.terms.push(term);
            words = &words[count..];
        }
        reading
    }

    /// "Street / number" asks for both, and so is not "Street number".
    pub fn of_label(text: &str) -> Self {
        let words = words(&text.replace(['/', ',', '&', '+'], " and "));
        match &words[..] {
            // A group's title and one box's label, which unlike "Name Surname" is not the whole name.
            [title, part] if title == "name" && (part == "first" || part == "last") => Self::of(&words[1..], false),
            words => Self::of(words, false),
        }
    }

    pub fn of_code(code: &str) -> Self {
        Self::of(&words_of_code(code), true)
    }

    fn has(&self, term: Term) -> bool {
        self.terms.contains(&term)
    }

    /// As in "Work phone".
    pub fn is_qualified(&self) -> bool {
        self.has(Term::Qualifier)
    }

    pub fn is_loose(&self) -> bool {
        self.terms.iter().any(|term| matches!(term, Term::Loose(_)))
            && !self.terms.iter().any(|term| matches!(term, Term::Detail(_)))
    }

    pub fn has_other_detail(&self) -> bool {
        self.has(Term::OtherDetail)
    }

    /// Whether it says no more than "Number", as the box for a house number does.
    pub fn is_only_number(&self) -> bool {
        self.has(Term::Number) && self.details().is_empty() && !self.has(Term::Address)
    }

    /// The details that it mentions, each once.
    pub fn details(&self) -> Vec<&'static str> {
        let mut details = Vec::new();
        for term in &self.terms {
            if let Term::Detail(key) | Term::Loose(key) = term
                && !details.contains(key)
            {
                details.push(*key);
            }
        }
        details
    }

    /// What its known words ask for together, whatever the others say.
    pub fn gist(&self) -> Option<Hint> {
        let mut details = self.details();
        details.sort_unstable();
        let is_joined = self.has(Term::Joiner);
        let key = match details[..] {
            // "Address and postcode" and "Name / company" ask for more than one detail, or for either.
            ["city" | "postal_code"] if is_joined && self.has(Term::Address) => return None,
            ["name"] if is_joined && self.has(Term::Company) => return None,
            [] if self.has(Term::Address) => "street",
            [] if self.has(Term::Company) => "name",
            ["name"] if self.has(Term::Address) || self.is_qualified() && !self.has(Term::Company) => return None,
            [key] => key,
            ["first_name", "last_name"] | ["first_name" | "last_name", "name"] => "name",
            ["house_number", "street"] | ["name", "street"] | ["house_number", "name", "street"] => "street",
            ["house_number", "name"] => "house_number",
            ["city", "name"] => "city",
            ["street", "street2"] => "street2",
            ["country", "state"] => "country",
            _ => return None,
        };
        // "Address with house number" is the street, and "Address number" is not.
        let key = if key == "house_number" && self.has(Term::Address) && is_joined { "street" } else { key };
        let takes_number = matches!(key, "phone" | "street2" | "house_number" | "postal_code" | "vat_id")
            || key == "street" && is_joined;
        let owner = if self.has(Term::Company) { Owner::Company } else { Owner::Person };
        (takes_number || !self.has(Term::Number)).then_some(Hint { owner, key })
    }

    /// What it asks for, if all of it is understood.
    pub fn whole(&self) -> Option<Hint> {
        if self.has(Term::Unknown) || self.has_other_detail() { None } else { self.gist() }
    }

    /// What its last words ask for. A name in code starts with its framework's prefixes, as in `ctl00_addr_lastName`.
    pub fn ending(&self) -> Option<Hint> {
        // `zipAndCity` asks for both.
        if self.has(Term::Detail("city")) && self.has(Term::Detail("postal_code")) {
            return None;
        }
        let is_noise = |term: &Term| matches!(term, Term::Filler | Term::Joiner | Term::Unknown);
        let end = self.terms.iter().rposition(|term| !is_noise(term))?;
        // In `emailConsent` and `phoneType` the detail is not what is asked for.
        if self.terms[end..].contains(&Term::Unknown) && !self.ends_in_noise() {
            return None;
        }
        let start = match self.terms[..=end] {
            [.., Term::Detail("street" | "city") | Term::Company | Term::Address, Term::Detail("name")]
            | [.., _, Term::Number | Term::Qualifier] => end - 1,
            [.., Term::Loose("name" | "city" | "postal_code")] => return None,
            _ => end,
        };
        let last = Self { terms: self.terms[start..=end].to_vec(), unknown: Vec::new() };
        last.whole().filter(|hint| hint.key == "phone" || !last.is_qualified())
    }

    fn ends_in_noise(&self) -> bool {
        self.unknown.last().is_some_and(|word| matches!(word.as_str(), "0" | "1" | "value" | "default" | "text"))
    }
}
