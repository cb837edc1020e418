//! How a row stands, by the receipts of its steps: whether it may have been submitted, and whether it can be called done.

use pillion_model::{Expectation, Outcome, Reason};
use pillion_page::Receipt;

use super::is_trouble;
use crate::journal::Status;

/// A step was to submit, or has written, and nothing has shown yet that the site took it.
#[derive(Debug)]
struct Unconfirmed {
    reason: Reason,
    sentence: String,
    expectation: Expectation,
    /// Whether an `expect` has become true since.
    is_proven: bool,
}

#[derive(Debug, Default)]
pub struct RowStanding {
    /// Whether a server may have taken a write of the row's. Signing in and out do not count.
    has_written: bool,
    /// The same, without the drafts that a page saves during typing.
    has_submitted: bool,
    pub has_accepted: bool,
    unconfirmed: Option<Unconfirmed>,
    /// A doubt that nothing later can remove.
    doubt: Option<String>,
    /// The outcome and the words of a write that surely did not get through. The row stops at it.
    refusal: Option<(Outcome, String)>,
    /// Whether the latest receipt stands against the row, with a message of the site's own.
    pub quotes_site: bool,
    /// Whether a write has met a sign-in, a server in trouble, or of those a gateway or a server that is only busy.
    pub is_signed_out: bool,
    pub met_trouble: bool,
    pub met_busy_server: bool,
}

impl Unconfirmed {
    fn new(reason: Reason, sentence: &str, expectation: Expectation) -> Self {
        Self { reason, sentence: sentence.into(), expectation, is_proven: false }
    }

    fn objection(&self) -> String {
        match self.reason {
            Reason::NothingSent => {
                "No request was seen after the step that submits. An expect on it would decide.".into()
            }
            Reason::NewTab => "It went to a new tab. Add browser_tabs and an expect, to check it there.".into(),
            reason if reason.is_doubt_of_delivery() || reason == Reason::HeldBack => self.sentence.clone(),
            _ => format!("{} An expect that comes true with this step would decide.", self.sentence),
        }
    }
}

impl RowStanding {
    pub fn new(may_be_submitted: bool) -> Self {
        Self { has_written: may_be_submitted, has_submitted: may_be_submitted, ..Self::default() }
    }

    /// Something may have left that nobody saw.
    pub fn note_unseen(&mut self) {
        (self.has_written, self.has_submitted) = (true, true);
    }

    /// Takes the receipts of a step. The last is its own, and the others are late ones of earlier steps.
    pub fn note_step(&mut self, receipts: &[Receipt], expectation: Expectation, is_typing: bool) {
        let (own, earlier) = match receipts.split_last() {
            Some(parts) if expectation != Expectation::None => parts,
            _ => return self.note_receipts(receipts, is_typing),
        };
        self.note_receipts(earlier, is_typing);
        let unproven = self.unconfirmed.take().filter(|unconfirmed| !unconfirmed.is_proven);
        // A step marked commit stays in doubt, unless this step may be the one that completes its submission.
        if let Some(Unconfirmed { reason, sentence, expectation: Expectation::Commit, .. }) = &unproven
            && !(reason.is_open() || matches!(reason, Reason::NothingSent | Reason::AsksToConfirm))
        {
            self.doubt.get_or_insert_with(|| sentence.clone());
        }
        let least = unproven.as_ref().map_or(expectation, |unconfirmed| unconfirmed.expectation.max(expectation));
        self.unconfirmed = Some(Unconfirmed::new(own.reason, &own.sentence, least));
        // A read that follows a risky press may be the submission, though nothing shows that.
        if own.reason == Reason::NothingSent && own.has_requests {
            self.note_unseen();
        }
        self.note_receipts(std::slice::from_ref(own), false);
        if own.is_of_session && !own.reason.is_doubt_of_delivery() {
            self.unconfirmed = unproven;
        }
    }

