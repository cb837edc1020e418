//! A log as a list of lines.

use pillion_model::{Result, brief};

use super::console::LoggedMessage;
use super::requests::LoggedRequest;
use super::{MAX_ENTRIES, PageLogs};
use crate::{Report, Turn};

const MAX_SHOWN: usize = 100;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Log {
    Console,
    Network,
}

#[derive(Debug, Clone, Default)]
pub struct LogFilter {
    /// Only the entries whose line contains this.
    pub query: Option<String>,
    /// Only those since the present top document was asked for.
    pub this_page: bool,
}

impl PageLogs {
    /// Each entry's number and line, and how many older ones have been dropped.
    fn lines(&self, log: Log, this_page: bool) -> (Vec<(usize, String)>, usize) {
        let is_wanted = |page| !this_page || page == self.page;
        match log {
            Log::Console => {
                let line = |(number, it): (usize, &LoggedMessage)| is_wanted(it.page).then(|| (number, it.line()));
                let numbered = (self.console.dropped + 1..).zip(&self.console.entries);
                (numbered.filter_map(line).collect(), self.console.dropped)
            }
            Log::Network => {
                let line = |it: &LoggedRequest| is_wanted(it.page).then(|| (it.number, it.line()));
                (self.network.entries.iter().filter_map(line).collect(), self.network.dropped)
            }
        }
    }
}

impl Turn<'_> {
    /// The numbers and the lines of the entries that pass a filter, oldest first.
    pub(super) async fn find_entries(&mut self, log: Log, filter: &LogFilter) -> Vec<(usize, String)> {
        self.await_details().await;
        let (entries, dropped) = self.monitor().read(|now| now.logs.lines(log, filter.this_page));
        if dropped > 0 {
            self.say(format!("The log keeps {MAX_ENTRIES} entries, and has dropped {dropped} older ones."));
        }
        // Masked first, or a query could spell out a secret.
        let wanted = filter.query.as_deref().unwrap_or_default().to_lowercase();
        let masked = entries.into_iter().map(|(number, line)| (number, self.hide_credentials(&line)));
        masked.filter(|(_, line)| line.to_lowercase().contains(&wanted)).collect()
    }

    /// The latest entries that pass a filter. It needs nothing of the page, which may hang.
    pub async fn logs(&mut self, log: Log, filter: &LogFilter) -> Result<Report> {
        let location = self.in_browser(self.page.engine.location()).await?;
        let mut lines: Vec<_> = self.find_entries(log, filter).await.into_iter().map(|(_, line)| line).collect();
        let (found, mut room) = (lines.len(), self.room(&location));
        let fits = |line: &&String| room.checked_sub(line.len() + 1).map(|left| room = left).is_some();
        let shown = lines.iter().rev().take(MAX_SHOWN).take_while(fits).count().max(1).min(found);
        self.output = lines.split_off(found - shown);
        // The log goes back over earlier pages, so its text is of no one site.
        for line in self.output.iter() {
            self.call.policy.saw("", line);
        }
        if found == 0 {
            let query = filter.query.as_deref();
            self.say(query.map_or("This log is empty.".into(), |query| format!("No entry contains {}.", brief(query))));
        } else if shown < found {
            self.said
                .insert(0, format!("These are the latest {shown} of {found} entries. Find earlier ones with query."));
        }
        Ok(self.page_of(location, []))
    }
}
