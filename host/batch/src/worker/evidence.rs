//! Keeping a picture and a snapshot of the page on which a row has stopped.

use std::io::Write;
use std::sync::Arc;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use pillion_config::append_privately;
use pillion_model::{brief, hide_in_address, hide_in_prose, hide_in_title};
use pillion_page::{Filter, Framing, Read, Report};
use pillion_session::AgentTab;

use super::Worker;
use crate::row::in_turn;

const MAX_QUOTED_ERRORS: usize = 3;

/// A page as a row's evidence has it.
fn snapshot_text(Report { location, said, content, more, .. }: Report) -> String {
    let mut lines = vec![hide_in_title(&location.title, &location.url), hide_in_address(&location.url)];
    lines.extend(content);
    lines.extend(said);
    if more.is_some_and(|more| more.starts_with("Cut: ")) {
        lines.push("The rest of the page is left out, since it is longer than max_reply_chars.".into());
    }
    lines.join("\n")
}

impl Worker<'_> {
    /// Returns a sentence with the errors that the page shows, if there are any.
    pub(super) async fn keep_evidence(&self, row: usize, tab: &Arc<AgentTab>) -> String {
        let keep = |extension, content: &[u8]| {
            _ = append_privately(&self.batch.files.evidence(row, extension))
                .and_then(|mut file| file.write_all(content));
        };
        in_turn(self.session, tab, async |turn, _| {
            let read = Read { filter: Some(Filter::All), ..Read::default() };
            let text = match turn.read(read).await {
                Ok(report) => snapshot_text(report),
                Err(error) => hide_in_prose(&format!("The page could not be read. {error}")),
            };
            keep("txt", self.session.mask().apply(&text).as_bytes());
            if let Ok((_, picture)) = turn.screenshot(&Framing::Viewport, false).await {
                let bytes = BASE64_STANDARD.decode(&picture.base64).unwrap_or_default();
                keep(picture.mime.trim_start_matches("image/"), &bytes);
                if pillion_session::control::consoles::any(self.session.home()) {
                    tab.connection.recent.keep("failure", picture, tab.connection.recent.moment());
                }
            }
            let scan = turn.scan_forms().await.map(|(scan, _)| scan).unwrap_or_default();
            let errors = scan.errors_of(scan.main_form(|_| false));
            let more = errors.len().saturating_sub(MAX_QUOTED_ERRORS);
            let mut errors: Vec<_> =
                errors.into_iter().take(MAX_QUOTED_ERRORS).map(|(_, error)| brief(error)).collect();
            if more > 0 {
                errors.push(format!("and {more} more"));
            }
            if errors.is_empty() { String::new() } else { format!(" The page says {}.", errors.join(", ")) }
        })
        .await
    }
}
