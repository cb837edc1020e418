//! From a planned action to the permit without which no input can be sent.
//!
//! An approval does not give a permit by itself. The page is looked at again, and only the very same planned action then passes.

use std::hash::Hash;

use pillion_model::{
    Code, ContextField, ControlContext, Error, Outgoing, Result, Risk, for_the_record, hide_in_prose,
    is_credential_name, is_weighty, quote, shorten,
};
use pillion_wire::{Block, BlockedIn};

use crate::actions::reach::{Approach, Reached};
use crate::read::resolve::went_away;
use crate::traffic::hash_of;
use crate::{Line, PlannedAction, Point, Press, Turn, collector};

const MAX_SHOWN_CHARS: usize = 2_000;
const MAX_SHOWN_FIELDS: usize = 80;

/// Lets the input of one planned action through. Only [`Turn::permit`] makes one, and it cannot be copied.
pub(crate) struct Permit {
    /// Names that input, for an error that comes before its outcome is known.
    what: String,
}

impl Permit {
    pub fn what(&self) -> &str {
        &self.what
    }
}

/// What the person has said during the present action.
#[derive(Debug, Default)]
pub(crate) struct Approvals {
    /// The fingerprint that the next planned action must have, since that is what the person was asked about.
    awaited: Option<u64>,
    approved: Vec<u64>,
    last: Option<u64>,
    /// Whether the next click is on the very button for which an upload has been permitted.
    pub opens_chooser: bool,
}

/// Part of a secret is not masked, so a field that holds one may not be edited.
pub(crate) fn holds_secret() -> Error {
    Code::Disabled
        .because("That field holds a secret, so it cannot be edited or dragged from.")
        .hint("Replace all of it with browser_type.")
}

fn bot_check() -> Error {
    Code::Disabled
        .because("That is part of a bot check, and pillion solves none.")
        .hint("Ask the user to, with browser_handoff.")
        .caused_by("it is part of a bot check")
}

/// A line of an approval that shows a text.
pub fn showing(label: &str, text: &str) -> String {
    let text = &text.trim().replace("\r\n", "\n").replace('\n', " ↵ ").replace('\t', " ");
    let more = text.chars().count().saturating_sub(MAX_SHOWN_CHARS);
    let rest = if more > 0 { format!(" and {more} more characters") } else { String::new() };
    format!(
        "{}: {}{rest}",
        shorten(label.trim_end_matches([':', '*', ' ']), 60),
        quote(&shorten(text, MAX_SHOWN_CHARS))
    )
}

/// What a control would commit: to what, how much and where to, then the fields that a person can see, then the others.
fn details_of(line: &Line, control: &ControlContext) -> Vec<String> {
    let is_hidden = |field: &ContextField| field.kind == "hidden";
    let is_token = |field: &ContextField| is_hidden(field) && field.code.split(' ').any(is_credential_name);
    let mut filled: Vec<_> =
        control.fields.iter().filter(|field| !field.value.is_empty() && !is_token(field)).collect();
    filled.sort_by_key(|field| is_hidden(field));
    let show = |field: &ContextField| match is_hidden(field) {
        true => showing(&format!("{} (hidden)", field.label), &shorten(&hide_in_prose(&field.value), 100)),
        false => showing(&field.label, &field.value),
    };
    let (weighty, others): (Vec<_>, Vec<_>) =
        filled.into_iter().partition(|field| is_weighty(&field.label) || is_weighty(&field.code));
    let (weighty, mut fields) = (weighty.into_iter().map(show), others.into_iter().map(show).collect::<Vec<_>>());
    let more = fields.drain(MAX_SHOWN_FIELDS.min(fields.len())..).count();
    fields.extend((more > 0).then(|| format!("and {more} more fields")));

    let mut context: Vec<_> = control.selected_rows.iter().map(|row| showing("Selected", row)).collect();
    let unnamed = control.selected_count.saturating_sub(context.len());
    context.extend((unnamed > 0).then(|| format!("and {unnamed} more selected rows")));
    if control.in_row {
        context.extend(line.node.fact("in").map(|row| showing("In", row)));
    }
    let question = Some(&control.around).filter(|around| !around.is_empty() && context.is_empty());
    let elsewhere =
        control.destination.as_deref().map(for_the_record).filter(|url| *url != for_the_record(&control.url));
    let destination = elsewhere.map(|url| format!("Goes to {url}"));
    let question = question.map(|around| showing("The page says", &shorten(around, 200)));
    context.into_iter().chain(weighty).chain(destination).chain(fields).chain(question).collect()
}

