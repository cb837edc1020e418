//! Keeping what an agent has done, as a flow that could do it again.

use std::collections::{HashMap, VecDeque};
use std::hash::{BuildHasher, RandomState};

use pillion_model::{Code, Mask, Result, Risk, replace_in_address};
use pillion_page::{StableTarget, Trace};
use serde_json::{Map, Value};

use crate::flow_file::{FORMAT, FlowStep, MAX_STEPS};
use crate::template;

const MAX_TEXT_BYTES: usize = 20_000;
const SECRET_NOTE: &str = "A secret was typed here. Store it with `pillion secret set`, and give its name.";
const ADDRESS_NOTE: &str =
    "The URL had a credential. Put it in the column that stands in its place, or leave that part out.";

#[derive(Default)]
pub struct Recorder {
    steps: VecDeque<FlowStep>,
    /// How many older steps are no longer kept.
    dropped: usize,
    credentials: Columns,
    /// That of the last step.
    tab: String,
}

/// Gives each credential in an address a column of its own. It keeps their hashes only.
#[derive(Default)]
struct Columns {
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
    /// The arguments that are refs, each with a target that outlasts the page.
    pub refs: Vec<(&'static str, StableTarget)>,
}

impl Take {
    fn into_step(self, trace: &Trace, mask: &Mask, credentials: &mut Columns) -> FlowStep {
        let (Self { tool, mut args, refs }, mut notes) = (self, Vec::new());
        for (name, stable_target) in refs {
            let rough = stable_target.rough.clone();
            let exact = stable_target.exact().map(|target| target.to_string());
            if exact.is_none() {
                notes.push("Nothing lasting tells this element from others. Check its target.");
            }
            args.insert(name.into(), exact.unwrap_or(rough).into());
        }
        notes.extend(args.contains_key("x").then_some("A batch cannot click a point. Give a target instead."));
        let text = args.get("text").and_then(Value::as_str).filter(|text| tool == "browser_type" && !text.is_empty());
        if text.is_some_and(|text| !trace.passwords.is_empty() || mask.apply(text) != text) {
            args.retain(|name, _| name == "target" || name == "submit");
            args.insert("secret".into(), "password".into());
            notes.push(SECRET_NOTE);
        }
        let is_secret = |text: &str| trace.passwords.iter().any(|typed| typed == text) || mask.apply(text) != text;
        if tool == "form_fill" && args.get_mut("values").is_some_and(|values| hide(values, &is_secret)) {
            notes.push(SECRET_NOTE);
        }
        args.values_mut().for_each(escape);
        if let Some(Value::String(url)) = args.get_mut("url") {
            let with_columns = replace_in_address(url, |credential| credentials.placeholder(credential));
            if with_columns != *url {
                *url = with_columns;
                notes.push(ADDRESS_NOTE);
            }
        }
        if let Some(Value::String(text)) = args.get_mut("text")
            && text.len() > MAX_TEXT_BYTES
        {
            *text = "{{text}}".into();
            notes.push("This text was too long to keep. Put it in a column.");
        }
        let note = Some(notes.join(" ")).filter(|note| !note.is_empty());
        let commit = trace.submitted
            || trace.risk.is_some_and(|risk| risk >= Risk::Submit && !matches!(risk, Risk::Upload | Risk::Copy));
        FlowStep { tool: tool.into(), args, commit, note, ..FlowStep::default() }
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
        *value = serde_json::json!({ "secret": "password" });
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

impl FlowStep {
    fn opened_url(&self) -> Option<&str> {
        if self.tool == "browser_navigate" { self.args.get("url")?.as_str() } else { None }
    }
}

impl Recorder {
    pub fn add(&mut self, tab: &str, take: Take, trace: &Trace, mask: &Mask) {
        let step = take.into_step(trace, mask, &mut self.credentials);
        if std::mem::replace(&mut self.tab, tab.into()) != tab && step.opened_url().is_none() && !self.steps.is_empty()
        {
            let args = Map::from_iter([("action".into(), "select".into())]);
            self.steps.push_back(FlowStep { tool: "browser_tabs".into(), args, ..FlowStep::default() });
        }
        self.steps.push_back(step);
        self.dropped += self.steps.drain(..self.steps.len().saturating_sub(MAX_STEPS)).count();
    }

    /// All steps, or those from the last navigation to a URL that contains `from`.
    pub fn export(&self, from: Option<&str>, max_chars: usize) -> Result<String> {
        let opens = |step: &FlowStep| {
            step.opened_url().zip(from).is_some_and(|(url, from)| url.to_lowercase().contains(&from.to_lowercase()))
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
        let lines: Vec<_> = self.steps.range(start..).map(pillion_wire::json::text).collect();
        let is_cut = from.is_none() && self.dropped > 0;
        let note = if is_cut { format!("\"note\": \"{left_out}\", ") } else { String::new() };
        let flow = format!("{{\"version\": {FORMAT}, {note}\"steps\": [\n  {}\n]}}", lines.join(",\n  "));
        if flow.chars().count() > max_chars {
            return Err(Code::TooLarge.because(
                "The flow is longer than max_reply_chars. As query, give a part of the URL at which the task starts.",
            ));
        }
        Ok(flow)
    }
}
