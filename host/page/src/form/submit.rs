//! Pressing a form's button, and seeing what left the browser.

use std::collections::HashSet;

use pillion_model::Result;
use pillion_model::risk::Risk;
use pillion_model::target::Target;
use serde::Deserialize;

use crate::engine::FrameId;
use crate::page::Frame;
use crate::pointer::{Click, Spot};
use crate::turn::{NO_ARGS, Turn};
use crate::writes::{Habits, MAX_BODIES, MAX_KEPT, Sender, Write};

#[derive(Debug)]
pub struct Sending {
    /// The requests that could write, but for those which the page had made before.
    pub writes: Vec<Write>,
    /// Those that were left out as polling. One may yet have been the form's.
    pub polls: Vec<Write>,
    /// Whether there were so many requests that the bodies of the first are no longer known.
    pub lacks_bodies: bool,
    /// Whether there were so many that the first may be missing altogether.
    pub lacks_writes: bool,
    /// Whether another document has come.
    pub navigated: bool,
    /// Whether a form went by GET.
    pub queried: bool,
    pub is_navigating: bool,
    /// The new document's HTTP status.
    pub status: Option<u16>,
    /// Whether the browser's own validation held the form back.
    pub refused: bool,
    pub opened_dialog: bool,
}

/// How many words of thanks and of trouble a page shows.
#[derive(Debug, Clone, Copy, Default, Deserialize)]
pub struct Tone {
    pub calm: u32,
    pub troubled: u32,
}

impl Turn<'_> {
    /// Of the frame that a control is in, or else of the top one.
    pub async fn tone(&mut self, reference: u32) -> Result<Tone> {
        let frame = self.line_of(reference).map_or_else(Frame::top, |line| line.frame);
        Ok(self.ask_about(&frame, "tone", NO_ARGS).await?.unwrap_or_default())
    }

    /// The click is judged to be at least of the risk `least`, whatever the button is called. Until the step is ended, an
    /// error owns up to it.
    pub async fn press_to_send(&mut self, reference: u32, least: Risk) -> Result<Sending> {
        let (documents, queries, earlier) = self
            .monitor()
            .read(|now| (now.documents, now.queries, now.writes.latest.iter().cloned().collect::<Vec<_>>()));
        self.least_risk = least;
        let outcome = self.click(&Spot::Target(Target::Ref(reference)), &Click::PLAIN).await;
        self.least_risk = Risk::None;
        let opened_dialog = outcome.as_ref().is_err_and(|error| self.opened_dialog(error));
        match outcome {
            Err(_) if opened_dialog => {}
            outcome => outcome?,
        }
        self.trace.submitted = least >= Risk::Submit;
        self.sent.get_or_insert_with(|| "The click on the form's button".into());
        let ids: HashSet<_> = earlier.iter().map(|write| write.id.clone()).collect();
        // An earlier try at this form is no habit of the page's, so only polling counts.
        let habits = Habits::new(earlier.into_iter().filter(|write| !write.was_form));
        let sending = self.monitor().read(|now| {
            let is_new = |write: &&Write| !ids.contains(&write.id) && write.sender != Sender::Beacon;
            let (polls, writes) =
                now.writes.latest.iter().filter(is_new).cloned().partition(|write| habits.resemble(write));
            let navigated = now.documents != documents;
            let count = now.writes.latest.iter().filter(|write| !ids.contains(&write.id)).count();
            Sending {
                writes,
                polls,
                lacks_bodies: count > MAX_BODIES,
                lacks_writes: count >= MAX_KEPT,
                navigated,
                queried: now.queries != queries,
                is_navigating: now.is_navigating(&FrameId::Top),
                status: now.status.filter(|_| navigated),
                refused: self.trace.form_refused,
                opened_dialog,
            }
        });
        self.monitor().update(|now| {
            let is_own = |write: &&mut Write| sending.writes.iter().any(|own| own.id == write.id);
            now.writes.latest.iter_mut().filter(is_own).for_each(|write| write.was_form = true);
        });
        Ok(sending)
    }
}
