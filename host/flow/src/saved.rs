//! The named flows in the home. Beside each `NAME.json`, `NAME.shown` has what is known from its demonstration.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use anyhow::Context;
use pillion_config::home::{entries, read_json};
use pillion_config::{Home, lock_for_change, read_text, replace_file};
use pillion_model::{Time, brief};
use pillion_rows::column_key;
use serde::{Deserialize, Serialize};

use crate::template::columns_of;
use crate::{Composed, Demonstration, FlowFile, MAX_BYTES, Sheet};

const HISTORY_FORMAT: u32 = 1;
const MAX_NAME_CHARS: usize = 60;
/// After this, a row with the same cells is more likely meant to be entered again.
const ENTERED_TIME: Duration = Duration::from_secs(7 * 24 * 60 * 60);
const MAX_ENTERED: usize = 1_000;

/// A row that was submitted outside a batch: in the demonstration, or by `browser_flow`'s `run`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct EnteredRow {
    /// That of its submission, so that saving twice counts it once.
    pub id: String,
    pub cells: BTreeMap<String, String>,
    /// Whether the site was seen to take just these cells.
    pub is_sure: bool,
    pub time: Time,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct History {
    version: u32,
    /// Until it has met a sheet: the demonstration, and the text of the flow that was made of it.
    unmatched: Option<(Demonstration, String)>,
    /// The text of the flow as it was saved, and what was in doubt then.
    doubts: (String, Vec<String>),
    were_doubts_printed: bool,
    entered: Vec<EnteredRow>,
    /// The ids of the entered rows that batches have counted.
    counted: Vec<String>,
}

pub struct SavedFlow {
    pub name: String,
    pub path: PathBuf,
}

fn now() -> Time {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs()
}

impl EnteredRow {
    pub fn now(id: String, cells: BTreeMap<String, String>, is_sure: bool) -> Self {
        Self { id, cells, is_sure, time: now() }
    }

    /// `cells` has one for each of `columns`.
    pub fn is(&self, columns: &[String], cells: &[Box<str>]) -> bool {
        let has = |column: &str, cell: &str| {
            self.cells.iter().any(|(name, own)| own == cell && column_key(name) == column_key(column))
        };
        !columns.is_empty() && columns.iter().zip(cells).all(|(column, cell)| has(column, cell))
    }
}

impl History {
    fn enter(&mut self, row: EnteredRow) {
        self.entered.retain(|other| other.id != row.id);
        if !self.counted.contains(&row.id) {
            self.entered.push(row);
        }
    }
}

impl SavedFlow {
    /// The flow need not exist. The error is a sentence.
    pub fn named(home: &Home, name: &str) -> Result<Self, String> {
        let name = name.trim().to_lowercase();
        let is_plain = name.chars().all(|letter| letter.is_alphanumeric() || "-_ ".contains(letter));
        if !is_plain || name.chars().count() > MAX_NAME_CHARS || pillion_config::download_dir::safe_name(&name) != name
        {
            let rule = format!("Use 1 to {MAX_NAME_CHARS} letters, digits, spaces, - and _, with a letter first.");
            return Err(format!("{} cannot be a flow's name. {rule}", brief(&name)));
        }
        Ok(Self { path: home.flows().join(format!("{name}.json")), name })
    }

    /// In the order of their names.
    pub fn all(home: &Home) -> Vec<Self> {
        let files = entries(&home.flows()).filter(|path| path.extension().is_some_and(|it| it == "json"));
        let mut flows: Vec<_> = files.filter_map(|path| Self::named(home, path.file_stem()?.to_str()?).ok()).collect();
        flows.retain(Self::exists);
        flows.sort_by(|a, b| a.name.cmp(&b.name));
        flows
    }

    pub fn exists(&self) -> bool {
        self.path.is_file()
    }

    /// The error is one or more sentences.
    pub fn read(&self) -> Result<FlowFile, String> {
        let text = read_text(&self.path, MAX_BYTES).map_err(|why| format!("It {why}."));
        text.and_then(|text| FlowFile::parse(text.as_bytes())).map_err(|why| format!("{}: {why}", self.path.display()))
    }

