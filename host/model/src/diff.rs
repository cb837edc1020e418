//! What changed between two snapshots.

use std::collections::HashMap;

use similar::{Algorithm, DiffOp, DiffTag, capture_diff_slices};

use crate::node::item_at;
use crate::{Handle, Node};

/// So many texts in a row may be the same in an old and a new item by chance.
const MAX_CHANCE_LINES: usize = 3;
/// A page that draws more like controls anew would fill each reply with them.
const FEW_TWINS: std::ops::RangeInclusive<usize> = 2..=4;

/// A line that went from the old snapshot or came into the new one, by its index there.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Change {
    Removed(usize),
    Added(usize),
}

/// An element that was re-created just as it stood is no change. One that now belongs to another row is.
/// So is one of a few twins, since its ref cannot follow it.
pub fn changes(old: &[&Node], new: &[&Node]) -> Vec<Change> {
    let mut counts = HashMap::<_, usize>::new();
    for handle in old.iter().filter_map(|node| node.handle) {
        *counts.entry(handle.print).or_default() += 1;
    }
    let identity =
        |Handle { id, print }| (print, counts.get(&print).is_some_and(|count| FEW_TWINS.contains(count)).then_some(id));
    let keys =
        |nodes: &[&Node]| -> Vec<_> { nodes.iter().map(|node| (wording(node), node.handle.map(identity))).collect() };
    let (old_keys, new_keys) = (keys(old), keys(new));
    let operations = capture_diff_slices(Algorithm::Myers, &old_keys, &new_keys);
    let is_new = new_lines(new, &operations);
    // New lines that follow one another come together, after all that they replace.
    let (mut changes, mut arrivals) = (Vec::new(), Vec::new());
    for (tag, removed, added) in operations.iter().map(DiffOp::as_tag_tuple) {
        // The new line of an element says all that its old line would.
        let id = |node: &Node| node.handle.map(|handle| handle.id);
        let superseded = |at: usize| {
            id(old[at]).is_some()
                && added.clone().any(|other| id(new[other]) == id(old[at]) && new[other].name == old[at].name)
        };
        let is_gone = |at: usize| tag != DiffTag::Equal || is_new[added.start + at - removed.start];
        changes.extend(removed.clone().filter(|&at| is_gone(at) && !superseded(at)).map(Change::Removed));
        for at in added {
            if is_new[at] {
                arrivals.push(Change::Added(at));
            } else {
                changes.append(&mut arrivals);
            }
        }
    }
    changes.append(&mut arrivals);
    changes
}

/// What shows on hover is listed either way, so the pointer's coming and going is no change.
fn wording(node: &Node) -> String {
    let states = node.states.iter().filter(|state| *state != "on-hover").cloned().collect();
    Node { states, ..node.clone() }.line(None)
}

/// A line is new also where an old one was like it by chance: inside a new item, or between new lines.
fn new_lines(new: &[&Node], operations: &[DiffOp]) -> Vec<bool> {
    let mut is_new = vec![false; new.len()];
    for operation in operations.iter().filter(|operation| operation.tag() != DiffTag::Equal) {
        is_new[operation.new_range()].fill(true);
    }
    for same in operations.iter().filter(|operation| operation.tag() == DiffTag::Equal).map(DiffOp::new_range) {
        let is_between = same.start > 0 && is_new[same.start - 1] && is_new.get(same.end) == Some(&true);
        if is_between && same.len() <= MAX_CHANCE_LINES && new[same.clone()].iter().all(|node| node.handle.is_none()) {
            is_new[same].fill(true);
        }
    }
    for at in 0..new.len() {
        if is_new[at]
            && let Some(item) = item_at(new, at)
        {
            is_new[item].fill(true);
        }
    }
    is_new
}
