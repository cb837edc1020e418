//! Requests that the debugger has paused.
//!
//! A paused request goes on to its server when the debugger detaches. So one that waits for the person is parked: it is sent
//! to a port that the browser refuses to use, and paused again at that error. A detach then hands the page the error.

use pillion_protocol::Command;
use pillion_wire::{HeldWrite, Origin, Sender, TabId, Verdict, could_write, is_forgery_token};
use serde_json::json;

use super::{HeldIn, MAX_BODY_BYTES};
use crate::Broker;
use crate::network::PausedRequest;

const PARKING_PORT: u16 = 1;
const METHOD_HEADERS: [&str; 3] = ["x-http-method-override", "x-http-method", "x-method-override"];

enum ParkingState {
    /// It has not left, and would on a detach.
    Fresh,
    /// It is on its way to be parked. With the verdict that has come meanwhile.
    Parking(Verdict),
    Parked,
}

pub(super) struct InDebugger {
    held: PausedRequest,
    stage: ParkingState,
}

impl PausedRequest {
    /// It keeps its host, since a request that has been to another site loses its `SameSite` cookies.
    fn parking(&self) -> Option<String> {
        Origin::of(self.url()).map(|origin| format!("{}/", Origin { port: PARKING_PORT, ..origin }))
    }

    pub(crate) fn is_parked(&self) -> bool {
        self.is_answered() && self.parking().is_some_and(|parking| parking == self.url())
    }

    fn could_write(&self) -> bool {
        let query = self.url().split_once('?').map_or("", |(_, query)| query);
        let has_token = || query.split('&').any(|pair| is_forgery_token(pair.split('=').next().unwrap_or_default()));
        self.url().starts_with("http") && (could_write(self.method()) || self.method() == "GET" && has_token())
    }

    pub(super) fn as_write(&self) -> HeldWrite {
        let sender = match self.resource_type.as_str() {
            "Document" => Sender::Navigation,
            "Ping" => Sender::Beacon,
            _ => Sender::Script,
        };
        // A POST may stand for another method.
        let named = METHOD_HEADERS.into_iter().find_map(|name| self.header(name)).map(str::to_uppercase);
        let is_large = self.body().is_some_and(|body| body.len() > MAX_BODY_BYTES);
        HeldWrite {
            request_id: self.network_id.clone(),
            sender,
            method: named.filter(|method| could_write(method)).unwrap_or_else(|| self.method().into()),
            url: self.url().into(),
            body: if is_large { None } else { self.body().map(Into::into) },
            is_large,
            is_authorized: self.header("authorization").is_some(),
            ..HeldWrite::default()
        }
    }
}

impl Broker {
    /// Takes a request that the origin rules let pass. Gives it back if it may go on at once.
    pub(crate) fn hold_if_write(&mut self, id: TabId, held: PausedRequest) -> Option<PausedRequest> {
        if held.is_answered() {
            return Some(held);
        }
        if self.pass_released(id, &held) {
            return None;
        }
        if !self.watches_writes(id) || !held.could_write() {
            return Some(held);
        }
        self.hold(id, held.as_write(), HeldIn::Debugger(Box::new(InDebugger { held, stage: ParkingState::Fresh })));
        None
    }

    pub(crate) fn on_parked(&mut self, id: TabId, parked: &PausedRequest) {
        let mut waiting = self.tabs.get_mut(&id).into_iter().flat_map(|tab| &mut tab.live.holds.waiting);
        let found = waiting.find_map(|(&number, waiting)| match &mut waiting.place {
            HeldIn::Debugger(paused) if paused.held.request_id == parked.request_id => {
                Some((number, std::mem::replace(&mut paused.stage, ParkingState::Parked)))
            }
            _ => None,
        });
        let was_dropped =
            self.live(id).is_some_and(|live| live.holds.dropped_while_parking.as_ref() == Some(&parked.request_id));
        match found {
            Some((number, ParkingState::Parking(verdict))) => self.decide(id, number, verdict),
            // The answer to any document is paused, so this may be an ordinary visit to that port.
            None if parked.method() == "GET" && !was_dropped => self.let_request_go(id, parked),
            _ => self.fail(id, parked),
        }
    }

    pub(super) fn fail(&mut self, id: TabId, held: &PausedRequest) {
        let (method, params) = held.ending(true, self.is_of_top_frame(id, held));
        self.send(id, held.session(), method, params);
    }

    fn is_of_top_frame(&self, id: TabId, held: &PausedRequest) -> bool {
        self.tabs.get(&id).is_some_and(|tab| tab.live.top_frame == held.frame_id)
    }

    /// Returns where the write is now, unless its hold has ended.
    pub(super) fn decide_request(
        &mut self,
        id: TabId,
        InDebugger { held, stage }: InDebugger,
        verdict: Verdict,
    ) -> Option<HeldIn> {
        let stage = match (stage, verdict) {
            (ParkingState::Fresh, Verdict::Go) => {
                self.let_request_go(id, &held);
                return None;
            }
            (ParkingState::Parked, Verdict::Go) => {
                self.mock_or(id, &held, Self::release_request);
                return None;
            }
            (ParkingState::Fresh | ParkingState::Parked, Verdict::Drop) => {
                self.fail(id, &held);
                return None;
            }
            // Its second pause finds nothing that waits, and fails it.
            (ParkingState::Parking(_), Verdict::Drop) => {
                self.tabs.get_mut(&id)?.live.holds.dropped_while_parking = Some(held.request_id);
                return None;
            }
            (ParkingState::Fresh, Verdict::Wait) => {
                let is_top_page = held.is_document() && self.is_of_top_frame(id, &held);
                let is_this = |(_, url): &mut (_, String)| is_top_page && url.split('#').next() == Some(held.url());
                if let Some((navigation, _)) = self.tabs.get_mut(&id)?.live.holds.navigation.take_if(is_this) {
                    self.fail(id, &held);
                    return Some(HeldIn::Script(navigation));
                }
                let Some(parking) = held.parking() else {
                    self.fail(id, &held);
                    return None;
                };
                let order = json!({ "requestId": held.request_id, "url": parking, "interceptResponse": true });
                self.send(id, held.session(), Command::FetchContinueRequest, order);
                ParkingState::Parking(verdict)
            }
            (ParkingState::Parking(_), Verdict::Go) => ParkingState::Parking(verdict),
            (stage, Verdict::Wait) => stage,
        };
        Some(HeldIn::Debugger(Box::new(InDebugger { held, stage })))
    }
}
