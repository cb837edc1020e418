//! Leaving out the steps of a demonstration that a row does not need.

use pillion_model::hide_in_address;

use crate::{ShownStep, Wrote};

/// Whether the row would go otherwise without it, wherever it was done.
fn matters(shown: &ShownStep) -> bool {
    shown.enters()
        || shown.step.commit
        || shown.wrote != Wrote::Nothing
        || shown.uses_cell()
        || shown.step.is("extract")
}

pub(crate) fn drop_places(steps: &mut Vec<ShownStep>, places: &[usize]) {
    let mut counted = 0..;
    steps.retain(|_| counted.next().is_some_and(|at| !places.contains(&at)));
}

/// The places of the values that were entered again, and of the submissions that were then made again.
pub(crate) fn corrected(steps: &[ShownStep]) -> Vec<usize> {
    let mut places = Vec::new();
    for (at, shown) in steps.iter().enumerate() {
        let adds = ["append", "raw"].iter().any(|flag| shown.step.args.get(*flag).is_some_and(|it| it == true));
        if !shown.enters() || adds {
            continue;
        }
        let may_be_undone = |&earlier: &usize| {
            let step = &steps[earlier];
            !step.opens() && (step.wrote != Wrote::Accepted || !step.presses() || step.element.signs_in)
        };
        // The same field may also take one column after another, as for the lines of an order.
        let is_replaced = |&earlier: &usize| {
            let step = &steps[earlier];
            step.repeats(shown) && (!step.uses_cell() || step.step.args == shown.step.args && earlier + 1 == at)
        };
        let Some(earlier) = (0..at).rev().take_while(may_be_undone).find(is_replaced) else { continue };
        let is_made_again = |&place: &usize| {
            let is_submission = steps[place].step.commit || steps[place].wrote != Wrote::Nothing;
            is_submission && steps[place].presses() && steps[at..].iter().any(|later| later.repeats(&steps[place]))
        };
        places.push(earlier);
        places.extend((earlier..at).filter(is_made_again));
    }
    places
}

pub(crate) fn drop_corrections(steps: &mut Vec<ShownStep>) {
    let places = corrected(steps);
    drop_places(steps, &places);
}

/// Drops the steps that left a page and came back to it, if nothing was done on the way.
fn drop_round_trips(steps: &mut Vec<ShownStep>) {
    let mut at = 0;
    while at < steps.len() {
        let page = steps[at].page();
        let end =
            (at..steps.len()).find(|&place| matters(&steps[place]) || steps[place].opens()).unwrap_or(steps.len() - 1);
        let leaves = steps.get(at + 1).is_some_and(|next| next.page() != page);
        match (at + 2..=end).find(|&back| steps[back].page() == page).filter(|_| leaves && !page.is_empty()) {
            Some(back) => _ = steps.drain(at..back),
            None => at += 1,
        }
    }
}

/// Opens the last page before the row's work at once, if a plain link has led there.
fn skip_the_way_there(steps: &mut Vec<ShownStep>) {
    let Some(first) = steps.iter().skip(1).position(matters).map(|at| at + 1) else { return };
    let plain_link = |at: usize| {
        let link = steps[at].element.link.as_deref()?;
        // A link may hold a token that lasts only as long as the session.
        let has_token = hide_in_address(link) != link || link.to_lowercase().contains("nonce");
        (!has_token && link == steps[at + 1].element.page && link != steps[at].element.page)
            .then(|| ShownStep::open(link))
    };
    let shortcut = (1..first).rev().find_map(|at| Some((at, plain_link(at)?)));
    // The first page may be that of the row's own record, and the link then is too.
    if let Some((at, opening)) = shortcut.filter(|_| !steps[0].uses_cell()) {
        steps.splice(..=at, [opening]);
    }
}

/// `commit` is the place of the last step that submits.
pub(crate) fn drop_afterwards(steps: &mut Vec<ShownStep>, commit: usize) {
    let belongs = |shown: &&ShownStep| ["dialog", "wait", "extract"].iter().any(|tool| shown.step.is(tool));
    let kept = steps[commit + 1..].iter().take_while(belongs).count();
    steps.truncate(commit + 1 + kept);
}

pub(crate) fn drop_detours(steps: &mut Vec<ShownStep>) {
    // An action scrolls by itself. A hover counts only for the menu that it opens.
    let is_idle = |&at: &usize| {
        let opens_menu = steps.get(at + 1).is_some_and(|next| next.step.is("click") || next.step.is("hover"));
        steps[at].step.is("scroll") || steps[at].step.is("hover") && !opens_menu
    };
    let idle: Vec<_> = (0..steps.len()).filter(is_idle).collect();
    drop_places(steps, &idle);
    drop_round_trips(steps);
    drop_corrections(steps);
    skip_the_way_there(steps);
    // Matching may have turned a link into an address.
    let start = steps.iter().position(matters).and_then(|first| steps[..=first].iter().rposition(ShownStep::opens));
    steps.drain(..start.unwrap_or(0));
}
