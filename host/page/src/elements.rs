//! What a flow needs to know of elements and pages: how to find an element again, and what its targets find now.

use pillion_model::{ElementTraits, Mask, Result, Target};
use serde::Deserialize;
use tokio::time::Instant;

use crate::client::LaterAnswer;
use crate::read::resolve::RETRY;
use crate::{Frame, FrameId, Line, Turn, collector};

/// The traits that an action's element had before the action, which may take it away.
#[derive(Debug, Clone)]
pub struct RememberedElement {
    /// The role and name of a ref, which may fit other elements too.
    pub rough: Option<String>,
    traits: LaterAnswer,
}

/// What a target finds at one moment.
pub struct Matching {
    pub count: usize,
    /// The same for any two targets that find the same element first.
    pub first: Option<(FrameId, u64)>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Whereabouts {
    pub address: String,
    /// Whether its content has a field.
    pub has_fields: bool,
    /// Whether those fields ask for one password and little else.
    pub asks_sign_in: bool,
}

impl RememberedElement {
    /// Ask once the action is over. The page has answered by then, since it was asked first.
    pub fn traits(&self, mask: &Mask) -> Option<ElementTraits> {
        serde_json::from_str(&mask.apply(self.traits.get()?.get())).ok()
    }
}

impl Turn<'_> {
    /// Comes before an action on `target`. The question goes with one of the action's own, so that it does not slow the action.
    pub fn remember_element(&mut self, target: &Target) -> RememberedElement {
        let traits = LaterAnswer::default();
        let line = if let Target::Ref(number) = target { self.page.line_of(*number) } else { None };
        match &line {
            Some(line) => self.ask_for_traits(line, traits.clone()),
            None => self.awaited_elements.push((target.clone(), traits.clone())),
        }
        RememberedElement { rough: line.map(|line| line.label()), traits }
    }

    pub(crate) fn note_resolved(&mut self, target: &Target, line: &Line) {
        if let Some(at) = self.awaited_elements.iter().position(|(awaited, _)| awaited == target) {
            let (_, traits) = self.awaited_elements.remove(at);
            self.ask_for_traits(line, traits);
        }
    }

    fn ask_for_traits(&self, line: &Line, answer: LaterAnswer) {
        self.queue_into(&line.frame, collector::element_traits(line.handle()).unread(), answer);
    }

    /// `None` unless the target finds just one element now.
    pub async fn traits_of(&mut self, target: &Target) -> Option<ElementTraits> {
        let line = self.find(target).await.ok().filter(|found| found.count == 1)?.lines.pop()?;
        self.ask_about(&line.frame, collector::element_traits(line.handle())).await.ok()?
    }

    /// Looks for the targets again and again, until `decide` gives a result. Its second argument says that the time for
    /// finding an element is up.
    pub async fn watch_targets<T>(
        &mut self,
        targets: &[Target],
        mut decide: impl FnMut(&[Matching], bool) -> Option<T>,
    ) -> Result<T> {
        let limit = self.action_limit();
        loop {
            let mut matchings = Vec::new();
            for target in targets {
                let found = self.find(target).await?;
                let first = found.lines.first().map(|line| (line.frame.id.clone(), line.id()));
                matchings.push(Matching { count: found.count, first });
            }
            if let Some(result) = decide(&matchings, Instant::now() >= limit) {
                return Ok(result);
            }
            self.pause(RETRY).await?;
        }
    }

    /// Fails at once unless the target finds just one element, with the nearest elements in the error.
    pub async fn check_found(&mut self, target: &Target) -> Result<()> {
        self.resolve_by(target, Instant::now()).await.map(drop)
    }

    /// Nothing is known of a page that cannot be read.
    pub async fn whereabouts(&self) -> Whereabouts {
        self.ask_about(&Frame::top(), collector::whereabouts()).await.ok().flatten().unwrap_or_default()
    }

    /// The address of the page that was last read.
    pub fn last_address(&self) -> &str {
        &self.page.epoch.url
    }

    /// The HTTP status of the page.
    pub fn status(&self) -> Option<u16> {
        self.monitor().read(|now| now.status)
    }
}
