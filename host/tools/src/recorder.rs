//! Keeping what an agent has done, so that a flow can do it again.

use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};
use std::hash::{BuildHasher, RandomState};

use pillion_flow::{Appeared, FORMAT, FieldNames, FlowFile, FlowStep, MAX_STEPS, PASSWORD, ShownStep, Wrote, template};
use pillion_model::{
    Code, ElementTraits, Mask, Outcome, Reason, Result, Risk, Target, hide_in_address, replace_in_address,
};
use pillion_page::{Receipt, RememberedElement, Trace};
use serde_json::{Map, Value, json};

const MAX_TEXT_BYTES: usize = 20_000;
const SECRET_NOTE: &str = "A secret was typed here. Store it with `pillion secret set`, and give its name.";
const ADDRESS_NOTE: &str =
    "The URL had a credential. Put it in the column that stands in its place, or leave that part out.";
pub(crate) const NO_WAY_NOTE: &str = "Nothing lasting tells this element from others. Check its target.";

#[derive(Default)]
pub struct Recorder {
    steps: VecDeque<Recorded>,
    /// How many older steps are no longer kept.
    dropped: usize,
    credentials: Columns,
    /// A press that was answered with a form for a password. It counts if it has sent the name for that.
    before_password: Option<Recorded>,
}

struct Recorded {
    tab: String,
    shown: ShownStep,
    /// The button that `form_fill` pressed.
    pressed: Option<ElementTraits>,
}

/// Gives each credential in an address a column of its own. It keeps their hashes only.
#[derive(Default)]
pub(crate) struct Columns {
    hasher: RandomState,
    numbers: HashMap<u64, usize>,
}

impl Columns {
    fn placeholder(&mut self, credential: &str) -> String {
        let next = self.numbers.len() + 1;
        let number = self.numbers.entry(self.hasher.hash_one(credential)).or_insert(next);
        format!("{{{{credential_{number}}}}}")
    }
}

/// An action that is under way.
pub struct Take {
    pub tool: &'static str,
    pub args: Map<String, Value>,
    /// By the names of their arguments.
    pub elements: Vec<(&'static str, RememberedElement)>,
    pub page: String,
}

pub(crate) fn add_note(step: &mut FlowStep, note: &str) {
    step.note = Some(step.note.take().map_or(note.into(), |notes| format!("{notes} {note}")));
}

/// Puts a secret's name in the place of a step's text. `password` is that text, if it may be stored.
pub(crate) fn hide_typed(shown: &mut ShownStep, password: Option<String>) {
    shown.step.args.retain(|name, _| name == "target" || name == "submit");
    shown.step.args.insert("secret".into(), PASSWORD.into());
    (shown.was_typed_in, shown.needs_secret, shown.password) = (true, true, password);
    add_note(&mut shown.step, SECRET_NOTE);
}

/// Keeps credentials out of a step, and its braces from meaning columns.
pub(crate) fn make_fit_to_keep(shown: &mut ShownStep, credentials: &mut Columns) {
    let ShownStep { step, element, appeared, id, .. } = shown;
    *id = uuid::Uuid::new_v4().to_string();
    step.args.values_mut().for_each(escape);
    for ways in [&mut element.ways, &mut element.row_ways] {
        *ways = ways.iter().filter(|way| Target::parse(way).is_ok()).map(|way| template::escape(way)).collect();
    }
    element.link =
        element.link.take().filter(|link| hide_in_address(link) == *link).map(|link| template::escape(&link));
    for address in [&mut element.page, &mut appeared.address] {
        *address = replace_in_address(&template::escape(address), |_| String::new());
    }
    if let Some(Value::String(url)) = step.args.get_mut("url") {
        let with_columns = replace_in_address(url, |credential| credentials.placeholder(credential));
        if with_columns != *url {
            *url = with_columns;
            add_note(step, ADDRESS_NOTE);
        }
    }
    if let Some(Value::String(text)) = step.args.get_mut("text")
        && text.len() > MAX_TEXT_BYTES
    {
        *text = "{{text}}".into();
        add_note(step, "This text was too long to keep. Put it in a column.");
    }
}

/// Whether a step with this risk looks like a submission.
pub(crate) fn submits(risk: Risk) -> bool {
    risk >= Risk::Submit && !matches!(risk, Risk::Upload | Risk::Copy)
}

fn note_receipts<'a>(shown: &mut ShownStep, receipts: impl Iterator<Item = &'a Receipt>) {
    for receipt in receipts {
        let Some(request) = &receipt.request else { continue };
        shown.deletes |= request.starts_with("DELETE ");
        shown.wrote = shown.wrote.max(match receipt.reason.outcome() {
            _ if receipt.is_of_session => Wrote::Session,
            Outcome::Accepted => Wrote::Accepted,
            Outcome::Unknown => Wrote::Unknown,
            Outcome::NotSent | Outcome::Rejected => Wrote::Nothing,
        });
    }
}