impl PlannedAction {
    /// `facts` is whatever else must stay as it is for an approval to hold.
    pub fn new(risk: Risk, act: String, url: &str, details: Vec<String>, facts: impl Hash) -> Self {
        let fingerprint = hash_of((risk as u8, &act, url, facts));
        Self { risk, act, url: url.into(), details, fingerprint, ..Self::default() }
    }

    /// For a click, or what amounts to one.
    pub(crate) fn on(risk: Risk, act: String, line: &Line, control: &ControlContext) -> Self {
        let planned = Self::new(risk, act, &control.url, details_of(line, control), control.fingerprint);
        let destination = control.destination.clone();
        Self { floats: control.floats, destination, says_yes: control.says_yes(), ..planned }
    }

    /// For a press or a key that may send the fields around it.
    #[must_use]
    pub(crate) fn submitting(self, control: &ControlContext) -> Self {
        let shown = control.fields.iter().filter(|field| field.kind != "hidden");
        let name = |field: &ContextField| {
            field.code.split(' ').next().filter(|it| !it.is_empty()).unwrap_or(&field.label).into()
        };
        let press = if matches!(control.method.as_str(), "" | "get") { Press::Button } else { Press::Posts };
        Self { press, fields: shown.map(|field| (name(field), field.value.clone())).collect(), ..self }
    }

    #[must_use]
    pub(crate) fn at(self, point: Point) -> Self {
        Self { near: Some(point), ..self }
    }
}

