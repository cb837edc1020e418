//! What changed between two snapshots.

use similar::{Algorithm, DiffTag, capture_diff_slices};

use crate::Node;

/// A line that went from the old snapshot or came into the new one, by its index there.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Change {
    Removed(usize),
    Added(usize),
}

/// An element that was re-created just as it stood is no change. One that now belongs to another row is.
pub fn changes(old: &[&Node], new: &[&Node]) -> Vec<Change> {
    let keys = |nodes: &[&Node]| -> Vec<_> {
        nodes.iter().map(|node| (node.line(None), node.handle.map(|handle| handle.print))).collect()
    };
    let (old_keys, new_keys) = (keys(old), keys(new));
    let mut changes = Vec::new();
    for op in capture_diff_slices(Algorithm::Myers, &old_keys, &new_keys) {
        let (tag, removed, added) = op.as_tag_tuple();
        if tag == DiffTag::Equal {
            continue;
        }
        // The new line of an element says all that its old line would.
        let id = |node: &Node| node.handle.map(|handle| handle.id);
        let superseded = |at: usize| {
            id(old[at]).is_some()
                && added.clone().any(|other| id(new[other]) == id(old[at]) && new[other].name == old[at].name)
        };
        changes.extend(removed.filter(|&at| !superseded(at)).map(Change::Removed));
        changes.extend(added.map(Change::Added));
    }
    changes
}
