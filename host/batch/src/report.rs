//! The report: one HTML file that needs no other, with the rows that need a person first.

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::time::SystemTime;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use pillion_model::{hide_in_prose, shorten};
use pillion_rows::{LeftOut, column_key};

use super::Batch;
use super::account::{file_name, has_passed, rows_in_words};
use super::journal::{RowResult, Status};
use super::results::rewrite;
use super::row_list::ranges;

/// Past these, rows are listed by number and pictures stay in their folder, so that the file still opens.
const MAX_DETAILED: usize = 1_000;
const MAX_EMBEDDED_BYTES: usize = 30 * 1024 * 1024;
const MAX_SHOWN_CELLS: usize = 40;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    /// The journal will go on past this report.
    Running,
    Ended,
}

/// The rows under one heading.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Section {
    With(Status),
    NotRun,
    LeftOut,
    Passed,
}

/// Those that need a person come first.
const SECTIONS: [Section; 8] = [
    Section::With(Status::Uncertain),
    Section::With(Status::Rejected),
    Section::With(Status::Failed),
    Section::With(Status::Skipped),
    Section::NotRun,
    Section::LeftOut,
    Section::Passed,
    Section::With(Status::Done),
];

/// What is left of the report's limits.
struct Room {
    rows: usize,
    evidence_bytes: usize,
}

impl Section {
    fn name(self) -> String {
        match self {
            Self::With(status) => status.name(),
            Self::NotRun => "not run".into(),
            Self::LeftOut => "left out".into(),
            Self::Passed => "passed".into(),
        }
    }

    fn advice(self, stage: Stage) -> &'static str {
        match self {
            Self::With(Status::Uncertain) => {
                "These may have been submitted. Look each up on the site. Then add --settle ROW=done to the command, or \
                 --settle ROW=failed to run that row again."
            }
            Self::With(Status::Rejected) => {
                "The site turned these down. Correct their cells and give the same command, or run them as they are with \
                 --retry-rejected. After HTTP 500, look the row up first: a server that fails may have stored part of it."
            }
            Self::With(Status::Failed | Status::Skipped) if stage == Stage::Running => {
                "Nothing of these had been submitted by then. The run may have tried them again since."
            }
            Self::With(Status::Failed | Status::Skipped) => {
                "Nothing of these was submitted. The same command tries them again."
            }
            Self::With(Status::Done) => {
                "Every step of these succeeded, and the site took what they sent. Their outputs are in the results."
            }
            Self::NotRun if stage == Stage::Running => "These had no result yet. Some may have been submitted since.",
            Self::NotRun => {
                "The run ended before these, or --rows did not choose them. The next run can go on with them."
            }
            Self::LeftOut => "These do not run, and are not in the results.",
            Self::Passed => "These went as far as a dry run may. Nothing of them was submitted.",
        }
    }
}

fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

fn write_counts(file: &mut dyn Write, sections: &[(Section, Vec<usize>)], success: Section) -> anyhow::Result<()> {
    write!(file, "<ul class=counts>")?;
    let (first, others): (Vec<_>, Vec<_>) = sections.iter().partition(|(section, _)| *section == success);
    for (section, rows) in first.into_iter().chain(others) {
        let shows_zero = matches!(section, Section::With(_)) && success != Section::Passed;
        if !rows.is_empty() || shows_zero {
            let tone = if rows.is_empty() { String::new() } else { section.name() };
            write!(file, "<li class=\"{tone}\"><b>{}</b>{}</li>", rows.len(), section.name())?;
        }
    }
    Ok(writeln!(file, "</ul>")?)
}

impl Batch {
    /// `None` is for the rows that have no result.
    pub fn rows_with(&self, status: Option<Status>) -> Vec<usize> {
        self.rows().filter(|&row| self.journal.state(row).status() == status).collect()
    }

    fn rows_in(&self, section: Section) -> Vec<usize> {
        match section {
            Section::With(status) => {
                self.rows_with(Some(status)).into_iter().filter(|&row| !self.has_passed(row)).collect()
            }
            Section::NotRun => self.rows_with(None),
            Section::LeftOut => self.rows_left_out().collect(),
            Section::Passed => self.rows().filter(|&row| self.has_passed(row)).collect(),
        }
    }

