//! The origin rules: stopping a request before it leaves the browser, and keeping the agent blind on a page that it
//! may not see.

use pillion_protocol::{Command, Event, RequestPattern};
use pillion_wire::{
    Block, BlockReason, BlockedIn, Cdp, ClientSettings, Lease, Notice, Origin, Refusal, Rules, TabId, json,
};
use serde_json::json;

use super::patterns::{interception, offline, socket_conditions};
use super::{BROWSER_SESSION, NetworkRules, PausedRequest};
use crate::state::Debugger;
use crate::{Broker, ClientId, Effect, Tab};

const MAX_HOSTS: usize = 200;
/// The types of request that could write. No pattern can name a method.
const WRITE_TYPES: [&str; 3] = ["XHR", "Fetch", "Ping"];

impl Broker {
    pub(crate) fn rules(&self, id: TabId) -> Option<&Rules> {
        let closing = || self.closing_rules.iter().find(|closing| closing.tab == id).map(|closing| &closing.rules);
        self.client_of(id).map(|client| &client.terms.rules).or_else(closing)
    }

    pub(crate) fn set_terms(&mut self, owner: ClientId, terms: ClientSettings) {
        let Some(client) = self.clients.get_mut(&owner).filter(|client| client.terms != terms) else { return };
        client.terms = terms;
        for id in self.tabs_of(owner) {
            let is_live = |tab: &&Tab| tab.live.debugger == Debugger::On;
            let lacking =
                self.tabs.get(&id).filter(is_live).filter(|tab| self.holds_writes(id) && !tab.live.holds.has_script);
            for session in lacking.map(|tab| tab.live.all_sessions()).unwrap_or_default() {
                self.install_holds(id, session.as_deref());
            }
            if self.tabs.get(&id).filter(is_live).is_some_and(|tab| tab.lease.is_agent()) {
                self.set_agent_mode(id, true);
            }
            self.check_origin_rules(id);
            self.redraw(id);
        }
        self.effects.push(Effect::Changed);
    }

    /// Sockets pass by interception, but can be told that their host is offline.
    pub(crate) fn send_network_conditions(&mut self, id: TabId, session: Option<&str>, on: bool) {
        let Some((rules, tab)) = self.rules(id).zip(self.tabs.get(&id)) else { return };
        let all_sockets = rules.read_only.then(|| offline("ws{s}?://*:*/*"));
        let everything = tab.overrides.emulation.is_offline.then(|| offline(""));
        let conditions = rules.blocked.iter().flat_map(socket_conditions).chain(all_sockets).chain(everything);
        let conditions = if on { conditions.collect() } else { Vec::new() };
        let params = json!({ "offline": !conditions.is_empty(), "matchedNetworkConditions": conditions });
        self.send(id, session, Command::NetworkEmulateNetworkConditionsByRule, params);
    }

    /// Holds back the session's requests, or lets them all go. `Network` must be enabled.
    pub(crate) fn intercept(&mut self, id: TabId, session: Option<&str>, on: bool) {
        let Some(rules) = self.rules(id).cloned() else { return };
        let Some(overrides) = self.tabs.get(&id).map(|tab| &tab.overrides) else { return };
        let (has_mocks, is_offline) = (!overrides.mocks.is_empty(), overrides.emulation.is_offline);
        if !rules.blocked.is_empty() || rules.read_only || is_offline {
            self.send_network_conditions(id, session, on);
        }
        let watches_writes = self.watches_writes(id) || on && self.holds_writes(id);
        let (copies_pdf, is_cdp_client) = (self.pdfs_in_transit(id) > 0, self.is_cdp_client(id));
        let Some(tab) = self.tabs.get_mut(&id) else { return };
        if !on {
            tab.live.cdp_client.held.clear();
            if !watches_writes && !copies_pdf || is_cdp_client {
                self.send(id, session, Command::FetchDisable, json!({}));
            }
            return;
        }
        let mut params = interception(&rules, true);
        if watches_writes {
            params.patterns.extend(WRITE_TYPES.map(RequestPattern::for_type));
        }
        if has_mocks {
            params.patterns.push(RequestPattern::for_urls("*"));
        }
        if !is_cdp_client {
            // Any document may turn out to be a PDF.
            let request_stage = Some("Response".into());
            params.patterns.push(RequestPattern { request_stage, ..RequestPattern::for_type("Document") });
        }
        if let Some(own) = tab.live.cdp_client.interceptions.get(&session.map(Into::into)) {
            // The browser goes by the first pattern that fits, so none of the client's can exempt a request from ours.
            params.patterns.extend_from_slice(&own.patterns);
            params.handle_auth_requests = own.handle_auth_requests;
        }
        self.send(id, session, Command::FetchEnable, json!(params));
        // A service worker would answer for its site with no request that we could see or stop.
        self.send(
            id,
            session,
            Command::NetworkSetBypassServiceWorker,
            json!({ "bypass": !rules.are_open() || has_mocks || is_offline }),
        );
    }

