//! Whose download it is. The browser does not say which tab started one, so an agent's tab claims a URL, and a
//! download that no claim matches is the person's.

use std::collections::BTreeMap;

use pillion_wire::{DownloadState, Notice, TabId};
use serde::{Deserialize, Serialize};

use crate::{Broker, ClientId, Millis};

/// A tab's word of a download and the browser's travel apart. Each waits this long for the other.
const PAIRING: Millis = 3_000;
/// How long the server of a new tab may take to answer with a file.
const POPUP: Millis = 120_000;
/// The browser cuts long `data:` URLs in some reports and not in others.
const COMPARED_CHARS: usize = 500;
const MAX_WAITING: usize = 200;

/// A download as the browser reports it.
#[derive(Debug, Clone, Default)]
pub struct Download {
    pub id: String,
    /// Its URL before and after redirects.
    pub urls: Vec<String>,
    pub name: Option<String>,
    /// The tab whose top frame asked for it, where the driver knows.
    pub tab: Option<TabId>,
}

struct DownloadClaim {
    owner: ClientId,
    url: String,
    until: Millis,
    kind: ClaimKind,
}

#[derive(Clone, Copy, PartialEq)]
enum ClaimKind {
    /// The tab has said that the download began, and the client knows it by this number.
    Begun(u32),
    /// A new tab that has no document yet. Its URL may turn out to be a file before the debugger is there to say so.
    Popup { tab: TabId, spent: bool },
}

struct Unclaimed {
    download: Download,
    until: Millis,
    end: Option<DownloadState>,
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct DownloadPairing {
    /// The owner and the number of each running download, by the browser's id.
    running: BTreeMap<String, (ClientId, u32)>,
    last: u32,
    #[serde(skip)]
    claims: Vec<DownloadClaim>,
    #[serde(skip)]
    unclaimed: Vec<Unclaimed>,
}

impl DownloadClaim {
    fn matches(&self, download: &Download) -> bool {
        let same = |url: &String| url.chars().take(COMPARED_CHARS).eq(self.url.chars().take(COMPARED_CHARS));
        match self.kind {
            ClaimKind::Popup { spent: true, .. } => false,
            ClaimKind::Popup { tab, .. } if download.tab == Some(tab) => true,
            _ => download.urls.iter().any(same),
        }
    }

    fn is_for_popup(&self, id: TabId) -> bool {
        matches!(self.kind, ClaimKind::Popup { tab, .. } if tab == id)
    }
}

impl Broker {
    /// A tab says that a download has begun in it.
    pub(crate) fn claim_download(&mut self, id: TabId, url: String, name: String) {
        let held =
            self.tabs.get(&id).filter(|tab| tab.lease.is_agent() && tab.live.unclaimed.is_none() && !tab.live.outside);
        let Some(owner) = held.map(|tab| tab.owner) else { return };
        if !self.downloads.claims.iter().any(|claim| claim.is_for_popup(id)) {
            let is_doubtful = self.is_doubtful_source(&url, None);
            let kind = ClaimKind::Begun(self.announce_download(owner, Some(name), is_doubtful));
            self.add_claim(owner, url, PAIRING, kind);
        }
    }

    pub(crate) fn claim_for_popup(&mut self, owner: ClientId, tab: TabId, url: String) {
        self.add_claim(owner, url, POPUP, ClaimKind::Popup { tab, spent: false });
    }

    /// The tab has a document, so its URL was no file.
    pub(crate) fn drop_popup_claim(&mut self, tab: TabId) {
        self.downloads.claims.retain(|claim| !claim.is_for_popup(tab));
    }

    fn add_claim(&mut self, owner: ClientId, url: String, life: Millis, kind: ClaimKind) {
        let until = self.wake_in(life);
        self.downloads.claims.push(DownloadClaim { owner, url, until, kind });
        self.pair_downloads();
    }

    fn announce_download(&mut self, owner: ClientId, name: Option<String>, has_doubtful_source: bool) -> u32 {
        self.downloads.last += 1;
        let id = self.downloads.last;
        self.notify(owner, Notice::Download { id, progress: DownloadState::Started { name, has_doubtful_source } });
        id
    }

    pub(crate) fn on_download(&mut self, download: Download) {
        if !self.tabs.is_empty() || !self.downloads.claims.is_empty() {
            let until = self.wake_in(PAIRING);
            self.downloads.unclaimed.truncate(MAX_WAITING);
            self.downloads.unclaimed.push(Unclaimed { download, until, end: None });
            self.pair_downloads();
        }
    }

    fn pair_downloads(&mut self) {
        for waiting in std::mem::take(&mut self.downloads.unclaimed) {
            let claims = &mut self.downloads.claims;
            let fitting = claims.iter().enumerate().filter(|(_, claim)| claim.matches(&waiting.download));
            let Some((at, _)) = fitting.min_by_key(|(_, claim)| matches!(claim.kind, ClaimKind::Popup { .. })) else {
                self.downloads.unclaimed.push(waiting);
                continue;
            };
            let owner = claims[at].owner;
            let number = match claims[at].kind {
                ClaimKind::Begun(number) => {
                    claims.remove(at);
                    number
                }
                ClaimKind::Popup { tab, .. } => {
                    claims[at].kind = ClaimKind::Popup { tab, spent: true };
                    let is_doubtful = waiting.download.urls.iter().any(|url| self.is_doubtful_source(url, Some(tab)));
                    self.announce_download(owner, waiting.download.name, is_doubtful)
                }
            };
            self.downloads.running.insert(waiting.download.id.clone(), (owner, number));
            self.effects.push(crate::Effect::Changed);
            if let Some(end) = waiting.end {
                self.on_download_end(&waiting.download.id, end);
            }
        }
    }

    pub(crate) fn on_download_end(&mut self, download: &str, progress: DownloadState) {
        if let Some((owner, id)) = self.downloads.running.remove(download) {
            self.notify(owner, Notice::Download { id, progress });
            self.effects.push(crate::Effect::Changed);
        } else if let Some(waiting) = self.downloads.unclaimed.iter_mut().find(|other| other.download.id == download) {
            waiting.end = Some(progress);
        }
    }

    pub(crate) fn expire_downloads(&mut self) {
        let now = self.now;
        self.downloads.unclaimed.retain(|waiting| now < waiting.until);
        for claim in self.downloads.claims.extract_if(.., |claim| claim.until <= now).collect::<Vec<_>>() {
            if let ClaimKind::Begun(id) = claim.kind {
                let why = "the browser gave no further word of it".into();
                self.notify(claim.owner, Notice::Download { id, progress: DownloadState::Failed { why } });
            }
        }
    }
}
