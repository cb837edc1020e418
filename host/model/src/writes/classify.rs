//! Telling a write from the rest of what a page sends.
//!
//! Addresses and operations are nearly always in English, whatever the page's language. But many a verb is also a thing that
//! can be created: a `list`, a `query`, a `poll`. Such a word counts only if the input did not look like a submission.

use pillion_wire::{could_write, is_forgery_token};
use serde_json::Value;

use super::addresses::subdomain_of;
use super::kind::kind_of_visit;
use super::request::{Parsed, Precedent, Sender, SiteRequest, Timing};
use crate::phrases::Words;
use crate::{essence, is_listed, site_of};

const WRITE_VERBS: &str =
    "create|add|new|save|saved|store|update|edit|set|delete|remove|destroy|trash|untrash|mark|toggle
    submit|send|insert|upsert|move|rename|upload|apply|clear|reset|import|replace|approve|unapprove|activate|deactivate
    pay|confirm|publish|archive|close|cancel|vote|follow|unfollow|like|spam|join|share|invite|assign|and|or
    duplicate|clone|copy|restore|merge|reopen|enable|disable";
/// As the first or the last word of an operation, these only read.
const READ_VERBS: &str = "get|list|search|query|find|fetch|load|lookup|count|describe|suggest|autocomplete|preview";
/// The same for the last word of a path.
const READ_ENDINGS: &str = "search|lookup|autocomplete|typeahead|preview|markup|markdown|lint|get|fetch";
/// These read, or else submit, by what the input was.
const LIKELY_READS: &str = "suggest|suggestions|query|queries|validate|validation|list|filter|count|find|load|render
    complete|completions|availability|exists|inspect|info|browse|paginate";
const CHECKS: &str = "validate|validation|check|precheck|exists|availability|available|preview|search|lookup";
const SEARCH_KEYS: &str = "q|search|searchterm|term|keyword|keywords|searchtext";
const PAGING_KEYS: &str = "page|offset|limit|cursor|perpage|pagesize|skip|take|draw|start|length|first";
const VIEW_KEYS: &str = "query|sort|sortby|order|orderby|direction|filter|filters|columns|fields";

const TRACKER_SITES: &str = "google-analytics.com|googletagmanager.com|doubleclick.net|googlesyndication.com
    googleadservices.com|sentry.io|segment.io|segment.com|mixpanel.com|amplitude.com|posthog.com|hotjar.com|hotjar.io
    fullstory.com|clarity.ms|heapanalytics.com|nr-data.net|browser-intake-datadoghq.com|bugsnag.com|rollbar.com
    logrocket.io|plausible.io|cloudflareinsights.com|omtrdc.net|demdex.net|criteo.com|scorecardresearch.com
    optimizely.com|launchdarkly.com|pendo.io";
/// Anywhere in an address, these mean telemetry.
const TELEMETRY_WORDS: &str = "telemetry|analytics|rum|beacon|matomo|piwik|sentry|pageview|vitals|csp report|gen 204";
/// These do so only in another site's address, or at the end of a path that names no particular thing.
const LIKELY_TELEMETRY: &str = "collect|track|tracker|tracking|log|logging|stats|metrics|pixel|ping|insights|ads";
const PAGE_EVENTS: &str = "click|clicked|view|viewed|pageview|impression|scroll|focus|blur|submit|load";

const HEARTBEATS: &str = "heartbeat|keepalive|keep alive|ping|pong|presence|typing|refresh token|token refresh";
/// What an application notes by itself as something is opened.
const OPENINGS: &str = "view|views|viewed|visit|visits|recent|recently viewed|last opened|checkpoint|checkpoints";
/// What a socket's client sends to keep up its connection, and to choose what it hears.
const SOCKET_UPKEEP: &str = "subscribe|unsubscribe|sub|unsub|ack|hello|connect|connection init|auth|phx join|phx leave
    cursor|awareness|resize|set size";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Class {
    Write,
    Read,
    Telemetry,
    /// What the page sends by itself, such as a heartbeat or its layout.
    Background,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Classification {
    pub class: Class,
    /// The name of the rule that decided.
    pub rule: &'static str,
}

