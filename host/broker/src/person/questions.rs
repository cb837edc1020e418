//! A client's questions and requests to the person, and which presses count as an answer.

use pillion_wire::{Answer, AnswerNote, Control, MAX_NOTE_CHARS, Notice, Question, Subject, TabId};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::{Broker, Effect, Millis, Tab};

/// A yes counts only once the question has been in plain view this long, so that a click meant for something else
/// cannot give it.
pub const READING_TIME: Millis = 600;
const MAX_LINES: usize = 100;
const MAX_LINE_CHARS: usize = 2_100;

pub(crate) const COVERED: &str = "The page covers this panel, so your answer did not count. Use the toolbar popup.";

#[derive(Serialize, Deserialize)]
pub(crate) struct OpenQuestion {
    pub question: Question,
    pub at: Millis,
    /// Whether the person has said yes while the page covered the pill.
    pub was_covered: bool,
}

/// The person's answer to the question with this number.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct PersonsReply {
    pub question: u32,
    pub yes: bool,
    /// Which of its offers a yes takes.
    pub offer: Option<usize>,
}

/// Shortens text for the pill, and drops the characters that could reorder or break its line.
pub(crate) fn one_line(text: &str, max: usize) -> String {
    let plain = |c: &char| !c.is_control() && !matches!(c, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}');
    text.trim().chars().map(|c| if c.is_whitespace() { ' ' } else { c }).filter(plain).take(max).collect()
}

impl Broker {
    pub(crate) fn ask(&mut self, id: TabId, mut question: Question) {
        self.answer(id, Answer::Void);
        let Some(tab) = self.tabs.get_mut(&id) else { return };
        if question.lines.len() > MAX_LINES {
            let left_out = question.lines.drain(MAX_LINES..).count();
            question.lines.push(format!("and {left_out} more lines, which are not shown"));
        }
        for text in question.lines.iter_mut().chain([&mut question.title, &mut question.yes, &mut question.no]) {
            *text = one_line(text, MAX_LINE_CHARS);
        }
        let (near, urgent) = (question.near, question.subject != Subject::Site);
        tab.asked = Some(OpenQuestion { question, at: self.now, was_covered: false });
        self.redraw(id);
        if let Some((x, y)) = near {
            self.tell_guard(id, "keepClear", json!([x, y]), None);
        }
        self.effects.extend(urgent.then_some(Effect::ShowNotification(id)));
        self.effects.push(Effect::Changed);
    }

    pub(crate) fn withdraw(&mut self, id: TabId, number: u32) {
        let tab = self.tabs.get_mut(&id);
        if tab.and_then(|tab| tab.asked.take_if(|asked| asked.question.id == number)).is_some() {
            self.redraw(id);
            self.effects.extend([Effect::ClearNotification(id), Effect::Changed]);
        }
    }

    /// Ends the open question, if there is one.
    pub(crate) fn answer(&mut self, id: TabId, answer: Answer) {
        self.answer_with(id, answer, AnswerNote::default());
    }

    fn answer_with(&mut self, id: TabId, answer: Answer, remark: AnswerNote) {
        let Some(&Tab { owner, asked: Some(ref asked), .. }) = self.tabs.get(&id) else { return };
        let question = asked.question.id;
        self.notify(owner, Notice::Answer { tab: id, question, answer, remark });
        self.withdraw(id, question);
    }

    pub(crate) fn subject(&self, id: TabId) -> Option<Subject> {
        Some(self.tabs.get(&id)?.asked.as_ref()?.question.subject)
    }

    /// `note` is `None` from the pill. The popup has a field for one, and no page can cover the popup.
    pub(crate) fn on_reply(&mut self, id: TabId, reply: PersonsReply, note: Option<&str>) {
        let in_pill = note.is_none();
        let remark = AnswerNote { offer: reply.offer, note: one_line(note.unwrap_or_default(), MAX_NOTE_CHARS) };
        let Some(tab) = self.tabs.get_mut(&id) else { return };
        let heard = self.clients.get(&tab.owner).is_some_and(|client| client.conn.is_some());
        let Some(asked) = tab.asked.as_mut().filter(|asked| heard && asked.question.id == reply.question) else {
            return;
        };
        let shown = if in_pill { tab.live.uncovered.map(|since| since.max(asked.at)) } else { Some(asked.at) };
        match shown {
            _ if !reply.yes => self.answer_with(id, Answer::No, remark),
            Some(since) if self.now >= since + READING_TIME => self.answer_with(id, Answer::Yes, remark),
            Some(_) => {}
            None => {
                asked.was_covered = true;
                self.redraw(id);
            }
        }
    }

    pub(crate) fn hand_off(&mut self, id: TabId, reason: &str) {
        let Some(tab) = self.tabs.get_mut(&id) else { return };
        tab.request = Some(one_line(reason, MAX_LINE_CHARS));
        self.apply(id, Control::Pause);
        self.effects.push(Effect::ShowNotification(id));
    }
}
