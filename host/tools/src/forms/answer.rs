//! The JSON with which the form tools answer.

use pillion_form::matching::count_fillable;
use pillion_form::{Field, FieldKind, Problem, Profile, Requirement, Shortfall, Standing};
use pillion_model::{brief, shorten};
use pillion_page::Policy;
use pillion_session::CallPolicy;
use serde::Serialize;
use serde_json::{Map, Value, json};

use super::FormView;
use super::progress::{EntryMethod, FieldProgress};
use super::submit::Submission;

const MAX_SCANNED_OPTIONS: usize = 30;
const MAX_ESCALATED_OPTIONS: usize = 300;
const MAX_BLOCKERS: usize = 30;
const MAX_CONTROLS: usize = 20;
const MAX_OTHER_FORMS: usize = 10;
const MAX_VALUE_CHARS: usize = 200;

#[derive(Default)]
pub struct FormAnswer {
    json: Map<String, Value>,
    /// Why a batch's row cannot go on.
    pub fault: Option<String>,
    /// Whether the viewport belongs in it.
    pub wants_view: bool,
}

#[derive(Serialize)]
struct Labels {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    options: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    more_options: Option<usize>,
}

#[derive(Serialize)]
struct Scanned<'a> {
    id: &'a str,
    r#ref: String,
    label: &'a str,
    kind: FieldKind,
    #[serde(skip_serializing_if = "Option::is_none")]
    r#type: Option<&'a str>,
    value: Value,
    required: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    required_by: Option<Requirement>,
    #[serde(skip_serializing_if = "Option::is_none")]
    hint: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    section: Option<&'a str>,
    #[serde(flatten)]
    options: Labels,
    #[serde(skip_serializing_if = "str::is_empty")]
    accept: &'a str,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    multiple: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    disabled: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    readonly: bool,
    #[serde(skip_serializing_if = "str::is_empty")]
    error: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    form: Option<usize>,
}

#[derive(Serialize)]
pub struct FieldOutcome {
    pub id: String,
    /// Set for a field of a companion form.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub form: Option<usize>,
    label: String,
    tier_used: Option<EntryMethod>,
    pub committed: bool,
    readback_value: Value,
    pub escalate: bool,
    reason: Option<Shortfall>,
    #[serde(skip_serializing_if = "Option::is_none")]
    attribution: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    detail: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    r#ref: Option<String>,
    #[serde(flatten)]
    options: Labels,
    #[serde(skip)]
    url: String,
}

impl Labels {
    fn of(labels: impl ExactSizeIterator<Item = impl AsRef<str>>, max: usize) -> Self {
        let more_options = labels.len().checked_sub(max).filter(|&more| more > 0);
        Self { options: labels.take(max).map(|label| label.as_ref().into()).collect(), more_options }
    }
}

fn value_of(field: &Field) -> Value {
    let mut values = field.values.iter().map(|value| shorten(value, MAX_VALUE_CHARS));
    match field.kind {
        FieldKind::Checkbox => (!field.is_empty()).into(),
        _ if field.multiple || field.kind == FieldKind::CheckboxGroup || field.values.len() > 1 => values.collect(),
        _ => values.next().unwrap_or_default().into(),
    }
}

impl FieldOutcome {
    pub(super) fn new(field: &Field, progress: &FieldProgress, committed: bool, problem: Option<Problem>) -> Self {
        let (escalate, is_gone) =
            (problem.is_some(), problem.as_ref().is_some_and(|problem| problem.reason == Shortfall::Gone));
        let usable = field.options.iter().filter(|option| !option.disabled).map(|option| &option.label);
        let mut labels: Vec<_> =
            if progress.options.is_empty() { usable.collect() } else { progress.options.iter().collect() };
        labels.retain(|_| escalate && !is_gone);
        Self {
            id: field.id.clone(),
            form: progress.is_in_companion.then_some(field.form),
            label: shorten(&field.label, if escalate { 300 } else { 60 }),
            tier_used: progress.tier,
            committed,
            readback_value: value_of(field),
            escalate: escalate && !is_gone || progress.is_cut_off,
            attribution: (committed && progress.tier.is_none())
                .then(|| format!("pre_filled_verified:{}", field.kind.name())),
            r#ref: (escalate && !is_gone).then(|| format!("e{}", field.reference)),
            reason: problem.as_ref().map(|problem| problem.reason),
            detail: problem.map(|problem| problem.detail),
            options: Labels::of(labels.into_iter(), MAX_ESCALATED_OPTIONS),
            url: field.url.clone(),
        }
    }
}

