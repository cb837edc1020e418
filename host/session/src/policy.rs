//! The policy of one call on one tab.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use parking_lot::Mutex;
use pillion_config::Settings;
use pillion_model::{By, Claim, Code, Decider, Decision, Error, Outcome, Outgoing, Result, Risk, Summary, site_of};
use pillion_page::{PlannedAction, Policy, Press, Secret};
use pillion_wire::{Answer, Block, Origin, Rules, Subject, WriteView};
use tokio::time::{Instant, timeout_at};

use crate::audit::{self, ActionResult, Judgement};
pub use crate::rules::elicitation;
use crate::rules::refusals::{Denial, End, SAID_NO, cause_of, why_not};
use crate::session::PendingApproval;
use crate::{AgentTab, Elicitor, Intent, Session};

/// The part of a call that is kept for the action, once it is approved.
const ACTING_TIME: Duration = Duration::from_secs(12);

pub struct CallPolicy {
    pub session: Arc<Session>,
    tab: Arc<AgentTab>,
    settings: Arc<Settings>,
    rules: Rules,
    elicitor: Option<Elicitor>,
    deadline: Instant,
    state: Mutex<CallState>,
}

#[derive(Default)]
struct CallState {
    /// An approval from an earlier call, or for a later one.
    approval: Option<PendingApproval>,
    /// The gravest step of the present action so far.
    decision: Option<(Risk, Intent, Judgement)>,
    /// What the agent has asked for, in case no step is judged.
    intent: Option<Intent>,
    /// Why the present action's approval does not hold, if what was asked about has changed.
    voided: Option<&'static str>,
    /// The agent's own words for why it acts, masked.
    reason: Option<String>,
    /// What came of the present action's writes.
    write: Option<Summary>,
    /// How far the planned action that is about to be done has been allowed, and by whom.
    consent: Option<(Risk, By)>,
}

impl CallPolicy {
    pub fn new(
        session: &Arc<Session>,
        tab: &Arc<AgentTab>,
        elicitor: Option<Elicitor>,
        deadline: Instant,
    ) -> Arc<Self> {
        let settings = session.settings();
        let rules = session.policy().rules(&settings);
        let (session, tab) = (session.clone(), tab.clone());
        Arc::new(Self { session, tab, settings, rules, elicitor, deadline, state: Mutex::default() })
    }

    pub fn tab(&self) -> &AgentTab {
        &self.tab
    }

    /// The risk of the gravest step since the last entry in the audit trail.
    pub fn gravest(&self) -> Option<Risk> {
        self.state.lock().decision.as_ref().map(|(risk, ..)| *risk)
    }

    /// Whether the browser can be given this machine's files.
    pub fn takes_files(&self) -> bool {
        !self.tab.connection.place.is_remote() || self.tab.connection.link.file_transfer().is_some()
    }

    pub fn note_reason(&self, reason: Option<&str>) {
        self.state.lock().reason = reason.map(|reason| self.session.mask().apply(reason));
    }

    /// An action begins.
    pub fn note_intent(&self, intent: Intent) {
        let mut state = self.state.lock();
        (state.intent, state.consent) = (Some(intent), None);
    }

    /// Takes up an approval that an earlier call left open, with that call's reason.
    pub fn resume(&self, approval: PendingApproval) {
        self.note_reason(approval.reason.as_deref());
        let (decision, by) = approval.end().unwrap_or(End::Withdrawn).decision();
        self.decide(&approval.planned, decision, by);
        self.state.lock().approval = Some(approval);
    }

    pub fn take_approval(&self) -> Option<PendingApproval> {
        self.state.lock().approval.take()
    }

    fn decide(&self, planned: &PlannedAction, decision: Decision, by: Decider) {
        let intent = Intent::of(planned, self.session.mask());
        let mut state = self.state.lock();
        if state.decision.as_ref().is_none_or(|(risk, ..)| *risk <= planned.risk || decision != Decision::Allowed) {
            state.decision = Some((planned.risk, intent, Judgement { risk: planned.risk.name(), decision, by }));
        }
    }

