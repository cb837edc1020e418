//! What has come of one write.

use super::addresses::{is_sign_in_address, names_way_back};
use super::answer::{self, Says};
use super::page_after::PageAfterWrite;
use super::request::{Parsed, Sender};
use super::{Delivery, Evidence, Exchange, FeedbackKind, PageAfter, Payload, Reason, SignIn, SiteResponse};

pub(super) struct WriteVerdict<'a> {
    pub exchange: &'a Exchange,
    pub reason: Reason,
    pub message: Option<String>,
}

/// A write and its answer, taken apart.
struct Answered<'a> {
    evidence: &'a Evidence,
    request: Parsed<'a>,
    answer: &'a SiteResponse,
    body: Payload,
}

pub(super) fn judge<'a>(evidence: &Evidence, exchange: &'a Exchange) -> WriteVerdict<'a> {
    let reason = match &exchange.delivery {
        Delivery::Answered(answer) => {
            let body = Payload::parse(answer.body.as_deref().unwrap_or_default());
            let answered = Answered { evidence, request: exchange.request.parse(), answer, body };
            let reason = answered.reason();
            return WriteVerdict { exchange, reason, message: answered.message(reason) };
        }
        Delivery::Open if exchange.request.sender == Sender::Socket => Reason::NoAnswerOnSocket,
        Delivery::Open => Reason::NoAnswerYet,
        Delivery::Blocked => Reason::Blocked,
        Delivery::Dropped => Reason::Dropped,
        Delivery::Mocked => Reason::Mocked,
        Delivery::BlockedByOther => Reason::BlockedByOther,
        Delivery::Unsent(_) => Reason::Unreachable,
        Delivery::Lost(_) => Reason::AnswerLost,
    };
    WriteVerdict { exchange, reason, message: None }
}

impl Answered<'_> {
    fn is_navigation(&self) -> bool {
        self.request.facts.sender == Sender::Navigation
    }

    fn page_shows(&self, tone: FeedbackKind) -> bool {
        self.evidence.page.as_ref().is_some_and(|page| page.shows(tone))
    }

    fn says(&self) -> Says {
        // An answer that has become the page is judged by how that looks.
        let is_shown = self.is_navigation() && self.evidence.page.as_ref().is_some_and(|page| page.is_new);
        if is_shown && self.body.value.is_string() {
            Says::Nothing
        } else {
            answer::read(&self.body, &self.request.body)
        }
    }

    fn is_signed_out(&self, says: Says) -> bool {
        let target = self.answer.redirect.as_ref().map(|(_, target)| target.as_str());
        let shows_form = self.evidence.page.as_ref().is_some_and(|page| page.sign_in != SignIn::None);
        let is_sent_away = says == Says::SignIn || target.is_some_and(is_sign_in_address);
        let is_to_come_back = (is_sent_away || shows_form) && target.is_some_and(names_way_back);
        // A script may show its thanks before it has the answer.
        let has_thanked =
            self.page_shows(FeedbackKind::Success) && (self.is_navigation() || !target.is_some_and(is_sign_in_address));
        let may_be_fine = self.request.is_account_chore() || has_thanked;
        (is_to_come_back || is_sent_away && !may_be_fine) && !self.request.is_to_sign_in_or_out()
    }

    fn reason(&self) -> Reason {
        let (answer, says) = (self.answer, self.says());
        match answer.status {
            _ if answer.is_from_worker => Reason::WorkerAnswered,
            _ if self.is_signed_out(says) && answer.first_stop.is_some() && answer.led_elsewhere_first() => {
                Reason::AsksForPassword
            }
            _ if self.is_signed_out(says) => Reason::SignedOut,
            _ if matches!(answer.redirect, Some((301, _))) && self.request.facts.method == "POST" => Reason::Moved,
            0 | 400.. if answer.redirect.is_some() => Reason::NextPageFailed,
            401 if !self.request.is_to_sign_in_or_out() => Reason::SignedOut,
            408 | 502 | 504 | 520..=529 => Reason::Gateway,
            400.. => Reason::ErrorStatus,
            201 => Reason::Answered,
            _ if says == Says::Error => Reason::ErrorInAnswer,
            _ => match self.by_the_page(says) {
                Reason::Answered if self.is_unclear(says) && !self.page_shows(FeedbackKind::Success) => {
                    Reason::UnclearAnswer
                }
                reason => reason,
            },
        }
    }

    /// A browser keeps no answer to a request whose body is a file or very large, and a POST is often refused with 200.
    fn is_upload(&self) -> bool {
        let facts = self.request.facts;
        facts.sender == Sender::Script && facts.method == "POST" && facts.body.is_none() && self.answer.status == 200
    }

    /// GraphQL answers its errors with 200 too, and Socket.IO's polling answers in another request.
    fn is_unclear(&self, says: Says) -> bool {
        says >= Says::Doubt
            || self.answer.body.is_none() && (self.is_upload() || !self.request.graphql().is_empty())
            || self.request.query.text("transport") == Some("polling")
            || self.request.method() == "PATCH" && self.answer.body.as_deref() == Some("[]")
    }

    fn by_the_page(&self, says: Says) -> Reason {
        let Self { evidence, request, answer, body } = self;
        let is_confirmed =
            says == Says::Success || answer.status == 204 || says == Says::Nothing && body.gives_back(&request.body);
        match &evidence.page {
            Some(page) => {
                let has_text_of = |tone| page.notices_of(tone).any(|it| body.holds(std::slice::from_ref(&it.text)));
                let (has_shown_error, has_shown_status) =
                    (has_text_of(FeedbackKind::Error), has_text_of(FeedbackKind::Status));
                PageAfterWrite { evidence, page, request, answer, is_confirmed, has_shown_error, has_shown_status }
                    .reason()
            }
            None if is_confirmed => Reason::Answered,
            None if evidence.has_dialog => Reason::DialogOpen,
            None if self.is_navigation() => Reason::PageUnread,
            None => Reason::Answered,
        }
    }

    fn message(&self, reason: Reason) -> Option<String> {
        let page = self.evidence.page.as_ref();
        let complaint = || page.and_then(PageAfter::complaint);
        let any_notice = || page?.notices.iter().map(|notice| notice.text.clone()).find(|text| !text.is_empty());
        let message = match reason {
            Reason::ErrorStatus | Reason::ErrorInAnswer | Reason::UnclearAnswer if !self.is_navigation() => {
                match answer::message_in(&self.body) {
                    // A message in HTML reads better as the page shows it.
                    Some(markup) if markup.starts_with('<') => complaint().or(Some(markup)),
                    message => message.or_else(complaint),
                }
            }
            Reason::ErrorStatus | Reason::ErrorInAnswer | Reason::Gateway | Reason::SignOfTrouble => {
                complaint().or_else(any_notice)
            }
            Reason::FormHasErrors | Reason::ErrorShown | Reason::SignedOut => complaint(),
            _ => None,
        };
        message.map(|message| self.request.body.hide_credentials_in(message))
    }
}
