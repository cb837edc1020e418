//! The policy of one call on one tab.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use async_trait::async_trait;
use pillion_model::copies::Outgoing;
use pillion_model::origins::site_of;
use pillion_model::outcome::Summary;
use pillion_model::risk::Risk;
use pillion_model::{Code, Error, Result};
use pillion_page::Turn;
use pillion_page::gate::{Deed, Gate, Secret};
use pillion_wire::client::Block;
use pillion_wire::origins::{Origin, Rules};
use pillion_wire::question::Answer;
use tokio::time::{Instant, timeout_at};

use super::asked::{End, intent_of};
use super::elicitation::Elicitor;
use super::{BY_CLIENT, Inquiry};
use crate::audit::{self, Decision, Ending, Intent};
use crate::session::{Session, Tab};
use crate::settings::Settings;
use crate::tools::Action;

/// The part of a call that is kept for the action, once it is approved.
const ACTING_TIME: Duration = Duration::from_secs(12);

pub struct Warden {
    pub session: Arc<Session>,
    tab: Arc<Tab>,
    settings: Arc<Settings>,
    rules: Rules,
    elicitor: Option<Elicitor>,
    deadline: Instant,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// An approval from an earlier call, or for a later one.
    inquiry: Option<Inquiry>,
    /// The gravest step of the present action so far.
    decision: Option<(Risk, Intent, Decision)>,
    /// What the agent has asked for, in case no step is judged.
    intent: Option<Intent>,
    /// Why the present action's approval does not hold, if what was asked about has changed.
    voided: Option<&'static str>,
    /// The agent's own words for why it acts, masked.
    reason: Option<String>,
    /// What came of the present action's writes.
    write: Option<Summary>,
}

const SAID_NO: &str = "a person said no";

/// Why an action was not done, whose question has ended so.
fn cause_of(end: End) -> &'static str {
    match end {
        End::Answered((Answer::Yes, _)) => "the approval ran out before the agent came back for it",
        End::Answered((Answer::No, _)) => SAID_NO,
        End::Answered((Answer::Void, BY_CLIENT)) => "the agent's client closed the question without asking a person",
        End::Answered((Answer::Void, _)) => "the page changed, or a person took over, before an answer came",
        End::TimedOut => "nobody answered in time",
        End::Withdrawn => "the agent went on to something else before an answer came",
    }
}