/// Tells the policy that the agent has read these texts on the page at `url`.
fn shown(item: impl Serialize, url: &str, policy: &CallPolicy) -> Value {
    fn tell(value: &Value, url: &str, policy: &CallPolicy) {
        match value {
            Value::String(text) => policy.saw(url, text),
            Value::Array(items) => items.iter().for_each(|item| tell(item, url, policy)),
            Value::Object(members) => members.values().for_each(|member| tell(member, url, policy)),
            _ => {}
        }
    }
    let value = json!(item);
    tell(&value, url, policy);
    value
}

fn scanned(field: &Field, look: &FormView, policy: &CallPolicy) -> Value {
    let is_special =
        matches!(field.kind, FieldKind::Text | FieldKind::Date) && !matches!(field.input_type.as_str(), "" | "text");
    let scanned = Scanned {
        id: &field.id,
        r#ref: format!("e{}", field.reference),
        label: &field.label,
        kind: field.kind,
        r#type: is_special.then_some(&field.input_type),
        value: value_of(field),
        required: field.required.is_some(),
        required_by: field.required,
        hint: field.hint.map(|hint| hint.to_string()),
        section: field.sections.iter().find(|section| section.inside).map(|section| section.title.as_str()),
        options: Labels::of(field.options.iter().map(|option| &option.label), MAX_SCANNED_OPTIONS),
        accept: &field.accept,
        multiple: field.multiple,
        disabled: field.disabled,
        readonly: field.read_only,
        error: &field.error,
        form: (look.scan.forms.len() > 1).then_some(field.form),
    };
    shown(scanned, &field.url, policy)
}

impl FormAnswer {
    fn set(&mut self, key: &str, value: impl Into<Value>) {
        self.json.insert(key.into(), value.into());
    }

    /// An empty list is left out.
    pub fn add(&mut self, key: &str, items: impl IntoIterator<Item = impl Into<Value>>) {
        let earlier = self.json.shift_remove(key).and_then(|items| items.as_array().cloned()).unwrap_or_default();
        let items: Vec<_> = earlier.into_iter().chain(items.into_iter().map(Into::into)).collect();
        if !items.is_empty() {
            self.set(key, items);
        }
    }

    /// The controls of the form, or with `of_all` of every form.
    fn set_controls(&mut self, look: &FormView, of_all: bool, policy: &CallPolicy) {
        let listed =
            look.scan.controls.iter().filter(|control| control.form > 0 && (of_all || Some(control.form) == look.form));
        let more = listed.clone().count().saturating_sub(MAX_CONTROLS);
        let controls = listed.take(MAX_CONTROLS).map(|control| {
            let kind = if control.advances() { "advance" } else { "submit" };
            let mut json =
                json!({ "ref": format!("e{}", control.reference), "label": control.node.name, "kind": kind });
            if control.disabled {
                json["disabled"] = true.into();
            }
            if of_all && look.scan.forms.len() > 1 {
                json["form"] = control.form.into();
            }
            json
        });
        self.set("controls", shown(controls.collect::<Value>(), &look.url, policy));
        self.json.shift_remove("more_controls");
        if more > 0 {
            self.set("more_controls", more);
        }
    }

    /// The sections of the form that hide fields.
    fn add_closed(&mut self, look: &FormView, policy: &CallPolicy) {
        let closed = look.scan.closed.iter().filter(|section| section.form == look.form.unwrap_or(0));
        let named = closed.take(MAX_CONTROLS).map(
            |section| json!({ "ref": format!("e{}", section.reference), "label": shorten(&section.node.name, 60) }),
        );
        self.add("closed_sections", named.map(|section| shown(section, &look.url, policy)));
    }