type ClassRule = (&'static str, Class, fn(&Parsed) -> bool);

/// The first rule that holds decides.
const RULES: [ClassRule; 23] = [
    ("link that acts", Class::Write, is_link_that_acts),
    ("safe method", Class::Read, |it| it.facts.sender != Sender::Socket && !could_write(&it.method())),
    ("tracker", Class::Telemetry, goes_to_tracker),
    ("repeats itself", Class::Background, repeats_itself),
    ("answers the server", Class::Background, |it| it.facts.timing == Timing::AfterServer && it.operation().is_none()),
    ("heartbeat", Class::Background, |it| is_heartbeat(it) && !has_mutation(it)),
    ("saved layout", Class::Background, saves_layout),
    ("notes an opening", Class::Background, notes_opening),
    ("GraphQL query", Class::Read, has_only_queries),
    ("no input before it", Class::Background, |it| is_unprompted(it) && it.facts.timing == Timing::BeforeInput),
    ("long after the input", Class::Background, |it| is_unprompted(it) && it.facts.timing == Timing::LongAfterInput),
    ("polling", Class::Background, |it| is_unprompted(it) && it.facts.precedent == Precedent::Polling),
    ("GraphQL mutation", Class::Write, has_mutation),
    ("method that writes", Class::Write, has_writing_method),
    ("verb that writes", Class::Write, has_writing_verb),
    ("verb that reads", Class::Read, is_named_as_read),
    ("search or page", Class::Read, has_only_view_fields),
    ("asks for a status", Class::Read, asks_for_status),
    ("calls for a status", Class::Read, calls_for_status),
    ("redirection", Class::Read, has_only_destination),
    ("beacon", Class::Telemetry, |it| it.facts.sender == Sender::Beacon && !it.facts.holds_values),
    ("telemetry", Class::Telemetry, is_named_as_telemetry),
    ("habit towards another site", Class::Telemetry, is_habit_towards_other_site),
];

pub fn classify(request: &SiteRequest) -> Classification {
    let parsed = request.parse();
    match RULES.iter().find(|(.., holds)| holds(&parsed)) {
        Some(&(rule, class, _)) => Classification { class, rule },
        None => Classification { class: Class::Write, rule: "cannot be told from a write" },
    }
}

impl SiteRequest {
    /// Its class by what it holds alone, as if an input had just caused it and the page had never sent the like.
    pub fn class_if_prompted(&self) -> Class {
        let timing = if self.timing == Timing::AfterServer { self.timing } else { Timing::AfterInput };
        classify(&Self { timing, precedent: self.precedent.min(Precedent::Shape), ..self.clone() }).class
    }

    /// Whether its method or its name says that it writes, whatever has caused it.
    pub fn says_that_it_writes(&self) -> bool {
        let parsed = self.parse();
        self.class_if_prompted() == Class::Write
            && [has_mutation, has_writing_method, has_writing_verb].iter().any(|says| says(&parsed))
    }
}

pub(super) fn has_writing_method(request: &Parsed) -> bool {
    matches!(request.method().as_str(), "PUT" | "PATCH" | "DELETE")
}

fn has_writing_verb(request: &Parsed) -> bool {
    names(request).any(|name| name.has(WRITE_VERBS))
}

fn is_scripted(request: &Parsed) -> bool {
    request.facts.sender != Sender::Navigation
}

/// A Save may send just what the page has last saved by itself.
fn repeats_itself(request: &Parsed) -> bool {
    let SiteRequest { precedent, follows_submission, holds_values, .. } = *request.facts;
    is_scripted(request) && precedent == Precedent::Identical && !(follows_submission && holds_values)
}

/// Whether a script's POST is named like a question about a form, such as whether its name is free.
pub(super) fn sounds_like_check(request: &SiteRequest) -> bool {
    let parsed = request.parse();
    let is_check = |name: Words| name.has(CHECKS) && !name.has(WRITE_VERBS) && !name.has("check in|check out");
    request.sender == Sender::Script && request.method == "POST" && !parsed.has_id() && names(&parsed).any(is_check)
}

/// Whether nothing in the request itself ties it to the agent's input.
fn is_unprompted(request: &Parsed) -> bool {
    is_scripted(request) && !request.facts.holds_values
}

/// The words of each operation that it names, or else those at the end of its path.
fn names<'a>(request: &'a Parsed) -> impl Iterator<Item = Words> + 'a {
    let operations = request.operations();
    let is_by_path = operations.is_empty() && request.facts.sender != Sender::Socket;
    let names = if is_by_path { vec![request.last_segment()] } else { operations };
    names.into_iter().map(Words::of_code)
}

