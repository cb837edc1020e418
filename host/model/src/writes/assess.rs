//! From the evidence of an action to its outcome.

use super::classify::sounds_like_check;
use super::judge::{WriteVerdict, judge};
use super::request::Sender;
use super::{
    Class, Delivery, Evidence, Exchange, Expectation, FeedbackKind, FormState, PageAfter, Reason, SiteRequest,
    SiteResponse, Timing,
};
use crate::Outcome;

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
            Self::Answered(SiteResponse { redirect: Some((first, _)), status: 400.., .. }) => {
                format!("HTTP {first}, then {}", self.status())
            }
            Self::Answered(
                SiteResponse { redirect: Some((status, _)), .. } | SiteResponse { status: status @ 1.., .. },
            ) => {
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
    let best = if is_held_back { None } else { writes.iter().map(|write| rank(write)).max() };
    let Some(best) = best else {
        let is_routine = |exchange: &&Exchange| {
            let SiteRequest { sender, timing, is_to_other_site, .. } = exchange.request;
            sender != Sender::Beacon && timing == Timing::AfterInput && !is_to_other_site
        };
        return with_no_write(evidence, of_class(Class::Background).chain(of_class(Class::Telemetry)).find(is_routine));
    };

    let WriteVerdict { exchange, reason, message } = combine(evidence, verdicts, best);
    let others = writes.iter().filter(|write| !std::ptr::eq(**write, exchange)).map(|write| (*write).clone());
    Assessment { reason, write: Some(exchange.clone()), others: others.collect(), message }
}

/// How likely a write is to be the action's own. The first member weighs most.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    may_hold_values: bool,
    /// Whether it is for the application's own server, as far as can be told.
    is_own: bool,
    /// A page may have its server check a form before it sends it.
    is_no_check: bool,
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
        is_no_check: !sounds_like_check(request),
        can_tell: !(is_socket && *delivery == Delivery::Open),
    }
}

fn is_blocked_tracker(write: &Exchange) -> bool {
    write.delivery == Delivery::BlockedByOther && rank(write).is_faint()
}

/// A form can be sent by GET, or to an address that sounds like a read.
fn may_be_submission(evidence: &Evidence, read: &SiteRequest) -> bool {
    let is_own = read.timing == Timing::AfterInput && !read.is_to_other_site;
    match evidence.expectation {
        Expectation::None => false,
        Expectation::Submission => read.holds_values && read.timing == Timing::AfterInput,
        Expectation::Commit => read.holds_values && read.timing == Timing::AfterInput || is_own && !evidence.has_values,
    }
}

/// Whether the page or its service worker made this write again later, as after a new token. The later one then counts.
fn was_repeated(verdicts: &[WriteVerdict], at: usize) -> bool {
    let WriteVerdict { exchange: Exchange { request, delivery }, reason, .. } = verdicts[at];
    let is_alike = |other: &&WriteVerdict| {
        (&other.exchange.request.method, &other.exchange.request.url) == (&request.method, &request.url)
    };
    let mut later = verdicts[at + 1..].iter().filter(is_alike);
    if reason == Reason::WorkerAnswered {
        let mut deliveries = verdicts.iter().filter(is_alike).map(|other| &other.exchange.delivery);
        deliveries
            .any(|it| matches!(it, Delivery::Answered(SiteResponse { is_from_worker: false, .. }) | Delivery::Open))
    } else if matches!(delivery.status(), 401 | 403 | 419) {
        later.next().is_some()
    } else {
        reason != Reason::Answered
            && later.any(|it| it.reason == Reason::Answered && it.exchange.request.body == request.body)
    }
}

fn with_no_write(evidence: &Evidence, routine: Option<&Exchange>) -> Assessment {
    let is_expected = evidence.expectation != Expectation::None;
    // A red toast may also say that something was removed, and can be undone before it is sent.
    let is_held = |page: &&PageAfter| !page.is_new && page.form == FormState::Filled && page.shows(FeedbackKind::Error);
    let page = evidence.page.as_ref().filter(is_held);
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
fn combine<'a>(evidence: &Evidence, verdicts: Vec<WriteVerdict<'a>>, best: Rank) -> WriteVerdict<'a> {
    let is_main = |verdict: &WriteVerdict| rank(verdict.exchange) == best;
    let is_taken = verdicts.iter().any(|verdict| is_main(verdict) && verdict.reason == Reason::Answered);
    let counts = |verdict: &WriteVerdict| {
        let has_failed = matches!(verdict.reason, Reason::ErrorStatus | Reason::ErrorInAnswer | Reason::Gateway);
        is_main(verdict) || is_taken && has_failed && rank(verdict.exchange).is_own
    };
    let gravity = |verdict: &WriteVerdict| match verdict.reason.outcome() {
        Outcome::Unknown if verdict.reason.is_doubt_of_delivery() => 0,
        Outcome::Rejected => 1,
        Outcome::Unknown => 2,
        Outcome::NotSent => 3,
        Outcome::Accepted => 4,
    };
    let order = |verdict: &WriteVerdict| (gravity(verdict), !verdict.exchange.request.says_that_it_writes());
    let mut gravest = verdicts.into_iter().filter(counts).min_by_key(order).expect("one write has the best rank");
    match gravest.reason.outcome() {
        Outcome::Rejected | Outcome::NotSent if is_taken => gravest.reason = Reason::Partly,
        _ if evidence.is_cut => gravest.reason = Reason::TooMany,
        Outcome::Accepted | Outcome::Rejected if best.is_faint() => gravest.reason = Reason::OnlyOtherSites,
        _ => {}
    }
    gravest
}
