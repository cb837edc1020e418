//! Telling the agent and the audit trail what an action wrote, and which notices the agent would have missed.

use std::time::Duration;

use pillion_model::{
    Assessment, Delivery, Exchange, MASK, Mask, Outcome, Payload, Reason, Sender, SiteRequest, SiteResponse, Summary,
    essence, for_the_record, hide_in_prose, quote, shorten,
};
use pillion_wire::Origin;
use serde::Deserialize;
use tokio::time::timeout;

use crate::{Frame, Hold, Turn, collector};

const MAX_ADDRESS_CHARS: usize = 120;
const MAX_MESSAGE_CHARS: usize = 300;
const MAX_NOTICES: usize = 3;
/// A page that hangs must not hold up a call that needs nothing of it.
const NOTICE_PATIENCE: Duration = Duration::from_millis(300);

/// What the collector has seen come up.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Notices {
    /// Those that have gone again, or are out of view.
    missed: Vec<String>,
    has_error: bool,
    /// Whether the document is as it was when the action began.
    is_unchanged: bool,
}

/// An assessment, in words that are fit for a reply.
#[derive(Debug, Clone, Default)]
pub struct Receipt {
    pub reason: Reason,
    /// Such as `Write rejected: POST /orders (HTTP 422). The site says "Name is taken".`
    pub sentence: String,
    /// Whether the sentence has a message of the site's own.
    pub quotes_site: bool,
    /// The write that decided.
    pub request: Option<String>,
    /// Whether that write signs in or out.
    pub is_of_session: bool,
    /// Whether no other action has begun since the one that wrote.
    pub is_of_last_action: bool,
    /// Whether any request at all has followed the action.
    pub has_requests: bool,
    /// The HTTP status of that write's answer, or 0.
    pub status: u16,
    /// Whether that answer led to another page before it led to any sign-in.
    pub led_elsewhere: bool,
}

/// When a receipt is given.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum When {
    WithAction,
    AfterReply,
    AfterNextAction,
}

/// Such as `POST https://example.com/api addOrder`.
pub fn name_of_request(request: &SiteRequest, mask: &Mask) -> String {
    let method = if request.sender == Sender::Socket { "a socket message to" } else { &request.method };
    let address = shorten(&for_the_record(&mask.apply(&request.url)), MAX_ADDRESS_CHARS);
    let address = if request.sender == Sender::Socket { address.replacen("http", "ws", 1) } else { address };
    let operation = request.operation().map(|name| format!(" {name}")).unwrap_or_default();
    mask.apply(&format!("{method} {address}{operation}"))
}