    fn history(&self) -> History {
        let history =
            read_json::<History>(&self.path.with_extension("shown")).filter(|it| it.version <= HISTORY_FORMAT);
        let mut history = history.unwrap_or_default();
        history.entered.retain(|row| now() < row.time + ENTERED_TIME.as_secs());
        history
    }

    fn change_history(&self, how: impl FnOnce(&mut History)) -> anyhow::Result<()> {
        let _lock = lock_for_change(&self.path)?;
        let mut history = History { version: HISTORY_FORMAT, ..self.history() };
        how(&mut history);
        history.entered.drain(..history.entered.len().saturating_sub(MAX_ENTERED));
        history.counted.drain(..history.counted.len().saturating_sub(MAX_ENTERED));
        replace_file(&self.path.with_extension("shown"), &serde_json::to_vec(&history)?)
    }

    /// Makes the flow, in the place of any of this name. That one is kept as `NAME.previous`, and its sign-in stays if the
    /// demonstration has none.
    pub fn save(&self, demonstration: Demonstration, sheet: Option<&Sheet>) -> anyhow::Result<Composed> {
        let mut composed = demonstration.clone().compose(sheet);
        let site = |flow: &FlowFile| pillion_model::site_of(flow.steps.first()?.opened_url()?);
        if let Ok(previous) = self.read()
            && composed.flow.sign_in.is_empty()
            && site(&previous) == site(&composed.flow)
        {
            composed.flow.sign_in = previous.sign_in;
            composed
                .flow
                .sites
                .extend(previous.sites.into_iter().filter(|it| !composed.flow.sites.contains(it)).collect::<Vec<_>>());
        }
        if self.exists() && self.unmatched().is_none() {
            fs::copy(&self.path, self.path.with_extension("previous"))
                .context("The flow of this name could not be kept")?;
        }
        let text = composed.flow.to_text() + "\n";
        self.change_history(|history| {
            history.unmatched = sheet.is_none().then(|| (demonstration, text.clone()));
            (history.doubts, history.were_doubts_printed) = ((text.clone(), composed.doubts.clone()), false);
            composed.entered.clone().into_iter().for_each(|row| history.enter(row));
        })?;
        replace_file(&self.path, text.as_bytes())?;
        Ok(composed)
    }

    /// Makes the flow anew for the first sheet that it meets, unless nothing in that matches. The error is one or more sentences.
    pub fn match_to(&self, demonstration: Demonstration, sheet: &Sheet) -> Result<Composed, String> {
        let trial = demonstration.clone().compose(Some(sheet));
        if columns_of(&trial.flow.steps).is_empty() {
            return Err(format!(
                "None of its columns matches what was entered when the flow {} was recorded. Add the row that was entered, or \
                 name the columns as the fields are named. {}",
                brief(&self.name),
                trial.doubts.join(" ")
            ));
        }
        self.save(demonstration, Some(sheet)).map_err(|why| format!("{why:#}."))
    }

    /// The demonstration, if the flow was made of it with no sheet, and has not been edited since.
    pub fn unmatched(&self) -> Option<Demonstration> {
        let (demonstration, text) = self.history().unmatched?;
        fs::read_to_string(&self.path).is_ok_and(|present| present == text).then_some(demonstration)
    }

    /// What was in doubt when the flow was saved, unless it has been edited since.
    pub fn doubts(&self) -> Vec<String> {
        let (text, doubts) = self.history().doubts;
        if fs::read_to_string(&self.path).is_ok_and(|present| present == text) { doubts } else { Vec::new() }
    }

    /// The same, but only once, for a command that stops at them.
    pub fn take_doubts(&self) -> Vec<String> {
        let doubts = if self.history().were_doubts_printed { Vec::new() } else { self.doubts() };
        if !doubts.is_empty() {
            _ = self.change_history(|history| history.were_doubts_printed = true);
        }
        doubts
    }

    pub fn entered(&self) -> Vec<EnteredRow> {
        self.history().entered
    }

    pub fn note_entered(&self, row: EnteredRow) -> anyhow::Result<()> {
        self.change_history(|history| history.enter(row))
    }

    /// A batch has taken these into its journal.
    pub fn forget_entered(&self, rows: &[EnteredRow]) -> anyhow::Result<()> {
        self.change_history(|history| {
            history.entered.retain(|row| !rows.contains(row));
            history.counted.extend(rows.iter().map(|row| row.id.clone()));
        })
    }
}
