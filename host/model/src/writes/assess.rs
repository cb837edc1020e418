//! From the evidence of an action to its outcome.

use super::addresses::{is_sign_in_address, names_way_back};
use super::answer::{self, Says};
use super::classify::Class;
use super::evidence::{Answer, Delivery, Evidence, Exchange, Expectation, PageAfter, SignIn, Tone};
use super::landing::Landing;
use super::payload::Payload;
use super::reason::Reason;
use super::request::{Request, Sender, Timing};
use crate::outcome::Outcome;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Assessment {
    pub reason: Reason,
    /// The write that decided, if there is one.
    pub write: Option<Exchange>,
    /// The other writes of the action.
    pub others: Vec<Exchange>,
    /// The site's own words for a refusal. They may repeat what was typed.
    pub message: Option<String>,
}

/// What one write has come to.
struct Verdict<'a> {
    exchange: &'a Exchange,
    reason: Reason,
    message: Option<String>,
}

impl Assessment {
    pub fn outcome(&self) -> Outcome {
        self.reason.outcome()
    }

    /// The reason in words, with the answer's status or the network's error.
    pub fn cause(&self) -> String {
        let fact = self.write.as_ref().map(|write| write.delivery.fact()).unwrap_or_default();
        let parts = [fact.as_str(), self.reason.words()];
        let cause = parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(", ");
        if cause.is_empty() { "answered".into() } else { cause }
    }
}

impl Delivery {
    /// The status of the answer, or the network's error. Empty if there is neither.
    pub fn fact(&self) -> String {
        match self {
            Self::Answered(Answer { redirect: Some((first, _)), status: 400.., .. }) => {
                format!("HTTP {first}, then {}", self.status())
            }
            Self::Answered(Answer { redirect: Some((status, _)), .. } | Answer { status: status @ 1.., .. }) => {
                format!("HTTP {status}")
            }
            Self::Unsent(error) | Self::Lost(error) => error.clone(),
            _ => String::new(),
        }
    }

    fn status(&self) -> u16 {
        if let Self::Answered(answer) = self { answer.status } else { 0 }
    }
}

pub fn assess(evidence: &Evidence) -> Assessment {
    let classes: Vec<_> = evidence.exchanges.iter().map(|exchange| (exchange, exchange.class())).collect();
    let of_class = |wanted| classes.iter().filter(move |(_, class)| *class == wanted).map(|(exchange, _)| *exchange);
    let mut writes: Vec<_> = of_class(Class::Write).filter(|write| !is_blocked_tracker(write)).collect();
    if !writes.iter().any(|write| write.request.holds_values || rank(write).is_own) {
        writes.extend(of_class(Class::Read).filter(|read| may_be_submission(evidence, &read.request)));
    }
    let mut verdicts: Vec<_> = writes.iter().map(|write| judge(evidence, write)).collect();
    let repeated: Vec<_> = (0..verdicts.len()).map(|at| was_repeated(&verdicts, at)).collect();
    let mut repeated = repeated.into_iter();
    verdicts.retain(|_| repeated.next() == Some(false));
    let writes: Vec<_> = verdicts.iter().map(|verdict| verdict.exchange).collect();
    let is_held_back = evidence.validation.is_some() && !writes.iter().any(|write| write.request.holds_values);
    let Some(best) = writes.iter().map(|write| rank(write)).max().filter(|_| !is_held_back) else {
        let is_routine = |exchange: &&Exchange| {
            let Request { sender, timing, is_to_other_site, .. } = exchange.request;
            sender != Sender::Beacon && timing == Timing::AfterInput && !is_to_other_site
        };
        return with_no_write(evidence, of_class(Class::Background).chain(of_class(Class::Telemetry)).find(is_routine));
    };

    let Verdict { exchange, reason, message } = combine(evidence, verdicts, best);
    let others = writes.iter().filter(|write| !std::ptr::eq(**write, exchange)).map(|write| (*write).clone());
    Assessment { reason, write: Some(exchange.clone()), others: others.collect(), message }
}

/// How likely a write is to be the action's own. The first member weighs most.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    may_hold_values: bool,
    /// Whether it is for the application's own server, as far as can be told.
    is_own: bool,
    /// A socket's message may never be answered, and then says nothing.
    can_tell: bool,
}