    fn write_cells(&self, file: &mut dyn Write, row: usize) -> anyhow::Result<()> {
        let cells = self.own_columns.names.iter().zip(self.own_columns.texts_of(self.input.row(row)));
        let is_used = |name: &str| self.input.columns.iter().any(|used| column_key(used) == column_key(name));
        write!(file, "<dl>")?;
        // An empty cell matters only where the flow uses it.
        for (name, text) in cells.filter(|(name, text)| !text.is_empty() || is_used(name)).take(MAX_SHOWN_CELLS) {
            write!(file, "<dt>{}</dt><dd>{}</dd>", escape(&shorten(name, 100)), escape(&shorten(&text, 300)))?;
        }
        Ok(write!(file, "</dl>")?)
    }

    /// Returns how many bytes of evidence it has used, of `room`.
    fn write_row(&self, file: &mut dyn Write, row: usize, outcome: &RowResult, room: usize) -> anyhow::Result<usize> {
        let line = self.input.row(row).line;
        let evidence = |extension| if room > 0 { fs::read(self.files.evidence(row, extension)).ok() } else { None };
        let picture = ["png", "jpeg"].into_iter().find_map(|kind| Some((kind, evidence(kind)?)));
        let snapshot = evidence("txt");
        write!(file, "<article class={}>", outcome.status.name())?;
        if let Some((kind, bytes)) = &picture {
            let source = format!("data:image/{kind};base64,{}", BASE64_STANDARD.encode(bytes));
            write!(file, "<img tabindex=0 alt=\"The page of row {row}\" src=\"{source}\">")?;
        }
        let error = escape(outcome.error.as_deref().unwrap_or_default());
        write!(file, "<h3>Row {row} <small>line {line}</small></h3><p>{error}</p>")?;
        self.write_cells(file, row)?;
        if let Some(text) = &snapshot {
            let text = escape(&String::from_utf8_lossy(text));
            write!(file, "<details><summary>Snapshot</summary><pre>{text}</pre></details>")?;
        }
        let path = self.files.evidence(row, "txt");
        if room == 0 && path.exists() {
            let path = escape(&path.with_extension("*").to_string_lossy());
            write!(file, "<p class=quiet>This report has no room for more evidence. This row's is in {path}.</p>")?;
        }
        writeln!(file, "</article>")?;
        Ok(picture.map_or(0, |(_, bytes)| bytes.len()) + snapshot.map_or(0, |text| text.len()))
    }

    fn write_errors(&self, file: &mut dyn Write, rows: &[usize], room: &mut Room) -> anyhow::Result<()> {
        let (detailed, others) = rows.split_at(rows.len().min(room.rows));
        for &row in detailed {
            if let Some(outcome) = self.journal.outcome(row)? {
                let used = self.write_row(file, row, &outcome, room.evidence_bytes)?;
                room.evidence_bytes = room.evidence_bytes.saturating_sub(used);
            }
        }
        room.rows -= detailed.len();
        if !others.is_empty() {
            writeln!(
                file,
                "<p class=quiet>This report details {MAX_DETAILED} rows. The errors of the rows below are in the \
                 results, and their evidence is in the folder beside them.</p><p>Rows {}</p>",
                ranges(others)
            )?;
        }
        Ok(())
    }

    /// The person should see what was taken for a total or a note. They have chosen to skip the hidden rows.
    fn write_left_out(&self, file: &mut dyn Write, rows: &[usize]) -> anyhow::Result<()> {
        for kind in LeftOut::ALL {
            let rows: Vec<_> = rows.iter().copied().filter(|&row| self.input.row(row).left_out == Some(kind)).collect();
            let (detailed, others) =
                rows.split_at(if kind == LeftOut::Hidden { 0 } else { rows.len().min(MAX_DETAILED) });
            for &row in detailed {
                let line = self.input.row(row).line;
                write!(file, "<article><h3>Row {row} <small>line {line}, taken for {}</small></h3>", kind.words())?;
                self.write_cells(file, row)?;
                writeln!(file, "</article>")?;
            }
            if !others.is_empty() {
                writeln!(file, "<p>As {}: rows {}</p>", kind.words(), ranges(others))?;
            }
        }
        Ok(())
    }

