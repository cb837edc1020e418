//! Choosing in a custom select by a profile's variants, and leaving it as it was if none fits.

use std::time::Duration;

use pillion_form::Match;
use pillion_form::normal::find;
use pillion_model::{Result, Target};

use crate::actions::lists::OptionSearch;
use crate::actions::options::ListedOption;
use crate::{Line, Turn, Typing, collector};

/// How long a list that had options from the start may take to show others.
const FILTER_PATIENCE: Duration = Duration::from_millis(600);
const LOAD_PATIENCE: Duration = Duration::from_secs(2);
/// Each search takes a while, and yes or no alone has a dozen spellings.
const MAX_SEARCHED_SPELLINGS: usize = 3;

#[derive(Debug, Default)]
pub struct Chosen {
    pub any: bool,
    /// The first spelling of each item that should be chosen, and has no option.
    pub missing: Vec<String>,
    /// Whether a spelling fitted several options.
    pub is_unclear: bool,
    /// The spellings of the missing items that were compared with the options on show, but not searched for.
    pub unsearched: Vec<String>,
    /// All that were seen.
    pub options: Vec<String>,
}

fn first_match(options: &[ListedOption], spellings: &[String], by_value: bool) -> Match {
    let pairs = || options.iter().map(|option| (option.label.as_str(), option.value.as_deref().filter(|_| by_value)));
    let is_usable = |found: &Match| !matches!(found, Match::One(at) if options[*at].disabled);
    spellings
        .iter()
        .map(|text| find(pairs(), text))
        .filter(is_usable)
        .find(|found| *found != Match::None)
        .unwrap_or(Match::None)
}

/// What to search for: the option itself if it has been seen, else the text, and then its first word.
fn queries(seen: &[ListedOption], spellings: &[String], by_value: bool) -> Vec<String> {
    if let Match::One(at) = first_match(seen, spellings, by_value) {
        return vec![seen[at].label.clone()];
    }
    let whole = spellings.iter().take(MAX_SEARCHED_SPELLINGS).cloned();
    let word = spellings
        .first()
        .and_then(|text| text.split(|c: char| !c.is_alphanumeric()).find(|word| word.chars().count() > 1));
    whole.chain(word.filter(|word| spellings.iter().all(|text| text != word)).map(Into::into)).collect()
}

impl Turn<'_> {
    /// Chooses the first item that has an option, or each of them if the select takes several. `held` says which it shows
    /// already. With no items, it only looks at the options.
    pub async fn choose_among(
        &mut self,
        reference: u32,
        items: &[Vec<String>],
        held: &[bool],
        by_value: bool,
    ) -> Result<Chosen> {
        let (select, _) = self.chooser(&Target::Ref(reference)).await?;
        self.page.engine.announce(&format!("Choosing in {}", select.label()));
        let before = self.ask_about(&select.frame, collector::read_field(select.handle())).await?;
        let (mut chosen, mut seen, mut searches) =
            (Chosen::default(), Vec::<ListedOption>::new(), Vec::<String>::new());
        let outcome = async {
            self.open_list(&select).await?;
            let listing = self.listing(&select).await?.unwrap_or_default();
            let mut takes_several = listing.multiple;
            seen = listing.options;
            let has_search = listing.search.is_some();
            let patience = if seen.len() > 1 { FILTER_PATIENCE } else { LOAD_PATIENCE };
            for (spellings, &is_held) in items.iter().zip(held) {
                let mut is_found = is_held;
                for query in if is_held { Vec::new() } else { queries(&seen, spellings, by_value) } {
                    self.check_time()?;
                    if chosen.any {
                        self.open_list(&select).await?;
                    }
                    let fits = |options: &[ListedOption]| first_match(options, spellings, by_value) != Match::None;
                    let hunt = OptionSearch { query: &query, fits: &fits, patience };
                    searches.push(query.clone());
                    let Some(options) = self.hunt(&select, hunt, &mut seen).await? else { continue };
                    let Match::One(at) = first_match(&options, spellings, by_value) else {
                        chosen.is_unclear = true;
                        break;
                    };
                    takes_several |= self.listing(&select).await?.is_some_and(|listing| listing.multiple);
                    self.take_option(&select, &options[at]).await?;
                    // A select of one value closes once it has that.
                    let after = self.listing(&select).await?.unwrap_or_default();
                    takes_several |= select.node.role != "listbox"
                        && after.options.iter().any(|option| option.label != options[at].label);
                    is_found = true;
                    break;
                }
                chosen.any |= is_found;
                if !is_found {
                    chosen.missing.extend(spellings.first().cloned());
                }
                if has_search && !is_found {
                    chosen.unsearched.extend(spellings.iter().skip(MAX_SEARCHED_SPELLINGS).cloned());
                }
                if !takes_several && (is_found || chosen.is_unclear) {
                    chosen.missing.clear();
                    break;
                }
            }
            Result::<()>::Ok(())
        }
        .await;
        let may_go_on =
            outcome.as_ref().err().is_none_or(|error| error.code.is_of_the_element() || self.ran_out_of_time(error));
        if may_go_on {
            let failed = outcome.is_err() || !chosen.any || !chosen.missing.is_empty();
            self.leave_as_it_was(&select, if failed { &searches } else { &[] }, before.unwrap_or_default()).await?;
        }
        chosen.options = seen.into_iter().map(|option| option.label).collect();
        outcome.map(|()| chosen)
    }

    /// A search that stays in the box would pass for its value, so `before` is put back.
    async fn leave_as_it_was(&mut self, select: &Line, searches: &[String], before: String) -> Result<()> {
        // A box that makes tags would make one of the search, as it is left.
        if let Some(search) = searches.last().filter(|_| before.is_empty()) {
            self.clear_search(select, search).await?;
        }
        let Some(listing) = self.listing(select).await? else { return Ok(()) };
        let select = self.line(listing.select, &select.frame);
        self.close_list(&select).await?;
        if let Some(search) = searches.last()
            && self.keeps_text(&select, search).await?
            && let Some(field) = self.field_now(&select).await?
        {
            self.type_text(&field, &Typing { text: before, ..Typing::default() }).await?;
        }
        Ok(())
    }
}