impl Turn<'_> {
    pub fn name_of(&self, request: &SiteRequest) -> String {
        name_of_request(request, &self.call.mask)
    }

    /// The same for the audit trail, without any part that holds an entered text.
    fn name_for_the_record(&self, request: &SiteRequest) -> String {
        let values = self.monitor().read(|now| now.record.values().to_vec());
        let holds_value = |part: &str| {
            let part = Payload::parse(&format!("part={part}"));
            values.iter().any(|value| part.holds(std::slice::from_ref(value)))
        };
        let name = self.name_of(request);
        let start = name.find("://").and_then(|at| Some(at + 3 + name[at + 3..].find('/')?)).unwrap_or(name.len());
        let parts = name[start..].split_inclusive(['/', ' ']).map(|part| match part.trim_end_matches(['/', ' ']) {
            word if holds_value(word) => part.replacen(word, MASK, 1),
            _ => part.into(),
        });
        name[..start].to_owned() + &parts.collect::<String>()
    }

    /// A text of the page's or the server's, with no secret in it, and noted as read.
    pub fn fit_to_show(&self, text: &str) -> String {
        let text = shorten(&hide_in_prose(&self.hide_credentials(text)), MAX_MESSAGE_CHARS);
        self.call.policy.saw(&self.page.epoch.url, &text);
        text
    }

    fn sentence_of(&self, assessment: &Assessment) -> String {
        let outcome = assessment.outcome().words();
        let mut sentence = match &assessment.write {
            Some(write) => {
                let own_origin = Origin::of(&self.page.epoch.url).map(|origin| format!(" {origin}/"));
                let name = self.name_of(&write.request).replacen(own_origin.as_deref().unwrap_or(" /"), " /", 1);
                let more = match assessment.others.len() {
                    0 => String::new(),
                    count => format!(", with {count} more"),
                };
                format!("Write {outcome}: {name} ({}){more}.", assessment.cause())
            }
            None => format!("Write {outcome}: {}.", assessment.cause()),
        };
        if let Some(message) = &assessment.message {
            sentence += &format!(" The site says {}.", quote(&self.fit_to_show(message)));
        }
        sentence
    }

    /// Notes an assessment for the audit trail and the trace, and returns its line for the reply. An action that wrote
    /// nothing has none: why its form was held back has been said, or shows in the page.
    pub(crate) fn note_receipt(&mut self, assessment: &Assessment, when: When) -> Option<String> {
        let (reason, request) = (assessment.reason, assessment.write.as_ref().map(|write| &write.request));
        let (sentence, name) = (self.sentence_of(assessment), request.map(|request| self.name_for_the_record(request)));
        let answer = match &assessment.write {
            Some(Exchange { delivery: Delivery::Answered(answer), .. }) => Some(answer),
            _ => None,
        };
        self.trace.receipts.push(Receipt {
            status: answer.map_or(0, |answer| answer.status),
            led_elsewhere: answer.is_some_and(SiteResponse::led_elsewhere_first),
            reason,
            sentence: sentence.clone(),
            quotes_site: assessment.message.is_some(),
            request: name.clone(),
            is_of_session: request.is_some_and(SiteRequest::is_of_session),
            is_of_last_action: when != When::AfterNextAction,
            has_requests: self.monitor().read(|now| now.record.has_requests()),
        });
        if reason == Reason::NothingSent {
            return None;
        }
        let result = assessment.outcome();
        let summary = Summary { result, request: name, cause: assessment.cause() };
        if when == When::WithAction {
            self.call.policy.note_outcome(summary)
        } else {
            self.call.policy.note_late_outcome(summary)
        }
        let may_hear_more = reason.is_open() && self.monitor().read(|now| !matches!(now.hold, Hold::Ended(_)));
        let advice = match result {
            Outcome::NotSent if request.is_none() => return None,
            Outcome::Unknown if may_hear_more => " A later reply will tell of an answer.",
            Outcome::Unknown => " Check before you send it again.",
            _ => "",
        };
        let sentence = if when == When::WithAction { sentence } else { sentence.replacen("Write", "Earlier write", 1) };
        Some(format!("{sentence}{advice}"))
    }

    pub(crate) fn give_receipt(&mut self, assessment: &Assessment, when: When) {
        let line = self.note_receipt(assessment, when);
        self.page.receipts.extend(line);
    }

    pub(crate) fn tell_of_notices(&mut self, Notices { missed, has_error, is_unchanged }: Notices) {
        self.has_asked_for_notices = true;
        self.may_have_changed |= !is_unchanged;
        if let Some(action) = &mut self.page.evidence {
            action.shows_error |= has_error;
        }
        if missed.is_empty() {
            return;
        }
        let seen: String =
            self.page.view.iter().flat_map(|lines| lines.iter()).map(|it| essence(&it.node.name)).collect();
        for text in missed.iter().filter(|text| !seen.contains(&essence(text))).take(MAX_NOTICES) {
            let quoted = quote(&self.fit_to_show(text));
            self.page.notices.push(quoted);
        }
    }

    /// The receipts that are due, and the notices that none of them quotes.
    pub(crate) fn take_receipts(&mut self) -> Vec<String> {
        let (mut lines, mut notices) =
            (std::mem::take(&mut self.page.receipts), std::mem::take(&mut self.page.notices));
        notices.dedup();
        notices.retain(|notice| !lines.iter().any(|line| line.contains(notice.trim_matches('"'))));
        lines.extend(
            notices.iter().map(|notice| format!("The page showed a notice, which is not in view now: {notice}.")),
        );
        lines
    }

    /// Tells what has happened in the tab since the last reply, such as what came of earlier actions.
    pub async fn catch_up(&mut self) {
        self.tell_of_late_writes().await;
        let is_readable = self.monitor().read(|now| now.record.has_had_input() && now.obstruction().is_none());
        if is_readable && !self.has_asked_for_notices && !self.page.hung {
            let asked = timeout(NOTICE_PATIENCE, self.ask_about(&Frame::top(), collector::take_notices())).await;
            if let Ok(Ok(Some(notices))) = asked {
                self.tell_of_notices(notices);
            }
        }
        self.tell_of_late_tool_answer();
        Box::pin(self.tell_of_problems()).await;
        Box::pin(self.tell_of_pointing()).await;
    }
}