impl Warden {
    pub fn new(session: &Arc<Session>, tab: &Arc<Tab>, elicitor: Option<Elicitor>, deadline: Instant) -> Arc<Self> {
        let settings = session.settings();
        let rules = session.policy().rules(&settings);
        Arc::new(Self {
            session: session.clone(),
            tab: tab.clone(),
            settings,
            rules,
            elicitor,
            deadline,
            state: Mutex::default(),
        })
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn tab(&self) -> &Tab {
        &self.tab
    }

    /// The risk of the gravest step since the last entry in the audit trail.
    pub fn gravest(&self) -> Option<Risk> {
        self.state().decision.as_ref().map(|(risk, ..)| *risk)
    }

    pub fn is_remote(&self) -> bool {
        self.tab.connection.place.is_remote()
    }

    pub fn note_reason(&self, reason: Option<&str>) {
        self.state().reason = reason.map(|reason| self.session.mask().apply(reason));
    }

    /// An action begins.
    pub fn note_intent(&self, action: &Action, turn: &Turn<'_>) {
        let intent = Intent::of(action, &self.session, |number| turn.label_of(number));
        self.state().intent = Some(intent);
    }

    /// Takes up an approval that an earlier call left open, with that call's reason.
    pub fn resume(&self, inquiry: Inquiry) {
        self.note_reason(inquiry.reason.as_deref());
        let (decision, by) = inquiry.end().unwrap_or(End::Withdrawn).decision();
        self.decide(&inquiry.deed, decision, by);
        self.state().inquiry = Some(inquiry);
    }

    pub fn take_inquiry(&self) -> Option<Inquiry> {
        self.state().inquiry.take()
    }

    fn decide(&self, deed: &Deed, decision: &'static str, by: &'static str) {
        let intent = intent_of(deed, self.session.mask());
        let mut state = self.state();
        if state.decision.as_ref().is_none_or(|(risk, ..)| *risk <= deed.risk || decision != "allowed") {
            state.decision = Some((deed.risk, intent, Decision { risk: deed.risk.name(), decision, by }));
        }
    }

    fn for_the_logs(&self, Summary { result, request, cause }: Summary) -> Summary {
        let plain = |text: String| audit::plain(&text, self.session.mask());
        Summary { result, request: request.map(plain), cause: plain(cause) }
    }

    /// The action may have closed its tab, and still belongs to that tab's seat.
    fn write(&self, entry: impl audit::Entry) {
        self.session.record_in(&self.tab.connection.ledger, Some(&self.tab.id), entry);
    }

    /// Writes the audit trail's entry for the action that has just ended.
    pub fn record(&self, tool: &str, error: Option<&Error>) {
        let mut state = self.state();
        let (judged, decision) = state.decision.take().map(|(_, intent, decision)| (intent, decision)).unzip();
        let voided = error.zip(state.voided.take()).map(|(error, cause)| error.clone().caused_by(cause));
        let ending = Ending::of(voided.as_ref().or(error), state.write.take());
        let (intent, reason) = (judged.or_else(|| state.intent.clone()), state.reason.clone());
        drop(state);
        self.write(audit::Action { tool, mode: self.settings.mode.name(), reason, intent, decision, ending });
    }

    /// Writes the entry for an action that waited for its approval, and that the agent has left for another.
    pub fn record_given_up(&self, tool: &str, inquiry: Inquiry) {
        let cause = match inquiry.end() {
            Some(End::Answered((Answer::Yes, _))) => {
                "the agent went on to something else, and left the approval unused"
            }
            end => cause_of(end.unwrap_or(End::Withdrawn)),
        };
        self.resume(inquiry);
        self.take_inquiry();
        self.record(tool, Some(&Code::ApprovalDenied.because("").caused_by(cause)));
    }

    fn open(&self, deed: &Deed) -> Result<Inquiry> {
        // The client is nearer to the person than a console that nobody has open.
        let is_seen = self.tab.connection.place.has_window()
            || crate::fleet::is_watched() && self.session.reaches_person(&self.tab);
        let elicitor = self.elicitor.clone().filter(|_| !is_seen);
        let why_not = match () {
            () if self.settings.unattended => "the setting unattended says that nobody is there",
            () if elicitor.is_none() && !self.session.reaches_person(&self.tab) => {
                "this browser has no window, and this client cannot ask them"
            }
            () => {
                let reason = self.state().reason.clone();
                return Ok(Inquiry::open(&self.session, &self.tab, deed, elicitor, reason));
            }
        };
        Err(self.unavailable(deed, why_not, "policy"))
    }

    /// The error for a deed that nobody can be asked about, with the ways to go on.
    fn unavailable(&self, deed: &Deed, why_not: &str, by: &'static str) -> Error {
        self.decide(deed, "unavailable", by);
        let mode = pillion_model::risk::Mode::unattended_for(deed.risk).name();
        if self.settings.batch.is_some() {
            return Code::ApprovalUnavailable.because(format!(
                "{} was not done. To {}, mode {} needs an approval, and a batch has nobody to ask. Run it with --mode {mode}.",
                deed.act,
                deed.risk.verb(),
                self.settings.mode.name()
            ));
        }
        let console = if self.settings.unattended {
            ""
        } else {
            "`pillion dashboard`, keep its page open and answer there. Or they can run "
        };
        let other_way = match self.tab.connection.place.is_remote() {
            _ if self.settings.unattended => "unattended false",
            true => "via auto",
            false => "display headed",
        };
        Code::ApprovalUnavailable.because(format!(
            "{} was not done. To {}, you need the user's approval in mode {}, and {why_not}. They can run {console}`pillion config set \
             {other_way}`, or `pillion config set mode {mode}` to allow it unasked, and you then connect again.",
            deed.act,
            deed.risk.verb(),
            self.settings.mode.name()
        ))
    }
}

#[async_trait]
impl Gate for Warden {
    fn rules(&self) -> &Rules {
        &self.rules
    }

    fn refuse(&self, block: &Block) -> Error {
        let deed = Deed::new(Risk::None, "Open a page".into(), &block.url, Vec::new(), ());
        if self.state().decision.is_none() {
            self.decide(&deed, "blocked", "policy");
        }
        self.session.refuse(&self.tab, block)
    }

    fn asks(&self, risk: Risk) -> bool {
        self.settings.mode.asks(risk)
    }

    fn pass(&self, deed: &Deed) {
        self.decide(deed, "allowed", "policy");
    }