    /// The forms that were left alone, though the profile has values for them.
    pub(super) fn add_other_forms(&mut self, look: &FormView, profile: &Profile, policy: &CallPolicy) {
        let scan = &look.scan;
        let describe = |form: usize| {
            let count = count_fillable(scan, form, profile);
            let first = scan.fields_of(form).find(|field| field.hint.is_some() && count > 0)?;
            let title = first.sections.first().map_or(&first.label, |section| &section.title);
            let mut json = json!({ "form": form, "label": shorten(title, 60), "fillable": count });
            if let Some(button) = scan.controls_of(form).find(|control| !control.node.name.is_empty()) {
                json["button"] = shorten(&button.node.name, 30).into();
            }
            Some(shown(json, &first.url, policy))
        };
        let others = (1..=scan.forms.len()).filter(|form| Some(*form) != look.form && !look.companions.contains(form));
        self.add("other_forms", others.filter_map(describe).take(MAX_OTHER_FORMS));
    }

    fn about(look: &FormView) -> Self {
        let mut answer = Self::default();
        if look.scan.forms.len() > 1 {
            answer.set("form", look.form);
            answer.set("forms", look.scan.forms.len());
        }
        answer
    }

    pub(super) fn of_scan(look: &FormView, from: usize, policy: &CallPolicy) -> Self {
        let (mut answer, scan) = (Self::about(look), &look.scan);
        answer.set("field_count", scan.fields.len());
        answer
            .set("fields", scan.fields.iter().skip(from).map(|field| scanned(field, look, policy)).collect::<Value>());
        answer.set_controls(look, true, policy);
        let of_no_field = scan.errors_of(look.form).into_iter().filter(|(field, _)| field.is_none());
        answer.add("errors", of_no_field.map(|(_, error)| shown(error, &look.url, policy)));
        answer.set("healthy", scan.faults.is_empty());
        answer.add("notes", scan.faults.clone());
        answer
            .add("notes", (scan.traps > 0).then(|| format!("{} fields that nobody can see are left out.", scan.traps)));
        answer.add_closed(look, policy);
        answer.add("notes", (scan.modal && scan.fields.is_empty()).then_some("A dialog covers the page."));
        answer
    }

    fn gate(look: &FormView, policy: &CallPolicy) -> (Value, Option<String>) {
        let blockers = look.blockers();
        let mut gate = json!({ "ready": blockers.is_empty() });
        gate["blockers"] = shown(&blockers[..blockers.len().min(MAX_BLOCKERS)], &look.url, policy);
        if blockers.len() > MAX_BLOCKERS {
            gate["more_blockers"] = (blockers.len() - MAX_BLOCKERS).into();
        }
        (gate, blockers.first().map(|blocker| format!("The form is not ready: {}", blocker.detail)))
    }

    pub(super) fn of_check(look: &FormView, policy: &CallPolicy) -> Self {
        let (gate, fault) = Self::gate(look, policy);
        let mut answer = Self { fault, ..Self::about(look) };
        answer.json.extend(gate.as_object().cloned().unwrap_or_default());
        answer.set("checked_against_profile", look.survey.aims.len());
        answer.set_controls(look, false, policy);
        answer
    }

