//! Whether a write that the browser holds may go, must be asked about, or is dropped.
//!
//! It goes by the mode, by what the person has said to the present action, by the grants, and by what was refused before.

use std::hash::{DefaultHasher, Hash, Hasher};

use crate::modes::{Mode, Risk};
use crate::{Claim, Class, Decider, Mask, Precedent, SiteRequest, Timing, WriteKind, classify, kind_of};

const MAX_REMEMBERED: usize = 200;

/// One action on one tab, by a number that no other action of its session has.
pub type ActionId = u64;

/// A request or a message that the browser holds.
#[derive(Debug, Clone, Default)]
pub struct Attempt {
    pub request: SiteRequest,
    /// The texts in it that the agent has entered.
    pub values: Vec<String>,
    /// What the agent has typed into fields for secrets.
    pub passwords: Mask,
    /// Whether its page is likely to keep a refused change, and to send it with later ones.
    pub may_be_queued: bool,
}

/// Who has let a write go.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum By {
    Mode,
    /// With where they answered.
    Person(Decider),
    /// With its id.
    Grant(String),
}

impl By {
    pub fn decider(&self) -> Decider {
        match self {
            Self::Mode => Decider::Policy,
            Self::Person(place) => *place,
            Self::Grant(_) => Decider::Grant,
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Ruling {
    /// It is no write.
    Pass,
    Allow(By),
    Ask {
        kind: WriteKind,
        /// Whether one of its shape was refused before, so that it may hold that change too.
        follows_refusal: bool,
    },
    /// The mode is read-only.
    Refuse,
    /// It is dropped with no question, since it repeats what was refused.
    Repeat,
}

/// What the present action has been allowed.
#[derive(Debug, Clone)]
struct Consent {
    risk: Risk,
    by: By,
    /// Whether it was given for a planned action, whose writes nobody has seen yet.
    is_for_planned: bool,
    has_written: bool,
}

#[derive(Debug)]
struct RefusedWrite {
    shape: String,
    print: u64,
    action: ActionId,
    is_denied: bool,
    is_draft: bool,
    /// Whether the page had sent the like by itself before, so that it also reads at that address.
    is_habit: bool,
    /// Whether the page has sent it again by itself.
    is_retried: bool,
}

/// What has been refused in any tab of a session. A new tab of the same site may send it again.
#[derive(Debug, Default)]
pub struct Refusals(Vec<RefusedWrite>);

/// A write that was allowed as the agent typed.
#[derive(Debug)]
struct Draft {
    shape: String,
    url: String,
    values: Vec<String>,
    by: By,
}

/// The gate of one tab.
#[derive(Debug, Default)]
pub struct WriteGate {
    action: ActionId,
    /// Of the frame that got the present action's input.
    origin: String,
    is_typing: bool,
    consents: Vec<Consent>,
    /// The shapes of the payments that the present action has made. One more of the same shape is another payment.
    payments: Vec<String>,
    drafts: Vec<Draft>,
}

impl Attempt {
    /// Whether the two are known to be the same request.
    pub fn is_copy_of(&self, other: &Self) -> bool {
        self.request.body.is_some() && print(&self.request) == print(&other.request)
    }
}

fn print(request: &SiteRequest) -> u64 {
    let mut hasher = DefaultHasher::new();
    (&request.method, &request.url, &request.body).hash(&mut hasher);
    hasher.finish()
}

/// Whether a yes to something with this risk also covers a write of this kind.
pub fn covers(risk: Risk, kind: WriteKind, is_for_planned: bool) -> bool {
    match risk {
        Risk::None | Risk::Routine | Risk::Widen | Risk::Profile | Risk::Permission => false,
        Risk::Copy => kind == WriteKind::Change,
        _ if kind.risk() == risk || !kind.is_grave() => true,
        // The person has seen the control and its values, and only the address says that they go to someone.
        _ => kind == WriteKind::Send && is_for_planned,
    }
}

impl Consent {
    fn covers(&self, claim: &Claim) -> bool {
        match self.by {
            // Each further write of the grant's kind is counted by itself.
            By::Grant(_) if claim.kind.risk() == self.risk => !self.has_written && claim.is_at_home(),
            By::Grant(_) => claim.kind <= WriteKind::Submit && claim.kind.risk() < self.risk && claim.is_at_home(),
            _ => covers(self.risk, claim.kind, self.is_for_planned),
        }
    }
}

impl Refusals {
    /// Whether the page is trying again by itself.
    fn is_repeated_by(&mut self, attempt: &Attempt, action: ActionId, is_typing: bool) -> bool {
        let (request, shape, print) = (&attempt.request, attempt.request.shape(), print(&attempt.request));
        let is_prompted = request.timing == Timing::AfterInput;
        self.0.iter_mut().filter(|refused| refused.shape == shape).any(|refused| {
            let is_same = refused.print == print;
            let is_repeat = refused.action == action && is_prompted
                || !is_prompted && (is_same || attempt.may_be_queued || !refused.is_habit)
                || is_same && refused.is_retried
                || refused.is_draft && refused.is_denied && is_typing;
            refused.is_retried |= is_repeat && is_same;
            is_repeat
        })
    }
}

impl WriteGate {
    pub fn begin_action(&mut self, action: ActionId) {
        self.action = action;
        self.consents.clear();
        self.payments.clear();
    }

    /// Input goes to a frame of this origin.
    pub fn note_input(&mut self, origin: String, is_typing: bool) {
        (self.origin, self.is_typing) = (origin, is_typing);
    }

    /// A step of the present action has been approved, or is covered by a grant.
    pub fn allow_planned(&mut self, risk: Risk, by: By) {
        self.consents.push(Consent { risk, by, is_for_planned: true, has_written: false });
    }

    /// The page asks "Are you sure?" with this risk. Returns the earlier yes that also answers it: one for an action that has
    /// not written yet, and that was at least as grave. A payment never gets one, since its sum may show only now.
    /// `is_answer_to_write` says that the action's write has done no more than bring up the page's question.
    pub fn confirmer(&self, risk: Risk, is_answer_to_write: bool) -> Option<(Risk, By)> {
        let kind = risk.kind().filter(|kind| *kind != WriteKind::Pay)?;
        let fits = |consent: &&Consent| {
            let is_graver =
                matches!(consent.by, By::Grant(_)) && kind.risk() != consent.risk && kind != WriteKind::Submit;
            consent.is_for_planned
                && (is_answer_to_write || !consent.has_written)
                && !is_graver
                && covers(consent.risk, kind, true)
        };
        self.consents.iter().find(fits).map(|consent| (consent.risk, consent.by.clone()))
    }

    pub fn note_new_document(&mut self) {
        self.drafts.clear();
    }

    pub fn claim(&self, request: &SiteRequest) -> Claim {
        let (origin, destination) = (self.origin.clone(), Some(request.url.clone()));
        Claim { origin, kind: kind_of(request), subject: request.shape().trim().into(), destination }
    }

    /// `spend` counts one use of a grant that covers a claim, and gives its id.
    pub fn rule(
        &mut self,
        mode: Mode,
        attempt: &Attempt,
        refusals: &mut Refusals,
        spend: impl FnOnce(&Claim) -> Option<String>,
    ) -> Ruling {
        let request = &attempt.request;
        let is_write = classify(request).class == Class::Write;
        if mode == Mode::ReadOnly {
            return if is_write || request.says_that_it_writes() { Ruling::Refuse } else { Ruling::Pass };
        }
        // A page may hand a refused change to a beacon as it is left.
        let could_write = || matches!(request.class_if_prompted(), Class::Write | Class::Telemetry);
        let may_repeat = !refusals.0.is_empty() && (is_write || could_write());
        if may_repeat && refusals.is_repeated_by(attempt, self.action, self.is_typing) {
            return Ruling::Repeat;
        }
        let shape = request.shape();
        let earlier = || refusals.0.iter().filter(|refused| may_repeat && refused.shape == shape);
        let follows_refusal = request.timing == Timing::AfterInput && earlier().next().is_some();
        if !is_write && !follows_refusal {
            return Ruling::Pass;
        }
        let claim = self.claim(request);
        let by = if !mode.asks(claim.kind.risk()) {
            Some(By::Mode)
        } else if !follows_refusal {
            self.standing_yes(attempt, &claim).or_else(|| spend(&claim).map(By::Grant))
        } else if earlier().any(|refused| refused.is_denied) {
            None
        } else {
            spend(&claim).map(By::Grant)
        };
        by.map_or(Ruling::Ask { kind: claim.kind, follows_refusal }, Ruling::Allow)
    }

    fn standing_yes(&mut self, attempt: &Attempt, claim: &Claim) -> Option<By> {
        if self.payments.contains(&attempt.request.shape()) {
            return None;
        }
        if let Some(consent) = self.consents.iter_mut().find(|consent| consent.covers(claim)) {
            self.payments.extend((claim.kind == WriteKind::Pay).then(|| attempt.request.shape()));
            consent.has_written |= !matches!(consent.by, By::Grant(_)) || claim.kind.risk() == consent.risk;
            return Some(consent.by.clone());
        }
        // A draft says so, or holds again all that it held before.
        let request = &attempt.request;
        let goes_on = |draft: &&Draft| {
            let holds_all =
                || draft.url == request.url && draft.values.iter().all(|text| attempt.values.contains(text));
            draft.shape == request.shape() && (request.is_draft() || !draft.values.is_empty() && holds_all())
        };
        if claim.kind == WriteKind::Change {
            self.drafts.iter().find(goes_on).map(|draft| draft.by.clone())
        } else {
            None
        }
    }

    /// Whether it saves a draft, by its own word or since the agent is typing.
    pub fn is_draft(&self, attempt: &Attempt) -> bool {
        kind_of(&attempt.request) == WriteKind::Change && (self.is_typing || attempt.request.is_draft())
    }

    /// The person has said yes to this write. That covers what the present action goes on to send.
    pub fn note_approved(&mut self, attempt: &Attempt, by: Decider, refusals: &mut Refusals) {
        let (shape, kind, by) = (attempt.request.shape(), kind_of(&attempt.request), By::Person(by));
        refusals.0.retain(|refused| refused.shape != shape);
        self.payments.extend((kind == WriteKind::Pay).then(|| shape.clone()));
        self.consents.push(Consent { risk: kind.risk(), by: by.clone(), is_for_planned: false, has_written: true });
        if self.is_draft(attempt) {
            self.drafts.truncate(MAX_REMEMBERED - 1);
            let (url, values) = (attempt.request.url.clone(), attempt.values.clone());
            self.drafts.insert(0, Draft { shape, url, values, by });
        }
    }

    /// `is_denied` says that the person has said no, and has not just failed to say yes.
    pub fn note_refused(&mut self, attempt: &Attempt, is_denied: bool, refusals: &mut Refusals) {
        let request = &attempt.request;
        let (shape, print, action) = (request.shape(), print(request), self.action);
        let is_draft = kind_of(request) == WriteKind::Change && request.is_draft();
        let is_habit = request.precedent != Precedent::None;
        refusals.0.retain(|other| other.print != print);
        refusals.0.truncate(MAX_REMEMBERED - 1);
        refusals.0.insert(0, RefusedWrite { shape, print, action, is_denied, is_draft, is_habit, is_retried: false });
    }
}
