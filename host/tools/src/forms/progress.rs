//! How far the filling of one field has come, and what to try next.

use pillion_form::dates::part_of;
use pillion_form::goal::shows;
use pillion_form::{ClosedSection, Date, Field, FieldKind, FieldOption, Goal, Problem, Scan, Shortfall, Want, Wanted};
use serde::Serialize;

use super::memory::FieldGoal;

/// The way in which a value went in.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum EntryMethod {
    Insert,
    Keys,
    Secret,
    Calendar,
    Select,
    List,
    Click,
    Upload,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum FillStep {
    Insert(String),
    Keys(String),
    /// Puts back what a field held, once it has made something else of each variant.
    Restore(String),
    Calendar(Date),
    /// Whatever else the goal wants.
    Set(EntryMethod),
    /// Opens a list, only to see its options.
    Peek,
}

impl FillStep {
    pub fn tier(&self) -> Option<EntryMethod> {
        match self {
            Self::Insert(_) => Some(EntryMethod::Insert),
            Self::Keys(_) => Some(EntryMethod::Keys),
            Self::Calendar(_) => Some(EntryMethod::Calendar),
            Self::Set(tier) => Some(*tier),
            Self::Restore(_) | Self::Peek => None,
        }
    }
}

#[derive(Debug, Default)]
pub struct FieldProgress {
    /// As it last read.
    pub field: Field,
    pub is_gone: bool,
    /// Whether the page went elsewhere in the middle of the filling.
    pub is_cut_off: bool,
    pub is_in_companion: bool,
    /// The profile's key for it.
    pub key: String,
    before: String,
    /// How many of its steps have been taken.
    pub taken: usize,
    pub tier: Option<EntryMethod>,
    /// The last step, if it found the field right by its own read-back.
    pub vouched: Option<FillStep>,
    pub was_right: bool,
    is_refilled: bool,
    pub is_retried: bool,
    /// Whether it declares no list, but has shown one as it was typed into.
    pub is_lookup: bool,
    /// Whether its list had none of the wanted options.
    pub is_unlisted: bool,
    pub problem: Option<Problem>,
    /// What the last step that failed has said.
    pub complaint: Option<String>,
    pub options: Vec<String>,
    /// The paths of the files that it was given.
    pub files: Vec<String>,
    /// Whether the page has brought those up as it got them.
    pub has_shown_files: bool,
}

impl FieldProgress {
    pub fn new(field: &Field) -> Self {
        Self { field: field.clone(), before: field.text().into(), ..Self::default() }
    }

    fn steps(&self, field: &Field, aim: &FieldGoal) -> Vec<FillStep> {
        let texts = if let Wanted::Value(value) = &aim.ground.wanted { value.texts() } else { Vec::new() };
        let calendar = texts.first().and_then(|text| Date::parse(text)).map(FillStep::Calendar);
        match &aim.goal.want {
            Want::Text(_) if field.read_only => calendar.into_iter().collect(),
            Want::Text(texts) => {
                // A box that wants another format may show that only by the keys that it drops.
                let may_insert = |text: &&String| field.plain && !text.is_empty() && Date::parse(text).is_none();
                let insert = texts.first().filter(may_insert).cloned().map(FillStep::Insert);
                let calendar = if field.kind == FieldKind::Text && part_of(field).is_none() { calendar } else { None };
                let picker = calendar.or(self.is_lookup.then_some(FillStep::Set(EntryMethod::List)));
                insert.into_iter().chain(texts.iter().cloned().map(FillStep::Keys)).chain(picker).collect()
            }
            Want::Secret(_) => vec![FillStep::Set(EntryMethod::Secret)],
            Want::Options(_) if field.kind == FieldKind::Select => vec![FillStep::Set(EntryMethod::Select)],
            Want::Flag(_) | Want::Options(_) => vec![FillStep::Set(EntryMethod::Click)],
            Want::Choose(items) if field.takes_free_text() => {
                let fits = |text: &&String| field.max_length.is_none_or(|most| text.chars().count() <= most);
                let mut steps = vec![FillStep::Set(EntryMethod::List)];
                steps.extend(items.iter().flatten().find(fits).cloned().map(FillStep::Keys));
                // No list has every house, and a box with a name sends its own text.
                if field.hint.is_some_and(|hint| hint.key == "street" || hint.is_identity() && !field.name.is_empty()) {
                    steps.reverse();
                }
                steps
            }
            Want::Choose(_) => vec![FillStep::Set(EntryMethod::List)],
            Want::Files(_) => vec![FillStep::Set(EntryMethod::Upload)],
            Want::Nothing => Vec::new(),
        }
    }

