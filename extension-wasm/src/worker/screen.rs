//! Gives the screen back when the browser brings an agent's tab or window to the front by itself.

use pillion_broker::Millis;

/// The browser's report of a switch and the news that it was unwanted come within this time, in either order.
const SAME_EVENT: Millis = 500;

/// What is in front: the active tab of one window, or the focused window.
#[derive(Debug)]
pub struct Front<T> {
    current: Option<T>,
    /// What was in front before, and until when.
    previous: Option<(Option<T>, Millis)>,
    unwanted: Vec<(T, Millis)>,
}

/// Bring this back to the front. `None` is another application.
#[derive(Debug, PartialEq, Eq)]
pub struct Restore<T>(pub Option<T>);

impl<T> Default for Front<T> {
    fn default() -> Self {
        Self { current: None, previous: None, unwanted: Vec::new() }
    }
}

impl<T: Copy + PartialEq> Front<T> {
    pub fn current(&self) -> Option<T> {
        self.current
    }

    pub fn switched(&mut self, to: Option<T>, now: Millis) -> Option<Restore<T>> {
        if to == self.current {
            return None;
        }
        // Between two windows, the focus passes through none. And a second intruder must not count as what was there.
        let passing = self.current.is_none_or(|from| self.is_unwanted(from, now));
        let before = self
            .previous
            .filter(|&(_, at)| passing && now < at + SAME_EVENT)
            .map_or(self.current, |(before, _)| before);
        (self.current, self.previous) = (to, Some((before, now)));
        to.filter(|&to| self.is_unwanted(to, now)).map(|_| Restore(before))
    }

    /// `intruder` has just come to the front unasked, or is about to.
    pub fn keep_behind(&mut self, intruder: T, now: Millis) -> Option<Restore<T>> {
        self.unwanted.retain(|&(_, at)| now < at + SAME_EVENT);
        self.unwanted.push((intruder, now));
        let (before, at) = self.previous?;
        (self.current == Some(intruder) && now < at + SAME_EVENT).then_some(Restore(before))
    }

    fn is_unwanted(&self, candidate: T, now: Millis) -> bool {
        self.unwanted.iter().any(|&(intruder, at)| intruder == candidate && now < at + SAME_EVENT)
    }
}

#[cfg(test)]
mod tests {
    use super::{Front, Restore};

    fn at_own_tab() -> Front<&'static str> {
        let mut front = Front::default();
        front.switched(Some("own"), 0);
        front
    }

    #[test]
    fn an_intruder_is_sent_back_whichever_news_comes_first() {
        let mut front = at_own_tab();
        assert_eq!(front.switched(Some("popup"), 5_000), None);
        assert_eq!(front.keep_behind("popup", 5_020), Some(Restore(Some("own"))));

        let mut front = at_own_tab();
        assert_eq!(front.keep_behind("popup", 5_000), None);
        assert_eq!(front.switched(Some("popup"), 5_020), Some(Restore(Some("own"))));
    }

    #[test]
    fn a_second_intruder_and_a_gap_in_focus_do_not_hide_what_was_there() {
        let mut front = at_own_tab();
        front.keep_behind("first", 5_000);
        front.keep_behind("second", 5_000);
        front.switched(None, 5_005);
        assert_eq!(front.switched(Some("first"), 5_010), Some(Restore(Some("own"))));
        assert_eq!(front.switched(Some("second"), 5_020), Some(Restore(Some("own"))));
    }

    #[test]
    fn the_person_may_switch_to_it_later() {
        let mut front = at_own_tab();
        front.keep_behind("popup", 5_000);
        assert_eq!(front.switched(Some("popup"), 6_000), None);
    }
}
