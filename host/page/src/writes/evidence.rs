//! Gathering the evidence of an action, from its first input until the next action's, and having it assessed.

use std::sync::Arc;
use std::time::Duration;

use pillion_model::{Assessment, Delivery, Evidence, Exchange, Expectation, PageAfter, Reason, Risk, assess, essence};
use pillion_wire::Subject;
use serde_json::{Value, json};
use tokio::time::Instant;

use crate::writes::receipt::When;
use crate::{Activity, Frame, FrameId, Line, PlannedAction, Press, Turn, collector};

/// How long the body of an answer is waited for. An engine gives it up sooner.
const BODY_PATIENCE: Duration = Duration::from_secs(3);

const MAX_REMEMBERED: usize = 20;

/// What is known of the tab's latest action, beside its requests.
#[derive(Default)]
pub(crate) struct ActionEvidence {
    frame: Arc<Frame>,
    is_submission: bool,
    /// The names of the fields that it submitted, and the texts in them that the agent had entered.
    names: Vec<String>,
    values: Vec<String>,
    /// What the collector's `pageBefore` gave, for its `pageAfter`.
    before: Option<Value>,
    documents: u32,
    drives: u32,
    popups: u32,
    expectation: Expectation,
    pub validation: Option<String>,
    pub shows_error: bool,
    /// What the browser's alerts have said.
    alerts: Vec<String>,
    press: Press,
    /// The reason that was last given for it.
    told: Option<Reason>,
    /// What was in view before it, unless it was in a dialog or answered a question itself.
    view: Option<Arc<[Line]>>,
    is_confirmation: bool,
    destination: Option<String>,
}

