//! What an action sets out to do, for the line of one that is never judged: it has found no element, or needs none.

use pillion_model::origins::for_the_record;
use pillion_model::target::{Kind, Query, Target};
use pillion_model::text::brief;
use pillion_page::engine::Destination;
use pillion_page::{Condition, LoadState, Spot, TargetState};
use pillion_session::audit::{self, Intent};
use pillion_session::session::Session;

use super::Action;
use crate::forms::Task;

/// `label_of` gives the role and name behind a ref, whose number would tell the operator nothing.
pub fn intent_of(action: &Action, session: &Session, label_of: impl Fn(u32) -> Option<String>) -> Intent {
    let words = |text: &str| session.for_the_logs(text);
    let name = |target: &Target| match target {
        Target::Ref(number) => {
            label_of(*number).map_or_else(|| target.to_string(), |label| audit::plain(&label, session.mask()))
        }
        Target::Query(query) => {
            let value = if query.kind == Kind::Role { query.value.clone() } else { words(&query.value) };
            Target::Query(Query { value, name: query.name.as_deref().map(words), ..query.clone() }).to_string()
        }
    };
    let target = match action {
        Action::Navigate(Destination::Address(_)) => "Open a page".into(),
        Action::Navigate(Destination::Back) => "Go back".into(),
        Action::Navigate(Destination::Forward) => "Go forward".into(),
        Action::Navigate(Destination::Reload) => "Reload the page".into(),
        Action::Click(Spot::Target(target), _) => format!("Click {}", name(target)),
        Action::Click(Spot::Pixel(point), _) => format!("Click at {}, {} of a screenshot", point.x, point.y),
        Action::Type(target, _) => format!("Type into {}", name(target)),
        Action::TypeSecret(target, ..) => format!("Type a secret into {}", name(target)),
        Action::Enter(target) => format!("Press Enter on {}", name(target)),
        Action::Select(target, _) => format!("Choose in {}", name(target)),
        Action::Check(target, true) => format!("Check {}", name(target)),
        Action::Check(target, false) => format!("Uncheck {}", name(target)),
        Action::PressKey(_, _, Some(target)) => format!("Press a key on {}", name(target)),
        Action::PressKey(_, _, None) => "Press a key".into(),
        Action::Hover(target) => format!("Point at {}", name(target)),
        Action::Drag(target, to) => format!("Drag {} to {}", name(target), name(to)),
        Action::Upload(target, _) => format!("Give files to {}", name(target)),
        Action::Scroll(None, _, Some(target)) => format!("Scroll to {}", name(target)),
        Action::Scroll(Some(_), _, Some(target)) => format!("Scroll {}", name(target)),
        Action::Scroll(_, _, None) => "Scroll the page".into(),
        Action::Dialog(true, _) => "Accept the dialog".into(),
        Action::Dialog(false, _) => "Dismiss the dialog".into(),
        Action::Wait(condition, _) => format!("Wait for {}", awaited(condition, words, name)),
        Action::Extract(extraction) => {
            format!("Extract from {}", extraction.target.as_ref().map_or_else(|| "the page".into(), name))
        }
        Action::Form(job) if matches!(job.task, Task::Fill { .. }) => "Fill a form".into(),
        Action::Form(_) => "Look at a form".into(),
        Action::Evaluate(..) => "Run a script".into(),
        Action::RequestPermission(_) => "Ask for a grant".into(),
        Action::Widen(..) => "Go to more sites".into(),
    };
    let url = match action {
        Action::Navigate(Destination::Address(address)) => {
            Some(for_the_record(&session.mask().apply(address.as_str())))
        }
        _ => None,
    };
    Intent { target, url }
}

fn awaited(condition: &Condition, words: impl Fn(&str) -> String, name: impl Fn(&Target) -> String) -> String {
    match condition {
        Condition::Text(text, true) => format!("the text {} to show", brief(&words(text))),
        Condition::Text(text, false) => format!("the text {} to go", brief(&words(text))),
        Condition::Target(target, TargetState::Visible | TargetState::Attached) => format!("{} to come", name(target)),
        Condition::Target(target, TargetState::Hidden | TargetState::Detached) => format!("{} to go", name(target)),
        // A pattern may be any part of an address, such as its query alone.
        Condition::Url(_) => "an address".into(),
        Condition::Load(LoadState::NetworkIdle) => "the page's requests to end".into(),
        Condition::Load(_) => "the page to load".into(),
        Condition::Sleep(duration) => format!("{} ms", duration.as_millis()),
    }
}
