//! Keeping the journal true to whether a row may have been submitted, whenever the run is cut off.

use std::time::Duration;

use pillion_model::Delivery;
use pillion_page::Activity;

use super::RowRun;
use crate::journal::{JournalEntry, Status};

const LAST_REQUESTS: Duration = Duration::from_millis(500);

/// Whether the record has a write that may have reached a server.
fn has_written(now: &Activity) -> bool {
    now.record.writes().any(|write| !matches!(write.delivery, Delivery::BlockedByOther | Delivery::Unsent(_)))
}

impl RowRun<'_> {
    /// The browser has gone, and may have sent what it did not live to report.
    pub fn note_crash(&mut self) {
        if self.would_outlast_crash() {
            self.standing.note_unseen();
        }
    }

    /// Comes once the row's page has been closed. One that has held a write back may send it as it goes.
    pub async fn remove_tripwire(&mut self) {
        if self.standing.is_held_back() {
            tokio::time::sleep(LAST_REQUESTS).await;
        }
        self.tripwire.remove();
    }

    /// The status of the row, if it stops here.
    pub fn status_of_failure(&self) -> Status {
        match self.standing.status_of_failure() {
            _ if self.has_untold_write() => Status::Uncertain,
            // No write was seen. But one may have been taken for something else, or have left as the page closed.
            Status::Failed if self.standing.is_held_back() && !self.tripwire.is_quiet() => Status::Uncertain,
            status => status,
        }
    }

    pub fn has_words_of_site(&self) -> bool {
        self.standing.quotes_site
    }

    /// Whether a write has left that has had no receipt yet.
    pub(super) fn has_untold_write(&self) -> bool {
        self.has_given_input && self.tab.engine.monitor().read(has_written)
    }

    /// A page may send a moment after its input, when nobody is left to see it.
    pub(super) fn would_outlast_crash(&self) -> bool {
        self.standing.is_exposed() || self.is_complete || self.tripwire.has_tripped() || self.has_untold_write()
    }

    pub(super) fn mark(&self) -> JournalEntry {
        JournalEntry::Before { row: self.row, step: self.step, cells: self.batch.input.digest_of_row(self.row) }
    }

    /// Has the journal say whether the row may have been submitted. Only a yes must outlive a power cut.
    pub(super) async fn write_mark(&self, is_exposed: bool) -> anyhow::Result<()> {
        match (self.tripwire.is_marked(), is_exposed) {
            (false, true) => self.batch.journal.sync(&self.mark()).await?,
            (true, false) => {
                self.batch.journal.note(&JournalEntry::After { row: self.row, step: self.step, sent: false })?
            }
            _ => {}
        }
        self.tripwire.note_marked(is_exposed);
        Ok(())
    }

    /// Marks the row if the page writes during `work`. The tripwire is quicker, but sees no socket.
    pub(super) async fn watching<T>(&self, work: impl Future<Output = T>) -> anyhow::Result<T> {
        let watch = async {
            self.tab.engine.monitor().until(|now| has_written(now).then_some(())).await;
            self.write_mark(true).await?;
            std::future::pending().await
        };
        tokio::select! {
            biased;
            failed = watch, if self.has_given_input && !self.tripwire.is_marked() => failed,
            done = work => Ok(done),
        }
    }
}
