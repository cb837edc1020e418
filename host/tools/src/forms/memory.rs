//! What a tab's fields have been given, so that a later call can check them without being told again.

use std::collections::{HashMap, HashSet};

use parking_lot::{Mutex, MutexGuard};
use pillion_form::matching::{ground, ground_by_hints};
use pillion_form::{Field, FieldMatch, Goal, Profile, Scan, Standing};
use pillion_session::AgentTab;

#[derive(Clone)]
pub struct FieldGoal {
    pub ground: FieldMatch,
    pub goal: Goal,
    /// How the field read once a step had verified it, where that cannot be told from the goal.
    pub verified: Option<Vec<String>>,
    /// Whether only an earlier call has asked for it. It is then checked, and not filled.
    pub is_earlier: bool,
    /// Whether the field has held it, or it was given inline. An empty field is then a fault.
    pub is_owed: bool,
}

impl FieldGoal {
    pub fn is_met(&self, field: &Field) -> bool {
        self.verified.as_ref() == Some(&field.values) || self.goal.is_met(field)
    }
}

#[derive(Default)]
pub struct Survey {
    /// By the field's id.
    pub aims: HashMap<String, FieldGoal>,
    pub unused: Vec<String>,
}

impl Survey {
    pub fn standing(&self, field: &Field) -> Standing {
        match self.aims.get(&field.id) {
            None => Standing::Unmatched,
            Some(aim) if aim.is_met(field) || aim.goal.allows(field) => Standing::Holds,
            Some(aim) if aim.is_owed => Standing::Lacks,
            Some(_) => Standing::Differs,
        }
    }
}

#[derive(Default)]
pub struct FormMemory {
    /// How often the person had driven.
    drives: u32,
    /// By element and label, since a wizard may use one element again on its next page.
    fields: HashMap<(u64, String), FieldGoal>,
    /// It holds for the tab until `form_fill` gets a profile file without it.
    pub never_submit: bool,
}

fn key(field: &Field) -> (u64, String) {
    (field.element(), field.label.clone())
}

impl FormMemory {
    pub fn of(tab: &AgentTab) -> MutexGuard<'_, Self> {
        tab.attachment.get::<Mutex<Self>>().lock()
    }

    /// What the person has changed is theirs.
    pub(super) fn begin(&mut self, drives: u32, profile: &Profile, fills_from_file: bool) {
        if std::mem::replace(&mut self.drives, drives) != drives {
            self.fields.clear();
        }
        self.never_submit = profile.never_submit || self.never_submit && !fills_from_file;
    }

    pub(super) fn remember(&mut self, field: &Field, aim: &FieldGoal) {
        self.fields.insert(key(field), aim.clone());
    }

    /// An inline value of an earlier call still overrides the file.
    pub(super) fn survey(
        &mut self,
        scan: &Scan,
        form: Option<usize>,
        companions: &[usize],
        profile: &Profile,
    ) -> Survey {
        let present: HashSet<_> = scan.fields.iter().map(key).collect();
        self.fields.retain(|key, _| present.contains(key));
        let Some(form) = form else { return Survey::default() };
        let mut grounds = ground(scan, form, profile);
        for &companion in companions {
            grounds.of.extend(ground_by_hints(scan, companion, profile));
        }
        let aim = |field: &Field| {
            let (now, earlier) = (grounds.of.remove(&field.id), self.fields.get(&key(field)));
            let is_earlier = now.is_none();
            let ground = match (now, earlier) {
                (Some(now), Some(earlier)) if now.inline || !earlier.ground.inline => now,
                (now, earlier) => earlier.map(|earlier| earlier.ground.clone()).or(now)?,
            };
            let verified =
                earlier.filter(|earlier| earlier.ground.wanted == ground.wanted).and_then(|it| it.verified.clone());
            let is_owed = ground.inline || earlier.is_some();
            Some((
                field.id.clone(),
                FieldGoal { goal: Goal::of(field, &ground.wanted), ground, verified, is_earlier, is_owed },
            ))
        };
        let fields = scan.fields.iter().filter(|field| field.form == form || companions.contains(&field.form));
        Survey { aims: fields.filter_map(aim).collect(), unused: grounds.unused }
    }
}