impl Turn<'_> {
    /// Comes before each input. The inputs of one action share their evidence, except for one that submits.
    pub(crate) async fn note_input(&mut self, planned: &PlannedAction, about: Option<&Line>) {
        // Once the site has answered a submission, its values no longer mark later requests as submissions.
        let is_answered = |last: &ActionEvidence| last.is_submission && last.told == Some(Reason::Answered);
        let was_answered = self.page.evidence.as_ref().is_some_and(is_answered);
        if was_answered && !self.has_evidence && planned.subject != Subject::Dialog {
            self.monitor().update(|now| now.record.keep_values(Vec::new()));
        }
        let entered = self.monitor().read(|now| now.record.values().to_vec());
        let is_in_form = |text: &&String| {
            let text = essence(text);
            !text.is_empty() && planned.fields.iter().any(|(_, value)| essence(value).contains(&text))
        };
        let values: Vec<_> = entered.iter().filter(is_in_form).cloned().collect();
        let is_submission = planned.risk > Risk::Routine && planned.risk != Risk::Copy || !values.is_empty();
        // A dialog's answer lets the action go on that opened it.
        let goes_on = planned.subject == Subject::Dialog || self.has_evidence && !is_submission;
        let begins_action = !goes_on || self.page.evidence.is_none();
        self.call.policy.note_input(planned, begins_action);
        if begins_action {
            self.open_evidence(planned, about, is_submission, values).await;
        }
        self.has_evidence = true;
        let page_url = &self.page.epoch.url;
        self.monitor()
            .update(|now| now.record.note_input(page_url, &planned.url, planned.texts.clone(), Instant::now()));
    }

    async fn open_evidence(
        &mut self,
        planned: &PlannedAction,
        about: Option<&Line>,
        is_submission: bool,
        values: Vec<String>,
    ) {
        let frame = about.map_or_else(Frame::top, |line| line.frame.clone());
        self.tell_of_late_writes().await;
        let before = match is_submission && self.page.epoch.url.starts_with("http") {
            true => self.ask_about(&frame, collector::page_before()).await.ok().flatten(),
            false => None,
        };
        let (documents, drives, popups) = self.monitor().read(|now| (now.documents, now.drives, now.popups_asked));
        let is_same_document = self.page.evidence.as_ref().is_some_and(|last| last.documents == documents);
        self.monitor().update(|now| {
            now.record.begin_action(is_submission);
            // A short text counts only together with the others of its form.
            let counts =
                |text: &&String| is_same_document && (values.is_empty() || text.len() > 3 || values.contains(text));
            now.record.keep_values(now.record.values().iter().filter(counts).cloned().collect());
        });
        self.page.evidence = Some(ActionEvidence {
            frame,
            is_submission,
            press: if planned.press == Press::Button && !values.is_empty() { Press::WithValues } else { planned.press },
            names: planned.fields.iter().map(|(name, _)| name.clone()).collect(),
            values,
            before,
            documents,
            drives,
            popups,
            view: if planned.floats || planned.says_yes { None } else { self.page.view.clone() },
            is_confirmation: planned.confirms,
            destination: planned.destination.clone(),
            ..ActionEvidence::default()
        });
    }

    /// Whether a planned action answers a dialog that the last action has brought up, or a page that asks to confirm a deletion.
    pub(crate) fn is_confirmation(&self, planned: &PlannedAction, about: Option<&Line>) -> bool {
        let documents = self.monitor().read(|now| now.documents);
        let Some(action) = &self.page.evidence else { return false };
        if action.documents != documents {
            let is_next_page = action.documents + 1 == documents && !action.is_confirmation;
            // Such a page sends its yes to the very address that has asked.
            let is_of_same_thing = planned.destination.is_some() && planned.destination == action.destination;
            return is_next_page && is_of_same_thing && planned.says_yes && planned.risk == Risk::Delete;
        }
        let is_new = |(view, line): (&Arc<[Line]>, &Line)| {
            !view.iter().any(|it| it.id() == line.id() && it.frame.id == line.frame.id)
        };
        planned.subject == Subject::Dialog
            || (planned.floats || planned.says_yes) && action.view.as_ref().zip(about).is_some_and(is_new)
    }

    pub(crate) fn was_asked_to_confirm(&self) -> bool {
        self.page.evidence.as_ref().is_some_and(|action| action.told == Some(Reason::AsksToConfirm))
    }

    /// What the present action has pressed.
    pub fn last_press(&self) -> Press {
        if self.has_evidence { self.page.evidence.as_ref().map_or(Press::None, |it| it.press) } else { Press::None }
    }

    /// Assesses the action that has just been done, unless it gave no input or has been assessed.
    pub(crate) async fn assess_action(&mut self, expectation: Expectation) -> Option<Assessment> {
        self.tell_of_earlier_actions();
        if !std::mem::take(&mut self.has_evidence) {
            return None;
        }
        let action = self.page.evidence.as_mut()?;
        action.expectation = action.expectation.max(expectation);
        self.assess_present().await
    }

    /// Ends an action with its receipt.
    pub async fn close_action(&mut self, expectation: Expectation) {
        if let Some(assessment) = self.assess_action(expectation).await {
            self.give_receipt(&assessment, When::WithAction);
        }
        let receipts = self.take_receipts();
        self.said.extend(receipts);
    }

    /// Tells of the writes that have left or been answered since the last receipt.
    pub(crate) async fn tell_of_late_writes(&mut self) {
        // The page may already show an answer whose body the engine is still fetching.
        self.await_bodies().await;
        self.tell_of_earlier_actions();
        if self.monitor().read(|now| now.record.has_news(true)) {
            let when = if self.has_evidence { When::WithAction } else { When::AfterReply };
            if let Some(assessment) = self.assess_present().await {
                self.give_receipt(&assessment, when);
            }
        }
    }

    /// The page no longer shows what came of earlier actions, so only the server's answers are assessed.
    fn tell_of_earlier_actions(&mut self) {
        if !self.monitor().read(|now| now.record.has_news(false)) {
            return;
        }
        let (exchanges, _) = self.exchanges(false);
        let assessment = assess(&Evidence { exchanges, ..Evidence::default() });
        self.monitor().update(|now| {
            now.record.note_assessed(false);
            if !assessment.reason.is_open() {
                now.record.forget_assessed(false);
            }
        });
        self.give_receipt(&assessment, When::AfterNextAction);
    }

    /// For a caller that cannot come back later. Waits up to `to_send` for a write, if none has left, and up to `to_answer`
    /// for the answers. What has come of them is in the trace.
    pub async fn await_outcome(&mut self, to_send: Duration, to_answer: Duration) {
        let is_late = self.await_sent_writes(to_send, to_answer).await;
        if is_late {
            _ = self.await_arrival().await;
        }
        self.tell_of_earlier_actions();
        let was_open = self.page.evidence.as_ref().is_some_and(|action| action.told.is_some_and(Reason::is_open));
        if (is_late || was_open || !to_send.is_zero())
            && let Some(assessment) = self.assess_present().await
        {
            self.note_receipt(&assessment, When::AfterReply);
        }
        self.page.receipts.clear();
    }

    /// Returns whether anything was still to come.
    pub(crate) async fn await_sent_writes(&self, to_send: Duration, to_answer: Duration) -> bool {
        let has_left = |now: &Activity| now.record.writes().next().is_some() || now.record.awaits_answer();
        _ = self.until(self.within(to_send), has_left).await;
        let is_answered = |now: &Activity| !now.record.awaits_answer() && !now.is_navigating(&FrameId::Top);
        let is_late = self.monitor().read(|now| now.record.has_news(true) || !is_answered(now));
        _ = self.until(self.within(to_answer), is_answered).await;
        is_late
    }

    fn exchanges(&self, is_present: bool) -> (Vec<Exchange>, bool) {
        let (mut exchanges, is_cut) = self.monitor().read(|now| now.record.exchanges(is_present));
        let rules = self.call.policy.rules();
        for Exchange { request, delivery } in &mut exchanges {
            // The browser has one error for every blocker.
            let is_ours = rules.read_only || rules.block_reason_for_request(&request.url).is_some();
            if *delivery == Delivery::BlockedByOther && is_ours {
                *delivery = Delivery::Blocked;
            }
        }
        (exchanges, is_cut)
    }

    async fn assess_present(&mut self) -> Option<Assessment> {
        self.await_bodies().await;
        let (exchanges, is_cut) = self.exchanges(true);
        let (has_write, opened_tab, has_dialog) = self.monitor().read(|now| {
            let popups = self.page.evidence.as_ref().map_or(now.popups_asked, |action| action.popups);
            (now.record.has_news(true), now.popups_asked != popups, now.dialog.is_some())
        });
        self.monitor().update(|now| now.record.note_assessed(true));
        let alert = self.monitor().read(|now| now.dialog.clone()).filter(|dialog| dialog.kind == "alert");
        let action = self.page.evidence.as_mut()?;
        action.alerts.extend(alert.map(|alert| alert.message));
        action.alerts.truncate(MAX_REMEMBERED);
        let (expectation, is_submission) = (action.expectation, action.is_submission);
        let mut evidence = Evidence {
            expectation,
            is_submission,
            has_values: !action.values.is_empty(),
            exchanges,
            is_cut,
            validation: action.validation.clone(),
            opened_tab,
            has_dialog,
            page: None,
        };
        let was_open = action.told.is_some_and(Reason::is_open);
        if has_write || was_open || expectation != Expectation::None || is_submission && action.shows_error {
            evidence.page = self.read_page_after().await;
        }
        let assessment = assess(&evidence);
        // Tests on real applications record fixtures from this. It holds what was typed, so only debug builds print it.
        if cfg!(debug_assertions) && std::env::var_os("RECORD_EVIDENCE").is_some() {
            eprintln!(" evidence={}", pillion_wire::json::text(&evidence));
        }
        self.note_assessment(&assessment, evidence.page);
        Some(assessment)
    }

    async fn await_bodies(&self) {
        let are_read = self.monitor().until(|now| (!now.record.is_reading()).then_some(()));
        _ = self.in_browser(async { Ok(tokio::time::timeout(BODY_PATIENCE, are_read).await) }).await;
    }

    fn note_assessment(&mut self, assessment: &Assessment, page: Option<PageAfter>) {
        let (reason, Some(action)) = (assessment.reason, &mut self.page.evidence) else { return };
        let is_last_word = assessment.write.is_some() && !reason.is_open();
        (action.told, action.validation) = (Some(reason), None);
        if is_last_word {
            // A later write of this action is judged by itself.
            action.expectation = Expectation::None;
        }
        if let Some(page) = page {
            self.trace.page_after = Some(page.clone());
            action.alerts.clear();
            let earlier = &mut self.page.earlier_notices;
            earlier.extend(page.notices.into_iter().map(|notice| notice.text));
            earlier.drain(..earlier.len().saturating_sub(MAX_REMEMBERED));
        }
        if is_last_word {
            self.monitor().update(|now| now.record.forget_assessed(true));
        }
    }

    /// `None` if the page cannot be read, or may show what the person has done since.
    async fn read_page_after(&self) -> Option<PageAfter> {
        let action = self.page.evidence.as_ref()?;
        if self.monitor().read(|now| now.drives != action.drives || now.is_navigating(&FrameId::Top)) {
            return None;
        }
        let (ActionEvidence { names, values, alerts, .. }, earlier) = (action, &self.page.earlier_notices);
        let read = async |frame: &Frame, before: Option<&Value>| {
            let facts =
                json!({ "names": names, "values": values, "before": before, "earlier": earlier, "alerts": alerts });
            self.ask_about(frame, collector::page_after(&facts)).await.ok().flatten()
        };
        let own = read(&action.frame, action.before.as_ref()).await;
        if action.frame.parent.is_none() {
            return own;
        }
        // A frame often has the page around it show its notices.
        match (own, read(&Frame::top(), None).await) {
            (Some(own), Some(top)) => Some(own.with(top)),
            (own, top) => own.or(top),
        }
    }
}
