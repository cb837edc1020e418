//! What the broker asks for, as commands to the browser.

use std::cmp::Reverse;
use std::time::Duration;

use pillion_broker::{CommandError, Effect, Input, network};
use pillion_protocol::{Command, RequestPattern};
use serde_json::json;
use tokio::time::Instant;

use super::{Awaited, BrowserKind, CONN, Driver};

impl Driver {
    fn open_blank_tab(&mut self) -> u32 {
        self.pipe.send(None, Command::TargetCreateTarget, json!({ "url": "about:blank", "background": true }))
    }

    pub(super) fn perform(&mut self, effect: Effect) {
        match effect {
            Effect::Notify { conn: CONN, notice } => self.link.receive(notice),
            Effect::Notify { conn, notice } => _ = self.guests.get(&conn).map(|guest| guest.receive(notice)),
            Effect::Command { tab, message, ticket } => {
                let Some(session) = message.session.or_else(|| self.own_sessions.get(&tab).cloned()) else {
                    let result = Err(CommandError::NotSent);
                    return self.inputs.extend(ticket.map(|ticket| Input::Result { ticket, result }));
                };
                let to = if session == network::BROWSER_SESSION { None } else { Some(session.as_str()) };
                let id = self.pipe.send_by_name(to, &message.method, message.params);
                self.awaited.extend(ticket.map(|ticket| (id, Awaited::Command { ticket, session })));
            }
            Effect::Create(ticket) => match self.spare.take() {
                Some(target) => {
                    let tab = self.number(target);
                    self.inputs.push_back(Input::Created { ticket, result: Ok(tab) });
                }
                None => {
                    let id = self.open_blank_tab();
                    self.awaited.insert(id, Awaited::Create(ticket));
                }
            },
            Effect::Attach { tab, .. } => {
                let params = json!({ "targetId": self.targets.get(&tab), "flatten": true });
                let id = self.pipe.send(None, Command::TargetAttachToTarget, params);
                self.awaited.insert(id, Awaited::Attach(tab));
            }
            Effect::JoinWorkers { tab, origin } => self.join_workers(tab, origin),
            Effect::LeaveWorkers(tab) => self.leave_workers(tab),
            Effect::Release(tab) => {
                let params = json!({ "sessionId": self.own_sessions.get(&tab) });
                self.pipe.send(None, Command::TargetDetachFromTarget, params);
            }
            Effect::Close(tab) => {
                // A browser with a window exits with its last tab, and a slot's logins would go with it.
                if self.venue.is_ours() && self.targets.len() == 1 && self.spare.is_none() {
                    self.open_blank_tab();
                }
                self.pipe.send(None, Command::TargetCloseTarget, json!({ "targetId": self.targets.get(&tab) }));
            }
            // One more millisecond, since the broker's clock rounds down.
            Effect::Wake { after } => self.wakes.push(Reverse(Instant::now() + Duration::from_millis(after + 1))),
            // The person may be typing in another tab.
            Effect::ShowNotification(_) if self.venue == BrowserKind::Personal => {
                self.link.listener.needs_notification()
            }
            // A slot has no notifications, so the tab itself comes forward.
            Effect::ShowNotification(tab) | Effect::Show(tab) => {
                self.pipe.send(None, Command::TargetActivateTarget, json!({ "targetId": self.targets.get(&tab) }));
            }
            Effect::Changed => {
                // A browser has several clients only under a proxy. They share the user's settings, so the newest stand for all.
                let rules = self.broker.network_rules().pop().map(|network| network.rules);
                if let Some(rules) = rules.filter(|rules| self.intercepted_rules.as_ref() != Some(rules)) {
                    // Only a list of the allowed is worth having every page wait for us, the person's too.
                    let documents = rules.allowed.is_some();
                    let mut params = network::interception(self.intercepted_rules.insert(rules), documents);
                    if self.closes_connections() {
                        params.patterns.push(RequestPattern::for_urls("http*"));
                    }
                    self.pipe.send(None, Command::FetchEnable, params);
                    self.link.note_holds_requests(self.closes_connections());
                }
            }
            Effect::Drop(_)
            | Effect::ClearNotification(_)
            | Effect::Group { .. }
            | Effect::KeepBehind(_)
            | Effect::Redraw(_)
            | Effect::Reload(_)
            | Effect::SetRules { .. } => {}
        }
    }
}
