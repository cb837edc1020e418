//! Filling a form step by step. The page is scanned again after each step, which so reads every field back, finds those
//! that an answer has revealed, and notices those that the page has overwritten.

use std::path::Path;

use pillion_config::uploads;
use pillion_form::dates::part_of;
use pillion_form::goal::{no_option, several_options, shows};
use pillion_form::{Field, FieldKind, Owner, Problem, Profile, Scan, Shortfall, Want, Wanted};
use pillion_model::{Code, Error, Reader, Result, Risk, Target, brief};
use pillion_page::{Turn, Typing};
use pillion_session::CallPolicy;

use super::answer::FieldOutcome;
use super::memory::FieldGoal;
use super::progress::{EntryMethod, FieldProgress, FillStep};
use super::{FormMemory, FormView};

/// After so many fields in a row that lie under something, no other field waits for its cover to go.
const COVERED_BEFORE_HURRY: usize = 2;
/// After so many, all others are taken to be covered. A frame cannot tell what lies over the frame itself.
const MAX_COVERED: usize = 4;
/// A page may make its openers anew each time that one is clicked.
const MAX_OPENED: usize = 20;

#[derive(Default)]
pub struct Filling {
    /// In the order in which they were met.
    pub(super) fields: Vec<FieldProgress>,
    /// The address, without its query, and the form's element, once a step has been taken.
    place: Option<(String, u64)>,
    covered: usize,
    /// The elements that were clicked to open a section. None is clicked twice.
    openers: Vec<u64>,
    /// What has been typed into fields for secrets.
    pub passwords: Vec<String>,
    /// Why no more steps are taken.
    halt: Option<Problem>,
}

fn page_of(url: &str) -> String {
    url.split(['?', '#']).next().unwrap_or_default().into()
}

fn out_of_time() -> Problem {
    Shortfall::OutOfTime.because("The call ran out of time. Make it again.")
}

fn problem_of(error: &Error, reader: Reader) -> Problem {
    let reason = match error.code {
        Code::NotCommitted => Shortfall::NotCommitted,
        Code::TargetNotFound => Shortfall::NoMatchingOption,
        Code::NotActionable | Code::StaleRef => Shortfall::NotActionable,
        _ => Shortfall::UnsuitableValue,
    };
    reason.because(
        [error.words_for(reader)].into_iter().chain(error.listing.first().cloned()).collect::<Vec<_>>().join(" "),
    )
}

async fn set_options(field: &Field, chosen: &[bool], turn: &mut Turn<'_>) -> Result<()> {
    let options = || field.options.iter().zip(chosen);
    if field.kind == FieldKind::Select {
        let is_unique = |label: &str| field.options.iter().filter(|other| other.label == label).count() == 1;
        let names = options().filter(|(_, chosen)| **chosen).map(|(option, _)| match &option.value {
            Some(value) if !is_unique(&option.label) => value.clone(),
            _ => option.label.clone(),
        });
        return turn.select(&Target::Ref(field.reference), &names.collect::<Vec<_>>()).await;
    }
    for (option, &chosen) in
        options().filter(|(option, chosen)| option.selected != **chosen && (**chosen || field.kind != FieldKind::Radio))
    {
        turn.check_time()?;
        turn.check(&Target::Ref(option.reference), chosen).await?;
    }
    Ok(())
}