impl Rank {
    /// Whether nothing sets it apart from a tracker's.
    fn is_faint(self) -> bool {
        !self.may_hold_values && !self.is_own
    }
}

fn rank(Exchange { request, delivery }: &Exchange) -> Rank {
    let is_same_site = !request.is_to_other_site || request.sender == Sender::Navigation;
    let is_socket = request.sender == Sender::Socket;
    Rank {
        may_hold_values: request.holds_values || is_same_site && request.body.is_none(),
        is_own: is_same_site
            || is_socket
            || request.is_authorized
            || matches!(&*request.method, "PUT" | "PATCH" | "DELETE"),
        can_tell: !(is_socket && *delivery == Delivery::Open),
    }
}

fn is_blocked_tracker(write: &Exchange) -> bool {
    write.delivery == Delivery::BlockedByOther && rank(write).is_faint()
}

/// A form can be sent by GET, or to an address that sounds like a read.
fn may_be_submission(evidence: &Evidence, read: &Request) -> bool {
    let is_own = read.timing == Timing::AfterInput && !read.is_to_other_site;
    match evidence.expectation {
        Expectation::None => false,
        Expectation::Submission => read.holds_values && read.timing == Timing::AfterInput,
        Expectation::Commit => read.holds_values && read.timing == Timing::AfterInput || is_own && !evidence.has_values,
    }
}

/// Whether the page or its service worker made this write again later, as after a new token. The later one then counts.
fn was_repeated(verdicts: &[Verdict], at: usize) -> bool {
    let Verdict { exchange: Exchange { request, delivery }, reason, .. } = verdicts[at];
    let is_alike = |other: &&Verdict| {
        (&other.exchange.request.method, &other.exchange.request.url) == (&request.method, &request.url)
    };
    let mut later = verdicts[at + 1..].iter().filter(is_alike);
    if reason == Reason::WorkerAnswered {
        let has_word_of_server = |other: &Verdict| {
            matches!(other.exchange.delivery, Delivery::Answered(Answer { is_from_worker: false, .. }) | Delivery::Open)
        };
        verdicts.iter().filter(is_alike).any(has_word_of_server)
    } else if matches!(delivery.status(), 401 | 403 | 419) {
        later.next().is_some()
    } else {
        reason != Reason::Answered
            && later.any(|it| it.reason == Reason::Answered && it.exchange.request.body == request.body)
    }
}

fn with_no_write(evidence: &Evidence, routine: Option<&Exchange>) -> Assessment {
    let is_expected = evidence.expectation != Expectation::None;
    let page = evidence.page.as_ref().filter(|page| !page.is_new && page.notices_of(Tone::Error).next().is_some());
    let complaint = page.and_then(PageAfter::complaint);
    let (reason, write, message) = if let Some(validation) = &evidence.validation {
        (Reason::Validation, None, Some(validation.clone()))
    } else if evidence.is_cut {
        (Reason::TooMany, None, None)
    } else if evidence.opened_tab && (is_expected || evidence.is_submission) {
        (Reason::NewTab, None, None)
    } else if is_expected && routine.is_some() {
        (Reason::OnlyRoutine, routine.cloned(), complaint)
    } else if page.is_some() {
        (Reason::HeldBack, None, complaint)
    } else {
        (Reason::NothingSent, None, None)
    };
    Assessment { reason, write, others: Vec::new(), message }
}

/// The writes of the best rank decide. A lesser one counts only if it is for the page's own server, and has failed.
fn combine<'a>(evidence: &Evidence, verdicts: Vec<Verdict<'a>>, best: Rank) -> Verdict<'a> {
    let is_main = |verdict: &Verdict| rank(verdict.exchange) == best;
    let is_taken = verdicts.iter().any(|verdict| is_main(verdict) && verdict.reason == Reason::Answered);
    let counts = |verdict: &Verdict| {
        let has_failed = matches!(verdict.reason, Reason::ErrorStatus | Reason::ErrorInAnswer | Reason::Gateway);
        is_main(verdict) || is_taken && has_failed && rank(verdict.exchange).is_own
    };
    let gravity = |verdict: &Verdict| match verdict.reason.outcome() {
        Outcome::Unknown if verdict.reason.is_doubt_of_delivery() => 0,
        Outcome::Rejected => 1,
        Outcome::Unknown => 2,
        Outcome::NotSent => 3,
        Outcome::Accepted => 4,
    };
    let mut gravest = verdicts.into_iter().filter(counts).min_by_key(gravity).expect("one write has the best rank");
    match gravest.reason.outcome() {
        Outcome::Rejected | Outcome::NotSent if is_taken => gravest.reason = Reason::Partly,
        _ if evidence.is_cut => gravest.reason = Reason::TooMany,
        Outcome::Accepted | Outcome::Rejected if best.is_faint() => gravest.reason = Reason::OnlyOtherSites,
        _ => {}
    }
    gravest
}

