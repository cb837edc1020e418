//! Marking a row in the journal before its first write leaves the browser.
//!
//! A slot holds each request until we let it go. So typing needs no entry in the journal: if the page writes meanwhile, the
//! entry is made then. A row that is cut off with none has sent nothing.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use pillion_cdp::Link;
use pillion_model::{Class, SiteRequest, classify};

use crate::journal::{Journal, JournalEntry};

#[derive(Default)]
struct Flags {
    /// Whether the journal says that the row may have been submitted.
    is_marked: AtomicBool,
    has_tripped: AtomicBool,
    is_quiet: AtomicBool,
}

#[derive(Default)]
pub struct Tripwire {
    flags: Arc<Flags>,
    /// While it is set.
    link: Option<Arc<Link>>,
}

impl Tripwire {
    /// Returns whether it is set, which it cannot be in a browser whose requests are not held.
    pub fn set(&mut self, link: &Arc<Link>, journal: &Journal, mark: &JournalEntry) -> bool {
        if self.link.is_none() && link.holds_requests() {
            let (flags, write_mark) = (self.flags.clone(), journal.writer_of(mark));
            link.before_write(Some(Box::new(move |method, url| {
                // Nothing is known of it here but its address, so it gets the benefit of every doubt.
                let (method, url) = (method.into(), url.into());
                let request =
                    SiteRequest { method, url, follows_submission: true, holds_values: true, ..SiteRequest::default() };
                if classify(&request).class != Class::Write {
                    return true;
                }
                flags.has_tripped.store(true, Ordering::Relaxed);
                flags.is_quiet.store(false, Ordering::Relaxed);
                let is_marked = flags.is_marked.load(Ordering::Relaxed) || write_mark().is_ok();
                flags.is_marked.store(is_marked, Ordering::Relaxed);
                is_marked
            })));
            self.link = Some(link.clone());
        }
        self.link.is_some()
    }

    pub fn has_tripped(&self) -> bool {
        self.flags.has_tripped.load(Ordering::Relaxed)
    }

    /// Whether it is known that no write has left since [`Self::listen_anew`].
    pub fn is_quiet(&self) -> bool {
        self.flags.is_quiet.load(Ordering::Relaxed)
    }

    pub fn listen_anew(&self) {
        self.flags.is_quiet.store(self.link.is_some(), Ordering::Relaxed);
    }

    pub fn is_marked(&self) -> bool {
        self.flags.is_marked.load(Ordering::Relaxed)
    }

    pub fn note_marked(&self, is_marked: bool) {
        self.flags.is_marked.store(is_marked, Ordering::Relaxed);
    }

    /// Comes before the row's result is written, which no mark may follow.
    pub fn remove(&mut self) {
        if let Some(link) = self.link.take() {
            link.before_write(None);
        }
    }
}

impl Drop for Tripwire {
    fn drop(&mut self) {
        self.remove();
    }
}
