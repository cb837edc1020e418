//! Explaining what the origin rules have blocked, and offering the person to allow it.

use std::sync::Arc;

use pillion_config::settings;
use pillion_model::{Code, Error};
use pillion_wire::{Answer, Block, BlockReason, BlockedIn, Origin, Pattern, Question, Subject};

use super::{AgentTab, Asked, Session};
use crate::rules::refusals::End;
use crate::{Intent, LoggedEvent};

const MAX_LISTED: usize = 10;

fn listed(patterns: &[Pattern]) -> String {
    let more = if patterns.len() > MAX_LISTED { ", …" } else { "" };
    patterns.iter().take(MAX_LISTED).map(ToString::to_string).collect::<Vec<_>>().join(", ") + more
}

impl Session {
    pub fn confine(&self, origins: Vec<Pattern>) {
        self.policy().narrowed = Some(origins);
        self.send_terms();
    }

    /// Says what was blocked and why. If it is the setting `allowed_origins`, the pill offers to change that.
    pub(crate) fn refuse(self: &Arc<Self>, tab: &Arc<AgentTab>, Block { url, bar, place }: &Block) -> Error {
        let (origin, settings) = (Origin::of(url), self.settings());
        let name = origin.as_ref().map_or("That address".into(), ToString::to_string);
        let by_settings = self.policy().ceiling(&settings).block_reason_for_document(url).is_some();
        let allowed = listed(&self.policy().rules(&settings).allowed.unwrap_or_default());
        let why = match bar {
            BlockReason::Scheme => "is no web page".into(),
            BlockReason::OutOfBounds => {
                "is always out of bounds, as link-local addresses and pillion's own ports are".into()
            }
            BlockReason::Writes => "may be sent nothing in a dry run".into(),
            BlockReason::Blocked => "is among the user's blocked_origins".into(),
            BlockReason::NotAllowed if by_settings => format!("is not among the allowed origins ({allowed})"),
            BlockReason::NotAllowed => format!("is not among the origins that you gave to browser_connect ({allowed})"),
        };
        let what = match place {
            BlockedIn::Tab => "the tab did not go there",
            BlockedIn::Frame => "a frame of it was not loaded",
            BlockedIn::Popup => "a new tab for it was closed",
        };
        let may_offer = *bar == BlockReason::NotAllowed && by_settings && *place != BlockedIn::Frame;
        let error = Code::OriginBlocked.because(format!("{name} {why}, so {what}."));
        let error = match origin {
            Some(origin) if may_offer && self.reaches_person(tab) && !settings.unattended => {
                tokio::spawn(self.clone().offer(tab.clone(), origin));
                let has_pill = tab.connection.place.has_window();
                error.user_can(if has_pill { "allow it in the pill." } else { "allow it in the console." })
            }
            _ if *place == BlockedIn::Frame => error,
            _ if *bar == BlockReason::NotAllowed && !by_settings => {
                error.hint("A new browser_connect can widen them, if the user agrees.")
            }
            _ => error.hint("If the task needs it, tell the user."),
        };
        let cause = match bar {
            BlockReason::Scheme => "the address is no web page",
            BlockReason::OutOfBounds => "the address is always out of bounds",
            BlockReason::Writes => "a dry run sends nothing",
            BlockReason::Blocked => "the site is in blocked_origins",
            BlockReason::NotAllowed if by_settings => "the site is not in allowed_origins",
            BlockReason::NotAllowed => "the agent had confined itself to other sites",
        };
        error.caused_by(cause)
    }

    async fn offer(self: Arc<Self>, tab: Arc<AgentTab>, origin: Origin) {
        // An open approval matters more.
        if tab.pending().is_some() || tab.is_asking() {
            return;
        }
        let lasting = settings::allows_by_file(self.home());
        let mut question = Question {
            id: 0,
            subject: Subject::Site,
            title: "was kept from a site".into(),
            lines: vec![format!("{origin} is not in your allowed_origins.")],
            yes: if lasting { "Always allow this site" } else { "Allow this site for now" }.into(),
            no: "No".into(),
            offers: Vec::new(),
            near: None,
        };
        let answer = self.policy().open_question(&tab.id, &mut question);
        tab.engine.ask(question.clone());
        let answer = tokio::time::timeout(self.settings().approval_timeout, answer).await;
        tab.engine.withdraw(question.id);
        let by = match answer {
            Ok(Ok((End::Answered(Answer::Yes, by), _))) => by,
            Ok(Ok((no @ End::Answered(Answer::No, _), _))) => {
                let intent = Intent { target: "Allow a site".into(), url: Some(origin.to_string()) };
                return Asked::new(&self, &tab, question, intent).record(no, None);
            }
            _ => return,
        };
        if let Err(why) = settings::always_allow(self.home(), &origin) {
            tracing::warn!("{origin} is allowed only until this server ends: {why:#}");
        }
        self.record(Some(&tab.id), LoggedEvent::Granted { origin: origin.to_string(), by });
        {
            let mut policy = self.policy();
            if let Some(narrowed) = &mut policy.narrowed {
                narrowed.push(origin.clone().into());
            }
            policy.granted.push(origin);
        }
        self.send_terms();
    }
}
