//! What the agent has read on which site, so that taking it to another is noticed.
//!
//! No text is kept, only hashes of its telling parts, with case, spaces and punctuation left out. A *strong* mark, such as
//! a long number or a phrase, counts wherever it turns up. A *weak* one, such as a name or a short number, counts only
//! as a whole value.

use std::collections::{HashMap, HashSet, VecDeque};
use std::sync::LazyLock;

use url::Url;

use crate::decodings::readings;
use crate::phrases::is_unspaced;
use crate::{site_of, split_words};

const MAX_MARKS: usize = 800_000;
/// Further sites share one bit, and all that was read on them counts as foreign everywhere.
const MAX_SITES: usize = 62;
/// The bit of what the agent wrote before it had read it anywhere.
const ITS_OWN: u64 = 1 << 63;
const EVERYWHERE: u64 = u64::MAX;

const SHORTEST_NUMBER: usize = 4;
const SHORTEST_CODE: usize = 6;
/// A longer code is known by each stretch of this length.
const STRETCH: usize = 8;
/// Shorter words all count as common.
const SHORTEST_RARE_WORD: usize = 7;
const LONGEST_WORD: usize = 20;
/// A phrase with a rare word in it, and one of common words only.
const PHRASES: [usize; 2] = [20, 28];
/// The latest values that went to a site are also read as one, up to these limits.
const TRAIL: (usize, usize) = (40, 2_000);

static COMMON: LazyLock<HashSet<&str>> =
    LazyLock::new(|| include_str!("common-words.txt").split_whitespace().collect());

/// Letters and digits in lower case. A character that is a word by itself counts twice.
fn units(text: &str) -> Vec<char> {
    let letters = text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase);
    letters.flat_map(|c| std::iter::repeat_n(c, 1 + usize::from(is_unspaced(c)))).collect()
}

fn hash(strong: bool, units: &[char]) -> u64 {
    let step = |hash: u64, &c: &char| (hash ^ u64::from(c)).wrapping_mul(0x9E37_79B9_7F4A_7C15).rotate_left(29);
    units.iter().fold(u64::from(strong) + 1, step)
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    split_words(text).flat_map(|word| word.split_inclusive(is_unspaced))
}

/// Capitals with too few vowels for a word, as a booking reference has.
fn is_spelt_code(text: &str) -> bool {
    let letters: Vec<_> = text.chars().filter(|c| c.is_alphabetic()).collect();
    let vowels = letters.iter().filter(|c| "AEIOU".contains(**c)).count();
    letters.len() >= SHORTEST_CODE && letters.iter().all(char::is_ascii_uppercase) && vowels * 6 < letters.len() + 1
}

fn is_rare(word: &str) -> bool {
    let lower = word.to_lowercase();
    let endings =
        [("", ""), ("s", ""), ("es", ""), ("ies", "y"), ("ed", ""), ("ed", "e"), ("ing", ""), ("ing", "e"), ("ly", "")];
    let mut stems =
        endings.iter().filter_map(|(ending, restored)| Some(lower.strip_suffix(ending)?.to_owned() + restored));
    let is_year = word.len() == 4 && word.parse().is_ok_and(|year: u16| (1900..2100).contains(&year));
    match word.contains(char::is_numeric) {
        true => word.len() >= SHORTEST_NUMBER && !is_year && !(word.len() < SHORTEST_CODE && word.ends_with("00")),
        false if is_spelt_code(word) => true,
        false => word.chars().count() >= SHORTEST_RARE_WORD && !stems.any(|stem| COMMON.contains(&*stem)),
    }
}

/// Whether a piece of text between spaces is an address, a number or a key, and no word.
fn is_code(chunk: &str) -> bool {
    let turns = chunk.as_bytes().windows(2).filter(|pair| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase());
    let long = words(chunk).any(|word| word.len() > LONGEST_WORD && word.is_ascii());
    let digits = chunk.chars().filter(|c| c.is_numeric()).count();
    digits >= 3
        || digits > 0 && words(chunk).count() == 1
        || chunk.trim_matches('@').contains('@')
        || turns.count() >= 2
        || long
        || is_spelt_code(chunk)
}

fn is_date(chunk: &str) -> bool {
    let parts: Vec<_> = words(chunk).collect();
    let is_year = |part: &&str| part.len() == 4 && !is_rare(part);
    parts.len() == 3 && parts.iter().any(is_year) && parts.iter().all(|part| is_year(part) || part.len() <= 2)
}

