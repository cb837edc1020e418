//! Which row comes next, and when.

use std::cell::RefCell;
use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap, HashMap, VecDeque};
use std::time::Duration;

use tokio::sync::Notify;
use tokio::time::{Instant, sleep_until, timeout_at};
use tokio_util::sync::CancellationToken;

const MAX_SITES: usize = 10_000;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct QueuedRow {
    pub row: usize,
    pub failures: u32,
    /// How often it has lost its browser, which is not its own fault.
    pub crashes: u32,
    /// Whether it has met a sign-in before.
    pub was_signed_out: bool,
}

#[derive(Default)]
struct Schedule {
    fresh: VecDeque<usize>,
    later: BinaryHeap<Reverse<(Instant, QueuedRow)>>,
    /// The rows that have used up their tries, and get one more once all others have had theirs.
    last: VecDeque<QueuedRow>,
    unfinished: usize,
    /// The rows that workers have taken.
    running: BTreeSet<usize>,
    /// When each site may next be visited.
    turns: HashMap<String, Instant>,
}

pub struct Queue {
    state: RefCell<Schedule>,
    changed: Notify,
    /// No row begins after this. The last row's end cancels it too.
    pub closed: CancellationToken,
}

impl Queue {
    pub fn new(rows: Vec<usize>) -> Self {
        let state = Schedule { unfinished: rows.len(), fresh: rows.into(), ..Schedule::default() };
        Self { state: state.into(), changed: Notify::new(), closed: CancellationToken::new() }
    }

    pub fn unfinished(&self) -> usize {
        self.state.borrow().unfinished
    }

    pub fn running(&self) -> Vec<usize> {
        self.state.borrow().running.iter().copied().collect()
    }

    /// The caller must [finish](Self::finish) the job or [put it back](Self::put_back).
    pub async fn next(&self) -> Option<QueuedRow> {
        let wait = async {
            loop {
                let due = {
                    let mut state = self.state.borrow_mut();
                    match state.later.peek().map(|&Reverse(next)| next) {
                        Some((due, job)) if due <= Instant::now() => break state.later.pop().map(|_| job),
                        _ if !state.fresh.is_empty() => {
                            break state.fresh.pop_front().map(|row| QueuedRow { row, ..QueuedRow::default() });
                        }
                        None if !state.last.is_empty() => break state.last.pop_front(),
                        next => next.map(|(due, _)| due),
                    }
                };
                match due {
                    Some(due) => _ = timeout_at(due, self.changed.notified()).await,
                    None => self.changed.notified().await,
                }
            }
        };
        let job = self.closed.run_until_cancelled(wait).await??;
        self.state.borrow_mut().running.insert(job.row);
        Some(job)
    }

    pub fn put_back(&self, job: QueuedRow, pause: Duration) {
        self.state.borrow_mut().running.remove(&job.row);
        self.state.borrow_mut().later.push(Reverse((Instant::now() + pause, job)));
        self.changed.notify_waiters();
    }

    pub fn put_last(&self, job: QueuedRow) {
        let mut state = self.state.borrow_mut();
        state.running.remove(&job.row);
        state.last.push_back(job);
        self.changed.notify_waiters();
    }

    /// The next few rows that this run has not tried.
    pub fn upcoming(&self) -> Vec<usize> {
        self.state.borrow().fresh.iter().take(2).copied().collect()
    }

    pub fn finish(&self, row: usize) {
        let mut state = self.state.borrow_mut();
        state.running.remove(&row);
        state.unfinished -= 1;
        if state.unfinished == 0 {
            self.closed.cancel();
        }
    }

    /// Waits until `gap` has passed since the last visit to this site.
    pub async fn await_turn(&self, site: String, gap: Duration) {
        let turn = {
            let (turns, now) = (&mut self.state.borrow_mut().turns, Instant::now());
            if turns.len() > MAX_SITES {
                turns.retain(|_, next| *next > now);
            }
            let next = turns.entry(site).or_insert(now);
            let turn = now.max(*next);
            *next = turn + gap;
            turn
        };
        sleep_until(turn).await;
    }
}