/// A link that does something by GET names the action, and has a token against forgery. Without one it shows a question.
fn is_link_that_acts(request: &Parsed) -> bool {
    let names_action = || {
        let acts = |name: Words| name.has(WRITE_VERBS) && !name.has("edit|new|add");
        request.operation().map(Words::of_code).is_some_and(acts) || kind_of_visit(&request.facts.url).is_some()
    };
    request.facts.method == "GET"
        && request.facts.timing == Timing::AfterInput
        && request.query.members(1).iter().any(|(key, _)| is_forgery_token(key))
        && names_action()
}

fn goes_to_tracker(request: &Parsed) -> bool {
    let Some(url) = &request.url else { return false };
    if !is_scripted(request) || !request.facts.is_to_other_site {
        return false;
    }
    let is_named = || {
        let says_so = |words: &Words| words.is(TELEMETRY_WORDS) || words.is(LIKELY_TELEMETRY);
        says_so(&subdomain_of(url))
            || !request.facts.holds_values && !request.has_id() && says_so(&Words::of_code(request.last_segment()))
    };
    site_of(url.as_str()).is_some_and(|site| is_listed(TRACKER_SITES, &site))
        || request.facts.method == "POST" && !request.facts.is_authorized && is_named()
}

fn is_named_as_telemetry(request: &Parsed) -> bool {
    let reports_event = || {
        let event = ["event", "event_name", "eventName"].into_iter().find_map(|key| request.body.text(key));
        event.is_some_and(|event| Words::of_code(event).has(PAGE_EVENTS))
    };
    // In `/analytics/reports/7/run`, it is a part of the product.
    let is_sure = |name: Words| name.is(TELEMETRY_WORDS) && !(name.is("analytics") && request.has_id());
    let is_likely = || names(request).any(|name| name.is(LIKELY_TELEMETRY)) || reports_event();
    is_unprompted(request) && (request.segments().map(Words::of_code).any(is_sure) || !request.has_id() && is_likely())
}

fn is_habit_towards_other_site(request: &Parsed) -> bool {
    let SiteRequest { is_to_other_site, is_authorized, precedent, follows_submission, .. } = *request.facts;
    is_unprompted(request) && is_to_other_site && precedent >= Precedent::Shape && !is_authorized && !follows_submission
}

fn is_heartbeat(request: &Parsed) -> bool {
    if request.facts.sender != Sender::Socket {
        let is_form = request.facts.follows_submission && request.facts.holds_values;
        let is_beat = |name: Words| name.is(if is_form { "heartbeat|keepalive|keep alive" } else { HEARTBEATS });
        // An editor gives up its lock as it is left.
        let ends_lock = request.facts.sender == Sender::Beacon && names(request).any(|name| name.ends_with("lock"));
        // A beat may say after its name which record is open, as in `/sessions/ping/page/4`.
        let ends_in_id = request.method() == "POST" && is_unprompted(request) && request.last_segment().is_empty();
        let is_about_record = ends_in_id
            && request.segments().map(Words::of_code).any(is_beat)
            && super::kind_of(request.facts) == super::WriteKind::Change;
        return is_scripted(request) && names(request).any(is_beat) || is_about_record || ends_lock;
    }
    let text = request.facts.body.as_deref().unwrap_or("unknown");
    let is_upkeep = |name: Words| name.is(HEARTBEATS) || name.is(SOCKET_UPKEEP) && !request.facts.holds_values;
    // Engine.IO's own packets are numbers.
    text.len() <= 2 && text.chars().all(|c| c.is_ascii_digit())
        || text == "{}"
        || is_upkeep(Words::of(text))
        || names(request).any(is_upkeep)
}

/// An application that keeps its panels and open files on the server sends them as it starts, and after many a click.
fn saves_layout(request: &Parsed) -> bool {
    let is_of_layout = |name: &str| Words::of_code(name).has("layout|ui state");
    let by_content = || request.body.members(2).iter().any(|(key, _)| *key != "layout" && is_of_layout(key));
    let by_name = || is_of_layout(request.operation().unwrap_or(request.last_segment()));
    is_scripted(request)
        && request.method() != "DELETE"
        && (request.facts.precedent >= Precedent::Shape && by_content()
            || !request.facts.follows_submission && !request.facts.holds_values && by_name())
}

/// With a body, the same address would create a view or a visit.
fn notes_opening(request: &Parsed) -> bool {
    let is_bare = request.facts.body.as_deref() == Some("") && request.operation().is_none();
    is_unprompted(request)
        && is_bare
        && request.method() == "POST"
        && Words::of_code(request.last_segment()).is(OPENINGS)
}