    pub fn note_receipts(&mut self, receipts: &[Receipt], is_typing: bool) {
        for receipt in receipts {
            let Receipt { reason, sentence, .. } = receipt;
            let (outcome, is_due) = (reason.outcome(), self.unconfirmed.is_some());
            if matches!(outcome, Outcome::Accepted | Outcome::Unknown) && !reason.is_open() && !receipt.is_of_session {
                self.has_written = true;
                self.has_submitted |= !is_typing && !matches!(reason, Reason::OnlyChecked | Reason::AsksToConfirm);
            }
            self.note_server(receipt);
            self.quotes_site = receipt.quotes_site && outcome != Outcome::Accepted;
            match outcome {
                Outcome::Accepted if receipt.is_of_session => {
                    _ = self.unconfirmed.take_if(|unconfirmed| unconfirmed.reason.is_open())
                }
                Outcome::Accepted => {
                    self.has_accepted = true;
                    self.unconfirmed.take_if(|unconfirmed| receipt.is_of_last_action || unconfirmed.reason.is_open());
                }
                Outcome::NotSent if *reason == Reason::NothingSent || !is_due => {}
                // The page may still send it.
                Outcome::NotSent if *reason == Reason::HeldBack => {
                    if let Some(unconfirmed) = &mut self.unconfirmed {
                        (unconfirmed.reason, unconfirmed.sentence) = (*reason, sentence.clone());
                    }
                }
                Outcome::NotSent | Outcome::Rejected => {
                    self.unconfirmed = None;
                    self.refusal.get_or_insert((outcome, sentence.clone()));
                }
                Outcome::Unknown => self.note_unknown(*reason, sentence),
            }
        }
    }

    fn note_server(&mut self, &Receipt { reason, status, led_elsewhere, .. }: &Receipt) {
        self.is_signed_out |= reason == Reason::SignedOut;
        self.met_busy_server |= reason == Reason::Gateway || matches!(status, 429 | 503) && !led_elsewhere;
        self.met_trouble |=
            is_trouble(status) || matches!(reason, Reason::Unreachable | Reason::AnswerLost | Reason::NextPageFailed);
        // The site may have taken the write, and ended the session only before the next page.
        if reason == Reason::SignedOut && led_elsewhere {
            self.note_unseen();
        }
    }

    fn note_unknown(&mut self, reason: Reason, sentence: &str) {
        if reason.is_doubt_of_delivery() && !reason.is_open() {
            self.doubt.get_or_insert_with(|| sentence.into());
        }
        // Where no step was to submit, these are most likely no submission at all.
        let is_faint = matches!(reason, Reason::NoAnswerOnSocket | Reason::OnlyOtherSites | Reason::LacksValues);
        self.has_written |= reason == Reason::NoAnswerOnSocket;
        match &mut self.unconfirmed {
            Some(unconfirmed) => (unconfirmed.reason, unconfirmed.sentence) = (reason, sentence.into()),
            None if is_faint => {}
            None => self.unconfirmed = Some(Unconfirmed::new(reason, sentence, Expectation::None)),
        }
    }

    /// What the flow expects has come true, and was not so before the input.
    pub fn note_proof(&mut self) {
        if let Some(unconfirmed) = &mut self.unconfirmed {
            unconfirmed.is_proven = true;
            self.note_unseen();
        }
    }

    /// A download is what the step was for.
    pub fn note_download(&mut self) {
        self.unconfirmed.take_if(|unconfirmed| unconfirmed.reason == Reason::NothingSent);
    }

    /// Whether a step was to submit, and nothing has been seen to leave.
    pub fn awaits_write(&self) -> bool {
        let reason = self.unconfirmed.as_ref().map(|unconfirmed| unconfirmed.reason);
        matches!(reason, Some(Reason::NothingSent | Reason::HeldBack | Reason::OnlyRoutine | Reason::OnlyChecked))
    }

    /// Whether the page has answered the submission with an error of its own, and sent nothing.
    pub fn is_held_back(&self) -> bool {
        self.unconfirmed.as_ref().is_some_and(|unconfirmed| unconfirmed.reason == Reason::HeldBack)
    }

    pub fn refusal(&self) -> Option<&str> {
        self.refusal.as_ref().map(|(_, sentence)| sentence.as_str())
    }

