//! Taking content out of a page whole: rows, or a print.

use std::sync::Arc;
use std::time::Duration;

use pillion_model::{Code, Gathering, Node, Result, Table, TableRow, Target, legible};
use serde::Deserialize;
use tokio::time::Instant;

use crate::read::frames::{FrameAnswers, Unread};
use crate::read::resolve::{RETRY, went_away};
use crate::{Frame, Line, Turn, collector};

const MAX_ROWS: usize = 100_000;
/// A feed may have no end.
const SCROLL_TIME: Duration = Duration::from_secs(35);

#[derive(Deserialize)]
pub(crate) struct RowSearch {
    best: Option<RowSource>,
}

#[derive(Deserialize)]
struct RowSource {
    node: Node,
    weight: f64,
    /// How many other tables and lists there are.
    others: usize,
    /// The control that leads to its next page.
    pager: Option<Node>,
}

#[derive(Deserialize)]
pub(crate) struct RowView {
    rows: Vec<TableRow>,
    /// Whether the same view has further rows, which the next read gives.
    more: bool,
    /// How many rows the page says that there are.
    total: Option<usize>,
    /// The same for columns.
    width: Option<usize>,
    /// Whether rows in view have yet to be filled.
    pending: bool,
}

#[derive(Default)]
struct RowScan {
    gathering: Gathering,
    total: Option<usize>,
    width: Option<usize>,
    /// Rows that stayed blank once are taken to be blank.
    waited_in_vain: bool,
    /// Whether the time or the number of rows ran out in the middle of a view.
    is_cut: bool,
}

impl RowScan {
    fn must_stop(&self, limit: Instant) -> bool {
        Instant::now() >= limit || self.gathering.body_rows() >= MAX_ROWS
    }
}

