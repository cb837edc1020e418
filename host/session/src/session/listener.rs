//! Hearing from a connection.

use std::sync::{Arc, Weak};

use pillion_cdp::{Listener, TabEvent};
use pillion_model::{Decider, for_the_record};
use pillion_page::{Engine, Hold};
use pillion_wire::{Answer, AnswerNote, DownloadState, HeldWrite, Verdict};

use super::{Connection, Session};
use crate::LoggedEvent;

pub(super) struct SessionListener {
    pub session: Weak<Session>,
    pub connection: u32,
}

impl SessionListener {
    fn connection(&self) -> Option<(Arc<Session>, Arc<Connection>)> {
        let session = self.session.upgrade()?;
        let connection = session.state().connections.iter().find(|other| other.number == self.connection).cloned()?;
        Some((session, connection))
    }
}

impl Listener for SessionListener {
    fn opened(&self, tab: Arc<dyn Engine>, opener: Option<Arc<dyn Engine>>) {
        if let Some((session, connection)) = self.connection() {
            session.receive_tab(&connection, tab, opener.is_none());
        }
    }

    fn download(&self, id: u32, progress: DownloadState) {
        if let Some((session, connection)) = self.connection() {
            session.on_download(connection, id, progress);
        }
    }

    fn typed(&self, secrets: Vec<String>) {
        if let Some(session) = self.session.upgrade() {
            for secret in secrets.iter() {
                session.mask.add(secret);
            }
        }
    }

    fn standing_changed(&self) {
        let Some(session) = self.session.upgrade() else { return };
        session.changed.notify_waiters();
        // The pills in this client's other browsers should not go on saying what it was doing.
        if session.stands(&Hold::Stopped) {
            for tab in session.tabs() {
                tab.pending().take();
                tab.engine.announce("Stopped in another browser");
            }
        }
    }

    fn answered(&self, question: u32, answer: Answer, remark: AnswerNote) {
        if let Some(session) = self.session.upgrade() {
            session.policy().answer(question, answer, Decider::User, remark);
        }
    }

    fn held(&self, engine: Arc<dyn Engine>, write: HeldWrite) {
        match self.session.upgrade().and_then(|session| Some((session.tab_of(&engine)?, session))) {
            Some((tab, session)) => session.on_held(&tab, write),
            None => engine.decide(write.id, Verdict::Drop),
        }
    }

    fn needs_notification(&self) {
        // A debugger can show no notification.
        crate::desktop::notify("pillion", "An agent needs you, in its tab of your browser.");
    }

    fn pressing(&self) {
        let _browser = self.connection().and_then(|(_, connection)| connection.on_screen);
        #[cfg(target_os = "linux")]
        _browser.into_iter().for_each(pillion_browser::focus::keep_from);
    }

    fn on_tab_event(&self, engine: Arc<dyn Engine>, tab_event: TabEvent) {
        let Some(session) = self.session.upgrade() else { return };
        let tab = session.tab_of(&engine);
        let mut event = LoggedEvent::of(tab_event, |url| for_the_record(&session.mask.apply(url)));
        if let (LoggedEvent::Navigation { url }, Some(tab)) = (&event, &tab) {
            tab.holds().gate.note_new_document();
            if let Some(slot_hold) = &tab.connection.slot_hold {
                slot_hold.note_page(url.clone());
            }
        }
        if let (LoggedEvent::Lease { handoff, .. }, Some(tab)) = (&mut event, &tab) {
            tab.pending().take();
            tab.notes.request.lock().take_if(|_| tab.hold() != Hold::Paused);
            let request = tab.notes.request.lock().clone();
            *handoff = request.map(|request| session.for_the_logs(&request));
            pillion_browser::stage::leave_in_front();
        }
        session.record(tab.as_ref().map(|tab| tab.id.as_str()), event);
    }
}