fn note_page_after(shown: &mut ShownStep, trace: &Trace, mask: &Mask) {
    if let Some(Appeared { notices, headline, address }) = trace.page_after.as_ref().map(Appeared::from) {
        let notices = notices.into_iter().filter(|notice| mask.apply(notice) == *notice).collect();
        let address = replace_in_address(&mask.apply(&address), |_| String::new());
        shown.appeared = Appeared { notices, headline: mask.apply(&headline), address };
    }
}

impl Take {
    fn into_shown(self, trace: &Trace, mask: &Mask) -> ShownStep {
        let Self { tool, args, elements, page } = self;
        let commit = trace.submitted || trace.risk.is_some_and(submits);
        let step = FlowStep { tool: tool.into(), args, commit, ..FlowStep::default() };
        let mut shown = ShownStep { step, deletes: trace.risk == Some(Risk::Delete), ..ShownStep::default() };
        for (name, element) in elements {
            let traits = element.traits(mask).unwrap_or_default();
            if let Some(rough) = element.rough {
                let way = traits.ways.first().or(traits.row_ways.first()).cloned();
                if way.is_none() {
                    add_note(&mut shown.step, NO_WAY_NOTE);
                }
                shown.step.args.insert(name.into(), way.unwrap_or(rough).into());
            }
            if name == "target" {
                shown.element = traits;
            }
        }
        if shown.element.page.is_empty() && shown.step.opened_url().is_none() {
            shown.element.page = mask.apply(&page);
        }
        if shown.step.args.contains_key("x") {
            add_note(&mut shown.step, "A batch cannot click a point. Give a target instead.");
        }
        // The agent cannot know a text that is masked, so that one is not stored for it.
        let password = match &trace.passwords[..] {
            [only] if mask.apply(only) == *only => Some(only.clone()),
            _ => None,
        };
        let text = shown.step.text("text").filter(|text| tool == "browser_type" && !text.is_empty());
        let is_secret = |text: &str| trace.passwords.iter().any(|typed| typed == text) || mask.apply(text) != text;
        if text.is_some_and(|text| !trace.passwords.is_empty() || is_secret(text)) {
            let password = password.filter(|_| shown.element.is_password);
            hide_typed(&mut shown, password);
        } else if tool == "form_fill" && shown.step.args.get_mut("values").is_some_and(|it| hide(it, &is_secret)) {
            (shown.was_typed_in, shown.needs_secret, shown.password) = (true, true, password);
            add_note(&mut shown.step, SECRET_NOTE);
        }
        shown
    }
}

/// Puts a secret's name in the place of each value that is a secret. Returns whether there was one.
fn hide(value: &mut Value, is_secret: &impl Fn(&str) -> bool) -> bool {
    let holds = |value: &Value| is_secret(&value.as_str().map_or_else(|| value.to_string(), Into::into));
    let found = match &mut *value {
        Value::Object(members) => return members.values_mut().fold(false, |any, member| hide(member, is_secret) | any),
        Value::Array(items) => items.iter().any(holds),
        value => holds(value),
    };
    if found {
        *value = json!({ "secret": PASSWORD });
    }
    found
}

fn escape(value: &mut Value) {
    match value {
        Value::String(text) => *text = template::escape(text),
        Value::Array(items) => items.iter_mut().for_each(escape),
        Value::Object(members) => members.values_mut().for_each(escape),
        _ => {}
    }
}

impl Recorded {
    /// In a saved flow, the press of a form's button is a step of its own, and a click on a checkbox sets it.
    fn as_saved(&self) -> Vec<ShownStep> {
        let mut shown = self.shown.clone();
        if let Some(was_checked) =
            shown.element.checked.filter(|_| shown.step.is("click") && shown.step.args.len() == 1)
        {
            shown.step.tool = "browser_check".into();
            shown.step.args.insert("checked".into(), (!was_checked).into());
        }
        let Some((button, way)) = self.pressed.as_ref().and_then(|button| Some((button, button.ways.first()?))) else {
            return vec![shown];
        };
        let step = FlowStep { commit: shown.step.commit, ..FlowStep::new("browser_click", json!({ "target": way })) };
        let (wrote, appeared) = (std::mem::take(&mut shown.wrote), std::mem::take(&mut shown.appeared));
        let mut press = ShownStep {
            step,
            element: button.clone(),
            wrote,
            appeared,
            deletes: shown.deletes,
            ..ShownStep::default()
        };
        make_fit_to_keep(&mut press, &mut Columns::default());
        press.id.clone_from(&shown.id);
        (shown.step.commit, shown.element.page) = (false, press.element.page.clone());
        shown.step.args.remove("allow_submit");
        if shown.step.args.keys().all(|name| name == "form") { vec![press] } else { vec![shown, press] }
    }
}