/// Does a step on one field.
async fn take(
    step: &FillStep,
    field: &Field,
    want: &Want,
    progress: &mut FieldProgress,
    turn: &mut Turn<'_>,
    policy: &CallPolicy,
) -> Result<()> {
    let target = Target::Ref(field.reference);
    match (step, want) {
        (FillStep::Insert(text) | FillStep::Keys(text) | FillStep::Restore(text), _) => {
            turn.type_text(&target, &Typing { text: text.clone(), ..Typing::default() }).await?;
            progress.is_lookup |= field.kind == FieldKind::Text && turn.shows_suggestions(field.reference).await?;
        }
        (FillStep::Set(EntryMethod::List), Want::Text(texts)) => {
            let chosen = turn.choose_among(field.reference, std::slice::from_ref(texts), &[false], false).await?;
            let mut missing = (!chosen.any).then(|| no_option(&chosen.missing));
            missing
                .iter_mut()
                .for_each(|it| it.detail += " If it takes free text, use browser_type and leave its key out.");
            (progress.problem, progress.options) =
                (chosen.is_unclear.then(several_options).or(missing), chosen.options);
            progress.is_unlisted = !chosen.any;
        }
        (FillStep::Calendar(date), _) => turn.pick_date(field.reference, *date).await?,
        (FillStep::Peek, _) => progress.options = turn.choose_among(field.reference, &[], &[], true).await?.options,
        (_, Want::Choose(items)) => {
            let held: Vec<_> = items.iter().map(|item| item.iter().any(|text| shows(field, text))).collect();
            let chosen = turn.choose_among(field.reference, items, &held, part_of(field).is_none()).await?;
            progress.problem = match &chosen.missing {
                _ if chosen.is_unclear => Some(several_options()),
                missing if missing.is_empty() => None,
                // With nothing on offer, the text is typed as it is.
                _ if chosen.options.is_empty() && field.takes_free_text() => None,
                missing => Some(no_option(missing)),
            };
            if let (Some(problem), []) = (&mut progress.problem, &chosen.options[..]) {
                problem.detail += " It offered none. If it takes free text, use browser_type.";
            }
            if let (Some(problem), [first, rest @ ..]) = (&mut progress.problem, &chosen.unsearched[..]) {
                problem.detail +=
                    &format!(" {} and {} later variants were not searched for.", brief(first), rest.len());
            }
            progress.options = chosen.options;
            progress.is_unlisted = !chosen.any;
        }
        (_, Want::Secret(name)) => _ = turn.type_secret(&target, name).await?,
        (_, Want::Flag(flag)) => turn.check(&target, *flag).await?,
        (_, Want::Options(chosen)) => set_options(field, chosen, turn).await?,
        (_, Want::Files(_)) if !policy.takes_files() => return Err(uploads::to_remote_browser()),
        (_, Want::Files(paths)) => {
            let folders = &policy.session.settings().upload_dirs;
            let files = paths.iter().map(|path| uploads::permit(Path::new(path), &brief(path), folders));
            let files = files.collect::<Result<Vec<_>>>()?;
            turn.upload(&target, &files).await?;
            progress.has_shown_files = turn.shows_files(field.reference, &files).await?;
            progress.files.clone_from(paths);
        }
        (_, Want::Text(_) | Want::Nothing) => {}
    }
    turn.leave(field.reference).await
}

impl Filling {
    /// The form that is being filled, if it is still there.
    pub fn form_in(&self, scan: &Scan) -> Option<usize> {
        let (_, element) = self.place.as_ref()?;
        scan.forms.iter().position(|form| form.id == *element).map(|at| at + 1)
    }

    fn progress(&mut self, field: &Field) -> &mut FieldProgress {
        let known = self.fields.iter().position(|progress| progress.field.id == field.id && !progress.is_gone);
        if known.is_none() {
            self.fields.push(FieldProgress::new(field));
        }
        let at = known.unwrap_or(self.fields.len() - 1);
        &mut self.fields[at]
    }

    /// Finds each field again: by its element, or by its id if the page has made it anew.
    fn follow(&mut self, look: &FormView) {
        let mut fields: Vec<_> = look.fields_to_fill().collect();
        for progress in self.fields.iter_mut() {
            progress.is_gone = true;
        }
        let tests: [fn(&Field, &Field) -> bool; 2] =
            [|a, b| a.element() == b.element() && a.label == b.label, |a, b| a.id == b.id];
        for is_same in tests {
            for progress in self.fields.iter_mut().filter(|progress| progress.is_gone) {
                if let Some(at) = fields.iter().position(|field| is_same(field, &progress.field)) {
                    (progress.field, progress.is_gone) = (fields.remove(at).clone(), false);
                }
            }
        }
    }

