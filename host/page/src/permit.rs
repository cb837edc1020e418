//! From a deed to the permit without which no input can be sent.
//!
//! An approval does not give a permit by itself. The page is looked at again, and only the very same deed then passes.

use std::hash::{DefaultHasher, Hash, Hasher};

use pillion_model::copies::Outgoing;
use pillion_model::credentials::{hide_in_prose, is_credential_name};
use pillion_model::origins::for_the_record;
use pillion_model::risk::{Field, Risk, Stakes};
use pillion_model::text::{quote, shorten};
use pillion_model::writes::is_weighty;
use pillion_model::{Code, Error, Result};
use pillion_wire::client::{Block, BlockedIn};
use pillion_wire::question::Subject;

use crate::client::Collector;
use crate::engine::Point;
use crate::gate::{Deed, Press};
use crate::page::Line;
use crate::reach::{Approach, Reached};
use crate::resolve::went_away;
use crate::turn::Turn;

const MAX_SHOWN_CHARS: usize = 2_000;
const MAX_SHOWN_FIELDS: usize = 80;

/// Lets the input of one deed through. Only [`Turn::permit`] makes one, and it cannot be copied.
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
pub(crate) struct Consent {
    /// The seal that the next deed must have, since that is what the person was asked about.
    awaited: Option<u64>,
    approved: Vec<u64>,
    last: Option<u64>,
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
fn details_of(line: &Line, stakes: &Stakes) -> Vec<String> {
    let is_hidden = |field: &Field| field.kind == "hidden";
    let is_token = |field: &Field| is_hidden(field) && field.code.split(' ').any(is_credential_name);
    let mut filled: Vec<_> = stakes.fields.iter().filter(|field| !field.value.is_empty() && !is_token(field)).collect();
    filled.sort_by_key(|field| is_hidden(field));
    let show = |field: &Field| match is_hidden(field) {
        true => showing(&format!("{} (hidden)", field.label), &shorten(&hide_in_prose(&field.value), 100)),
        false => showing(&field.label, &field.value),
    };
    let (weighty, others): (Vec<_>, Vec<_>) =
        filled.into_iter().partition(|field| is_weighty(&field.label) || is_weighty(&field.code));
    let (weighty, mut fields) = (weighty.into_iter().map(show), others.into_iter().map(show).collect::<Vec<_>>());
    let more = fields.drain(MAX_SHOWN_FIELDS.min(fields.len())..).count();
    fields.extend((more > 0).then(|| format!("and {more} more fields")));

    let context = line.node.fact("in").filter(|_| stakes.in_row).map(|row| showing("In", row));
    let question = Some(&stakes.around).filter(|around| !around.is_empty() && context.is_none());
    let elsewhere = stakes.destination.as_deref().map(for_the_record).filter(|url| *url != for_the_record(&stakes.url));
    let destination = elsewhere.map(|url| format!("Goes to {url}"));
    let question = question.map(|around| showing("The page says", &shorten(around, 200)));
    context.into_iter().chain(weighty).chain(destination).chain(fields).chain(question).collect()
}

impl Deed {
    /// `facts` is whatever else must stay as it is for an approval to hold.
    pub fn new(risk: Risk, act: String, url: &str, details: Vec<String>, facts: impl Hash) -> Self {
        let mut hasher = DefaultHasher::new();
        (risk as u8, &act, url, facts).hash(&mut hasher);
        let (seal, subject) = (hasher.finish(), Subject::Action);
        Self {
            risk,
            act,
            url: url.into(),
            details,
            seal,
            subject,
            near: None,
            texts: Vec::new(),
            press: Press::None,
            fields: Vec::new(),
            object: None,
            floats: false,
            destination: None,
            says_yes: false,
            confirms: false,
            confirms_write: false,
        }
    }

