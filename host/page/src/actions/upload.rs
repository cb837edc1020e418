//! Giving files to a page: to a file input, to the chooser that a click opens, or to a drop zone.

use std::path::PathBuf;
use std::time::Duration;

use pillion_model::{Code, Error, Node, Result, Risk, Target, brief, for_the_record};
use serde::Deserialize;

use crate::actions::reach::{Approach, Reached};
use crate::{Line, Permit, PlannedAction, Recipient, Turn, collector, showing, watch};

/// How long a widget may take to empty its input.
const TAKING_PATIENCE: Duration = Duration::from_millis(500);
/// How long a widget may go on showing the progress of its files.
const WIDGET_PATIENCE_MS: u32 = 4000;

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum UploadTarget {
    Input {
        node: Box<Node>,
        /// What a person would press, if the input is hidden.
        button: Option<Box<Node>>,
        multiple: bool,
        folder: bool,
        disabled: bool,
    },
    /// Something to click, in the hope of a chooser.
    Opener,
    /// What must not be clicked in that hope, such as a link or a form's submit button, or need not be.
    Zone,
}

fn takes_none(label: &str, why: &str) -> Error {
    Code::NotActionable
        .because(format!("{label} {why}."))
        .hint("Name a file input, a drop zone, or a button that opens a chooser.")
}

fn names(files: &[PathBuf]) -> String {
    let names: Vec<_> = files.iter().filter_map(|file| Some(brief(&file.file_name()?.to_string_lossy()))).collect();
    names.join(", ")
}

impl Turn<'_> {
    /// `files` must be absolute, and checked against the settings.
    pub async fn upload(&mut self, target: &Target, files: &[PathBuf]) -> Result<()> {
        let had_permit = self.trace_mut().permitted;
        let (named, permit) = loop {
            let named = self.resolve(target).await?;
            self.tell(&named.frame, collector::bring_into_view(named.id(), true)).await?;
            let (label, control) = (named.label(), self.context_of(&named).await?);
            let mut details: Vec<_> = files.iter().map(|file| showing("File", &file.to_string_lossy())).collect();
            details.extend(control.destination.as_deref().map(|url| format!("Goes to {}", for_the_record(url))));
            let stamps: Vec<_> = files.iter().map(|file| file.metadata().and_then(|it| it.modified()).ok()).collect();
            let facts = (control.fingerprint, files, stamps);
            let planned =
                PlannedAction::new(Risk::Upload, format!("Give files to {label}"), &control.url, details, facts);
            if let Some(permit) = self.permit(planned, &format!("The files for {label}"), Some(&named)).await? {
                break (named, permit);
            }
        };
        let label = named.label();
        self.page.engine.announce(&format!("Uploading to {label}"));
        // Only now that it is permitted may a file leave for a remote browser.
        let brought = self.waiting(self.page.engine.bring_files(files)).await;
        if brought.is_err() {
            // The page has had no input, so it cannot have sent anything.
            self.trace_mut().permitted = had_permit;
        }
        let files = &brought?;

        let (recipient, multiple) =
            match self.ask_about(&named.frame, collector::inspect_upload(named.handle())).await? {
                Some(UploadTarget::Input { disabled: true, .. }) => return Err(takes_none(&label, "is disabled")),
                Some(UploadTarget::Input { folder: true, .. }) => {
                    return Err(takes_none(&label, "takes only a whole folder"));
                }
                Some(UploadTarget::Input { node, button, multiple, .. }) => {
                    if let Some(button) = button.map(|button| self.line(*button, &named.frame)) {
                        let target = self.pin(&button)?;
                        self.opens_chooser(&target, &button).await?;
                    }
                    (Recipient::Input(named.frame.id.clone(), self.line(*node, &named.frame).id()), multiple)
                }
                Some(UploadTarget::Opener) if self.opens_own_chooser(&named).await? => {
                    (Recipient::Chooser, self.monitor().read(|activity| activity.chooser_takes_many))
                }
                _ => return self.drop_on(&permit, &named, files).await,
            };
        if files.len() > 1 && !multiple {
            return Err(Code::InvalidArgument
                .because(format!("{label} takes one file, not {}. None was given to it.", files.len())));
        }
        self.begin(&named.frame).await?;
        self.sending(&permit);
        let count = self.in_page(self.page.engine.give_files(&recipient, files)).await;
        let count = self.unless_refused(count)?;
        self.check_count(&label, count, files)?;
        self.done(format!("Gave {} to {label}.", names(files)));
        if matches!(recipient, Recipient::Input(..)) {
            self.await_effects(TAKING_PATIENCE).await?;
            self.tell(&named.frame, collector::await_widget_of_upload(WIDGET_PATIENCE_MS)).await?;
        }
        self.settle().await
    }

    /// The question about the files has named this button, so its word "Upload" brings no second one.
    async fn opens_own_chooser(&mut self, named: &Line) -> Result<bool> {
        let target = self.pin(named)?;
        self.consent.opens_chooser = true;
        let opened = self.opens_chooser(&target, named).await;
        self.consent.opens_chooser = false;
        opened
    }

    async fn opens_chooser(&mut self, target: &Target, named: &Line) -> Result<bool> {
        let (before, said) = (self.monitor().read(|activity| activity.choosers), self.said.len());
        self.click_and_settle(target, Approach::PRESS).await?;
        self.said.truncate(said);
        let opened = self.monitor().read(|activity| activity.choosers != before);
        self.sent = None;
        if !opened {
            self.say(format!("Clicked {}, which opened no file chooser.", named.label()));
        }
        Ok(opened)
    }

    async fn drop_on(&mut self, permit: &Permit, named: &Line, files: &[PathBuf]) -> Result<()> {
        let pinned = self.pin(named)?;
        let Reached { line, point, .. } = self.reach(&pinned, Approach::HOVER, self.action_limit()).await?;
        let label = line.label();
        self.tell(&line.frame, collector::check_drop()).await?;
        self.ask(&line.frame, watch::count_dropped()).await?;
        self.sending(permit);
        let dropped = self.in_page(self.page.engine.drop_files(point, files)).await;
        self.unless_refused(dropped)?;
        self.verdict(&line.frame).await?;
        let count = self.ask(&line.frame, watch::dropped()).await?;
        if count == Some(0) {
            return Err(self.outcome(takes_none(&label, "takes no files")));
        }
        self.check_count(&label, count, files)?;
        self.done(format!("Dropped {} on {label}.", names(files)));
        self.settle().await
    }

    /// `count` is how many of the files the page got, if it was still there to ask.
    fn check_count(&mut self, label: &str, count: Option<usize>, files: &[PathBuf]) -> Result<()> {
        let Some(count) = count.filter(|&count| count < files.len()) else { return Ok(()) };
        Err(self.outcome(Code::NotCommitted.because(format!(
            "{label} got only {count} of {} files. A browser without a UTF-8 locale drops names that are not ASCII, so \
             try a copy with a plain name.",
            files.len()
        ))))
    }
}
