//! Keeping the browser from sending a write twice.
//!
//! If a connection that has been used or left idle closes before its answer, the browser sends the request again, also a
//! POST that the server has taken, and tells nobody. So in a browser that is not the person's own, every request asks the
//! server to close its connection. None is then left for a later write.

use pillion_protocol::Command;
use pillion_wire::TabId;
use serde_json::{Value, json};

use crate::Broker;
use crate::network::PausedRequest;

const HEADER: (&str, &str) = ("Connection", "close");

impl Broker {
    /// The person's own browser shares its connections with their tabs, and some sign-ins there need a lasting one.
    pub fn closes_connections(&self) -> bool {
        !self.config.personal && self.clients.values().any(|client| client.terms.closes_connections)
    }

    /// For the requests of a tab's page. `Network` must be enabled.
    pub(crate) fn close_connections(&mut self, tab: TabId, session: Option<&str>) {
        if self.closes_connections() {
            self.send(tab, session, Command::NetworkSetExtraHttpHeaders, json!({ "headers": { HEADER.0: HEADER.1 } }));
        }
    }
}

impl PausedRequest {
    /// Its headers with the one that closes its connection, if it lacks that: a worker's request does, and a pop-up's
    /// first. The others are left alone, since the browser sends replaced headers in another order than its own.
    pub fn headers_to_close(&self) -> Option<Value> {
        self.header(HEADER.0).is_none().then(|| self.headers_with(&[HEADER]))
    }
}