    async fn approve(&self, deed: &Deed) -> Result<()> {
        let mut inquiry = match self.take_inquiry().filter(|earlier| earlier.deed.seal == deed.seal) {
            Some(earlier) => earlier,
            None => self.open(deed)?,
        };
        // If this is dropped, the call was cancelled or the person has taken over.
        self.decide(deed, "withdrawn", "policy");
        let _asking = self.tab.asking();
        let repeats = matches!(inquiry.elicitor, Some(Elicitor::Repetition));
        tokio::task::yield_now().await;
        let limit = if repeats && inquiry.end().is_none() { Instant::now() } else { self.deadline - ACTING_TIME };
        let act = &deed.act;
        let Ok(end) = timeout_at(limit, inquiry.ended()).await else {
            self.decide(deed, "pending", "policy");
            self.state().inquiry = Some(inquiry);
            return Err(Code::ApprovalPending.because(format!(
                "{act}: the user has been asked and has not answered yet. Call browser_wait_for_user, which does it once they \
                 approve. Any other action on this tab withdraws the request."
            )));
        };
        let (decision, by) = end.decision();
        self.decide(deed, decision, by);
        let seconds = self.settings.approval_timeout.as_secs();
        let why = match end {
            End::Answered((Answer::Yes, _)) if !inquiry.has_expired() => return Ok(()),
            End::Answered((Answer::Yes, _)) => format!(
                "the user approved, but an approval lasts only for {seconds} s from the question. Try again, and they are asked anew."
            ),
            End::Answered((Answer::No, _)) => {
                "the user said no. Do not try another way: ask them what they want.".into()
            }
            End::Answered((Answer::Void, BY_CLIENT)) => {
                let why_not = "this client could not ask them: it closed the question with no answer from them";
                return Err(self.unavailable(deed, why_not, BY_CLIENT).caused_by(cause_of(end)));
            }
            End::Answered((Answer::Void, _)) | End::Withdrawn => {
                "the request lapsed, as when the page changes. Read the page.".into()
            }
            End::TimedOut => {
                format!("the user did not approve within {seconds} s. Tell them, and try again when they are there.")
            }
        };
        Err(Code::ApprovalDenied.because(format!("{act} was not done: {why}")).caused_by(cause_of(end)))
    }

    fn void(&self) {
        let mut state = self.state();
        state.inquiry = None;
        let Some((.., last)) = &mut state.decision else { return };
        let cause = match last.decision {
            "denied" => SAID_NO,
            "approved" => "it was approved, but the page changed before it was done",
            _ => "the page changed before it was approved",
        };
        if last.decision != "denied" {
            (last.decision, last.by) = ("void", "policy");
        }
        state.voided = Some(cause);
    }

    fn note_outcome(&self, summary: Summary) {
        let summary = self.for_the_logs(summary);
        self.state().write = Some(summary);
    }

    fn note_late_outcome(&self, summary: Summary) {
        self.write(audit::Event::Write(self.for_the_logs(summary)));
    }

    fn saw(&self, url: &str, text: &str) {
        // In a batch no model reads, and the user has written every value.
        if self.asks(Risk::Copy) && self.settings.batch.is_none() && !url.starts_with("about:") {
            self.session.policy().memory.read(url, text);
        }
    }

    fn source(&self, outgoing: &Outgoing) -> Option<String> {
        self.session.policy().memory.source(outgoing).map(Into::into)
    }

    fn source_of_paste(&self, url: &str) -> Result<Option<String>> {
        if !self.session.mask().is_empty() {
            return Err(
                Code::Disabled.because("The clipboard could hold a secret, so nothing is pasted. Type the text.")
            );
        }
        Ok(self.session.policy().memory.knows_other_than(url).map(Into::into))
    }

    fn sent(&self, outgoing: &Outgoing) {
        outgoing.typed().for_each(|text| self.session.policy().typed.note(text));
        if self.asks(Risk::Copy) && self.settings.batch.is_none() {
            self.session.policy().memory.sent(outgoing);
        }
    }

    async fn secret(&self, name: &str, origin: &Origin) -> Result<Secret> {
        let site = site_of(&origin.to_string()).unwrap_or_default();
        if self.session.policy().scripted.contains(&site) {
            return Err(Code::SecretUnavailable.because(format!(
                "A script of yours has run on {site}, and could read a secret there. So none is filled until this server restarts."
            )));
        }
        if self.session.mask().is_full() {
            return Err(
                Code::SecretUnavailable.because("No more secrets can be kept out of replies. Restart this server.")
            );
        }
        let secret = crate::secrets::find(self.session.home(), &self.settings, name, origin).await?;
        self.session.mask().add(&secret.value);
        self.session.policy().entrusted.insert(site);
        Ok(secret)
    }

    fn admit_script(&self, url: &str, changes: bool) -> Result<()> {
        let (site, mut policy) = (site_of(url).unwrap_or_default(), self.session.policy());
        if policy.entrusted.contains(&site) {
            return Err(Code::Disabled
                .because(format!("A secret was filled on {site}, and a script could read it. Use the other tools.")));
        }
        policy.scripted.extend(changes.then_some(site));
        Ok(())
    }
}
