//! The report: one HTML file that needs no other, with the rows that need a person first.

use std::fs;
use std::io::Write;
use std::time::SystemTime;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use pillion_model::{hide_in_prose, shorten};

use super::Batch;
use super::journal::{RowResult, RowState, Status};
use super::results::rewrite;

/// Past these, rows are listed by number and pictures stay in their folder, so that the file still opens.
const MAX_DETAILED: usize = 1_000;
const MAX_EMBEDDED_BYTES: usize = 30 * 1024 * 1024;

const SECTIONS: [(Option<Status>, &str); 6] = [
    (
        Some(Status::Uncertain),
        "These may have been submitted. Look each up on the site. They run again only with --retry-uncertain.",
    ),
    (
        Some(Status::Rejected),
        "The site turned these down. Correct their cells and add --accept-changes, or run them as they are with \
         --retry-rejected. After HTTP 500, look the row up first: a server that fails may have stored part of it.",
    ),
    (Some(Status::Failed), "Nothing of these was submitted. The same command tries them again."),
    (Some(Status::Skipped), "Nothing of these was submitted. The same command tries them again."),
    (None, "The run ended before these. The same command goes on with them."),
    (
        Some(Status::Done),
        "Every step of these succeeded, and the site took what they sent. Their outputs are in the results.",
    ),
];

fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

pub fn name(status: Option<Status>) -> String {
    status.map_or("not run".into(), Status::name)
}

/// As in `1–4, 7`.
fn ranges(rows: &[usize]) -> String {
    let range =
        |run: &[usize]| if let [first, .., last] = run { format!("{first}–{last}") } else { run[0].to_string() };
    rows.chunk_by(|a, b| a + 1 == *b).map(range).collect::<Vec<_>>().join(", ")
}

impl Batch {
    /// `None` is for the rows that have no result.
    pub fn rows_with(&self, status: Option<Status>) -> Vec<usize> {
        let status_of =
            |row| if let RowState::Ended(status, _) = self.journal.state(row) { Some(status) } else { None };
        self.rows().filter(|&row| status_of(row) == status).collect()
    }

    /// Returns how many bytes of evidence it has used, of `room`.
    fn write_row(&self, file: &mut dyn Write, row: usize, outcome: &RowResult, room: usize) -> anyhow::Result<usize> {
        let (cells, line) = (&self.input.row(row).cells, self.input.row(row).line);
        let evidence = |extension| if room > 0 { fs::read(self.files.evidence(row, extension)).ok() } else { None };
        let picture = ["png", "jpeg"].into_iter().find_map(|kind| Some((kind, evidence(kind)?)));
        let snapshot = evidence("txt");
        write!(file, "<article class={}>", outcome.status.name())?;
        if let Some((kind, bytes)) = &picture {
            let source = format!("data:image/{kind};base64,{}", BASE64_STANDARD.encode(bytes));
            write!(file, "<img tabindex=0 alt=\"The page of row {row}\" src=\"{source}\">")?;
        }
        let error = escape(outcome.error.as_deref().unwrap_or_default());
        write!(file, "<h3>Row {row} <small>line {line}</small></h3><p>{error}</p><dl>")?;
        for (column, cell) in self.input.columns.iter().zip(cells) {
            write!(file, "<dt>{}</dt><dd>{}</dd>", escape(column), escape(&shorten(&hide_in_prose(cell), 300)))?;
        }
        write!(file, "</dl>")?;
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

    pub fn write_report(&self) -> anyhow::Result<()> {
        let [flow, rows] = [&self.options.flow, &self.options.rows]
            .map(|path| escape(&path.file_name().unwrap_or_default().to_string_lossy()));
        let kind = if self.options.dry_run { "Dry run" } else { "Batch" };
        let time = humantime::format_rfc3339_seconds(SystemTime::now());
        let sections = SECTIONS.map(|(status, advice)| (status, advice, self.rows_with(status)));
        rewrite(&self.files.report(), |file| {
            writeln!(
                file,
                "<!doctype html><html lang=en><meta charset=utf-8><meta name=viewport content=\"width=device-width\">\
                 <meta http-equiv=Content-Security-Policy content=\"default-src 'none'; img-src data:; style-src 'unsafe-inline'\">\
                 <title>{kind} of {rows}</title><style>{}</style><h1>{kind} of {rows}</h1>\
                 <p class=quiet>{} rows through {flow}, as of {}</p><ul class=counts>",
                include_str!("report.css"),
                self.rows().count(),
                time.to_string().replace('T', " ").replace('Z', " UTC"),
            )?;
            // The counts start with the rows that are done.
            let counts = sections.iter().cycle().skip(sections.len() - 1).take(sections.len());
            for (status, _, rows) in counts.filter(|(status, _, rows)| status.is_some() || !rows.is_empty()) {
                let tone = if rows.is_empty() { String::new() } else { name(*status) };
                write!(file, "<li class=\"{tone}\"><b>{}</b>{}</li>", rows.len(), name(*status))?;
            }
            writeln!(file, "</ul>")?;
            let (mut room, mut detailed) = (MAX_EMBEDDED_BYTES, 0);
            for (status, advice, rows) in sections.iter().filter(|(.., rows)| !rows.is_empty()) {
                writeln!(file, "<h2>{} {}</h2><p class=quiet>{advice}</p>", rows.len(), name(*status))?;
                let has_errors = !matches!(status, None | Some(Status::Done));
                let shown = if has_errors { rows.len().min(MAX_DETAILED - detailed) } else { 0 };
                for &row in &rows[..shown] {
                    if let Some(outcome) = self.journal.outcome(row)? {
                        room = room.saturating_sub(self.write_row(file, row, &outcome, room)?);
                    }
                }
                detailed += shown;
                if shown < rows.len() && has_errors {
                    writeln!(
                        file,
                        "<p class=quiet>This report details {MAX_DETAILED} rows. The errors of the rows below are in the \
                         results, and their evidence is in the folder beside them.</p>"
                    )?;
                }
                if shown < rows.len() {
                    writeln!(file, "<p>Rows {}</p>", ranges(&rows[shown..]))?;
                }
            }
            Ok(())
        })
    }
}
