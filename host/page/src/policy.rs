//! What an action needs of the policy.

use async_trait::async_trait;
use pillion_model::{Error, Outgoing, Result, Risk, Summary};
use pillion_wire::{Block, Origin, Rules, Subject};

use crate::Point;

/// One step of an action, as the person would be asked about it.
#[derive(Debug, Clone, Default)]
pub struct PlannedAction {
    pub risk: Risk,
    /// What will happen, such as `Click button "Pay"`. It has no value in it, so that it can be logged.
    pub act: String,
    /// Of the frame in which it will.
    pub url: String,
    /// With which values, a line each.
    pub details: Vec<String>,
    /// Two planned actions are the same only if their fingerprints are.
    pub fingerprint: u64,
    pub subject: Subject,
    /// In the top frame's viewport.
    pub near: Option<Point>,
    /// The texts that it enters, secrets aside.
    pub texts: Vec<String>,
    pub press: Press,
    /// The name and the value of each field on show that it may submit.
    pub fields: Vec<(String, String)>,
    /// The row or the card that its control belongs to.
    pub object: Option<String>,
    /// Whether it is on a control in a dialog or a banner.
    pub floats: bool,
    /// Where its link, its form or its visit leads.
    pub destination: Option<String>,
    /// Whether it is on the yes to a question with no fields.
    pub says_yes: bool,
    /// Whether it answers a question with which the page has met the last action.
    pub confirms: bool,
    /// Whether that question was the server's answer to a write.
    pub confirms_write: bool,
}

/// How much a press looks like a submission by its place in the page, whatever its words. From the least to the most.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Press {
    /// No press, or one on a link, a tab or the like.
    #[default]
    None,
    Button,
    /// A button beside fields that hold what the agent has entered.
    WithValues,
    /// The button of a form that declares a POST.
    Posts,
}

pub struct Secret {
    pub value: String,
    /// Whether it may go only into a password field.
    pub is_password: bool,
}

#[async_trait]
pub trait Policy: Send + Sync {
    fn rules(&self) -> &Rules;

    /// Explains a block to the agent, and tells the person what they could allow.
    fn refuse(&self, block: &Block) -> Error;

    fn asks(&self, risk: Risk) -> bool;

    /// Notes a planned action that needs no approval.
    fn pass(&self, planned: &PlannedAction);

    /// Whether a grant covers the planned action, or the yes to the action that it confirms. A grant's use is counted.
    fn is_allowed(&self, planned: &PlannedAction) -> bool;

    /// Input for this planned action is about to go to the page. What it writes may go as far as the planned action was allowed.
    fn note_input(&self, planned: &PlannedAction, begins_action: bool);

    /// Returns once no write of the tab waits for the person, or fails when the call can wait no longer.
    async fn await_held_writes(&self) -> Result<()>;

    /// Why a held write was dropped, if the agent has not heard of that.
    fn take_refusal(&self) -> Option<Error>;

    /// Returns once the person has approved.
    async fn approve(&self, planned: &PlannedAction) -> Result<()>;

    /// Notes that the planned action which was asked about is no longer the one at hand.
    fn void(&self);

    /// Notes what came of the present action's writes.
    fn note_outcome(&self, summary: Summary);

    /// Notes what came of a write after the reply to its action.
    fn note_late_outcome(&self, summary: Summary);

    /// The agent has been shown this text, of the page at `url`.
    fn saw(&self, url: &str, text: &str);

    /// The other site on which some of `outgoing` was read.
    fn source(&self, outgoing: &Outgoing) -> Option<String>;

    /// Some other site whose text a paste into the page at `url` could hold. Pasting is refused if it could be a secret.
    fn source_of_paste(&self, url: &str) -> Result<Option<String>>;

    fn sent(&self, outgoing: &Outgoing);

    /// A secret, if it belongs to `origin`. From now on it is masked.
    async fn secret(&self, name: &str, origin: &Origin) -> Result<Secret>;

    /// Refuses a script on a site that has been given a secret. One that `changes` the page keeps secrets from its site.
    fn admit_script(&self, url: &str, changes: bool) -> Result<()>;
}
