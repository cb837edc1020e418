//! Scanning, filling and checking a form, as one action.

mod answer;
mod fill;
mod for_flows;
mod memory;
mod progress;
mod source;
mod submit;

use std::time::Instant;

use pillion_config::{Settings, ToolName};
use pillion_form::{Blocker, Field, Profile, Scan, companions, gate};
use pillion_model::{Code, Result};
use pillion_page::Turn;
use pillion_session::CallPolicy;

pub use self::answer::FormAnswer;
use self::fill::Filling;
pub use self::memory::FormMemory;
use self::memory::Survey;
pub use self::source::ProfileSource;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum FormTask {
    /// From the field with this number on.
    Scan(usize),
    Fill {
        allow_submit: bool,
    },
    #[default]
    Check,
}

#[derive(Default)]
pub struct FormAction {
    pub task: FormTask,
    source: ProfileSource,
    /// The form's number in a scan.
    form: Option<usize>,
    profile: Profile,
    /// The profile's file, while it is unread because the person must approve it first.
    unread: Option<std::path::PathBuf>,
    /// It outlasts a call that stops for an approval.
    filling: Filling,
    pub answer: Option<FormAnswer>,
}

/// One look at the page, and at how it stands to the profile.
struct FormView {
    scan: Scan,
    url: String,
    form: Option<usize>,
    /// The other forms that are filled too. They are neither checked by the gate nor submitted.
    companions: Vec<usize>,
    survey: Survey,
}

impl FormView {
    /// Those of its form.
    fn fields(&self) -> impl Iterator<Item = &Field> {
        self.scan.fields.iter().filter(|field| Some(field.form) == self.form)
    }

    /// Those of its form and of the companions.
    fn fields_to_fill(&self) -> impl Iterator<Item = &Field> {
        self.scan.fields.iter().filter(|field| Some(field.form) == self.form || self.companions.contains(&field.form))
    }

    fn blockers(&self) -> Vec<Blocker> {
        let mut found = gate::unreached(&self.scan, self.form, &self.survey.unused);
        found.extend(gate::blockers(&self.scan, self.form, |field| self.survey.standing(field)));
        found
    }
}

impl FormAction {
    pub fn new(task: FormTask, source: ProfileSource, form: Option<usize>) -> Self {
        Self { task, source, form, ..Self::default() }
    }

    pub fn tool(&self) -> ToolName {
        match self.task {
            FormTask::Scan(_) => ToolName::FormScan,
            FormTask::Fill { .. } => ToolName::FormFill,
            FormTask::Check => ToolName::FormGateCheck,
        }
    }

    pub fn only_looks(&self) -> bool {
        !matches!(self.task, FormTask::Fill { .. })
    }

    /// Reads the profile, and checks its files. With `is_sample`, the inline values are made up.
    pub fn load(&mut self, settings: &Settings, is_sample: bool) -> Result<()> {
        self.unread = self.source.file_to_approve(settings);
        self.profile = match self.unread {
            Some(_) => self.source.load_inline(settings, is_sample)?,
            None => self.source.load(settings, is_sample)?,
        };
        Ok(())
    }

    pub fn may_ask(&self) -> bool {
        self.unread.is_some()
    }

    async fn look(&self, turn: &mut Turn<'_>, policy: &CallPolicy) -> Result<FormView> {
        let (scan, url) = turn.scan_forms().await?;
        let form = match self.form {
            Some(number) if !(1..=scan.forms.len()).contains(&number) => {
                return Err(Code::InvalidArgument
                    .because(format!("The page has {} forms, and none is number {number}.", scan.forms.len()))
                    .hint("Call form_scan."));
            }
            number => number
                .or_else(|| self.filling.form_in(&scan))
                .or_else(|| pillion_form::matching::form_for(&scan, &self.profile)),
        };
        let companions = match form {
            Some(form) if self.form.is_none() && !self.only_looks() => companions::of(&scan, form, &self.profile),
            _ => Vec::new(),
        };
        let survey = FormMemory::of(policy.tab()).survey(&scan, form, &companions, &self.profile);
        Ok(FormView { scan, url, form, companions, survey })
    }

    pub async fn perform(&mut self, turn: &mut Turn<'_>, policy: &CallPolicy) -> Result<()> {
        if let Some(file) = &self.unread {
            source::approve(file, turn, policy).await?;
            let settings = policy.session.settings();
            if self.source.file_to_approve(&settings).is_some_and(|now| now != *file) {
                let why = "The profile's path now leads to another file than the user approved. No field was touched.";
                return Err(Code::ApprovalDenied.because(why));
            }
            (self.profile, self.unread) = (self.source.load(&settings, false)?, None);
        }
        let drives = policy.tab().engine.monitor().read(|activity| activity.drives);
        FormMemory::of(policy.tab()).begin(drives, &self.profile, self.source.has_file() && !self.only_looks());
        let answer = match self.task {
            FormTask::Scan(from) => FormAnswer::of_scan(&self.look(turn, policy).await?, from, policy),
            FormTask::Check => FormAnswer::of_check(&self.look(turn, policy).await?, policy),
            FormTask::Fill { allow_submit } => {
                turn.set_quiet(true);
                let answer = self.fill(turn, policy, allow_submit).await;
                turn.set_quiet(false);
                turn.trace_mut().passwords.clone_from(&self.filling.passwords);
                answer.inspect_err(|_| self.filling.own_up(turn))?
            }
        };
        // A batch has no model to read the answer.
        if let (Some(fault), Some(_)) = (answer.fault.clone(), &policy.session.settings().batch) {
            return Err(Code::NotCommitted.because(fault));
        }
        self.answer = Some(answer.with_notes(&self.profile));
        Ok(())
    }

    async fn fill(&mut self, turn: &mut Turn<'_>, policy: &CallPolicy, allow_submit: bool) -> Result<FormAnswer> {
        let mut look = loop {
            let start = Instant::now();
            let mut look = self.look(turn, policy).await?;
            turn.note_look_time(start.elapsed());
            let goes_on = Box::pin(self.filling.step(&mut look, turn, policy)).await?
                || Box::pin(self.filling.open_section(&look, &self.profile, turn, policy)).await?;
            if !goes_on {
                break look;
            }
        };
        look.survey.unused.retain(|key| !self.filling.has_placed(key, &look.scan));
        let outcomes = self.filling.outcomes(&look);
        let mut answer = FormAnswer::of_fill(&look, &outcomes, policy);
        if self.form.is_none() && !self.profile.names_fields_inline() {
            answer.add_other_forms(&look, &self.profile, policy);
        }
        if allow_submit {
            Box::pin(submit::submit(&look, &outcomes, &mut answer, turn, policy)).await?;
        }
        Ok(answer)
    }
}