    /// The action may have closed its tab, and still belongs to that tab's agent connection.
    fn write(&self, entry: impl audit::LogEntry) {
        self.session.record_in(&self.tab.connection.recent, Some(&self.tab.id), entry);
    }

    /// Writes the audit trail's entry for the action that has just ended.
    pub fn record(&self, tool: &str, error: Option<&Error>) {
        let mut state = self.state.lock();
        let (judged, decision) =
            state.decision.take().map(|(risk, intent, decision)| (intent, (risk, decision))).unzip();
        let of_write = self.tab.holds().decision.take();
        let outranks = |(risk, held): &(Risk, Judgement)| {
            held.decision != Decision::Allowed || decision.as_ref().is_none_or(|it| it.0 < *risk)
        };
        let decision = of_write.filter(outranks).or(decision).map(|(_, decision)| decision);
        let voided = error.zip(state.voided.take()).map(|(error, cause)| error.clone().caused_by(cause));
        let ending = ActionResult::of(voided.as_ref().or(error), state.write.take());
        let (intent, reason) = (judged.or_else(|| state.intent.clone()), state.reason.clone());
        drop(state);
        self.write(audit::LoggedAction { tool, mode: self.settings.mode.name(), reason, intent, decision, ending });
    }

    /// Writes the entry for an action that waited for its approval, and that the agent has left for another.
    pub fn record_given_up(&self, tool: &str, approval: PendingApproval) {
        let cause = match approval.end().unwrap_or(End::Withdrawn) {
            End::Answered(Answer::Yes, _) => "the agent went on to something else, and left the approval unused",
            end => cause_of(end),
        };
        self.resume(approval);
        self.take_approval();
        self.record(tool, Some(&Code::ApprovalDenied.because("").caused_by(cause)));
    }

    fn refused(&self, planned: &PlannedAction, Denial { error, decision, by }: Denial) -> Error {
        self.decide(planned, decision, by);
        error.after(format!("{} was not done: ", planned.act))
    }

    fn open(&self, planned: &PlannedAction) -> Result<PendingApproval> {
        let (elicitor, reason) = (self.elicitor.clone(), self.state.lock().reason.clone());
        let offers = claim_of(planned).map(|claim| self.session.offers_for(&claim)).unwrap_or_default();
        PendingApproval::open(&self.session, &self.tab, planned, elicitor, reason, offers)
            .map_err(|why| self.refused(planned, why))
    }

    /// Where the present action's latest step was approved: in the pill, the console or the client.
    pub fn approver(&self) -> Decider {
        self.state.lock().consent.as_ref().map_or(Decider::Policy, |(_, by)| by.decider())
    }

    /// Lists a write in the popup. Returns its summary, made fit for the logs.
    fn list(&self, Summary { result, request, cause }: Summary) -> Summary {
        let plain = |text: String| audit::plain(&text, self.session.mask());
        let summary = Summary { result, request: request.map(plain), cause: plain(cause) };
        let Some(request) = summary.request.clone() else { return summary };
        let holds = self.tab.holds();
        let by = match holds.allowed_by {
            _ if result == Outcome::NotSent => String::new(),
            Some(By::Person(_)) if self.settings.mode.holds_writes() => " · you approved it".into(),
            Some(By::Grant(_)) if self.settings.mode.holds_writes() => " · a grant allowed it".into(),
            _ => format!(" · mode {} allowed it", self.settings.mode.name()),
        };
        let action = holds.cause.as_ref().map_or(String::new(), |cause| Intent::of(cause, self.session.mask()).target);
        self.tab.engine.list_write(WriteView { action, request, outcome: format!("{}{by}", result.words()) });
        summary
    }
}

fn origin_of(planned: &PlannedAction) -> String {
    Origin::of(&planned.url).map(|origin| origin.to_string()).unwrap_or_default()
}

fn claim_of(planned: &PlannedAction) -> Option<Claim> {
    // Every dialog and every address is met by the same planned action, so those say which one they are.
    let is_general = planned.subject == Subject::Dialog || planned.press == Press::None;
    let subject = match planned.details.first() {
        Some(detail) if is_general => format!("{}: {detail}", planned.act),
        _ => planned.act.clone(),
    };
    Some(Claim { origin: origin_of(planned), kind: planned.risk.kind()?, subject, destination: None })
}

