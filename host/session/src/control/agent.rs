//! An agent connection as it stands at one moment, and what the console is told of it.

use std::sync::Arc;

use parking_lot::Mutex;
use pillion_browser::Place;
use pillion_model::{Mask, for_the_record, hide_in_prose, is_address_as_title, legible, shorten};
use pillion_page::{Engine, Hold, Location, Operator, Outline};
use pillion_wire::{AnswerNote, Question, Subject};

use super::messages::{AgentProcess, AgentStatus, BatchProgress, QuestionView, State, TabView};
use crate::RecentActivity;

const MAX_TITLE_CHARS: usize = 200;
const MAX_NAME_CHARS: usize = 60;

/// Whatever has agent connections.
pub trait AgentSource: Send + Sync {
    fn agents(&self) -> Vec<AgentConnection>;

    /// The consoles run on these ports now, and its tabs must not get there.
    fn bar_consoles(&self, ports: &[u16]);

    fn answer(&self, _question: u32, _yes: bool, _remark: AnswerNote) {}
}

/// What is known of a tab without asking its browser.
#[derive(Default)]
pub struct Notes {
    pub outline: Outline,
    pub location: Mutex<Location>,
    /// What the agent has handed the tab over for.
    pub request: Mutex<Option<String>>,
    locating: tokio::sync::Mutex<()>,
}

pub struct TabSnapshot {
    pub id: String,
    pub hold: Hold,
    pub is_current: bool,
    pub has_crashed: bool,
    pub operator: Arc<dyn Operator>,
    /// A proxy's tab has none.
    pub engine: Option<Arc<dyn Engine>>,
    pub notes: Arc<Notes>,
}

/// A question that has no answer yet.
#[derive(Clone)]
pub struct TabQuestion {
    pub tab: String,
    pub question: Question,
}

pub struct AgentConnection {
    pub recent: Arc<RecentActivity>,
    pub place: Place,
    pub client: String,
    pub mode: &'static str,
    pub standing: Hold,
    pub has_crashed: bool,
    pub mask: Mask,
    pub tabs: Vec<TabSnapshot>,
    pub questions: Vec<TabQuestion>,
}

impl Notes {
    pub fn new(outline: Outline, location: Location) -> Arc<Self> {
        Arc::new(Self { outline, location: location.into(), ..Self::default() })
    }
}

impl TabSnapshot {
    /// Asks the browser where the tab is, unless it has yet to answer the last time. Where a person goes in their own
    /// browser is not asked.
    pub(super) fn locate(&self, place: &Place) -> impl Future<Output = ()> + use<> {
        let (notes, engine) = (self.notes.clone(), self.engine.clone());
        let operator = (self.hold != Hold::Agent && !place.is_personal()).then(|| self.operator.clone());
        async move {
            let Ok(_alone) = notes.locating.try_lock() else { return };
            let location = match (operator, engine) {
                (Some(operator), _) => operator.location().await,
                (None, Some(engine)) => engine.location().await,
                (None, None) => return,
            };
            if let Ok(location) = location {
                *notes.location.lock() = location;
            }
        }
    }
}

/// A title and an address with no token in them. A page with no title has its address for one, with the query.
pub(super) fn for_display(Location { title, url }: &Location, mask: &Mask) -> (String, String) {
    let title = if is_address_as_title(title, url) { String::new() } else { hide_in_prose(&mask.apply(title)) };
    let title = shorten(&legible(&title), MAX_TITLE_CHARS);
    (title, if url.is_empty() { String::new() } else { for_the_record(&mask.apply(url)) })
}

impl AgentConnection {
    pub(super) fn name_of(&self, question: &Question) -> String {
        format!("{}-{}", self.recent.id, question.id)
    }

    /// The oldest of those that hold the agent up, or else an offer.
    fn question(&self) -> Option<&TabQuestion> {
        self.questions.iter().min_by_key(|open| (open.question.subject == Subject::Site, open.question.id))
    }

    /// The tab that needs the person, or else the agent's current one.
    pub(super) fn foremost(&self) -> Option<&TabSnapshot> {
        let asks = |tab: &TabSnapshot| self.question().is_some_and(|open| open.tab == tab.id);
        self.tabs
            .iter()
            .max_by_key(|tab| (asks(tab), tab.notes.request.lock().is_some(), tab.hold != Hold::Agent, tab.is_current))
    }

    /// What the agent has handed a tab over for.
    pub(super) fn request(&self) -> Option<String> {
        self.tabs.iter().filter(|tab| tab.hold == Hold::Paused).find_map(|tab| tab.notes.request.lock().clone())
    }

    pub(super) fn holds(&self) -> impl Iterator<Item = &Hold> {
        self.tabs.iter().map(|tab| &tab.hold).chain([&self.standing])
    }

    pub(super) fn view(&self, batch: Option<BatchProgress>) -> AgentStatus {
        let tab_view = |tab: &TabSnapshot| {
            let (title, url) = for_display(&tab.notes.location.lock(), &self.mask);
            TabView { id: tab.id.clone(), title, url }
        };
        let (foremost, question) = (self.foremost(), self.question().map(|open| &open.question));
        let request = self.request();
        let state = if self.has_crashed {
            State::Crashed
        } else if question.is_some_and(|question| question.subject != Subject::Site) {
            State::Approval
        } else if request.is_some() {
            State::Handoff
        } else if self.holds().any(|hold| *hold != Hold::Agent) {
            State::Paused
        } else if foremost.is_some_and(|tab| tab.has_crashed) {
            State::Crashed
        } else {
            State::Working
        };
        let (shown, (revision, last_action)) = (foremost.map(tab_view), self.recent.latest());
        AgentStatus {
            slot: self.place.slot(),
            id: Some(self.recent.id.clone()),
            state,
            holder: Some(AgentProcess {
                client: shorten(&legible(&self.client), MAX_NAME_CHARS),
                pid: std::process::id(),
            }),
            mode: Some(self.mode.into()),
            via: Some(self.place.via().into()),
            place: Some(self.place.short_name()),
            has_window: self.place.has_window(),
            personal: self.place.is_personal(),
            stopped: self.holds().any(|hold| *hold == Hold::Stopped),
            silent: false,
            tab: shown.as_ref().map(|tab| tab.id.clone()),
            title: shown.as_ref().map(|tab| tab.title.clone()),
            url: shown.map(|tab| tab.url),
            tabs: self.tabs.iter().map(tab_view).collect(),
            question: question.map(|question| QuestionView {
                id: self.name_of(question),
                title: question.title.clone(),
                lines: question.lines.iter().map(|line| legible(line)).collect(),
                yes: question.yes.clone(),
                no: question.no.clone(),
                offers: question.offers.clone(),
            }),
            request: request.as_deref().map(legible),
            last_action,
            batch,
            revision,
        }
    }
}
