//! Refs: short names for elements, none of which is ever used twice.

use std::collections::{BTreeMap, HashMap};
use std::ops::RangeInclusive;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use crate::Handle;

/// Past this many in one document, the oldest refs go stale.
pub const MAX_REFS: usize = 100_000;
/// A ref outlasts its element by this many new refs at least, since the page may make the element again.
pub const GRACE: u64 = 1_000;
/// After so many new refs, so many old ones are due for a check. The checks must outpace the new refs.
const CHECK_EVERY: u64 = 125;
const CHECKED_AT_ONCE: usize = 1_000;

/// Shared by all tabs of a client, so that a ref from one tab means nothing in another.
#[derive(Debug, Clone, Default)]
pub struct Counter(Arc<AtomicU32>);

impl Counter {
    pub fn next(&self) -> u32 {
        self.0.fetch_add(1, Ordering::Relaxed) + 1
    }
}

#[derive(Debug)]
struct RefEntry<T> {
    handle: Handle,
    value: T,
    /// How many refs had been given when its element was first missed.
    missed_at: Option<u64>,
}

/// The refs of one document. `T` is what the owner needs to find an element again.
#[derive(Debug)]
pub struct Refs<T> {
    counter: Counter,
    numbers: HashMap<Handle, u32>,
    entries: BTreeMap<u32, RefEntry<T>>,
    given: u64,
    checked_at: u64,
    /// The checks go round, and this ref had the last.
    last_checked: u32,
    /// From the first to the last ref that had to make room for newer ones.
    crowded_out: Option<RangeInclusive<u32>>,
}

impl<T> Refs<T> {
    pub fn new(counter: Counter) -> Self {
        Self {
            counter,
            numbers: HashMap::new(),
            entries: BTreeMap::new(),
            given: 0,
            checked_at: 0,
            last_checked: 0,
            crowded_out: None,
        }
    }

    /// The ref of this element as it now is. It is a new one if the element's print has changed.
    pub fn name(&mut self, handle: Handle, value: impl FnOnce() -> T) -> u32 {
        if let Some(&number) = self.numbers.get(&handle) {
            self.note(number, true);
            return number;
        }
        if self.entries.len() == MAX_REFS
            && let Some((number, oldest)) = self.entries.pop_first()
        {
            self.numbers.remove(&oldest.handle);
            let first = self.crowded_out.as_ref().map_or(number, |range| *range.start());
            self.crowded_out = Some(first..=number);
        }
        let number = self.counter.next();
        self.given += 1;
        self.numbers.insert(handle, number);
        self.entries.insert(number, RefEntry { handle, value: value(), missed_at: None });
        number
    }

    /// The refs whose elements should now be looked for. Give each result to [`Self::note`].
    pub fn due(&mut self) -> Vec<(u32, &T)> {
        if self.given < self.checked_at + CHECK_EVERY {
            return Vec::new();
        }
        let round = self.entries.range(self.last_checked + 1..).chain(self.entries.range(..=self.last_checked));
        let due: Vec<_> = round.take(CHECKED_AT_ONCE).map(|(&number, entry)| (number, &entry.value)).collect();
        (self.checked_at, self.last_checked) = (self.given, due.last().map_or(0, |&(number, _)| number));
        due
    }

    /// Forgets a ref whose element has been gone for long.
    pub fn note(&mut self, number: u32, is_there: bool) {
        let Some(entry) = self.entries.get_mut(&number) else { return };
        entry.missed_at = if is_there { None } else { entry.missed_at.or(Some(self.given)) };
        if entry.missed_at.is_some_and(|missed_at| self.given >= missed_at + GRACE) {
            self.numbers.remove(&entry.handle);
            self.entries.remove(&number);
        }
    }

    pub fn get(&self, number: u32) -> Option<&T> {
        self.entries.get(&number).map(|entry| &entry.value)
    }

    /// Whether a ref may have been forgotten while its element was still there.
    pub fn was_crowded_out(&self, number: u32) -> bool {
        self.crowded_out.as_ref().is_some_and(|range| range.contains(&number))
    }

    pub fn was_issued(&self, number: u32) -> bool {
        (1..=self.counter.0.load(Ordering::Relaxed)).contains(&number)
    }

    pub fn clear(&mut self) {
        *self = Self::new(self.counter.clone());
    }
}
