//! What a page sends by itself, with no input to cause it.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use pillion_model::{Precedent, SiteRequest, Timing};
use tokio::time::Instant;

use crate::traffic::{self, TrafficKey, hash_of};

const MAX_KEPT: usize = 2_000;
/// A request that comes again sooner is one of a burst, as when a click deletes several items.
const SHORTEST_BEAT: Duration = Duration::from_secs(1);
/// Polling has ended once it has paused for this many of its gaps.
const MISSED_BEATS: u32 = 3;

/// The requests that differ from each other in numbers alone.
#[derive(Debug)]
struct Series {
    last: Instant,
    /// The action during or after which the last one left.
    action: u32,
    /// Whether the last one failed, so that the next is a retry.
    has_failed: bool,
    /// How many the page has sent by itself, and the gap before the latest of those.
    unprompted: u32,
    gap: Duration,
}

#[derive(Debug, Default)]
pub(super) struct BackgroundRequests {
    shapes: HashSet<u64>,
    prints: HashSet<u64>,
    series: HashMap<TrafficKey, Series>,
}

/// A body that the browser does not show is like no other.
fn print(request: &SiteRequest) -> Option<u64> {
    request.body.as_ref().map(|body| hash_of((&request.method, &request.url, body)))
}

fn key(request: &SiteRequest) -> TrafficKey {
    traffic::key(&request.method, &request.url, request.body.as_deref().unwrap_or_default())
}

impl BackgroundRequests {
    /// Learns from a request, and says what the page had sent like it.
    pub fn note(&mut self, request: &SiteRequest, action: u32, now: Instant) -> Precedent {
        if self.series.len().max(self.prints.len()) >= MAX_KEPT {
            *self = Self::default();
        }
        let (print, shape) = (print(request), hash_of(request.shape()));
        let first = Series { last: now, action, has_failed: false, unprompted: 0, gap: Duration::ZERO };
        let series = self.series.entry(key(request)).or_insert(first);
        let gap = now - series.last;
        let keeps_beat = series.unprompted >= 2 && gap <= series.gap * MISSED_BEATS;
        // What says that it writes is a slow loop, as when a click works through a list.
        let repeats =
            series.action == action && gap >= SHORTEST_BEAT && !series.has_failed && !request.says_that_it_writes();
        if repeats || request.timing != Timing::AfterInput && !request.holds_values {
            (series.unprompted, series.gap) = (series.unprompted + 1, gap);
            self.shapes.insert(shape);
            self.prints.extend(print);
        }
        (series.last, series.action, series.has_failed) = (now, action, false);
        self.precedent(print, shape).max(if keeps_beat { Precedent::Polling } else { Precedent::None })
    }

    /// Says what the page has sent like a request, and learns nothing from it.
    pub fn recall(&self, request: &SiteRequest) -> Precedent {
        self.precedent(print(request), hash_of(request.shape()))
    }

    fn precedent(&self, print: Option<u64>, shape: u64) -> Precedent {
        if print.is_some_and(|print| self.prints.contains(&print)) {
            Precedent::Identical
        } else if self.shapes.contains(&shape) {
            Precedent::Shape
        } else {
            Precedent::None
        }
    }

    pub fn note_failure(&mut self, request: &SiteRequest) {
        if let Some(series) = self.series.get_mut(&key(request)) {
            series.has_failed = true;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The precedent of the last of these requests, each with its action, its second and its body.
    fn last_of(requests: &[(u32, u64, &str)]) -> Option<Precedent> {
        let (mut background, start) = (BackgroundRequests::default(), Instant::now());
        let mut last = None;
        for &(action, second, body) in requests {
            let timing = if action == 0 { Timing::BeforeInput } else { Timing::AfterInput };
            let (method, url) = ("POST".into(), "https://app.example/api".into());
            let request = SiteRequest { method, url, body: Some(body.into()), timing, ..SiteRequest::default() };
            last = Some(background.note(&request, action, start + Duration::from_secs(second)));
        }
        last
    }

    #[test]
    fn only_what_no_input_has_caused_is_a_habit() {
        let cases: [(&[_], _); 7] = [
            (
                &[(1, 0, "op=edit&n=1"), (1, 2, "op=edit&n=2"), (1, 4, "op=edit&n=3"), (1, 6, "op=edit&n=4")],
                Precedent::None,
            ),
            (&[(0, 0, "n=1"), (1, 5, "n=1")], Precedent::Identical),
            (&[(0, 0, "n=1"), (1, 5, "n=2")], Precedent::Shape),
            (&[(1, 0, "n=1"), (1, 5, "n=2"), (1, 10, "n=3"), (2, 15, "n=4")], Precedent::Polling),
            (&[(1, 0, "n=1"), (1, 5, "n=2"), (1, 10, "n=3"), (2, 60, "n=4")], Precedent::Shape),
            (&[(1, 0, "n=1"), (2, 5, "n=1"), (3, 10, "n=1"), (4, 15, "n=1")], Precedent::None),
            (&[(1, 0, "n=1"), (1, 0, "n=2"), (1, 0, "n=3"), (1, 0, "n=4")], Precedent::None),
        ];
        for (requests, wanted) in cases {
            assert_eq!(last_of(requests), Some(wanted), "{requests:?}");
        }
    }
}