    /// For a click, or what amounts to one.
    pub(crate) fn on(risk: Risk, act: String, line: &Line, stakes: &Stakes) -> Self {
        let deed = Self::new(risk, act, &stakes.url, details_of(line, stakes), stakes.seal);
        Self { floats: stakes.floats, destination: stakes.destination.clone(), says_yes: stakes.says_yes(), ..deed }
    }

    /// For a press or a key that may send the fields around it.
    #[must_use]
    pub(crate) fn submitting(self, stakes: &Stakes) -> Self {
        let shown = stakes.fields.iter().filter(|field| field.kind != "hidden");
        let name =
            |field: &Field| field.code.split(' ').next().filter(|it| !it.is_empty()).unwrap_or(&field.label).into();
        let press = if matches!(stakes.method.as_str(), "" | "get") { Press::Button } else { Press::Posts };
        Self { press, fields: shown.map(|field| (name(field), field.value.clone())).collect(), ..self }
    }

    #[must_use]
    pub(crate) fn at(self, point: Point) -> Self {
        Self { near: Some(point), ..self }
    }
}

impl Turn<'_> {
    /// The next action is one that was asked about in an earlier call, under this seal.
    pub fn resume(&mut self, seal: u64) {
        self.consent.awaited = Some(seal);
    }

    pub(crate) fn url_of(&self, line: &Line) -> String {
        line.frame.url.get().unwrap_or(&self.page.epoch.url).clone()
    }

    /// Reaches a field, and gets the permit to fill it. `deed` says what will go there.
    pub(crate) async fn reach_field(
        &mut self,
        field: &Line,
        what: &str,
        deed: impl Fn(&Stakes) -> (Deed, Option<Outgoing>),
    ) -> Result<(Reached, Permit)> {
        let pinned = self.pin(field)?;
        loop {
            let reached = self.reach(&pinned, Approach::FIELD, self.within(self.call.limits.action)).await?;
            let stakes = self.stakes_of(&reached.line).await?;
            self.check_stakes(&stakes)?;
            let (mut deed, outgoing) = deed(&stakes);
            // A select may submit its form as it changes.
            if stakes.submits {
                deed.details.extend(details_of(&reached.line, &stakes));
                let risk = deed.risk.max(stakes.risk());
                deed =
                    Deed::new(risk, deed.act, &stakes.url, deed.details, (deed.seal, stakes.seal)).submitting(&stakes);
            }
            let deed = outgoing.iter().fold(deed.at(reached.point), |deed, outgoing| self.carrying(deed, outgoing));
            if let Some(permit) = self.permit(deed, what, Some(&reached.line)).await? {
                outgoing.iter().for_each(|outgoing| self.call.gate.sent(outgoing));
                return Ok((reached, permit));
            }
        }
    }

    pub(crate) async fn stakes_of(&self, line: &Line) -> Result<Stakes> {
        self.ask_about(&line.frame, Collector::ContextOfElement, [line.id()]).await?.ok_or_else(|| went_away(line))
    }

    /// The input of the last deed did not land. If that deed was approved, only the same may be tried again.
    pub(crate) fn hold_to_approval(&mut self) {
        self.consent.awaited = self.consent.last.filter(|seal| self.consent.approved.contains(seal));
    }

    /// Refuses a control that is part of a bot check, or that leads out of bounds.
    pub(crate) fn check_stakes(&self, stakes: &Stakes) -> Result<()> {
        if stakes.captcha {
            return Err(bot_check());
        }
        let is_web = |url: &&str| url.starts_with("http");
        stakes.destination.as_deref().filter(is_web).map_or(Ok(()), |url| self.check_destination(url))
    }

    pub(crate) fn check_destination(&self, url: &str) -> Result<()> {
        match self.call.gate.rules().bar_on_document(url) {
            Some(bar) => Err(self
                .call
                .gate
                .refuse(&Block { url: url.into(), bar, place: BlockedIn::Tab })
                .and("Nothing was done.")),
            None => Ok(()),
        }
    }

