//! Refs: short names for elements, none of which is ever used twice.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use crate::node::Handle;

/// Past this many in one document, the oldest refs go stale.
pub const MAX_REFS: usize = 100_000;

/// Shared by all tabs of a client, so that a ref from one tab means nothing in another.
#[derive(Debug, Clone, Default)]
pub struct Counter(Arc<AtomicU32>);

impl Counter {
    pub fn next(&self) -> u32 {
        self.0.fetch_add(1, Ordering::Relaxed) + 1
    }

    pub fn has_issued(&self, number: u32) -> bool {
        (1..=self.0.load(Ordering::Relaxed)).contains(&number)
    }
}

/// The refs of one document. `T` is what the owner needs to find an element again.
#[derive(Debug)]
pub struct Refs<T> {
    counter: Counter,
    numbers: HashMap<Handle, u32>,
    entries: BTreeMap<u32, (Handle, T)>,
}

impl<T> Refs<T> {
    pub fn new(counter: Counter) -> Self {
        Self { counter, numbers: HashMap::new(), entries: BTreeMap::new() }
    }

    /// The ref of this element as it now is. It is a new one if the element's print has changed.
    pub fn name(&mut self, handle: Handle, entry: impl FnOnce() -> T) -> u32 {
        if let Some(&number) = self.numbers.get(&handle) {
            return number;
        }
        if self.entries.len() == MAX_REFS
            && let Some((_, (oldest, _))) = self.entries.pop_first()
        {
            self.numbers.remove(&oldest);
        }
        let number = self.counter.next();
        self.numbers.insert(handle, number);
        self.entries.insert(number, (handle, entry()));
        number
    }

    pub fn get(&self, number: u32) -> Option<&T> {
        self.entries.get(&number).map(|(_, entry)| entry)
    }

    pub fn was_issued(&self, number: u32) -> bool {
        self.counter.has_issued(number)
    }

    pub fn clear(&mut self) {
        *self = Self::new(self.counter.clone());
    }
}