    pub(crate) fn on_request_paused(&mut self, id: TabId, event: &Cdp) {
        let Ok(mut held) = json::parse::<PausedRequest>(event.params.get()) else { return };
        if event.method == Event::FetchRequestPaused {
            held.event = Some(event.clone());
            self.check_request(id, held);
        } else if !self.hand_to_cdp_client(id, &held, event) {
            let order = json!({ "requestId": held.request_id, "authChallengeResponse": { "response": "Default" } });
            self.send(id, event.session.as_deref(), Command::FetchContinueWithAuth, order);
        }
    }

    pub(crate) fn check_request(&mut self, id: TabId, held: PausedRequest) {
        if held.is_parked() {
            return self.on_parked(id, &held);
        }
        let bar = self.rules(id).and_then(|rules| held.bar(rules));
        let Some(tab) = self.tabs.get_mut(&id) else { return };
        let top = held.frame_id == tab.live.top_frame;
        let bar = if tab.lease.is_agent() { bar } else { None };
        if let (Some(_), Some(unclaimed)) = (bar, &mut tab.live.unclaimed) {
            // If this navigation turns out to be the person's, it may go anywhere.
            return unclaimed.requests.push(held);
        }
        match bar {
            _ if !held.is_document() => {}
            Some(bar) => self.report_block(id, held.request.url.clone(), bar, top),
            None => self.note_host(id, &held.request.url),
        }
        if bar.is_some() {
            let (method, params) = held.ending(true, top);
            self.send(id, held.session(), method, params);
        } else if self.wants_pdfs(id) && held.is_pdf() {
            self.copy_pdf(id, held);
        } else if let Some(held) = self.hold_if_write(id, held) {
            self.let_request_go(id, &held);
            self.end_spent_interception(id, held.session());
        }
    }

    /// Interception outlasts the agent's lease only while a write may still be the agent's, or a PDF is being copied.
    pub(super) fn end_spent_interception(&mut self, id: TabId, session: Option<&str>) {
        let is_needed = self.watches_writes(id) || self.pdfs_in_transit(id) > 0;
        if self.lease(id).is_some_and(|lease| !lease.is_agent()) && !is_needed && session != Some(BROWSER_SESSION) {
            self.send(id, session, Command::FetchDisable, json!({}));
        }
    }

    pub(crate) fn let_request_go(&mut self, id: TabId, held: &PausedRequest) {
        self.mock_or(id, held, Self::continue_request);
    }

    fn continue_request(&mut self, id: TabId, held: &PausedRequest) {
        let (method, mut params) = held.ending(false, false);
        // The `blob:` document from which a link is followed sends no referrer by itself.
        if !held.is_answered()
            && let Some(referrer) = self.tabs.get(&id).and_then(|tab| tab.live.link.as_ref()?.referrer.as_ref())
        {
            params["headers"] = held.headers_with(&[("Referer", referrer)]);
        }
        if held.event.as_ref().is_some_and(|event| !self.hand_to_cdp_client(id, held, event)) {
            self.send(id, held.session(), method, params);
        }
    }

    /// A pop-up that has no page yet is closed, and its opener's client told.
    pub(crate) fn report_block(&mut self, id: TabId, url: String, bar: BlockReason, top: bool) {
        let opener = if top { self.tabs.get_mut(&id).and_then(|tab| tab.live.opener.take()) } else { None };
        let place = match (top, opener) {
            (false, _) => BlockedIn::Frame,
            (true, None) => BlockedIn::Tab,
            (true, Some(_)) => BlockedIn::Popup,
        };
        let tab = opener.unwrap_or(id);
        self.disclose(tab, Notice::Blocked { tab, block: Block { url, bar, place } });
        self.effects.extend(opener.map(|_| Effect::Close(id)));
    }

    /// A driver's [`NetworkRules`] have stopped a request of this tab's top frame. A block by anything else is ignored.
    pub(crate) fn on_blocked(&mut self, id: TabId, url: String) {
        if self.config.declarative_rules {
            self.reload_if_new(id);
        }
        let bar = self.rules(id).and_then(|rules| rules.block_reason_for_document(&url));
        if let (Some(bar), Some(Lease::Agent)) = (bar, self.lease(id)) {
            self.report_block(id, url, bar, true);
        }
    }