#[async_trait]
impl Policy for CallPolicy {
    fn rules(&self) -> &Rules {
        &self.rules
    }

    fn refuse(&self, block: &Block) -> Error {
        let planned = PlannedAction::new(Risk::None, "Open a page".into(), &block.url, Vec::new(), ());
        if self.state.lock().decision.is_none() {
            self.decide(&planned, Decision::Blocked, Decider::Policy);
        }
        self.session.refuse(&self.tab, block)
    }

    fn asks(&self, risk: Risk) -> bool {
        self.settings.mode.asks(risk)
    }

    fn pass(&self, planned: &PlannedAction) {
        self.decide(planned, Decision::Allowed, Decider::Policy);
    }

    fn is_allowed(&self, planned: &PlannedAction) -> bool {
        // An open question stays the one that decides.
        if self.settings.mode.refuses(planned.risk) || self.state.lock().approval.is_some() {
            return false;
        }
        let confirmed =
            if planned.confirms { self.tab.holds().gate.confirmer(planned.risk, planned.confirms_write) } else { None };
        let granted = || Some((planned.risk, By::Grant(self.session.spend_grant(&claim_of(planned)?)?)));
        let Some((risk, by)) = confirmed.or_else(granted) else { return false };
        let decision = if matches!(by, By::Grant(_)) { Decision::Allowed } else { Decision::Approved };
        self.decide(planned, decision, by.decider());
        self.state.lock().consent = Some((risk, by));
        true
    }

    fn note_input(&self, planned: &PlannedAction, begins_action: bool) {
        let (mut state, mut holds) = (self.state.lock(), self.tab.holds());
        if begins_action {
            holds.gate.begin_action(self.session.policy().next_action());
        }
        holds.gate.note_input(origin_of(planned), !planned.texts.is_empty());
        if let Some((risk, by)) = state.consent.take() {
            holds.gate.allow_planned(risk, by);
        }
        // The object is that of the press which the page has asked to confirm.
        let confirmed = if planned.confirms { holds.cause.take().and_then(|cause| cause.object) } else { None };
        let cause = PlannedAction::new(planned.risk, planned.act.clone(), &planned.url, Vec::new(), ());
        holds.cause = Some(PlannedAction { object: planned.object.clone().or(confirmed), ..cause });
        (holds.elicitor, holds.reason) = (self.elicitor.clone(), state.reason.clone());
    }

    async fn await_held_writes(&self) -> Result<()> {
        let is_for_client = || {
            let asked = self.tab.holds().for_client.as_ref().map(|(asked, _)| asked.question.id);
            asked.is_some_and(|id| self.session.policy().open_questions().any(|open| open.question.id == id))
        };
        let monitor = self.tab.engine.monitor();
        let ended = monitor.until(|now| (!now.record.is_holding() || is_for_client()).then_some(()));
        _ = timeout_at(self.deadline - ACTING_TIME, ended).await;
        if !monitor.read(|now| now.record.is_holding()) {
            return Ok(());
        }
        Err(Code::ApprovalPending
            .because("A write of the page is held in the browser: the user has been asked and has not answered yet.")
            .hint("Do not repeat the action.")
            .hint("Call browser_wait_for_user, which says what came of it."))
    }

    fn take_refusal(&self) -> Option<Error> {
        self.tab.holds().refusal.take()
    }