fn judge<'a>(evidence: &Evidence, exchange: &'a Exchange) -> Verdict<'a> {
    let (reason, message) = match &exchange.delivery {
        Delivery::Answered(answer) => judge_answer(evidence, &exchange.request, answer),
        Delivery::Open if exchange.request.sender == Sender::Socket => (Reason::NoAnswerOnSocket, None),
        Delivery::Open => (Reason::NoAnswerYet, None),
        Delivery::Blocked => (Reason::Blocked, None),
        Delivery::BlockedByOther => (Reason::BlockedByOther, None),
        Delivery::Unsent(_) => (Reason::Unreachable, None),
        Delivery::Lost(_) => (Reason::AnswerLost, None),
    };
    Verdict { exchange, reason, message }
}

fn judge_answer(evidence: &Evidence, request: &Request, answer: &Answer) -> (Reason, Option<String>) {
    let (request, page) = (request.parse(), evidence.page.as_ref());
    let body = Payload::parse(answer.body.as_deref().unwrap_or_default());
    let is_navigation = request.facts.sender == Sender::Navigation;
    // An answer that has become the page is judged by how that looks.
    let is_shown = is_navigation && page.is_some_and(|page| page.is_new) && body.value.is_string();
    let says = if is_shown { Says::Nothing } else { answer::read(&body, &request.body) };
    let is_sent_to_sign_in = || {
        let shows_form = page.is_some_and(|page| page.sign_in != SignIn::None);
        let target = answer.redirect.as_ref().map(|(_, target)| target).filter(|target| is_sign_in_address(target));
        says == Says::SignIn || target.is_some_and(|target| !is_navigation || shows_form || names_way_back(target))
    };
    let is_redirected = answer.redirect.is_some();
    let reason = match answer.status {
        _ if answer.is_from_worker => Reason::WorkerAnswered,
        _ if is_sent_to_sign_in() && !request.may_lead_to_sign_in() => Reason::SignedOut,
        _ if matches!(answer.redirect, Some((301, _))) && request.facts.method == "POST" => Reason::Moved,
        0 | 400.. if is_redirected => Reason::NextPageFailed,
        401 if !request.may_lead_to_sign_in() => Reason::SignedOut,
        408 | 502 | 504 | 520..=529 => Reason::Gateway,
        400.. => Reason::ErrorStatus,
        201 => Reason::Answered,
        _ if says == Says::Error => Reason::ErrorInAnswer,
        _ if says == Says::Doubt => Reason::UnclearAnswer,
        // GraphQL answers its errors with 200 too.
        _ if answer.body.is_none() && !request.graphql().is_empty() => Reason::UnclearAnswer,
        _ => match page {
            Some(page) => {
                let is_confirmed = says == Says::Success || answer.status == 204;
                let has_shown_error = page.notices_of(Tone::Error).any(|it| body.holds(std::slice::from_ref(&it.text)));
                Landing { evidence, page, request: &request, answer, is_confirmed, has_shown_error }.reason()
            }
            None if says == Says::Success || answer.status == 204 => Reason::Answered,
            None if evidence.has_dialog => Reason::DialogOpen,
            None if is_navigation => Reason::PageUnread,
            None => Reason::Answered,
        },
    };
    let complaint = || page.and_then(PageAfter::complaint);
    let message = match reason {
        Reason::ErrorStatus | Reason::ErrorInAnswer | Reason::UnclearAnswer | Reason::Gateway if is_navigation => {
            complaint().or_else(|| page?.notices.first().map(|notice| notice.text.clone()))
        }
        Reason::ErrorStatus | Reason::ErrorInAnswer | Reason::UnclearAnswer => {
            answer::message(&body).or_else(complaint)
        }
        Reason::FormHasErrors | Reason::ErrorShown | Reason::SignedOut | Reason::SignOfTrouble => complaint(),
        _ => None,
    };
    (reason, message)
}