    /// Takes note of how each field stands, and returns the steps that are due. Uploads come last, so that the wait for
    /// an approval holds up nothing else.
    fn due<'a>(&mut self, look: &'a mut FormView, policy: &CallPolicy) -> Vec<(&'a Field, Want, FillStep)> {
        let mut due = Vec::new();
        for field in &look.scan.fields {
            let is_in_companion = look.companions.contains(&field.form);
            // In a companion, nothing that was there is overwritten.
            let is_begun = self.fields.iter().any(|progress| progress.field.id == field.id && !progress.is_gone);
            if Some(field.form) != look.form && !(is_in_companion && (field.is_empty() || is_begun)) {
                continue;
            }
            let aim = look.survey.aims.get_mut(&field.id).filter(|aim| !aim.is_earlier);
            let needs_value = field.required.is_some() && field.is_empty() && !field.disabled && !is_in_companion;
            if aim.is_none() && !needs_value {
                continue;
            }
            let progress = self.progress(field);
            progress.is_in_companion = is_in_companion;
            let Some(aim) = aim else {
                let is_closed = field.kind == FieldKind::Combobox && field.options.is_empty() && progress.taken == 0;
                due.extend(is_closed.then_some((field, Want::Nothing, FillStep::Peek)));
                continue;
            };
            progress.key.clone_from(&aim.ground.key);
            if progress.bears_out(field) {
                aim.verified = Some(field.values.clone());
            }
            due.extend(progress.next(field, aim).map(|step| (field, aim.goal.want.clone(), step)));
            if aim.is_met(field) || aim.ground.inline && aim.ground.wanted != Wanted::Unclear {
                FormMemory::of(policy.tab()).remember(field, aim);
            }
        }
        due.sort_by_key(|(_, _, step)| (*step == FillStep::Set(EntryMethod::Upload), *step == FillStep::Peek));
        due
    }

    /// Takes the next step. Returns false if there is none.
    pub async fn step(&mut self, look: &mut FormView, turn: &mut Turn<'_>, policy: &CallPolicy) -> Result<bool> {
        let place = (page_of(&look.url), look.form.map_or(0, |form| look.scan.forms[form - 1].id));
        if self.place.as_ref().is_some_and(|(page, _)| *page != place.0) {
            turn.say("The page went to another address during the filling, so the filling stopped.");
            for progress in self.fields.iter_mut() {
                (progress.is_gone, progress.is_cut_off) = (true, true);
            }
            look.survey.aims.clear();
            return Ok(false);
        }
        self.follow(look);
        let due = self.due(look, policy);
        let (Some((field, want, step)), None) = (due.first(), &self.halt) else { return Ok(false) };
        if !turn.has_time() {
            self.halt = Some(out_of_time());
            return Ok(false);
        }
        self.place = Some(place);
        if self.covered >= COVERED_BEFORE_HURRY && self.pass_over_covered(&due, turn).await? {
            return Ok(true);
        }
        let run = due.iter().map_while(|(field, _, step)| {
            if let FillStep::Insert(text) = step { Some((field.reference, text.clone())) } else { None }
        });
        let outcome = match run.collect::<Vec<_>>() {
            texts if texts.is_empty() => take(step, field, want, self.progress(field), turn, policy).await.map(|()| 1),
            texts => turn.insert_texts(&texts).await,
        };
        self.passwords.append(&mut turn.trace_mut().passwords);
        let outcome = match outcome {
            // The next look finds how far the step got, and ends the filling.
            Err(error) if turn.ran_out_of_time(&error) => {
                turn.next_action();
                self.halt = Some(out_of_time());
                return Ok(true);
            }
            Err(error) if !error.code.is_of_the_element() => {
                turn.next_action();
                return Err(error);
            }
            outcome => outcome,
        };
        if policy.gravest().is_some_and(|risk| risk > Risk::Routine) {
            policy.record("form_fill", outcome.as_ref().err());
        }
        let doubt = turn.end_step();
        let count = outcome.as_ref().map_or(1, |&count| count.max(1));
        for (field, _, step) in &due[..count] {
            let progress = self.progress(field);
            (progress.taken, progress.tier) = (progress.taken + 1, step.tier().or(progress.tier));
            if turn.has_passed_on(field.element()) {
                let why = "Its text now shows beside it, perhaps as tags, so it was not typed again. Check that.";
                progress.problem = Some(Shortfall::NotCommitted.because(why));
            }
            let is_date = matches!(step, FillStep::Keys(_)) && field.kind == FieldKind::Text;
            progress.vouched = if outcome.is_ok() && (doubt.is_none() || is_date) { Some(step.clone()) } else { None };
        }
        self.note_failure(field, step, outcome.err(), policy);
        Ok(true)
    }

    /// Gives up the next fields for as long as they are covered too. Returns whether there was any.
    async fn pass_over_covered(&mut self, due: &[(&Field, Want, FillStep)], turn: &mut Turn<'_>) -> Result<bool> {
        let mut has_passed = false;
        for (field, ..) in due {
            if !turn.has_time() || !turn.is_covered(field.reference).await? {
                break;
            }
            let progress = self.progress(field);
            progress.problem =
                Some(Shortfall::NotActionable.because("Something lies over it, as over an earlier field."));
            // A list whose options were only to be looked at is not due again.
            progress.taken += 1;
            has_passed = true;
        }
        Ok(has_passed)
    }

    /// Opens the next closed section that has something to fill. Returns false if there is none.
    pub async fn open_section(
        &mut self,
        look: &FormView,
        profile: &Profile,
        turn: &mut Turn<'_>,
        policy: &CallPolicy,
    ) -> Result<bool> {
        let has_left = self.place.as_ref().is_some_and(|(page, _)| *page != page_of(&look.url));
        if has_left || self.halt.is_some() || self.openers.len() >= MAX_OPENED {
            return Ok(false);
        }
        // Opening one section may have closed another, whose fields are done.
        let is_met = |field: &Field| self.fields.iter().any(|progress| progress.field.element() == field.element());
        let mut unopened = (look.scan.closed.iter())
            .filter(|section| !self.openers.contains(&section.element()) && !section.fields.iter().any(is_met));
        let Some(section) = unopened.find(|section| section.is_wanted(&look.scan, look.form, profile)) else {
            return Ok(false);
        };
        if !turn.has_time() {
            return Err(Code::Timeout
                .because("The call ran out of time before a closed section.")
                .hint("Call it again."));
        }
        self.openers.push(section.element());
        self.place = Some((page_of(&look.url), look.form.map_or(0, |form| look.scan.forms[form - 1].id)));
        let outcome = turn.open_section(section.reference).await;
        if policy.gravest().is_some_and(|risk| risk > Risk::Routine) {
            policy.record("form_fill", outcome.as_ref().err());
        }
        turn.end_step();
        match outcome {
            Err(error) if !error.code.is_of_the_element() && !turn.ran_out_of_time(&error) => Err(error),
            // The answer lists a section that stays closed.
            _ => Ok(true),
        }
    }

    /// Whether this key's value went into a field that no longer shows: its section has closed, or it has made way for its file.
    pub fn has_placed(&self, key: &str, scan: &Scan) -> bool {
        let has_key =
            |progress: &&FieldProgress| progress.key == key || progress.key == format!("{}.{key}", Owner::Files);
        self.fields.iter().filter(has_key).any(|progress| progress.has_uploaded() || progress.is_kept_in(&scan.closed))
    }

    fn note_failure(&mut self, field: &Field, step: &FillStep, error: Option<Error>, policy: &CallPolicy) {
        let reader = if policy.session.settings().batch.is_some() { Reader::Results } else { Reader::Agent };
        let is_covered =
            error.as_ref().is_some_and(|error| error.code == Code::NotActionable && !error.listing.is_empty());
        self.covered = if is_covered { self.covered + 1 } else { 0 };
        let Some(error) = error else { return };
        self.halt = (self.covered >= MAX_COVERED).then(|| problem_of(&error, reader));
        let progress = self.progress(field);
        match (error.code, step) {
            (Code::StaleRef, _) if !std::mem::replace(&mut progress.is_retried, true) => progress.taken -= 1,
            (_, FillStep::Peek | FillStep::Restore(_)) => {}
            (_, FillStep::Calendar(_)) if !field.read_only => {}
            (_, FillStep::Set(EntryMethod::List)) if field.takes_free_text() => {
                progress.complaint = Some(error.words_for(reader))
            }
            (Code::NotCommitted | Code::InvalidArgument, FillStep::Keys(_)) => {
                progress.complaint = Some(error.words_for(reader))
            }
            _ => progress.problem = Some(problem_of(&error, reader)),
        }
    }

    fn is_out_of_time(&self) -> bool {
        self.halt.as_ref().is_some_and(|halt| halt.reason == Shortfall::OutOfTime)
    }

    fn problem(&self, progress: &FieldProgress, field: &Field, aim: &FieldGoal) -> Option<Problem> {
        let refusal = [&field.error, &field.invalid].into_iter().find(|why| !why.is_empty());
        // A plain box that keeps its text once its list has closed needs no option.
        let needs_option = field.kind != FieldKind::Text || field.has_open_list;
        let stands =
            |problem: &Problem| problem.reason == Shortfall::NoMatchingOption && needs_option || !aim.is_met(field);
        let own = progress.problem.clone().filter(stands);
        own.or_else(|| aim.goal.problem.clone()).or_else(|| {
            Some(match &progress.complaint {
                _ if aim.is_met(field) && field.disabled => return None,
                _ if aim.is_met(field) => Shortfall::Rejected.because(refusal?),
                _ if field.disabled => Shortfall::Disabled.because("It is disabled."),
                Some(complaint) => Shortfall::NotCommitted.because(complaint),
                None if field.read_only && !self.is_out_of_time() => {
                    Shortfall::NotActionable.because("It is read-only.")
                }
                None => {
                    self.halt.clone().unwrap_or_else(|| Shortfall::NotCommitted.because("The page did not keep it."))
                }
            })
        })
    }

    pub fn outcomes(&self, look: &FormView) -> Vec<FieldOutcome> {
        let outcome = |progress: &FieldProgress| {
            let field = &progress.field;
            if progress.is_kept_in(&look.scan.closed) {
                return Some(FieldOutcome::new(field, progress, true, None));
            }
            let is_given = progress.has_files_in(&look.scan);
            let aim = look.survey.aims.get(&field.id).filter(|aim| !aim.is_earlier);
            if progress.is_gone || aim.is_none() && is_given {
                let problem = (!is_given).then(|| match progress.has_uploaded() {
                    true => {
                        Shortfall::NotCommitted.because("The page does not show the file, and may have refused it.")
                    }
                    false => Shortfall::Gone.because("It left the page, so it could not be read back."),
                });
                let field = Field { values: Vec::new(), ..field.clone() };
                return (progress.tier.is_some() || progress.is_cut_off)
                    .then(|| FieldOutcome::new(&field, progress, is_given, problem));
            }
            let Some(aim) = aim else {
                let problem = match progress.tier {
                    Some(_) => Shortfall::NotCommitted.because("Its label has changed, and it reads as empty."),
                    None => Shortfall::NoValue.because("It is required, and the profile has no value for it."),
                };
                return (field.is_empty() && !field.disabled)
                    .then(|| FieldOutcome::new(field, progress, false, Some(problem)));
            };
            let problem = self.problem(progress, field, aim);
            let is_whole = problem.as_ref().is_none_or(|problem| problem.reason == Shortfall::Rejected);
            Some(FieldOutcome::new(field, progress, aim.is_met(field) && is_whole, problem))
        };
        self.fields.iter().filter_map(outcome).collect()
    }

    /// Says what had been done before an error.
    pub fn own_up(&self, turn: &mut Turn<'_>) {
        let count = self.fields.iter().filter(|progress| progress.tier.is_some() && progress.was_right).count();
        if count > 0 {
            turn.say(format!("{count} fields were filled. form_gate_check says how the form stands."));
        }
    }
}