    /// For a driver that holds back the whole browser's requests: whether to stop this one. `tab` is the one whose top
    /// frame it is of. Those of other frames and of workers cannot be told apart, so they pass while the person drives.
    pub fn blocks_browser_request(&self, tab: Option<TabId>, held: &PausedRequest) -> bool {
        let agents = |id: &TabId| self.lease(*id).is_some_and(|lease| lease.is_agent());
        let judged = if tab.is_none() && self.tabs.keys().all(agents) { self.tab_ids().next() } else { tab };
        let closing = self.closing_rules.iter().rev().find(|it| judged.map_or(self.tabs.is_empty(), |id| id == it.tab));
        let rules = judged.filter(agents).and_then(|id| self.rules(id)).or(closing.map(|it| &it.rules));
        rules.is_some_and(|rules| held.bar(rules).is_some())
    }

    /// Whether a request that no tab's debugger has seen could be from a worker of a site that an agent has open. A page
    /// can hide its address, so one that names none counts.
    pub fn may_be_workers(&self, held: &PausedRequest) -> bool {
        let names_source = |name: &String| ["origin", "referer"].contains(&&*name.to_lowercase());
        let source =
            held.request.headers.iter().filter(|(name, _)| names_source(name)).find_map(|(_, url)| Origin::of(url));
        let mut hosts = self.tabs.values().map(|tab| &tab.hosts).chain(self.closing_rules.iter().map(|it| &it.hosts));
        !held.is_document() && source.is_none_or(|source| hosts.any(|hosts| hosts.contains(&source.host)))
    }

    pub(crate) fn note_host(&mut self, id: TabId, url: &str) {
        let hosts = self.tabs.get_mut(&id).map(|tab| &mut tab.hosts).filter(|hosts| hosts.len() < MAX_HOSTS);
        if hosts.zip(Origin::of(url)).is_some_and(|(hosts, origin)| hosts.insert(origin.host)) {
            self.effects.push(Effect::Changed);
        }
    }

    pub fn network_rules(&self) -> Vec<NetworkRules> {
        let network = |(&owner, client): (&ClientId, &crate::state::Client)| {
            let held = || self.tabs.iter().filter(|(_, tab)| tab.owner == owner && tab.lease.is_agent());
            NetworkRules {
                rules: client.terms.rules.clone(),
                hosts: held().flat_map(|(_, tab)| tab.hosts.iter().cloned()).collect(),
                sandboxed: held().any(|(_, tab)| tab.live.sandboxed),
                tabs: held().map(|(&id, tab)| (id, tab.live.is_set_up)).collect(),
            }
        };
        let live = self.clients.iter().map(network).filter(|network| !network.tabs.is_empty());
        self.closing_network_rules().into_iter().chain(live).collect()
    }

    /// The top frame has a new document.
    pub(crate) fn arrive(&mut self, id: TabId, url: String) {
        if self.tabs.get(&id).is_some_and(|tab| Origin::of(&tab.live.url) != Origin::of(&url)) {
            self.leave_shared_workers(id);
        }
        let Some(tab) = self.tabs.get_mut(&id) else { return };
        if Origin::of(&url).is_some() {
            tab.hosts.clear();
        }
        tab.live.shown_hosts.clear();
        if !tab.live.shows_error {
            tab.live.shown_hosts.extend(Origin::of(&url).map(|origin| origin.host));
        }
        tab.live.url.clone_from(&url);
        tab.live.sandboxed = false;
        tab.live.failed_frames.clear();
        self.note_host(id, &url);
        self.check_origin_rules(id);
    }

    pub(super) fn check_origin_rules(&mut self, id: TabId) {
        let bar = self.rules(id).and_then(|rules| rules.block_reason_for_document(&self.live(id)?.url));
        let Some(tab) = self.tabs.get_mut(&id) else { return };
        let has_strayed = Origin::of(&tab.live.url).is_some() && !tab.hosts.is_disjoint(&tab.hosts_out_of_bounds);
        let bar = bar.or(has_strayed.then_some(BlockReason::OutOfBounds));
        let (url, is_new_popup) = (tab.live.url.clone(), tab.live.opener.is_some());
        if bar.is_none()
            && Origin::of(&url).is_some()
            && tab.live.link.as_ref().is_none_or(|link| link.springboard != url)
        {
            (tab.live.opener, tab.live.link) = (None, None);
        }
        if std::mem::replace(&mut tab.live.outside, bar.is_some()) == bar.is_some() {
            return;
        }
        self.sync(id);
        if let Some(bar) = bar {
            self.refuse_open_calls(id, &Refusal::Outside);
            if is_new_popup {
                self.report_block(id, url, bar, true);
            }
        }
    }
}