    /// Whether the field reads as the step that vouched for it has left it.
    pub fn bears_out(&mut self, field: &Field) -> bool {
        match self.vouched.take() {
            _ if field.is_empty() => false,
            Some(FillStep::Calendar(date)) => date.is_shown_by(field.text()),
            // A page may write an ISO date in its own way.
            Some(FillStep::Keys(text)) if matches!(field.kind, FieldKind::Text | FieldKind::Textarea) => {
                part_of(field).is_none() && Date::parse(&text).is_some_and(|date| date.is_shown_by(field.text()))
            }
            Some(FillStep::Set(EntryMethod::List)) if self.is_unlisted => false,
            Some(FillStep::Keys(text)) if field.kind == FieldKind::Combobox => shows(field, &text),
            Some(FillStep::Keys(_) | FillStep::Set(EntryMethod::List | EntryMethod::Secret | EntryMethod::Upload)) => {
                true
            }
            _ => false,
        }
    }

    pub fn has_uploaded(&self) -> bool {
        self.vouched == Some(FillStep::Set(EntryMethod::Upload)) && !self.is_cut_off
    }

    /// Whether the page has the files that it was given. They show in some field, or in the place of an input that has gone.
    pub fn has_files_in(&self, scan: &Scan) -> bool {
        let shows = |goal: &Goal| scan.fields.iter().any(|field| goal.is_met(field));
        let is_replaced = scan.fields.iter().all(|other| other.element() != self.field.element());
        let are_in_field = || self.files.iter().all(|path| shows(&Want::Files(vec![path.clone()]).into()));
        self.has_uploaded() && (is_replaced && self.has_shown_files || are_in_field())
    }

    /// Whether it was right when its section closed, and holds the same in there.
    pub fn is_kept_in(&self, closed: &[ClosedSection]) -> bool {
        let holds = |element: u64, test: &dyn Fn(&Field) -> bool| {
            closed.iter().flat_map(|section| &section.fields).any(|field| field.element() == element && test(field))
        };
        let is_same = |hidden: &Field| hidden.values == self.field.values || hidden.is_empty() && self.field.is_empty();
        let is_as_left = |option: &FieldOption| {
            let element = option.node.as_ref().and_then(|node| node.handle).map_or(0, |handle| handle.id);
            holds(element, &|hidden| hidden.is_empty() != option.selected)
        };
        let is_group = matches!(self.field.kind, FieldKind::Radio | FieldKind::CheckboxGroup);
        self.is_gone
            && self.was_right
            && if is_group { self.field.options.iter().all(is_as_left) } else { holds(self.field.element(), &is_same) }
    }

    pub fn next(&mut self, field: &Field, aim: &FieldGoal) -> Option<FillStep> {
        if field.disabled || self.problem.is_some() {
            return None;
        }
        let steps = self.steps(field, aim);
        if field.submits && !steps.is_empty() && !aim.is_met(field) {
            self.problem = Some(
                Shortfall::NotActionable.because("Changing it submits the form. If that is meant, set it by its ref."),
            );
            return None;
        }
        // The box may count only what is chosen, and drop its text as the list closes.
        if field.has_open_list && matches!(self.tier, Some(EntryMethod::Insert | EntryMethod::Keys)) {
            (self.taken, self.was_right) = (steps.len(), false);
            return Some(FillStep::Set(EntryMethod::List));
        }
        if aim.is_met(field) {
            self.was_right = true;
            // The page turns this variant down, and may take a later one.
            let is_refused = self.taken > 0 && !(field.invalid.is_empty() && field.error.is_empty());
            let is_other = |step: &FillStep| matches!(step, FillStep::Keys(text) if !pillion_form::normal::holds_text(text, field.text()));
            let later = steps.iter().enumerate().skip(self.taken).find(|(_, step)| is_refused && is_other(step))?;
            (self.taken, self.was_right) = (later.0, false);
        } else if std::mem::take(&mut self.was_right) {
            if std::mem::replace(&mut self.is_refilled, true) {
                self.problem =
                    Some(Shortfall::Overwritten.because("The page changed it again after it was filled twice."));
                return None;
            }
            self.taken = 0;
        }
        if let Some(step) = steps.get(self.taken) {
            return Some(step.clone());
        }
        let made = pillion_model::brief(field.text());
        if self.complaint.is_none() && self.taken > 0 {
            self.complaint = Some(if field.is_empty() {
                "The page did not keep it.".into()
            } else {
                format!("The page made {made} of it.")
            });
        }
        let is_typed = steps.iter().any(|step| matches!(step, FillStep::Keys(_)))
            && field.kind != FieldKind::Password
            && (field.kind != FieldKind::Combobox || self.before.is_empty());
        if self.taken == steps.len() && is_typed && field.text() != self.before {
            return Some(FillStep::Restore(self.before.clone()));
        }
        None
    }
}