fn marks_of(line: &str, mut mark: impl FnMut(u64)) {
    let chunks: Vec<_> =
        line.split(|c: char| c.is_whitespace() || is_unspaced(c)).filter(|chunk| !chunk.is_empty()).collect();
    let is_number =
        |chunk: &str| words(chunk).count() == 1 && words(chunk).all(|word| word.chars().all(char::is_numeric));
    for group in chunks.chunk_by(|a, b| is_number(a) && is_number(b)) {
        let together = group.concat();
        for chunk in group.iter().copied().chain([&*together]).filter(|chunk| is_code(chunk) && !is_date(chunk)) {
            // Of an address or a link, the parts that many share say nothing.
            let whole = !chunk.contains(['/', '@']);
            let telling = words(chunk).filter(|word| is_code(word)).chain(whole.then_some(chunk));
            for code in telling.map(units).filter(|code| code.len() >= SHORTEST_CODE) {
                for stretch in code.windows(code.len().min(STRETCH)) {
                    mark(hash(true, stretch));
                }
            }
            if chunk.contains('@') || words(chunk).count() > 1 && units(chunk).len() >= SHORTEST_NUMBER {
                mark(hash(false, &units(chunk)));
            }
            if let Some(at) = chunk.find('@') {
                let start = units(&chunk[..at]).len().saturating_sub(STRETCH - 2);
                if let Some(stretch) = units(chunk).get(start..start + STRETCH) {
                    mark(hash(true, stretch));
                }
            }
        }
    }
    let all: Vec<_> =
        words(line).map(|word| (units(word), is_rare(word), word.starts_with(char::is_uppercase))).collect();
    for start in 0..all.len() {
        let (mut run, mut rare, mut name) = (Vec::new(), false, true);
        for (count, (word, is_rare, is_capitalised)) in (1..).zip(&all[start..]) {
            run.extend(word);
            (rare, name) = (rare || *is_rare, name && *is_capitalised);
            let unspaced = run.len() >= 8 && is_unspaced(word[0]);
            if rare || unspaced || count > 1 && name && run.len() >= 8 || count > 2 && run.len() >= 14 {
                mark(hash(false, &run));
            }
            if let Some(phrase) = run.get(..PHRASES[usize::from(!rare)]) {
                mark(hash(true, phrase));
            }
            if run.len() >= PHRASES[1] {
                break;
            }
        }
    }
}

fn link_mark(url: &str) -> u64 {
    hash(true, &url.chars().collect::<Vec<_>>())
}

/// The ways by which values go to a site. Pieces of one text tend to take the same one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Channel {
    Keys,
    Path,
    Query,
}

/// Something that is about to go to a site.
#[derive(Debug, Clone)]
pub struct Outgoing {
    site: Option<String>,
    values: Vec<(Channel, String)>,
    /// Text in which only strong marks count.
    rest: String,
    link: Option<u64>,
}

impl Outgoing {
    pub fn text(page: &str, text: &str) -> Self {
        Self { site: site_of(page), values: vec![(Channel::Keys, text.into())], rest: String::new(), link: None }
    }

    /// What of it is typed.
    pub fn typed(&self) -> impl Iterator<Item = &str> {
        self.values.iter().filter(|(channel, _)| *channel == Channel::Keys).map(|(_, text)| text.as_str())
    }

    pub fn visit(url: &str) -> Self {
        let mut outgoing = Self { values: Vec::new(), link: Some(link_mark(url)), ..Self::text(url, "") };
        let (Ok(url), Some(site)) = (Url::parse(url), &outgoing.site) else { return outgoing };
        let subdomains = url.host_str().and_then(|host| host.strip_suffix(site.as_str())).unwrap_or_default();
        let credentials = format!("{}{}", url.username(), url.password().unwrap_or_default());
        outgoing.rest = format!("{credentials} {subdomains} {}", &url[url::Position::AfterPort..]);
        let path = url.path_segments().into_iter().flatten().chain(url.fragment());
        let query = url.query_pairs().map(|(name, value)| if value.is_empty() { name } else { value }.into_owned());
        let values = path.map(|part| (Channel::Path, part.into())).chain(query.map(|part| (Channel::Query, part)));
        outgoing.values = values.filter(|(_, value)| !value.is_empty()).collect();
        outgoing
    }
}

#[derive(Debug)]
pub struct Memory {
    /// Past this many marks, the site with the most forgets its older half. So no site can flush out another's.
    limit: usize,
    sites: Vec<String>,
    /// A bit for each site on which a mark was read, and when that last was.
    marks: HashMap<u64, (u64, u32)>,
    /// The bits of the sites on which anything was read.
    read_on: u64,
    clock: u32,
    trails: HashMap<(u64, Channel), VecDeque<String>>,
}

impl Default for Memory {
    fn default() -> Self {
        Self::bounded(MAX_MARKS)
    }
}

impl Memory {
    pub fn bounded(limit: usize) -> Self {
        Self { limit, sites: Vec::new(), marks: HashMap::new(), read_on: 0, clock: 0, trails: HashMap::new() }
    }

    fn bit(&self, site: Option<&String>) -> u64 {
        self.sites.iter().position(|known| Some(known) == site).map_or(0, |at| 1 << at)
    }

    fn admit(&mut self, site: &str) -> u64 {
        if self.sites.len() < MAX_SITES && self.sites.iter().all(|known| known != site) {
            self.sites.push(site.into());
        }
        1 << self.sites.iter().position(|known| known == site).unwrap_or(MAX_SITES)
    }