    /// Why the row must not go on to another page. With `may_prove_later`, an `expect` may yet confirm its submission.
    pub fn objection(&mut self, may_prove_later: bool) -> Option<String> {
        let is_settled = |unconfirmed: &Unconfirmed| {
            (unconfirmed.is_proven || may_prove_later) && !unconfirmed.reason.is_doubt_of_delivery()
        };
        let lack = self.unconfirmed.as_ref().filter(|unconfirmed| !is_settled(unconfirmed)).map(Unconfirmed::objection);
        // A page may keep what it was given, and send it at another visit.
        if lack.is_some() && !self.is_held_back() {
            self.note_unseen();
        }
        self.unconfirmed.take_if(|unconfirmed| unconfirmed.is_proven);
        self.refusal().map(Into::into).or_else(|| self.doubt.clone()).or(lack)
    }

    /// Whether the row may be submitted if nobody sees what its page does from now on.
    pub fn is_exposed(&self) -> bool {
        self.has_written || self.unconfirmed.is_some()
    }

    /// The status of the row, if it stops here.
    pub fn status_of_failure(&self) -> Status {
        let is_open = |unconfirmed: &Unconfirmed| match unconfirmed.reason {
            Reason::HeldBack => false,
            Reason::NothingSent => unconfirmed.expectation == Expectation::Commit,
            _ => true,
        };
        match self.refusal {
            Some((Outcome::Rejected, _)) if !self.has_submitted => Status::Rejected,
            _ if self.has_written || self.unconfirmed.as_ref().is_some_and(is_open) => Status::Uncertain,
            _ => Status::Failed,
        }
    }
}

#[cfg(test)]
mod tests {
    use Expectation::{Commit, None as Routine, Submission};
    use Reason::*;

    use super::*;

    /// The status of a row with these steps. `is_proven` says that an `expect` came true after the last.
    fn status(steps: &[(Expectation, Reason)], is_proven: bool) -> Status {
        let mut standing = RowStanding::default();
        for &(expectation, reason) in steps {
            let receipt = Receipt { reason, is_of_last_action: true, ..Receipt::default() };
            standing.note_step(&[receipt], expectation, expectation == Routine);
        }
        if is_proven && standing.refusal().is_none() {
            standing.note_proof();
        }
        standing.objection(false).map_or(Status::Done, |_| standing.status_of_failure())
    }

    #[test]
    fn a_row_is_done_only_if_it_was_accepted_or_proven() {
        use Status::{Done, Failed, Rejected, Uncertain};
        let cases: &[(&[_], [Status; 2])] = &[
            (&[(Routine, NothingSent)], [Done, Done]),
            (&[(Commit, Answered)], [Done, Done]),
            (&[(Commit, NothingSent)], [Uncertain, Done]),
            (&[(Commit, FormCameBack)], [Uncertain, Done]),
            (&[(Commit, HeldBack)], [Failed, Done]),
            (&[(Commit, AnswerLost)], [Uncertain, Uncertain]),
            (&[(Commit, NoAnswerYet)], [Uncertain, Uncertain]),
            (&[(Commit, Unreachable)], [Failed, Failed]),
            (&[(Submission, SignedOut)], [Rejected, Rejected]),
            (&[(Routine, Answered), (Commit, NothingSent)], [Uncertain, Done]),
            (&[(Routine, Answered), (Commit, FormHasErrors)], [Rejected, Rejected]),
            (&[(Routine, AnswerLost), (Commit, Answered)], [Uncertain, Uncertain]),
            (&[(Commit, Answered), (Commit, FormHasErrors)], [Uncertain, Uncertain]),
            (&[(Commit, AsksToConfirm), (Submission, Answered)], [Done, Done]),
            (&[(Commit, NothingSent), (Submission, Answered)], [Done, Done]),
            (&[(Commit, FormCameBack), (Commit, Answered)], [Uncertain, Uncertain]),
        ];
        for (steps, wanted) in cases {
            assert_eq!([status(steps, false), status(steps, true)], *wanted, "{steps:?}");
        }
    }
}
