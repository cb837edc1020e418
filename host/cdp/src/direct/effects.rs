//! What the broker asks for, as commands to the browser.

use std::cmp::Reverse;
use std::time::Duration;

use pillion_broker::{CommandError, Effect, Input, bounds};
use serde_json::json;
use tokio::time::Instant;

use super::{Awaited, CONN, Driver, Venue};

impl Driver {
    pub(super) fn perform(&mut self, effect: Effect) {
        match effect {
            Effect::Notify { conn: CONN, notice } => self.link.receive(notice),
            Effect::Notify { conn, notice } => _ = self.guests.get(&conn).map(|guest| guest.receive(notice)),
            Effect::Command { tab, message, ticket } => {
                let Some(session) = message.session.or_else(|| self.own_sessions.get(&tab).cloned()) else {
                    return self
                        .inputs
                        .extend(ticket.map(|ticket| Input::Result { ticket, result: Err(CommandError::NotSent) }));
                };
                let id = self.pipe.send(Some(&session), &message.method, message.params);
                self.awaited.extend(ticket.map(|ticket| (id, Awaited::Command { ticket, session })));
            }
            Effect::Create { ticket } => match self.spare.take() {
                Some(target) => {
                    let tab = self.number(target);
                    self.inputs.push_back(Input::Created { ticket, result: Ok(tab) });
                }
                None => {
                    let id = self.pipe.send(
                        None,
                        "Target.createTarget",
                        json!({ "url": "about:blank", "background": true }),
                    );
                    self.awaited.insert(id, Awaited::Create(ticket));
                }
            },
            Effect::Attach { tab, .. } => {
                let id = self.pipe.send(
                    None,
                    "Target.attachToTarget",
                    json!({ "targetId": self.targets.get(&tab), "flatten": true }),
                );
                self.awaited.insert(id, Awaited::Attach(tab));
            }
            Effect::JoinWorkers { tab, origin } => self.join_workers(tab, origin),
            Effect::LeaveWorkers { tab } => self.leave_workers(tab),
            Effect::Release { tab } => {
                self.pipe.send(None, "Target.detachFromTarget", json!({ "sessionId": self.own_sessions.get(&tab) }));
            }
            Effect::Close { tab } => {
                // A browser with a window exits with its last tab, and a slot's logins would go with it.
                if self.venue.is_ours() && self.targets.len() == 1 && self.spare.is_none() {
                    self.pipe.send(None, "Target.createTarget", json!({ "url": "about:blank", "background": true }));
                }
                self.pipe.send(None, "Target.closeTarget", json!({ "targetId": self.targets.get(&tab) }));
            }
            // One more millisecond, since the broker's clock rounds down.
            Effect::Wake { after } => self.wakes.push(Reverse(Instant::now() + Duration::from_millis(after + 1))),
            // The person may be typing in another tab.
            Effect::Summon { .. } if self.venue == Venue::Personal => self.link.listener.summoned(),
            // A slot has no notifications, so the tab itself comes forward.
            Effect::Summon { tab } | Effect::Show { tab } => {
                self.pipe.send(None, "Target.activateTarget", json!({ "targetId": self.targets.get(&tab) }));
            }
            Effect::Changed => {
                // A browser has several clients only under a proxy. They share the user's settings, so the newest stand for all.
                let rules = self.broker.fences().pop().map(|fence| fence.rules);
                if let Some(rules) = rules.filter(|rules| self.fenced.as_ref() != Some(rules)) {
                    // Only a list of the allowed is worth having every page wait for us, the person's too.
                    let documents = rules.allowed.is_some();
                    let mut params = bounds::interception(self.fenced.insert(rules), documents);
                    if self.closes_connections()
                        && let Some(patterns) = params["patterns"].as_array_mut()
                    {
                        patterns.push(json!({ "urlPattern": "http*" }));
                    }
                    self.pipe.send(None, "Fetch.enable", params);
                    self.link.note_holds_requests(self.closes_connections());
                }
            }
            Effect::Drop { .. }
            | Effect::Dismiss { .. }
            | Effect::Group { .. }
            | Effect::KeepBehind { .. }
            | Effect::Redraw { .. } => {}
        }
    }
}
