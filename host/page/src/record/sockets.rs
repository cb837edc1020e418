//! Messages on WebSockets. The protocol pairs no answer with a message, so they are paired by the ids that they name.

use pillion_model::writes::{Answer, Delivery, Payload, Request, Sender, Timing};
use tokio::time::Instant;

use super::{Record, remember};

const MAX_SOCKETS: usize = 100;
const MAX_HEARD_IDS: usize = 20;

impl Record {
    pub fn socket_opened(&mut self, socket: String, url: String) {
        if self.sockets.len() >= MAX_SOCKETS {
            self.sockets.clear();
        }
        self.sockets.insert(socket, url);
    }

    /// Returns whether the message is a write.
    pub fn message_sent(&mut self, socket: &str, text: String, now: Instant) -> bool {
        // A socket that is older than the agent's hold on the tab has not told its address.
        let url = self.sockets.get(socket).unwrap_or(&self.page_url).clone();
        let own_id = Payload::parse(&text).ids().into_iter().next();
        let mut request =
            self.describe(Request { sender: Sender::Socket, url, body: Some(text), ..Request::default() }, now);
        if own_id.as_ref().is_some_and(|id| self.heard_ids.contains(id)) {
            request.timing = Timing::AfterServer;
        }
        let entry = self.add(socket.into(), request, now);
        entry.map(|entry| entry.message_id = own_id).is_some() && self.entries.back().is_some_and(|it| it.is_write)
    }

    /// Whether a write on this socket has had no answer.
    pub fn awaits_message(&self, socket: &str) -> bool {
        self.entries.iter().any(|entry| entry.is_write && entry.id == socket && entry.is_open())
    }

    pub fn message_received(&mut self, socket: &str, text: String) {
        let payload = Payload::parse(&text);
        let ids = payload.ids();
        if let Some(id) = ids.first() {
            remember(&mut self.heard_ids, id.clone(), MAX_HEARD_IDS);
        }
        let shows_values = payload.holds(&self.values);
        for entry in self.entries.iter_mut().filter(|entry| entry.is_write && entry.id == socket) {
            let is_named = entry.message_id.as_ref().is_some_and(|id| ids.contains(id));
            let is_echo = shows_values && entry.exchange.request.holds_values;
            let is_verdict = (entry.message_id.is_none() || ids.is_empty()) && payload.is_verdict();
            // A server may first say that it has got a message, and then how it went.
            let is_news = if entry.exchange.delivery == Delivery::Open {
                is_named || is_echo || is_verdict
            } else {
                is_named && payload.is_verdict()
            };
            if is_news {
                entry.exchange.delivery = Delivery::Answered(Answer { body: Some(text.clone()), ..Answer::default() });
                entry.is_news = true;
            }
        }
    }
}
