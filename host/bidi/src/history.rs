//! A tab's history. BiDi does not tell it, so it is put together from the navigations.

/// As many as Firefox keeps.
const MAX_ENTRIES: usize = 50;

/// How the next navigation will change the history.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum HistoryStep {
    /// Nobody has said. That is so for the browser's own controls, and for a page's step back to another origin.
    #[default]
    #[serde(skip)]
    Unknown,
    Push,
    #[serde(alias = "reload")]
    Replace,
    /// To the nearest entry with its URL.
    Traverse,
    #[serde(skip)]
    To(usize),
}

#[derive(Debug)]
pub struct TabHistory {
    pub entries: Vec<String>,
    pub index: usize,
    pub next: HistoryStep,
}

impl Default for TabHistory {
    fn default() -> Self {
        Self { entries: vec!["about:blank".into()], index: 0, next: HistoryStep::Unknown }
    }
}

impl TabHistory {
    /// Whether a navigation to this URL is taken for a step back or forward.
    pub fn traverses_to(&self, url: &str) -> bool {
        let is_beside = |at: usize| at.abs_diff(self.index) == 1 && self.entries[at] == url;
        matches!(self.next, HistoryStep::Traverse | HistoryStep::To(_))
            || self.next == HistoryStep::Unknown && (0..self.entries.len()).any(is_beside)
    }

    pub fn arrive(&mut self, url: &str) {
        if self.next == HistoryStep::Unknown && self.traverses_to(url) {
            self.next = HistoryStep::Traverse;
        }
        let known = (0..self.entries.len()).filter(|&at| self.entries[at] == url);
        let nearest = known.min_by_key(|at| at.abs_diff(self.index));
        match (std::mem::take(&mut self.next), nearest) {
            (HistoryStep::To(at), _) | (HistoryStep::Traverse, Some(at)) => self.index = at.min(self.entries.len() - 1),
            (HistoryStep::Replace, _) => {}
            _ if self.entries[self.index] == url => {}
            _ => {
                self.entries.splice(self.index + 1.., [String::new()]);
                self.entries.drain(..self.entries.len().saturating_sub(MAX_ENTRIES));
                self.index = self.entries.len() - 1;
            }
        }
        self.entries[self.index] = url.into();
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn a_replaced_page_leaves_no_entry() {
        let mut history = TabHistory::default();
        for (next, url) in
            [(HistoryStep::Push, "a"), (HistoryStep::Push, "b"), (HistoryStep::Replace, "c"), (HistoryStep::To(1), "a")]
        {
            history.next = next;
            history.arrive(url);
        }
        assert_eq!((history.entries.join(" "), history.index), ("about:blank a c".into(), 1));
        history.arrive("d");
        assert_eq!(history.entries.join(" "), "about:blank a d");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn the_present_entry_is_the_last_arrival(steps in prop::collection::vec((0..70_usize, 0..9_u8), 0..200)) {
            let mut history = TabHistory::default();
            for (kind, page) in steps {
                history.next = match kind { 0 => HistoryStep::Replace, 1 => HistoryStep::Traverse, 2 => HistoryStep::To(page.into()), _ => HistoryStep::Push };
                history.arrive(&page.to_string());
                prop_assert_eq!(&history.entries[history.index], &page.to_string());
                prop_assert!(history.entries.len() <= MAX_ENTRIES);
            }
        }
    }
}
