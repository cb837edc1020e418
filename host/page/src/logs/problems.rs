//! What has broken in an application under development, in a line each for the next reply.

use std::collections::HashMap;

use pillion_model::{quote, shorten};
use pillion_wire::Origin;

use super::PageLogs;
use super::console::{MessageKind, StackFrame};
use super::requests::LoggedRequest;
use crate::Turn;
use crate::traffic::hash_of;

const MAX_TOLD: usize = 6;
const MAX_UNTOLD: usize = 100;
const MAX_BACKGROUND: usize = 1_000;
/// A problem that has come this often outside any action is the page's own, as a poll that fails is.
const ROUTINE: u8 = 2;
const MAX_TEXT_CHARS: usize = 300;
const MAX_ADDRESS_CHARS: usize = 120;

/// With the number of its entry.
#[derive(Debug, Clone, Copy)]
pub(super) enum Problem {
    Message(usize),
    Request(usize),
}

/// When a problem has come. A reply names the first kind first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Occasion {
    Action,
    /// In the action, but also without one.
    ActionAndBefore,
    BetweenCalls,
}

#[derive(Debug)]
struct Untold {
    problem: Problem,
    /// The same for a problem and its repetition.
    key: u64,
    occasion: Occasion,
}

#[derive(Debug, Default)]
pub(super) struct Problems {
    /// In the order of their occasions.
    untold: Vec<Untold>,
    is_acting: bool,
    /// How often each has come outside any action, in the present document.
    background: HashMap<u64, u8>,
}

impl Problems {
    /// `text` and `place` say what it is. Problems that differ only in their numbers are counted as one.
    pub fn add(&mut self, problem: Problem, text: &str, place: &str) {
        let (key, family) = (hash_of((text, place)), hash_of((text.replace(char::is_numeric, ""), place)));
        let is_routine = self.background.get(&family).is_some_and(|&count| count >= ROUTINE);
        let occasion = match (self.is_acting, is_routine) {
            (true, false) => Occasion::Action,
            (true, true) => Occasion::ActionAndBefore,
            (false, false) => Occasion::BetweenCalls,
            (false, true) => return,
        };
        if !self.is_acting && self.background.len() < MAX_BACKGROUND {
            *self.background.entry(family).or_default() += 1;
        }
        let key = if is_routine { family } else { key };
        let earlier = self.untold.iter().position(|untold| untold.key == key).map(|at| self.untold.remove(at));
        let occasion = earlier.map_or(occasion, |earlier| earlier.occasion.min(occasion));
        let at = self.untold.partition_point(|untold| untold.occasion <= occasion);
        self.untold.insert(at, Untold { problem, key, occasion });
        self.untold.truncate(MAX_UNTOLD);
    }

    pub fn forget_background(&mut self) {
        self.background.clear();
    }
}

impl PageLogs {
    /// Whether what breaks now may be the doing of the agent's present call.
    pub(crate) fn set_acting(&mut self, is_acting: bool) {
        self.problems.is_acting = is_acting;
    }
}

impl LoggedRequest {
    fn why_failed(&self) -> String {
        let status = self.answer.map(|(status, _)| status).filter(|&status| status >= 400);
        let why = status.map(|status| format!("HTTP {status}")).or(self.failure.clone()).unwrap_or_default();
        if self.is_mocked { format!("{why}, by your mock") } else { why }
    }
}

impl Turn<'_> {
    /// An address without its origin, if that is the page's.
    pub(super) fn relative(&self, url: &str) -> String {
        let own = self.monitor().read(|now| Origin::of(&now.logs.page_url)).map(|origin| format!("{origin}/"));
        own.and_then(|own| Some(format!("/{}", url.strip_prefix(&own)?))).unwrap_or_else(|| url.into())
    }

    fn quoted(&self, text: &str, of_url: &str, max_chars: usize) -> String {
        let text = shorten(&self.hide_credentials(text), max_chars);
        self.call.policy.saw(of_url, &text);
        quote(&text)
    }

    async fn line_for_message(&mut self, number: usize) -> Option<String> {
        let (kind, text, source, stack) = self.monitor().read(|now| {
            let message = &now.logs.console.get(number)?.message;
            Some((message.kind, message.text.clone(), message.source.clone(), message.stack.clone()))
        })?;
        let place = self.original_place(&stack).await;
        self.monitor()
            .update(|now| now.logs.console.get_mut(number).into_iter().for_each(|it| it.place.clone_from(&place)));
        let words: Vec<_> =
            text.lines().take_while(|line| StackFrame::all_in(line).is_empty()).map(str::trim).collect();
        let (words, page_url) = (words.join(" "), self.page.epoch.url.clone());
        let (name, words) = match kind {
            MessageKind::Uncaught => ("Uncaught exception", words.trim_start_matches("Uncaught ")),
            _ => ("Console error", words.as_str()),
        };
        let place = place.or(Some(source).filter(|source| !source.is_empty())).map(|place| self.relative(&place));
        let at = place.map(|place| format!(" at {}", self.quoted(&place, &page_url, MAX_TEXT_CHARS)));
        Some(format!("{name}: {}{}.", self.quoted(words, &page_url, MAX_TEXT_CHARS), at.unwrap_or_default()))
    }

    fn line_for_request(&self, number: usize) -> Option<String> {
        self.monitor().update(|now| now.logs.mask_new_bodies());
        let (method, url, why, body) = self.monitor().read(|now| {
            let request = now.logs.network.get(number)?;
            // A page of HTML says too little in its first line.
            let body = request.response.body.text().ok().filter(|text| !text.trim_start().starts_with('<'));
            Some((request.method.clone(), request.url.clone(), request.why_failed(), body.map(str::to_owned)))
        })?;
        let squeezed = |text: String| text.split_whitespace().collect::<Vec<_>>().join(" ");
        let answer = body.map(|body| format!(" Its answer: {}.", self.quoted(&squeezed(body), &url, MAX_TEXT_CHARS)));
        let address = self.quoted(&self.relative(&url), &url, MAX_ADDRESS_CHARS);
        Some(format!("Failed request [r{number}]: {method} {address} ({why}).{}", answer.unwrap_or_default()))
    }

    /// Adds a line to the reply for each problem that no reply has named yet.
    pub(crate) async fn tell_of_problems(&mut self) {
        if self.monitor().read(|now| now.logs.problems.untold.is_empty() || now.hold.check().is_err()) {
            return;
        }
        self.await_details().await;
        let mut untold = Vec::new();
        self.monitor().update(|now| untold = std::mem::take(&mut now.logs.problems.untold));
        let more = untold.drain(MAX_TOLD.min(untold.len())..).count();
        for Untold { problem, occasion, .. } in untold {
            let line = match problem {
                Problem::Message(number) => self.line_for_message(number).await,
                Problem::Request(number) => self.line_for_request(number),
            };
            let when = match occasion {
                Occasion::Action => "",
                Occasion::ActionAndBefore => "Again: ",
                Occasion::BetweenCalls => "Since the last reply: ",
            };
            self.page.receipts.extend(line.map(|line| format!("{when}{line}")));
        }
        if more > 0 {
            self.page.receipts.push(format!("{more} more errors and failed requests are in browser_logs."));
        }
    }
}
