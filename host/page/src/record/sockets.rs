//! Messages on WebSockets. The protocol pairs no answer with a message, so they are paired by the ids that they name.

use std::collections::VecDeque;

use pillion_model::{Delivery, Payload, Sender, SiteRequest, SiteResponse, Timing};
use tokio::time::Instant;

use super::{Record, remember};

const MAX_SOCKETS: usize = 100;
const MAX_IDS: usize = 50;

#[derive(Debug, Default)]
pub(super) struct Socket {
    /// `None` for one that is older than the agent's hold on the tab.
    url: Option<String>,
    /// The ids of its latest messages: those that the page sent, and those that the server sent unasked.
    sent_ids: VecDeque<String>,
    heard_ids: VecDeque<String>,
}

impl Record {
    fn socket(&mut self, id: &str) -> &mut Socket {
        if self.sockets.len() >= MAX_SOCKETS {
            self.sockets.clear();
        }
        self.sockets.entry(id.into()).or_default()
    }

    pub fn socket_opened(&mut self, socket: &str, url: String) {
        self.socket(socket).url = Some(url);
    }

    /// Whether the present page has used a socket.
    pub fn has_sockets(&self) -> bool {
        !self.sockets.is_empty()
    }

    /// Whether a message that is about to leave names the id of one from the server.
    pub(super) fn answers_server(&self, message: &SiteRequest) -> bool {
        let own_id = Payload::parse(message.body.as_deref().unwrap_or_default()).ids().into_iter().next();
        let is_its_own = |socket: &&Socket| socket.url.as_ref().is_none_or(|url| *url == message.url);
        own_id.is_some_and(|id| self.sockets.values().filter(is_its_own).any(|socket| socket.heard_ids.contains(&id)))
    }

    /// Returns whether the message is a write.
    pub fn message_sent(&mut self, socket: &str, text: String, is_shared: bool, now: Instant) -> bool {
        let own_id = Payload::parse(&text).ids().into_iter().next();
        let Socket { url, sent_ids, heard_ids } = self.socket(socket);
        let (url, is_answer) = (url.clone(), own_id.as_ref().is_some_and(|id| heard_ids.contains(id)));
        if let Some(id) = &own_id {
            remember(sent_ids, id.clone(), MAX_IDS);
        }
        let url = url.unwrap_or_else(|| self.page_url.clone());
        let mut request =
            self.describe(SiteRequest { sender: Sender::Socket, url, body: Some(text), ..SiteRequest::default() }, now);
        if is_answer {
            request.timing = Timing::AfterServer;
        }
        let Some(entry) = self.add(socket.into(), request, is_shared, now) else { return false };
        entry.message_id = own_id;
        entry.is_write
    }

    /// Whether a write on this socket has an id that no answer has named yet.
    pub fn awaits_message(&self, socket: &str) -> bool {
        self.entries.iter().any(|it| it.is_write && it.id == socket && it.is_open() && it.message_id.is_some())
    }

    pub fn message_received(&mut self, socket: &str, text: String) {
        let payload = Payload::parse(&text);
        let ids = payload.ids();
        let Socket { sent_ids, heard_ids, .. } = self.socket(socket);
        if let Some(id) = ids.first().filter(|id| !sent_ids.contains(id)) {
            remember(heard_ids, id.clone(), MAX_IDS);
        }
        let shows_values = payload.holds(&self.values);
        for entry in self.entries.iter_mut().filter(|entry| entry.is_write && entry.id == socket) {
            let is_named = entry.message_id.as_ref().is_some_and(|id| ids.contains(id));
            let is_echo = shows_values && entry.exchange.request.holds_values;
            let is_verdict = (entry.message_id.is_none() || ids.is_empty()) && payload.is_verdict();
            // A server may first say that it has got a message, and then how it went.
            let is_news =
                if entry.is_open() { is_named || is_echo || is_verdict } else { is_named && payload.is_verdict() };
            if is_news {
                entry.exchange.delivery =
                    Delivery::Answered(SiteResponse { body: Some(text.clone()), ..SiteResponse::default() });
                entry.is_news = true;
            }
        }
    }
}