impl Turn<'_> {
    /// The frame and the element that a target names. An `iframe` stands for its whole document.
    pub(super) async fn scope_of(&mut self, target: &Target) -> Result<(Arc<Frame>, Option<u64>)> {
        let line = self.resolve(target).await?;
        if line.node.role != "iframe" {
            return Ok((line.frame.clone(), Some(line.id())));
        }
        let unread =
            |_| Code::NotActionable.because(format!("{} could not be read.", line.label())).hint("Try a screenshot.");
        Ok((self.frame_in(&line.frame, line.id()).await?.map_err(unread)?, None))
    }

    async fn find_rows(&mut self, target: Option<&Target>) -> Result<(Line, Option<Node>)> {
        let FrameAnswers { answers: searches, unread } = match target {
            None => self.ask_all(collector::find_records(None)).await?,
            Some(target) => {
                let (frame, element) = self.scope_of(target).await?;
                let search = self.ask(&frame, collector::find_records(element)).await?;
                FrameAnswers {
                    answers: search.map(|search| (frame, search.answer)).into_iter().collect(),
                    unread: Unread::default(),
                }
            }
        };
        let sources = searches.into_iter().filter_map(|(frame, search)| Some((frame, search.best?)));
        let Some((frame, source)) = sources.max_by(|(_, a), (_, b)| a.weight.total_cmp(&b.weight)) else {
            let place = match target {
                Some(target) => target.to_string(),
                None if unread.is_empty() => "The page".into(),
                None => format!("{unread}. The rest"),
            };
            return Err(Code::TargetNotFound
                .because(format!("{place} shows no table, grid or repeated list."))
                .hint("Name one as the target, or use the format markdown."));
        };
        if unread.has_missed() {
            self.suspect(format!("{unread}, and may hold a larger table or list."));
        }
        if source.others > 0 {
            self.say(format!(
                "This is the largest of {} tables and lists. Name another as the target.",
                source.others + 1
            ));
        }
        Ok((self.line(source.node, &frame), source.pager))
    }

    /// The rows of a table, grid or repeated list, which is scrolled to its end and back.
    pub async fn extract_rows(&mut self, target: Option<&Target>) -> Result<Table> {
        self.page.engine.announce("Extracting rows");
        let (source, pager) = self.find_rows(target).await?;
        let mut row_scan = RowScan::default();
        let ended = self.row_scan(&source, &mut row_scan).await;
        let restored = self.tell(&source.frame, collector::end_row_scan()).await;
        let (ended, RowScan { gathering, total, width, .. }) = (restored.and(ended)?, row_scan);
        self.begin(&source.frame).await?;
        self.settle().await?;

        let is_table = source.node.role.ends_with("table") || source.node.role.ends_with("grid");
        let missing = total.map_or(0, |total| gathering.missing_of(total, is_table));
        let (gaps, unseen) = (gathering.has_gaps(), width.unwrap_or(0).saturating_sub(gathering.width()));
        let mut table = gathering.into_table();
        table.map_texts(|text| self.call.mask.apply(&legible(text)));
        let what = if is_table { source.label() } else { "a list".into() };
        self.say(format!("Extracted {} rows of {} columns from {what}.", table.rows.len(), table.columns.len()));
        if !ended {
            self.suspect(format!(
                "That is not all: extraction stops after {} s or {MAX_ROWS} rows. Narrow it with the page's own filters.",
                SCROLL_TIME.as_secs()
            ));
        } else if missing > 0 {
            self.suspect(format!(
                "That is not all: the page says that it has {missing} more. They may be on other pages of it."
            ));
        } else if let Some(pager) = pager {
            let label = self.line(pager, &source.frame).node.label();
            self.say(format!("That may not be all: {label} beside it leads to more."));
        } else if gaps {
            self.suspect("Some rows between the first and the last did not show, and may be missing.".into());
        }
        if unseen > 0 {
            self.say(format!("The page says that it has {unseen} more columns, which did not show."));
        }
        Ok(table)
    }

    /// Returns whether it got to the end.
    async fn row_scan(&mut self, source: &Line, row_scan: &mut RowScan) -> Result<bool> {
        let limit = self.within(SCROLL_TIME);
        self.begin(&source.frame).await?;
        self.tell(&source.frame, collector::start_row_scan(source.id())).await?;
        self.settle().await?;
        let mut moved = true;
        loop {
            let mut grew = self.read_view(source, row_scan, limit).await?;
            while !row_scan.is_cut && self.step(source, "across").await? {
                grew |= self.read_view(source, row_scan, limit).await?;
            }
            if !grew && !moved && !row_scan.is_cut {
                return Ok(true);
            }
            if row_scan.must_stop(limit) {
                return Ok(false);
            }
            moved = self.step(source, "down").await?;
        }
    }

    async fn step(&mut self, source: &Line, way: &str) -> Result<bool> {
        // What the last step asked of the server may still bring the rows of this one.
        if self.mark.is_none() {
            self.begin(&source.frame).await?;
        }
        Ok(self.ask_about(&source.frame, collector::move_row_scan(way)).await? == Some(true))
    }

    /// Returns whether there was anything new. Most lists have drawn their rows by now, so only the others are
    /// waited for.
    async fn read_view(&mut self, source: &Line, row_scan: &mut RowScan, end: Instant) -> Result<bool> {
        let (limit, mut grew) = (self.action_limit(), false);
        loop {
            let view =
                self.ask_about(&source.frame, collector::read_row_scan(row_scan.gathering.known_above())).await?;
            let RowView { rows, more, total, width, pending } = view.ok_or_else(|| went_away(source))?;
            (row_scan.total, row_scan.width) = (total, width);
            grew |= row_scan.gathering.add(rows);
            if more {
                row_scan.is_cut = row_scan.must_stop(end);
                if row_scan.is_cut {
                    return Ok(grew);
                }
            } else if self.mark.is_some() && (pending || !grew) {
                self.settle_quietly().await?;
            } else if pending && !row_scan.waited_in_vain {
                row_scan.waited_in_vain = Instant::now() >= limit;
                self.pause(RETRY).await?;
            } else {
                return Ok(grew);
            }
        }
    }

    /// What settling would say of one step of many is no news for the reply.
    async fn settle_quietly(&mut self) -> Result<()> {
        let said = self.said.len();
        self.settle().await?;
        self.said.truncate(said);
        Ok(())
    }

    /// The page's title, and the page as a PDF in base64.
    pub async fn print(&mut self) -> Result<(String, String)> {
        self.page.engine.announce("Printing to a PDF");
        let title = self.locate().await?.title;
        // A print has its own layout, so the covers of a screenshot would miss.
        let marks = self.draw_marks(false, true).await?;
        self.clear_marks(&marks.frames).await?;
        let FrameAnswers { answers, unread } =
            self.ask_all(collector::secrets_in_print(&self.call.mask.secrets())).await?;
        if !marks.covered.is_empty() || unread.has_missed() {
            let unread = if unread.has_missed() { unread } else { marks.covered };
            return Err(Code::NotActionable
                .because(format!("{unread}, and a PDF could not hide what they hold."))
                .hint("Use the format markdown, or a screenshot."));
        }
        if !marks.frames.is_empty() || answers.iter().any(|(_, answer)| answer.found) {
            return Err(Code::NotActionable
                .because("The page holds a password, code or card number, which a PDF could not hide.")
                .hint("Use the format markdown, or a screenshot."));
        }
        self.mention_inner_scrolling().await?;
        Ok((self.call.mask.apply(&title), self.slowly(self.page.engine.print()).await?))
    }
}
