//! What the page says of a write that was answered without an error.

use super::classify::{has_writing_method, sounds_like_check};
use super::request::{Parsed, Sender};
use super::{Evidence, FeedbackKind, FormState, PageAfter, Reason, SignIn, SiteResponse};

/// A write that its server seems to have taken, and the page that followed.
pub(super) struct PageAfterWrite<'a> {
    pub evidence: &'a Evidence,
    pub page: &'a PageAfter,
    pub request: &'a Parsed<'a>,
    pub answer: &'a SiteResponse,
    /// Whether the answer says that it succeeded, or gives back what it has stored.
    pub is_confirmed: bool,
    /// Whether the server's answer has the text of an error that the page shows, or of its status line.
    pub has_shown_error: bool,
    pub has_shown_status: bool,
}

type PageRule = (Reason, fn(&PageAfterWrite) -> bool);

/// The first rule that holds decides. Signs of structure may reject a write. Words can only put it in doubt.
const RULES: [PageRule; 12] = [
    (Reason::SignedOut, |it| it.has_become_sign_in()),
    (Reason::FormHasErrors, |it| it.has_field_errors() && !it.is_contradicted()),
    (Reason::ErrorShown, |it| it.has_error_of_its_own() && !it.is_contradicted()),
    (Reason::SignOfTrouble, |it| it.has_field_errors() || it.has_general_error()),
    (Reason::Answered, |it| it.page.shows(FeedbackKind::Success) && !it.page.has_new_dialog),
    (Reason::SignOfTrouble, |it| {
        it.page.notices_of(FeedbackKind::Warning).any(|notice| notice.is_at_field || !it.is_confirmed)
    }),
    (Reason::AsksForPassword, |it| it.asks_for_password()),
    (Reason::AsksToConfirm, |it| it.asks_to_confirm()),
    (Reason::SignOfTrouble, |it| it.sounds_troubled()),
    (Reason::OnlyChecked, |it| sounds_like_check(it.request.facts) && !it.is_calm() && !it.page.is_new),
    (Reason::LacksValues, |it| it.lacks_values()),
    (Reason::FormCameBack, |it| it.is_plain_return()),
];

impl PageAfterWrite<'_> {
    pub fn reason(&self) -> Reason {
        RULES.iter().find(|(_, holds)| holds(self)).map_or(Reason::Answered, |(reason, _)| *reason)
    }

    fn is_contradicted(&self) -> bool {
        self.is_confirmed || self.page.shows(FeedbackKind::Success)
    }

    fn is_calm(&self) -> bool {
        self.page.sounds_calm && !self.page.sounds_troubled
    }

    /// Whether the page is the very answer to the form, with no redirect between them.
    fn is_direct_answer(&self) -> bool {
        self.request.facts.sender == Sender::Navigation && self.answer.redirect.is_none() && self.page.is_new
    }

    fn asks_for_password(&self) -> bool {
        self.page.sign_in != SignIn::None
            && !self.request.is_to_sign_in_or_out()
            && !self.page.shows(FeedbackKind::Success)
            && !self.is_calm()
    }

    fn has_become_sign_in(&self) -> bool {
        self.asks_for_password()
            && self.page.is_new
            && self.page.sign_in == SignIn::Form
            && !self.request.is_account_chore()
    }

    /// A script that clears its form may leave the errors of its empty fields behind.
    fn has_field_errors(&self) -> bool {
        let is_back = self.page.form == FormState::Filled || self.page.form == FormState::Emptied && self.page.is_new;
        is_back && self.page.notices_of(FeedbackKind::Error).any(|notice| notice.is_at_field)
    }

    fn has_general_error(&self) -> bool {
        self.page.notices_of(FeedbackKind::Error).any(|notice| !notice.is_at_field)
    }

    /// Another page may always have had its error, a script may show one for another request, and many a site tells of a
    /// deletion in red.
    fn has_error_of_its_own(&self) -> bool {
        let is_answer = self.page.is_new
            && (self.page.has_same_path && self.evidence.has_values || self.page.form >= FormState::Emptied);
        self.has_general_error() && !self.is_calm() && (is_answer || self.is_direct_answer() || self.has_shown_error)
    }

    /// Words count where the form has stayed, or where a page is little more than a message. Elsewhere they are content.
    fn sounds_troubled(&self) -> bool {
        let has_stayed = self.page.form == FormState::Filled && !self.is_confirmed;
        let has_notice = self.page.shows(FeedbackKind::Plain);
        let has_plain_alert = has_stayed && (has_notice || self.has_shown_status) && !self.page.sounds_calm;
        let words_count = has_stayed || has_notice || self.is_direct_answer() && !self.page.sounds_calm;
        has_plain_alert || self.page.sounds_troubled && words_count
    }

    fn asks_to_confirm(&self) -> bool {
        let has_dialog = self.page.has_new_dialog && self.evidence.has_values && self.page.form == FormState::Filled;
        let shows_summary = self.is_direct_answer()
            && self.page.shows_values
            && self.page.has_bare_form
            && self.page.form == FormState::Gone;
        let is_asked = has_dialog || shows_summary || self.page.form == FormState::PassedOn;
        is_asked && !self.is_calm() && !self.is_contradicted()
    }

    fn lacks_values(&self) -> bool {
        let facts = self.request.facts;
        let shows_none = self.evidence.has_values && !facts.holds_values && facts.body.is_some();
        let is_vague = facts.sender != Sender::Navigation && !has_writing_method(self.request);
        shows_none && is_vague && !self.page.is_new && self.page.form >= FormState::Emptied && !self.is_calm()
    }

    /// A site that takes a form redirects, or says so. One that marks no error shows the form as it was sent.
    fn is_plain_return(&self) -> bool {
        let has_listed_it = self.page.form == FormState::Emptied && self.page.shows_values;
        self.is_direct_answer() && self.page.form >= FormState::Emptied && !has_listed_it && !self.is_calm()
    }
}