impl Turn<'_> {
    /// The next action is one that was asked about in an earlier call, under this fingerprint.
    pub fn resume(&mut self, fingerprint: u64) {
        self.consent.awaited = Some(fingerprint);
    }

    pub(crate) fn url_of(&self, line: &Line) -> String {
        line.frame.url.get().unwrap_or(&self.page.epoch.url).clone()
    }

    /// Reaches a field, and gets the permit to fill it. `planned` says what will go there.
    pub(crate) async fn reach_field(
        &mut self,
        field: &Line,
        what: &str,
        planned: impl Fn(&ControlContext) -> (PlannedAction, Option<Outgoing>),
    ) -> Result<(Reached, Permit)> {
        let pinned = self.pin(field)?;
        loop {
            let reached = self.reach(&pinned, Approach::FIELD, self.action_limit()).await?;
            let control = self.context_of(&reached.line).await?;
            self.check_control(&control)?;
            let (mut planned, outgoing) = planned(&control);
            // A select may submit its form as it changes.
            if control.submits {
                planned.details.extend(details_of(&reached.line, &control));
                let risk = planned.risk.max(control.risk());
                let facts = (planned.fingerprint, control.fingerprint);
                planned =
                    PlannedAction::new(risk, planned.act, &control.url, planned.details, facts).submitting(&control);
            }
            let planned =
                outgoing.iter().fold(planned.at(reached.point), |planned, outgoing| self.carrying(planned, outgoing));
            if let Some(permit) = self.permit(planned, what, Some(&reached.line)).await? {
                if let Some(outgoing) = &outgoing {
                    self.call.policy.sent(outgoing);
                }
                return Ok((reached, permit));
            }
        }
    }

    pub(crate) async fn context_of(&self, line: &Line) -> Result<ControlContext> {
        self.ask_about(&line.frame, collector::context_of_element(line.id())).await?.ok_or_else(|| went_away(line))
    }

    /// The input of the last planned action did not land. If that was approved, only the same may be tried again.
    pub(crate) fn hold_to_approval(&mut self) {
        self.consent.awaited = self.consent.last.filter(|fingerprint| self.consent.approved.contains(fingerprint));
    }

    /// Refuses a control that is part of a bot check, or that leads out of bounds.
    pub(crate) fn check_control(&self, control: &ControlContext) -> Result<()> {
        if control.captcha {
            return Err(bot_check());
        }
        let is_web = |url: &&str| url.starts_with("http");
        control.destination.as_deref().filter(is_web).map_or(Ok(()), |url| self.check_destination(url))
    }

    pub fn check_destination(&self, url: &str) -> Result<()> {
        let Some(bar) = self.call.policy.rules().block_reason_for_document(url) else { return Ok(()) };
        Err(self.call.policy.refuse(&Block { url: url.into(), bar, place: BlockedIn::Tab }).nothing_done())
    }

    /// Raises the risk of a planned action that takes `outgoing` from one site to another.
    pub(crate) fn carrying(&self, mut planned: PlannedAction, outgoing: &Outgoing) -> PlannedAction {
        if let Some(source) = self.call.policy.source(outgoing) {
            planned.risk = planned.risk.max(Risk::Copy);
            planned.details.insert(0, format!("Some of this was read on {source}"));
        }
        planned
    }

    /// `None` means that the person has just approved, and the caller must look at the page again and come back.
    /// `what` names the input, and `about` is the element to highlight.
    pub(crate) async fn permit(
        &mut self,
        mut planned: PlannedAction,
        what: &str,
        about: Option<&Line>,
    ) -> Result<Option<Permit>> {
        self.check_writes().await?;
        self.trace.risk = self.trace.risk.max(Some(planned.risk));
        planned.object = about.and_then(|line| line.node.fact("in")).map(Into::into);
        planned.confirms = self.is_confirmation(&planned, about);
        planned.confirms_write = planned.confirms && self.was_asked_to_confirm();
        let permit = self.judge(planned.clone(), what, about).await?;
        if permit.is_some() {
            self.trace.permitted = true;
            self.note_input(&planned, about).await;
        }
        Ok(permit)
    }

    async fn judge(&mut self, mut planned: PlannedAction, what: &str, about: Option<&Line>) -> Result<Option<Permit>> {
        for (parent, frame) in about.iter().flat_map(|line| line.frame.enclosing()) {
            if self.ask(parent, collector::holds_bot_check(*frame)).await? == Some(true) {
                return Err(bot_check());
            }
        }
        let policy = &*self.call.policy;
        // The reply names the element, also if the agent has never read it.
        if let Some(line) = &about {
            policy.saw(&planned.url, &line.node.name);
        }
        // An approval is for this very document, and lapses if the person has driven since.
        let moment = self.monitor().read(|activity| (activity.documents, activity.drives));
        planned.fingerprint = hash_of((planned.fingerprint, moment));
        if self.consent.awaited.take().is_some_and(|awaited| awaited != planned.fingerprint) {
            policy.void();
            return Err(Code::ApprovalDenied
                .because(
                    "The element, the form's values or its destination changed after the user was asked, so the \
                     approval is void.",
                )
                .nothing_done()
                .retry_hint("Read the page, and try again if it is still right."));
        }
        self.consent.last = Some(planned.fingerprint);
        let permit = Some(Permit { what: what.into() });
        // One approval covers the routine steps of its action, such as the click that opens a select.
        let covered = if self.consent.opens_chooser { Risk::Submit } else { Risk::Routine };
        if self.consent.approved.contains(&planned.fingerprint)
            || planned.risk <= covered && !self.consent.approved.is_empty()
        {
            return Ok(permit);
        }
        if !policy.asks(planned.risk) {
            policy.pass(&planned);
            return Ok(permit);
        }
        if policy.is_allowed(&planned) {
            self.consent.approved.push(planned.fingerprint);
            return Ok(permit);
        }
        if let Some(line) = about {
            self.tell(&line.frame, collector::highlight(Some(line.id()))).await?;
        }
        let answer = self.in_browser(policy.approve(&planned)).await;
        let still_open = answer.as_ref().is_err_and(|error| error.code == Code::ApprovalPending);
        if !still_open && let Some(line) = about {
            _ = self.tell(&line.frame, collector::highlight(None)).await;
        }
        answer?;
        self.consent.approved.push(planned.fingerprint);
        self.consent.awaited = Some(planned.fingerprint);
        Ok(None)
    }

    /// For a planned action that nothing in the page but a navigation can change.
    pub(crate) async fn permit_as_it_is(&mut self, planned: PlannedAction, what: &str) -> Result<Permit> {
        loop {
            if let Some(permit) = self.permit(planned.clone(), what, None).await? {
                return Ok(permit);
            }
        }
    }

    /// Returns once a planned action that gives the page no input, such as a change of rules, may be done.
    pub async fn clear(&mut self, planned: PlannedAction) -> Result<()> {
        self.check_writes().await?;
        while self.judge(planned.clone(), "", None).await?.is_none() {}
        Ok(())
    }
}