    pub(super) fn of_fill(look: &FormView, outcomes: &[FieldOutcome], policy: &CallPolicy) -> Self {
        let mut answer = Self::about(look);
        let count = |test: fn(&FieldOutcome) -> bool| outcomes.iter().filter(|outcome| test(outcome)).count();
        let counts = json!({
            "fields": look.fields().count() + count(|outcome| outcome.form.is_some()),
            "grounded": count(|outcome| outcome.reason != Some(Shortfall::NoValue)),
            "committed": count(|outcome| outcome.committed),
            "pre_filled": count(|outcome| outcome.attribution.is_some()),
            "escalated": count(|outcome| outcome.escalate),
        });
        answer.set("counts", counts);
        answer.set("gate", Self::gate(look, policy).0);
        answer.set("submitted", false);
        let (escalated, settled): (Vec<_>, Vec<_>) = outcomes.iter().partition(|outcome| outcome.escalate);
        let listed = escalated.iter().chain(&settled).map(|outcome| shown(outcome, &outcome.url, policy));
        answer.set("field_outcomes", listed.collect::<Value>());
        let is_left = |field: &&Field| {
            field.is_empty()
                && !field.disabled
                && look.survey.standing(field) == Standing::Unmatched
                && outcomes.iter().all(|outcome| outcome.id != field.id)
        };
        let named = |field: &Field| shown(json!({ "id": field.id, "label": field.label }), &field.url, policy);
        answer.add("left_empty", look.fields().filter(is_left).map(named));
        answer.add_closed(look, policy);
        answer.add("unused_values", look.survey.unused.clone());
        let unread = if look.survey.unused.is_empty() && look.form.is_some() { None } else { look.scan.faults.first() };
        answer.add("notes", unread.map(|fault| format!("Some values may be for fields that were not read: {fault}")));
        answer.set_controls(look, false, policy);

        // A later step of a flow may fill what this one has no value for.
        let unsettled =
            escalated.iter().find(|outcome| outcome.reason != Some(Shortfall::NoValue) && outcome.form.is_none());
        answer.fault = unsettled
            .map(|outcome| format!("{}: {}", brief(&outcome.label), outcome.detail.as_deref().unwrap_or_default()))
            .or_else(|| unread.cloned())
            .or_else(|| look.form.is_none().then(|| "No form was found.".into()))
            .or_else(|| look.survey.unused.first().map(|key| format!("The form has no field {}.", brief(key))));
        answer
    }

    pub(super) fn add_submission(&mut self, submission: Submission) {
        self.fault = self.fault.take().or(submission.fault());
        self.wants_view = submission.wants_view();
        if submission.submitted() != Some(false) {
            self.json.shift_remove("other_forms");
            self.json.shift_remove("controls");
            self.json.shift_remove("more_controls");
        }
        self.set("submitted", submission.submitted());
        let at = self.json.keys().position(|key| key == "submitted").map_or(0, |at| at + 1);
        self.json.shift_insert(at, "submit".into(), json!(submission));
    }

    pub(super) fn add_next_page(&mut self, look: &FormView, policy: &CallPolicy) {
        self.json.shift_remove("other_forms");
        self.add("next_fields", look.fields().map(|field| scanned(field, look, policy)));
        self.wants_view = look.form.is_none();
        self.set_controls(look, false, policy);
    }

    pub(super) fn with_notes(mut self, profile: &Profile) -> Self {
        let note = |line| {
            format!(
                "The key on line {line} of the profile is not used. Only person, company, files, values and never_submit are."
            )
        };
        self.add("notes", profile.ignored.iter().take(5).map(note));
        self
    }

    /// Puts members before all others.
    pub fn lead_with(&mut self, head: Value) {
        self.json =
            head.as_object().cloned().unwrap_or_default().into_iter().chain(std::mem::take(&mut self.json)).collect();
    }

    /// Its text, cut to `max_bytes` by shortening the longest lists.
    pub fn into_text(mut self, max_bytes: usize) -> String {
        let size = |value: &Value| value.to_string().len();
        let mut excess = size(&self.json.clone().into()).saturating_sub(max_bytes.saturating_sub(150));
        let mut left_out = Map::new();
        while excess > 0 {
            let lists = self.json.iter_mut().filter_map(|(key, value)| match value {
                Value::Object(gate) => Some(("blockers", gate.get_mut("blockers")?.as_array_mut()?)),
                value => Some((key.as_str(), value.as_array_mut()?)),
            });
            let Some((key, items)) = lists.max_by_key(|(_, items)| items.len()).filter(|(_, items)| !items.is_empty())
            else {
                break;
            };
            excess = excess.saturating_sub(items.pop().map_or(0, |item| size(&item)));
            let count = left_out.get(key).and_then(Value::as_u64).unwrap_or(0);
            left_out.insert(key.into(), (count + 1).into());
        }
        if let Some(count) = self.json.get("field_count").and_then(Value::as_u64)
            && let Some(cut) = left_out.get("fields").and_then(Value::as_u64)
        {
            self.set("cursor", (count - cut).to_string());
        }
        if !left_out.is_empty() {
            self.set("left_out", left_out);
        }
        Value::Object(self.json).to_string()
    }
}