    /// Says where the rows of a dry run stopped.
    fn write_passes(&self, file: &mut dyn Write, rows: &[usize]) -> anyhow::Result<()> {
        let mut by_ending = BTreeMap::<_, Vec<_>>::new();
        for &row in rows {
            let error = self.journal.outcome(row)?.and_then(|outcome| outcome.error);
            by_ending.entry(error.unwrap_or("Every step succeeded.".into())).or_default().push(row);
        }
        for (ending, rows) in by_ending {
            writeln!(file, "<p>Rows {}. {}</p>", ranges(&rows), escape(&ending))?;
        }
        Ok(())
    }

    fn write_done(&self, file: &mut dyn Write, rows: &[usize]) -> anyhow::Result<()> {
        let (settled, seen): (Vec<_>, Vec<_>) = rows.iter().partition(|&&row| self.journal.stands_as_settled(row));
        if !seen.is_empty() {
            writeln!(file, "<p>Rows {}</p>", ranges(&seen))?;
        }
        if !settled.is_empty() {
            writeln!(file, "<p>Uncertain at first, and settled by you: rows {}</p>", ranges(&settled))?;
        }
        Ok(())
    }

    /// What must be read before the counts: that they may be out of date, why the run stopped, or that a dry run passed.
    fn write_verdict(&self, file: &mut dyn Write, stage: Stage) -> anyhow::Result<()> {
        let (tone, heading, text) = match (stage, &*self.stop.borrow()) {
            (Stage::Running, _) => (
                "uncertain",
                "This report may be out of date.",
                "It was written while the run was still going on, so the journal may be newer. If the run was cut off, \
                 give the same command again: it resumes, and writes this report anew."
                    .into(),
            ),
            (Stage::Ended, Some(why)) => ("failed", "The run did not finish.", escape(&hide_in_prose(why))),
            (Stage::Ended, None) if !self.options.dry_run => return Ok(()),
            (Stage::Ended, None) if has_passed(&self.counts()) => ("done", "The dry run passed.", "Nothing was submitted.".into()),
            (Stage::Ended, None) => ("failed", "The dry run did not pass.", "Nothing was submitted.".into()),
        };
        Ok(writeln!(file, "<p class=\"verdict {tone}\"><b>{heading}</b> {text}</p>")?)
    }

    pub fn write_report(&self, stage: Stage) -> anyhow::Result<()> {
        let (title, flow) = (escape(&self.title()), escape(&file_name(&self.options.flow)));
        let time = humantime::format_rfc3339_seconds(SystemTime::now());
        let sections = SECTIONS.map(|section| (section, self.rows_in(section)));
        rewrite(&self.files.report(), |file| {
            writeln!(
                file,
                "<!doctype html><html lang=en><meta charset=utf-8><meta name=viewport content=\"width=device-width\">\
                 <meta http-equiv=Content-Security-Policy content=\"default-src 'none'; img-src data:; style-src 'unsafe-inline'\">\
                 <title>{title}</title><style>{}</style><h1>{title}</h1><p class=quiet>{} through {flow}, as of {}</p>",
                include_str!("report.css"),
                rows_in_words(self.rows().count()),
                time.to_string().replace('T', " ").replace('Z', " UTC"),
            )?;
            self.write_verdict(file, stage)?;
            write_counts(
                file,
                &sections,
                if self.options.dry_run { Section::Passed } else { Section::With(Status::Done) },
            )?;
            for remark in self.input.remarks.iter().chain(&self.health.changes()) {
                writeln!(file, "<p class=remark>{}</p>", escape(remark))?;
            }
            let mut room = Room { rows: MAX_DETAILED, evidence_bytes: MAX_EMBEDDED_BYTES };
            for (section, rows) in sections.iter().filter(|(_, rows)| !rows.is_empty()) {
                writeln!(
                    file,
                    "<h2>{} {}</h2><p class=quiet>{}</p>",
                    rows.len(),
                    section.name(),
                    section.advice(stage)
                )?;
                match section {
                    Section::With(Status::Done) => self.write_done(file, rows)?,
                    Section::With(_) => self.write_errors(file, rows, &mut room)?,
                    Section::NotRun => writeln!(file, "<p>Rows {}</p>", ranges(rows))?,
                    Section::LeftOut => self.write_left_out(file, rows)?,
                    Section::Passed => self.write_passes(file, rows)?,
                }
            }
            Ok(())
        })
    }
}