/// The steps in their order, with one that switches wherever the tab changes.
fn with_switches<'a>(
    recorded: impl Iterator<Item = &'a Recorded>,
    steps_of: fn(&Recorded) -> Vec<ShownStep>,
) -> Vec<ShownStep> {
    let (mut steps, mut tab) = (Vec::new(), None);
    for step in recorded {
        if tab.replace(&step.tab).is_some_and(|last| *last != step.tab) && step.shown.step.opened_url().is_none() {
            steps.push(ShownStep {
                step: FlowStep::new("browser_tabs", json!({ "action": "select" })),
                ..ShownStep::default()
            });
        }
        steps.extend(steps_of(step));
    }
    steps
}

impl Recorder {
    /// `fields` are those that a `form_fill` has filled.
    pub fn add(&mut self, tab: &str, take: Take, fields: BTreeMap<String, FieldNames>, trace: &Trace, mask: &Mask) {
        let mut shown = ShownStep { fields, ..take.into_shown(trace, mask) };
        let is_own = |receipt: &&Receipt| trace.permitted && receipt.is_of_last_action;
        note_receipts(&mut shown, trace.receipts.iter().filter(is_own));
        if let Some(last) = self.steps.iter_mut().rfind(|it| it.tab == tab && !it.shown.step.is("wait")) {
            note_receipts(&mut last.shown, trace.receipts.iter().filter(|receipt| !is_own(receipt)));
            if !trace.permitted {
                note_page_after(&mut last.shown, trace, mask);
            }
        }
        if shown.wrote != Wrote::Nothing {
            note_page_after(&mut shown, trace, mask);
        }
        make_fit_to_keep(&mut shown, &mut self.credentials);
        let pressed = trace.pressed.as_ref().and_then(|button| button.traits(mask));
        let recorded = Recorded { tab: tab.into(), shown, pressed };
        let earlier =
            self.before_password.take().filter(|_| recorded.shown.element.is_password || recorded.shown.was_typed_in);
        if trace.was_rejected() {
            let on_page = self.steps.iter().rev().take_while(|it| it.shown.element.page == recorded.shown.element.page);
            let sends_name =
                trace.receipts.last().is_some_and(|it| it.reason == Reason::SignedOut) && on_page.count() <= 1;
            self.before_password = sends_name.then_some(recorded);
            return;
        }
        self.steps.extend(earlier.into_iter().chain([recorded]));
        self.dropped += self.steps.drain(..self.steps.len().saturating_sub(MAX_STEPS)).count();
    }

    /// All steps, for a flow that is to be saved. What was done in a tab that the agent opened itself stands together.
    pub fn shown(&self) -> Vec<ShownStep> {
        let mut seen = HashSet::new();
        let mut firsts = self.steps.iter().filter(|step| seen.insert(&step.tab)).skip(1);
        let mut steps: Vec<_> = self.steps.iter().collect();
        if firsts.all(|first| first.shown.step.opened_url().is_some()) {
            let last_places: HashMap<_, _> = self.steps.iter().enumerate().map(|(at, step)| (&step.tab, at)).collect();
            steps.sort_by_key(|step| last_places[&step.tab]);
        }
        with_switches(steps.into_iter(), Recorded::as_saved)
    }

    /// All steps, or those from the last navigation to a URL that contains `from`.
    pub fn export(&self, from: Option<&str>, max_bytes: usize) -> Result<String> {
        let opens = |it: &Recorded| {
            let url = it.shown.step.opened_url();
            url.zip(from).is_some_and(|(url, from)| url.to_lowercase().contains(&from.to_lowercase()))
        };
        let start =
            if from.is_some() { self.steps.iter().rposition(opens) } else { (!self.steps.is_empty()).then_some(0) };
        let left_out =
            format!("Only the last {MAX_STEPS} actions are kept, and the {} before them are missing.", self.dropped);
        if start.is_none() && self.dropped > 0 {
            return Err(Code::TooLarge
                .because(format!("{left_out} None that is kept opens a URL that contains this query."))
                .hint("Do the task again, in fewer steps."));
        }
        let why = match from {
            Some(_) => "You have navigated to no URL that contains this query. Leave it out, for all steps.",
            None => "You have done nothing yet. Do the task once, from browser_navigate on, and then ask for its flow.",
        };
        let start = start.ok_or_else(|| Code::InvalidArgument.because(why))?;
        let steps = with_switches(self.steps.range(start..), |it| vec![it.shown.clone()]);
        let (note, steps) =
            ((from.is_none() && self.dropped > 0).then_some(left_out), steps.into_iter().map(|it| it.step).collect());
        let flow = FlowFile { version: FORMAT, note, steps, ..FlowFile::default() }.to_text();
        if flow.len() > max_bytes {
            return Err(Code::TooLarge.because(
                "The flow is longer than max_reply_chars. As query, give a part of the URL at which the task starts.",
            ));
        }
        Ok(flow)
    }
}
