//! What kind of write a request is, by its method, its path and its operation.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use url::Url;

use super::graphql::name_of_call;
use super::payload::text_of;
use super::request::{Parsed, Sender, SiteRequest, is_id};
use crate::phrases::Words;

const PAYING: &str = "pay|buy|purchase|charge|donate|withdraw|refund|payout|place order|create order|submit order|confirm order
    create payment|make payment|confirm payment|capture payment|send money|transfer money|transfer funds|complete checkout";
/// To create one of these pays.
const PAYMENTS: &str = "payment|payments|payment intents|charges|order|orders|checkout|purchases|transfer|transfers|payouts|refunds|donations";
const DELETING: &str = "delete|del|destroy|remove|trash|purge|erase|expunge|wipe|revoke|uninstall";
/// As a thing's new state or place, or as a flag that is set.
const DELETED: &str = "delete|deleted|is deleted|destroy|trash|trashed|bin";
const PLACE_KEYS: &str = "status|state|folder|mbox|mailbox|destination|label ids|intent|do";
const SENDING: &str =
    "send|sendmail|reply|replyto|forward|invite|share|publish|tweet|post message|create message|post comment
    add comment|create comment|new message|comments post";
/// To create one of these sends it to someone.
const MESSAGES: &str =
    "message|messages|mail|mails|emails|comment|comments|replies|invitations|invites|tweets|statuses|chat|outbox|sms";
const DRAFTS: &str = "draft|drafts|autosave|autosaves|auto save";

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum WriteKind {
    Change,
    Submit,
    Upload,
    Send,
    Delete,
    Pay,
}

impl WriteKind {
    pub const ALL: [Self; 6] = [Self::Change, Self::Submit, Self::Upload, Self::Send, Self::Delete, Self::Pay];

    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    /// Whether it may not be undone.
    pub fn is_grave(self) -> bool {
        self >= Self::Send
    }
}

/// The names of what it asks for: its operations, the calls of its mutations, and the last two parts of its path.
fn names(request: &Parsed) -> Vec<Words> {
    let count = if request.facts.sender == Sender::Socket { 0 } else { 2 };
    let parts = request.segments().rev().take(count).take_while(|part| !is_id(part));
    let calls = request.mutations().map(name_of_call);
    request.operations().into_iter().chain(calls).chain(parts).map(Words::of_code).collect()
}

/// The word before a last id, as in `POST /users/delete/7`. With another method it is a thing, as in `PUT /trash/7`.
fn verb_before_id(request: &Parsed) -> Option<Words> {
    let mut parts = request.segments().rev();
    let is_verb = parts.next().is_some_and(is_id) && matches!(request.method().as_str(), "POST" | "GET");
    if is_verb { parts.next().map(Words::of_code) } else { None }
}

fn is_set(value: &Value) -> bool {
    value == true || text_of(value).is_some_and(|text| !matches!(text.as_str(), "" | "0" | "false"))
}

fn fields<'a>(request: &'a Parsed) -> impl Iterator<Item = (Words, &'a Value)> {
    let all = request.query.members(1).into_iter().chain(request.body.members(2));
    all.map(|(key, value)| (Words::of_code(key), value))
}

fn marks_as_deleted(request: &Parsed) -> bool {
    let is_bin =
        |value: &Value| value.as_str().is_some_and(|text| text.len() < 30 && Words::of_code(text).ends_with(DELETED));
    fields(request)
        .any(|(key, value)| key.ends_with(DELETED) && is_set(value) || key.ends_with(PLACE_KEYS) && is_bin(value))
}

fn is_draft(request: &Parsed) -> bool {
    let is_named = request.segments().map(Words::of_code).chain(names(request)).any(|name| name.has(DRAFTS));
    let is_sent = || names(request).first().is_some_and(|name| name.has(SENDING));
    is_named && !is_sent() || fields(request).any(|(key, value)| key.is(DRAFTS) && is_set(value))
}

impl SiteRequest {
    /// Whether it says that it saves a draft.
    pub fn is_draft(&self) -> bool {
        is_draft(&self.parse())
    }
}

/// Some sites act on a mere visit. Their address then names the action, and the thing by its number.
pub fn kind_of_visit(url: &str) -> Option<WriteKind> {
    let url = Url::parse(url).ok()?;
    let segments = || url.path_segments().into_iter().flatten();
    let stems = segments().map(|segment| segment.split('.').next().unwrap_or_default());
    let orders = url.query_pairs().filter(|(name, _)| ["action", "do", "op", "cmd", "_method"].contains(&&**name));
    let parts: Vec<_> = stems.map(Words::of).chain(orders.map(|(_, value)| Words::of(&value))).collect();
    let names = |verbs: &str| parts.iter().any(|part| part.is(verbs));
    let numbered = segments().any(|part| part.starts_with(|c: char| c.is_ascii_digit()));
    match numbered || url.query().is_some() {
        true if names("pay|buy|purchase|transfer") => Some(WriteKind::Pay),
        true if names("delete|destroy|remove|trash") => Some(WriteKind::Delete),
        _ => None,
    }
}

pub fn kind_of(request: &SiteRequest) -> WriteKind {
    let parsed = request.parse();
    let (names, method) = (names(&parsed), parsed.method());
    let verb = verb_before_id(&parsed);
    let says = |phrases| names.iter().chain(&verb).any(|name| name.has(phrases));
    // In `/messages/7/star` and `/orders/filter`, the thing is not what is made.
    let creates = |things| matches!(method.as_str(), "POST" | "") && names.first().is_some_and(|name| name.is(things));
    let body = request.body.as_deref().unwrap_or_default();
    let has_file = || body.split("; filename=\"").skip(1).any(|rest| !rest.starts_with('"'));
    if method != "DELETE" && (says(PAYING) || creates(PAYMENTS)) {
        WriteKind::Pay
    } else if method == "DELETE" || says(DELETING) || marks_as_deleted(&parsed) {
        WriteKind::Delete
    } else if (says(SENDING) || creates(MESSAGES)) && !is_draft(&parsed) {
        WriteKind::Send
    } else if says("upload|uploads") || has_file() || request.is_large {
        WriteKind::Upload
    } else if request.sender == Sender::Navigation || request.follows_submission {
        WriteKind::Submit
    } else {
        WriteKind::Change
    }
}