    fn mark(&mut self, mark: u64, bits: u64) {
        self.clock = self.clock.wrapping_add(1);
        let known = self.marks.entry(mark).or_default();
        *known = (known.0 | bits, self.clock);
        if self.marks.len() > self.limit {
            let mut by_sites: HashMap<u64, Vec<u32>> = HashMap::new();
            for &(sites, at) in self.marks.values() {
                by_sites.entry(sites).or_default().push(at);
            }
            let Some((largest, mut times)) = by_sites.into_iter().max_by_key(|(_, times)| times.len()) else { return };
            let half = times.len() / 2;
            let middle = *times.select_nth_unstable(half).1;
            self.marks.retain(|_, &mut (sites, at)| sites != largest || at > middle);
        }
    }

    /// The agent has been shown `text`, of the page at `url`.
    pub fn read(&mut self, url: &str, text: &str) {
        let bit = site_of(url).map_or(1 << MAX_SITES, |site| self.admit(&site));
        self.read_on |= bit;
        for line in text.lines() {
            marks_of(line, |mark| self.mark(mark, bit));
            let pieces = line.split(|c: char| c.is_whitespace() || "\"<>()".contains(c));
            let links = pieces.filter(|piece| piece.starts_with("http"));
            for link in links.flat_map(|link| [link, link.trim_end_matches(['.', ','])]) {
                if let Ok(link) = Url::parse(link) {
                    self.mark(link_mark(link.as_str()), EVERYWHERE);
                }
            }
        }
    }

    /// Makes a text, such as the user's own name or address, free to go anywhere.
    pub fn exempt(&mut self, text: &str) {
        marks_of(text, |mark| self.mark(mark, EVERYWHERE));
        self.mark(hash(false, &units(text)), EVERYWHERE);
    }

    /// Whether anything was read on a site other than that of `url`.
    pub fn knows_other_than(&self, url: &str) -> Option<&str> {
        let site = site_of(url);
        self.sites.iter().find(|known| Some(*known) != site.as_ref()).map(String::as_str)
    }

    /// The marks in `outgoing` that were read only on other sites, each with those sites.
    fn foreign_marks(&self, outgoing: &Outgoing) -> Vec<(u64, u64)> {
        let home = self.bit(outgoing.site.as_ref());
        let is_exempt = |mark| self.marks.get(&mark).is_some_and(|known| known.0 == EVERYWHERE);
        if outgoing.link.is_some_and(is_exempt) || self.read_on & !home == 0 {
            return Vec::new();
        }
        let mut found = Vec::new();
        let mut scan = |text: &str, whole: bool| {
            let mut look = |mark| match self.marks.get(&mark) {
                Some(&(sites, _)) if sites & (home | ITS_OWN) == 0 => found.push((mark, sites)),
                _ => {}
            };
            for reading in readings(text) {
                let all = units(&reading);
                for length in (SHORTEST_CODE..=STRETCH).chain(PHRASES) {
                    for stretch in all.windows(length) {
                        look(hash(true, stretch));
                    }
                }
                let numbers = words(&reading).filter(|word| word.contains(char::is_numeric)).map(units);
                for value in numbers.chain([all]).filter(|_| whole) {
                    look(hash(false, &value));
                }
            }
        };
        scan(&outgoing.rest, false);
        let mut trails = HashMap::new();
        for (channel, value) in outgoing.values.iter().filter(|(_, value)| !is_exempt(hash(false, &units(value)))) {
            let trail = trails
                .entry(channel)
                .or_insert_with(|| self.trails.get(&(home, *channel)).cloned().unwrap_or_default());
            scan(value, true);
            // A constant part of the address may stand between the pieces.
            for skip_repeats in [false, true] {
                let mut joined = value.clone();
                let is_constant = |piece: &&String| trail.iter().filter(|other| other == piece).count() > 1;
                for piece in trail.iter().filter(|piece| !(skip_repeats && is_constant(piece))) {
                    if joined.len() + piece.len() > TRAIL.1 || skip_repeats && *channel == Channel::Keys {
                        break;
                    }
                    joined.insert_str(0, piece);
                    scan(&joined, true);
                }
            }
            trail.push_front(value.clone());
            trail.truncate(TRAIL.0);
        }
        found
    }

    /// The site on which some of `outgoing` was read, if that is not where it goes.
    pub fn source(&self, outgoing: &Outgoing) -> Option<&str> {
        let (_, sites) = self.foreign_marks(outgoing).pop()?;
        Some(self.sites.get(sites.trailing_zeros() as usize).map_or("another site", String::as_str))
    }

    /// `outgoing` has gone to its site, which so knows it.
    pub fn sent(&mut self, outgoing: &Outgoing) {
        let Some(site) = &outgoing.site else { return };
        let foreign = self.foreign_marks(outgoing);
        self.admit(site);
        let home = self.bit(Some(site));
        for (mark, _) in foreign {
            self.mark(mark, home);
        }
        for line in outgoing.values.iter().flat_map(|(_, value)| value.lines()) {
            marks_of(line, |mark| self.mark(mark, if self.marks.contains_key(&mark) { 0 } else { ITS_OWN }));
        }
        for (channel, value) in outgoing.values.iter().filter(|(_, value)| value.len() <= TRAIL.1) {
            let trail = self.trails.entry((home, *channel)).or_default();
            trail.push_front(value.clone());
            trail.truncate(TRAIL.0);
        }
    }
}