    /// Raises the risk of a deed that takes `outgoing` from one site to another.
    pub(crate) fn carrying(&self, mut deed: Deed, outgoing: &Outgoing) -> Deed {
        if let Some(source) = self.call.gate.source(outgoing) {
            deed.risk = deed.risk.max(Risk::Copy);
            deed.details.insert(0, format!("Some of this was read on {source}"));
        }
        deed
    }

    /// `None` means that the person has just approved, and the caller must look at the page again and come back.
    /// `what` names the input, and `about` is the element to highlight.
    pub(crate) async fn permit(&mut self, mut deed: Deed, what: &str, about: Option<&Line>) -> Result<Option<Permit>> {
        self.check_writes().await?;
        self.trace.risk = self.trace.risk.max(Some(deed.risk));
        deed.object = about.and_then(|line| line.node.fact("in")).map(Into::into);
        deed.confirms = self.is_confirmation(&deed, about);
        deed.confirms_write = deed.confirms && self.was_asked_to_confirm();
        let permit = self.judge(deed.clone(), what, about).await?;
        if permit.is_some() && !deed.risk.is_outside_page() {
            self.trace.permitted = true;
            self.note_input(&deed, about).await;
        }
        Ok(permit)
    }

    async fn judge(&mut self, mut deed: Deed, what: &str, about: Option<&Line>) -> Result<Option<Permit>> {
        for (parent, frame) in about.iter().flat_map(|line| line.frame.enclosing()) {
            if self.ask(parent, Collector::HoldsBotCheck, [frame]).await? == Some(true) {
                return Err(bot_check());
            }
        }
        let gate = &*self.call.gate;
        // The reply names the element, also if the agent has never read it.
        about.iter().for_each(|line| gate.saw(&deed.url, &line.node.name));
        // An approval is for this very document, and lapses if the person has driven since.
        let mut hasher = DefaultHasher::new();
        (deed.seal, self.monitor().read(|activity| (activity.documents, activity.drives))).hash(&mut hasher);
        deed.seal = hasher.finish();
        if self.consent.awaited.take().is_some_and(|awaited| awaited != deed.seal) {
            gate.void();
            return Err(Code::ApprovalDenied
                .because(
                    "The element, the form's values or its destination changed after the user was asked, so the \
                     approval is void. Nothing was done.",
                )
                .retry_hint("Read the page, and try again if it is still right."));
        }
        self.consent.last = Some(deed.seal);
        let permit = Some(Permit { what: what.into() });
        // One approval covers the routine steps of its action, such as the click that opens a select.
        if self.consent.approved.contains(&deed.seal) || deed.risk <= Risk::Routine && !self.consent.approved.is_empty()
        {
            return Ok(permit);
        }
        if !gate.asks(deed.risk) {
            gate.pass(&deed);
            return Ok(permit);
        }
        if gate.is_allowed(&deed) {
            self.consent.approved.push(deed.seal);
            return Ok(permit);
        }
        if let Some(line) = about {
            self.tell(&line.frame, Collector::Highlight, [line.id()]).await?;
        }
        let answer = self.in_browser(gate.approve(&deed)).await;
        let still_open = answer.as_ref().is_err_and(|error| error.code == Code::ApprovalPending);
        if let Some(line) = about.filter(|_| !still_open) {
            _ = self.tell(&line.frame, Collector::Highlight, [()]).await;
        }
        answer?;
        self.consent.approved.push(deed.seal);
        self.consent.awaited = Some(deed.seal);
        Ok(None)
    }

    /// For a deed that nothing in the page but a navigation can change.
    pub(crate) async fn permit_as_it_is(&mut self, deed: Deed, what: &str) -> Result<Permit> {
        loop {
            if let Some(permit) = self.permit(deed.clone(), what, None).await? {
                return Ok(permit);
            }
        }
    }

    /// Returns once a deed outside the page, such as a change of rules, may be done.
    pub async fn clear(&mut self, deed: Deed) -> Result<()> {
        self.permit_as_it_is(deed, "").await.map(drop)
    }
}