    async fn approve(&self, planned: &PlannedAction) -> Result<()> {
        if self.settings.mode.refuses(planned.risk) {
            let why =
                format!("it would {}, and the mode is read-only. Only the user can change that.", planned.risk.verb());
            let error = Code::ReadOnly.because(why);
            return Err(self.refused(planned, Denial { error, decision: Decision::Blocked, by: Decider::Policy }));
        }
        let mut approval =
            match self.take_approval().filter(|earlier| earlier.planned.fingerprint == planned.fingerprint) {
                Some(earlier) => earlier,
                None => self.open(planned)?,
            };
        // If this is dropped, the call was cancelled or the person has taken over.
        self.decide(planned, Decision::Withdrawn, Decider::Policy);
        let _asking = self.tab.asking();
        let repeats = matches!(approval.elicitor, Some(Elicitor::Repetition));
        tokio::task::yield_now().await;
        let limit = if repeats && approval.end().is_none() { Instant::now() } else { self.deadline - ACTING_TIME };
        let act = &planned.act;
        let Ok(end) = timeout_at(limit, approval.ended()).await else {
            self.decide(planned, Decision::Pending, Decider::Policy);
            self.state.lock().approval = Some(approval);
            return Err(Code::ApprovalPending.because(format!(
                "{act}: the user has been asked and has not answered yet. Call browser_wait_for_user, which does it once they \
                 approve. Any other action on this tab withdraws the request."
            )));
        };
        if let End::Answered(Answer::Yes, by) = end
            && !approval.has_expired()
        {
            self.decide(planned, Decision::Approved, by);
            self.state.lock().consent = Some((planned.risk, By::Person(by)));
            return Ok(());
        }
        let why = why_not(&self.session.settings(), &self.tab.connection.place, planned.risk, end, &approval.note());
        Err(self.refused(planned, why))
    }

    fn void(&self) {
        let mut state = self.state.lock();
        (state.approval, state.consent) = (None, None);
        let Some((.., last)) = &mut state.decision else { return };
        let cause = match last.decision {
            Decision::Denied => SAID_NO,
            Decision::Approved => "it was approved, but the page changed before it was done",
            _ => "the page changed before it was approved",
        };
        if last.decision != Decision::Denied {
            (last.decision, last.by) = (Decision::Void, Decider::Policy);
        }
        state.voided = Some(cause);
    }

    fn note_outcome(&self, summary: Summary) {
        let summary = self.list(summary);
        self.state.lock().write = Some(summary);
    }

    fn note_late_outcome(&self, summary: Summary) {
        self.write(audit::LoggedEvent::Write(self.list(summary)));
    }

    fn saw(&self, url: &str, text: &str) {
        // In a batch no model reads, and the user has written every value.
        if self.asks(Risk::Copy) && self.settings.batch.is_none() && !url.starts_with("about:") {
            self.session.history().memory.read(url, text);
        }
    }

    fn source(&self, outgoing: &Outgoing) -> Option<String> {
        self.session.history().memory.source(outgoing).map(Into::into)
    }

    fn source_of_paste(&self, url: &str) -> Result<Option<String>> {
        if !self.session.mask().is_empty() {
            return Err(Code::Disabled
                .because("The clipboard could hold a secret, so nothing is pasted.")
                .hint("Type the text."));
        }
        Ok(self.session.history().memory.knows_other_than(url).map(Into::into))
    }

    fn sent(&self, outgoing: &Outgoing) {
        for text in outgoing.typed() {
            self.session.policy().typed.note(text);
        }
        if self.asks(Risk::Copy) && self.settings.batch.is_none() {
            self.session.history().memory.sent(outgoing);
        }
    }

    async fn secret(&self, name: &str, origin: &Origin) -> Result<Secret> {
        let site = site_of(&origin.to_string()).unwrap_or_default();
        if self.session.history().scripted.contains(&site) {
            return Err(Code::SecretUnavailable.because(format!(
                "A script of yours has run on {site}, and could read a secret there. So none is filled until this server restarts."
            )));
        }
        if self.session.mask().is_full() {
            return Err(Code::SecretUnavailable
                .because("No more secrets can be kept out of replies.")
                .hint("Restart this server."));
        }
        let secret = crate::secrets::find(self.session.home(), &self.settings, name, origin).await?;
        self.session.mask().add(&secret.value);
        self.session.history().entrusted.insert(site);
        Ok(secret)
    }

    fn admit_script(&self, url: &str, changes: bool) -> Result<()> {
        let (site, mut history) = (site_of(url).unwrap_or_default(), self.session.history());
        if history.entrusted.contains(&site) {
            return Err(Code::Disabled
                .because(format!("A secret was filled on {site}, and a script could read it."))
                .hint("Use the other tools."));
        }
        history.scripted.extend(changes.then_some(site));
        Ok(())
    }
}
