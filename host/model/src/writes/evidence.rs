//! The record of what one action caused.

use serde::{Deserialize, Serialize};

use super::addresses::{is_sign_in_address, names_way_back};
use super::classify::{Class, classify};
use super::request::{SiteRequest, Timing};

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct SiteResponse {
    /// At the end of any redirects. It is 0 for a socket's message, and if a redirect led to no answer.
    pub status: u16,
    /// The status of the first redirect, and the address that the last one led to.
    pub redirect: Option<(u16, String)>,
    /// Where the first redirect led, if more followed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub first_stop: Option<String>,
    /// `None` if it is large, or the browser did not keep it.
    pub body: Option<String>,
    /// Whether the site's service worker made it, with no word from the server.
    pub is_from_worker: bool,
}

/// How far a request has got.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Delivery {
    #[default]
    Open,
    Answered(SiteResponse),
    /// Our origin rules stopped it.
    Blocked,
    /// It was held in the browser, and then dropped.
    Dropped,
    /// A mock of the agent's answered or failed it.
    Mocked,
    /// The browser or another extension stopped it, as an ad blocker does.
    BlockedByOther,
    /// No byte of it reached a server. With the network's error.
    Unsent(String),
    /// It may have arrived, and no answer will come. With the network's error.
    Lost(String),
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Exchange {
    pub request: SiteRequest,
    pub delivery: Delivery,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FeedbackKind {
    #[default]
    Plain,
    /// Of a line that tells how things stand, which is mostly no news of a write.
    Status,
    Success,
    Warning,
    Error,
}

/// A message that the page has brought up since the action began. Its tone is by its markup and colour, never its words.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PageNotice {
    /// Empty for a field that is only marked as wrong.
    pub text: String,
    pub tone: FeedbackKind,
    /// Whether it belongs to a field.
    pub is_at_field: bool,
}

/// What has become of the form that the action submitted.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FormState {
    /// Also if the action had no form.
    #[default]
    Gone,
    /// Its fields are now hidden ones of another form, as on a page that asks "Are you sure?".
    PassedOn,
    Emptied,
    /// It is there, and holds what was entered.
    Filled,
}

/// How a page asks for a password, if it did not before the action.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SignIn {
    #[default]
    None,
    /// A password field with no form, or a sign-in form on a page of which it is not known how it looked before.
    Perhaps,
    Form,
}

/// The page, once the action's effects have settled.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PageAfter {
    /// Whether it is another document than the one that got the input.
    pub is_new: bool,
    /// Whether it has the path that the page had before.
    pub has_same_path: bool,
    pub notices: Vec<PageNotice>,
    pub form: FormState,
    pub sign_in: SignIn,
    pub has_new_dialog: bool,
    /// Whether its content has a form that posts and has no field to fill in, as one that only asks to confirm.
    pub has_bare_form: bool,
    /// Whether its new text shows something that was entered.
    pub shows_values: bool,
    /// Whether its new text has words of thanks, or of trouble, in a language that we know.
    pub sounds_calm: bool,
    pub sounds_troubled: bool,
    /// A flow's expectation may be made of these two. They have no part in the outcome.
    #[serde(skip_serializing)]
    pub headline: String,
    #[serde(skip_serializing)]
    pub address: String,
}

/// What the caller knows that the action was meant to do.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Expectation {
    #[default]
    None,
    /// It was to submit. A read that holds the entered values, such as a form by GET, is then the submission.
    Submission,
    /// The user has marked it as the step that submits. Any read of the page's own site may then be the submission.
    Commit,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Evidence {
    pub expectation: Expectation,
    /// Whether the input looked like a submission.
    pub is_submission: bool,
    /// Whether the form that it submitted held a text that the agent had entered.
    pub has_values: bool,
    pub exchanges: Vec<Exchange>,
    /// Whether there were too many writes to keep them all.
    pub is_cut: bool,
    /// What the browser's own validation said, if it held a form back.
    pub validation: Option<String>,
    /// Nothing is seen of a new tab's first request.
    pub opened_tab: bool,
    /// Whether an alert or a confirm of the browser's is open.
    pub has_dialog: bool,
    /// `None` if the page was not read.
    pub page: Option<PageAfter>,
}

impl SiteResponse {
    /// Whether the server's own answer was a redirect to some page that is no sign-in. It may then have taken the write, and
    /// the session may have ended only afterwards.
    pub fn led_elsewhere_first(&self) -> bool {
        let first = self.first_stop.as_ref().or(self.redirect.as_ref().map(|(_, target)| target));
        first.is_some_and(|address| !is_sign_in_address(address) && !names_way_back(address))
    }
}

impl Exchange {
    pub fn class(&self) -> Class {
        let (class, SiteRequest { timing, is_to_other_site, .. }) = (classify(&self.request).class, &self.request);
        let has_created = matches!(self.delivery, Delivery::Answered(SiteResponse { status: 201, .. }));
        let may_be_misnamed = class == Class::Read || class == Class::Telemetry && !is_to_other_site;
        if has_created && may_be_misnamed && *timing == Timing::AfterInput { Class::Write } else { class }
    }
}

impl PageAfter {
    pub(super) fn notices_of(&self, tone: FeedbackKind) -> impl Iterator<Item = &PageNotice> {
        self.notices.iter().filter(move |notice| notice.tone == tone)
    }

    pub(super) fn shows(&self, tone: FeedbackKind) -> bool {
        self.notices.iter().any(|notice| notice.tone == tone)
    }

    /// Its errors in one text, those of fields first, or else its warning.
    pub(super) fn complaint(&self) -> Option<String> {
        let (of_fields, others): (Vec<_>, Vec<_>) =
            self.notices_of(FeedbackKind::Error).partition(|notice| notice.is_at_field);
        let texts = of_fields.iter().chain(&others).map(|notice| notice.text.as_str()).filter(|text| !text.is_empty());
        let mut texts: Vec<_> = texts.take(3).collect();
        if texts.is_empty() {
            texts.extend(self.notices_of(FeedbackKind::Warning).next().map(|notice| notice.text.as_str()));
        }
        if texts.is_empty() { None } else { Some(texts.join(" ")) }
    }

    /// Adds what another frame shows.
    #[must_use]
    pub fn with(mut self, other: Self) -> Self {
        self.notices.extend(other.notices);
        Self {
            form: self.form.max(other.form),
            sign_in: self.sign_in.max(other.sign_in),
            has_new_dialog: self.has_new_dialog || other.has_new_dialog,
            shows_values: self.shows_values || other.shows_values,
            sounds_calm: self.sounds_calm || other.sounds_calm,
            sounds_troubled: self.sounds_troubled || other.sounds_troubled,
            ..self
        }
    }
}