fn has_mutation(request: &Parsed) -> bool {
    request.mutations().next().is_some()
}

/// A batch may hold a call that has only a stored document's id. And a PUT stores a query, and does not run it.
fn has_only_queries(request: &Parsed) -> bool {
    let is_batch = request.body.is_json && request.facts.sender != Sender::Socket;
    let calls = if is_batch { request.body.value.as_array().map_or(1, Vec::len) } else { 1 };
    request.graphql().len() >= calls.max(1) && !has_mutation(request) && !has_writing_method(request)
}

fn is_named_as_read(request: &Parsed) -> bool {
    let is_operation = request.operation().is_some();
    // As a last word, `list` is mostly a thing, unless it is a method of its own. And `read` may mark a message as read.
    let is_listing = |name: &str| {
        let method = name.rsplit_once(['.', '/']).map_or("", |(_, method)| method);
        Words::of_code(method).starts_with("get|search")
            || method == "list"
            || method == "read" && names_fields(request)
    };
    let listings: Vec<_> =
        request.operations().into_iter().filter(|name| is_listing(name)).map(Words::of_code).collect();
    // An id in a socket's address says nothing of its messages.
    let is_about_one = request.has_id() && request.facts.sender != Sender::Socket;
    let reads = |name: Words| {
        let is_named = |verbs| name.starts_with(verbs) || name.without("list").ends_with(verbs);
        let is_sure =
            if is_operation { is_named(READ_VERBS) || listings.contains(&name) } else { name.ends_with(READ_ENDINGS) };
        let is_likely = || name.starts_with(READ_VERBS) || is_named(LIKELY_READS);
        // A form's `action=preview` is as often the step that submits it.
        is_sure && (is_scripted(request) || !request.facts.follows_submission)
            || !request.facts.follows_submission && !is_about_one && is_likely()
    };
    names(request).next().is_some() && names(request).all(reads)
}

/// Whether it has a list of the fields that it wants.
fn names_fields(request: &Parsed) -> bool {
    let is_field = |name: &Value| name.as_str().is_some_and(|name| !name.contains(char::is_numeric));
    let lists = request.body.members(2).into_iter().filter_map(|(_, value)| value.as_array());
    lists.into_iter().any(|names| names.len() > 1 && names.iter().all(is_field))
}

/// The names of its fields, without those that every form of a site has.
fn field_names(request: &Parsed) -> Vec<String> {
    let names = request.body.value.as_object().into_iter().flat_map(|fields| fields.keys());
    let names = names.filter(|name| !crate::credentials::is_credential_name(name) && !name.contains("nonce"));
    names.map(|name| essence(name.split('[').next().unwrap_or_default())).collect()
}

fn has_only_view_fields(request: &Parsed) -> bool {
    let names = field_names(request);
    let count = |keys| names.iter().filter(|name| is_listed(keys, name)).count();
    let (search, paging, view) = (count(SEARCH_KEYS), count(PAGING_KEYS), count(VIEW_KEYS));
    let is_telling = search > 0 || paging > 0 && paging + view > 1 || names == ["page"] || names == ["query"];
    !request.facts.follows_submission && is_telling && search + paging + view == names.len()
}

fn is_status(name: &str) -> bool {
    Words::of_code(name).is("status|health|version")
}

/// With a body or an id, the same address would set one.
fn asks_for_status(request: &Parsed) -> bool {
    let is_bare = matches!(request.facts.body.as_deref(), Some("" | "{}")) && request.query.members(1).is_empty();
    is_scripted(request) && is_bare && is_status(request.last_segment()) && !request.has_id()
}

/// The same as a remote call, whose parameters could set one.
fn calls_for_status(request: &Parsed) -> bool {
    let method = request.operation().and_then(|name| name.rsplit('.').next());
    let sets_nothing = |params: &Value| match params {
        Value::Object(named) => named.keys().all(|name| name.to_lowercase().contains("cache")),
        other => other.as_array().is_some_and(Vec::is_empty),
    };
    is_scripted(request) && method.is_some_and(is_status) && request.body.value.get("params").is_some_and(sets_nothing)
}

fn has_only_destination(request: &Parsed) -> bool {
    field_names(request) == ["redirect"] && Words::of_code(request.last_segment()).has("redirect")
}
