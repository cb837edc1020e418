//! Keeping a reply within its budget. What does not fit waits behind a cursor.

use std::collections::VecDeque;

use pillion_model::{Code, Result, brief, shorten};

use crate::{Line, Location, Report, Turn};

/// Room for the header and the sentences around the content.
const FRAME_BYTES: usize = 700;

/// One line of a reply's content.
#[derive(Clone)]
pub(crate) enum Piece {
    /// It gets its ref only once it is shown.
    Element(Line),
    /// Shown without a ref.
    Prose(Line),
    Text(String),
}

/// What did not fit the last reply.
pub(crate) struct Reading {
    id: u32,
    rest: VecDeque<Piece>,
}

impl Piece {
    fn text_mut(&mut self) -> &mut String {
        match self {
            Self::Element(line) | Self::Prose(line) => &mut line.node.name,
            Self::Text(text) => text,
        }
    }

    /// Cuts a long text in two, at a space where it can, and returns the second part.
    fn split(&mut self, max_bytes: usize) -> Option<Self> {
        let text = self.text_mut();
        let (end, _) = text.char_indices().find(|&(at, _)| at >= max_bytes)?;
        let rest = text.split_off(text[..end].rfind([' ', '\n']).filter(|&at| at > end / 2).unwrap_or(end));
        let mut tail = self.clone();
        *tail.text_mut() = rest;
        Some(tail)
    }
}

impl Turn<'_> {
    /// How many bytes of content the reply can take.
    pub(crate) fn room(&self, location: &Location) -> usize {
        let said: usize = self.said.chunk_by(|one, next| one == next).map(|run| run.len().min(2) * run[0].len()).sum();
        let taken = FRAME_BYTES + said + location.url.len().min(500) + shorten(&location.title, 200).len();
        self.call.limits.reply_bytes.saturating_sub(taken).max(200)
    }

    /// The turn's output and then `pieces`, as far as they fit.
    pub(crate) fn page_of(&mut self, location: Location, pieces: impl IntoIterator<Item = Piece>) -> Report {
        let whole_room = self.room(&location);
        let mut room = whole_room;
        let mut rest: VecDeque<_> = self.output.drain(..).map(Piece::Text).chain(pieces).collect();
        let mut content = Vec::new();
        while let Some(mut piece) = rest.pop_front() {
            let whole = matches!(&piece, Piece::Text(text) if text.len() < whole_room);
            if !whole && let Some(tail) = piece.split(whole_room / 2) {
                rest.push_front(tail);
            }
            let indent = |line: &Line| "  ".repeat(line.node.depth.min(12));
            let text = match &piece {
                Piece::Element(line) => indent(line) + &self.page.print(line),
                Piece::Prose(line) => line.node.line(None),
                Piece::Text(text) => text.clone(),
            };
            let length = text.len() + 1;
            if length > room && !content.is_empty() {
                rest.push_front(piece);
                break;
            }
            room = room.saturating_sub(length);
            if let Piece::Prose(line) = piece {
                self.page.shown.push(line);
            }
            content.push(shorten(&text, whole_room));
        }
        let mut more = None;
        if let Some(next) = rest.front() {
            let id = self.page.next_cursor();
            let narrow = if matches!(next, Piece::Text(_)) { "" } else { ", or narrow it with target or query" };
            more = Some(format!(
                "Cut: {} more lines. Go on with browser_read_page and cursor \"c{id}\"{narrow}.",
                rest.len()
            ));
            self.page.reading = Some(Reading { id, rest });
        }
        self.call.policy.saw(&location.url, &location.title);
        self.mention_shown_pdf();
        self.mention_blocks();
        self.mention_copy();
        self.mention_ended_overrides();
        let receipts = self.take_receipts();
        self.said.extend(receipts);
        let (observation, captcha) = (self.page.observation, self.captcha);
        Report { location, observation, said: self.take_said(), content, more, captcha }
    }

    pub(crate) async fn read_on(&mut self, cursor: &str) -> Result<Report> {
        let location = self.locate().await?;
        let Some(reading) = self.page.reading.take_if(|reading| cursor.trim() == format!("c{}", reading.id)) else {
            return Err(Code::StaleObservation
                .because(format!(
                    "The cursor {} is not the latest of this tab, or the page has changed.",
                    brief(cursor)
                ))
                .hint("Read again without it."));
        };
        Ok(self.page_of(location, reading.rest))
    }
}
