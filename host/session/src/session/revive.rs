//! Starting a slot's browser again after it has died, and keeping a pause that has lost its tabs within the person's reach.

use std::sync::Arc;

use pillion_browser::{Place, SlotHold};
use pillion_model::{Message, Result};
use pillion_page::Hold;

use super::tabs::Opener;
use super::{Connection, Session};

impl Session {
    /// Relaunches each slot whose browser has exited. Returns the ids of the tabs that were lost. What the agent should
    /// know of it is among the next [notes](Self::take_notes).
    pub async fn revive(self: &Arc<Self>) -> Result<Vec<String>> {
        let crashed = || self.state().connections.iter().find(|connection| connection.has_crashed()).cloned();
        let mut lost = Vec::new();
        if crashed().is_some() {
            let _opening = self.opening.lock().await;
            let count = self.state().connections.len();
            for _ in 0..count {
                let Some(dead) = crashed() else { break };
                let Some(slot_hold) = &dead.slot_hold else { break };
                lost.extend(self.relaunch(&dead, slot_hold).await.inspect_err(|_| slot_hold.end())?);
            }
        }
        self.offer_hand_back().await?;
        Ok(lost)
    }

    /// Only the extension has a popup. Elsewhere, a pause whose tabs were closed gets a blank one, for its Hand back.
    async fn offer_hand_back(&self) -> Result<()> {
        let lacks_pill = |connection: &Arc<Connection>| {
            connection.link.standing() == Hold::Paused
                && connection.link.why_ended().is_none()
                && !matches!(connection.place, Place::Profile(_))
                && self.tabs_in(connection).is_empty()
        };
        if self.connections().iter().any(lacks_pill) {
            let _opening = self.opening.lock().await;
            for connection in self.connections().into_iter().filter(lacks_pill) {
                let tab = self.add_tab(&connection, connection.link.open_tab().await?, Opener::Agent, None);
                let mut state = self.state();
                if state.current.as_ref().is_none_or(|current| !current.is_open()) {
                    state.current = Some(tab);
                }
            }
        }
        Ok(())
    }

    /// One blank tab takes the place of those that were lost, under the id of the current or else the last one.
    async fn relaunch(self: &Arc<Self>, dead: &Arc<Connection>, slot_hold: &SlotHold) -> Result<Vec<String>> {
        dead.wind_up().await;
        let page = slot_hold.take_page().map(|url| format!(", the latest of them at {url}")).unwrap_or_default();
        let (number, identity, listener) = self.introduction();
        let route = slot_hold.launch(&self.settings(), identity, listener).await?;
        let (mut lost, current) = {
            let mut state = self.state();
            state.connections.retain(|other| other.number != dead.number);
            let current = state.current.take_if(|tab| tab.connection.number == dead.number);
            (state.tabs.extract_if(.., |tab| tab.connection.number == dead.number).collect::<Vec<_>>(), current)
        };
        lost.extend(current.clone());
        let connection = self.register(number, route);
        let mut note = format!("The browser of {} had exited, and has been started again.", connection.place);
        if let Some(last) = lost.last() {
            let tab =
                self.add_tab(&connection, connection.link.open_tab().await?, Opener::Agent, Some(last.id.clone()));
            note += &format!(" Its pages were lost{page}, with whatever was typed there. Tab {} is now blank.", tab.id);
            if current.is_some() {
                self.state().current = Some(tab.clone());
            }
            if dead.link.standing() == Hold::Paused {
                let request = "The browser exited while I was paused. Press Done when I may go on.";
                *tab.notes.request.lock() = Some(request.into());
                tab.engine.hand_off(request).await?;
            }
        }
        self.add_note(note);
        Ok(lost.iter().map(|tab| tab.id.clone()).collect())
    }

    /// Whether the user has taken a slot back with `pillion slots release`.
    pub fn was_turned_out(&self) -> bool {
        self.state().connections.iter().any(|it| it.slot_hold.as_ref().is_some_and(SlotHold::was_released))
    }

    /// For the agent's next reply.
    pub fn add_note(&self, note: impl Into<Message>) {
        self.state().notes.push(note.into());
    }

    pub fn take_notes(&self) -> Vec<Message> {
        std::mem::take(&mut self.state().notes)
    }
}
