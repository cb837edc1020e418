//! An action, parsed and ready to be done on a page.

use std::path::PathBuf;
use std::time::Duration;

use pillion_config::{Settings, ToolName, uploads};
use pillion_model::{Chord, Code, Query, QueryKind, Result, Risk, Target, brief, for_the_record};
use pillion_page::{
    Click, Condition, Destination, Direction, LoadState, PlannedAction, Read, Spot, TargetState, Turn, Typing,
};
use pillion_session::{CallPolicy, Intent, Session, audit};
use pillion_wire::{Mock, Pattern};
use serde_json::{Map, Value};

use super::developer::EmulationChange;
use super::extract::Extraction;
use super::flows::BatchStart;
use super::permission::Permission;
use crate::forms::{FormAction, FormAnswer, FormTask};

pub enum Action {
    Navigate(Destination),
    Click(Spot, Click),
    Type(Target, Typing),
    /// By its name, and whether to press Enter afterwards.
    TypeSecret(Target, String, bool),
    /// What is left of typing with `submit`, once the text is in.
    Enter(Target),
    Select(Target, Vec<String>),
    Check(Target, bool),
    PressKey(String, Chord, Option<Target>),
    Hover(Target),
    Drag(Target, Spot),
    Upload(Target, Vec<PathBuf>),
    Scroll(Option<Direction>, Option<u32>, Option<Target>),
    Dialog(bool, Option<String>),
    Wait(Condition, Duration),
    Extract(Extraction),
    /// As one of several steps.
    Read(Read),
    Form(Box<FormAction>),
    /// The source, and its argument as JSON.
    Evaluate(String, String),
    Mock(Mock),
    /// Those with this pattern, or all.
    EndMocks(Option<String>),
    Emulate(EmulationChange),
    /// With its name and its input.
    PageTool(String, Map<String, Value>),
    /// The origins that the agent wants, and those of them that it had given up.
    Widen(Vec<Pattern>, Vec<Pattern>),
    RequestPermission(Permission),
    StartBatch(Box<BatchStart>),
}

impl Action {
    /// Refuses what the settings do not allow, and replaces each path with the real file.
    pub fn apply(&mut self, settings: &Settings) -> Result<()> {
        match self {
            Self::Upload(_, paths) => paths.iter_mut().try_for_each(|path| {
                uploads::permit(path, &brief(&path.to_string_lossy()), &settings.upload_dirs).map(|file| *path = file)
            }),
            Self::Form(job) => job.load(settings, false),
            Self::Extract(extraction) => extraction.save_in(&settings.download_dir),
            Self::Evaluate(..) if !settings.allow_evaluate => Err(Code::Disabled.because("browser_evaluate is off.").hint(
                "Use the other tools, or ask the user to run `pillion config set allow_evaluate true` and restart this server.",
            )),
            _ => Ok(()),
        }
    }

    /// Whether it needs no page to begin with.
    pub fn opens_url(&self) -> bool {
        matches!(self, Self::Navigate(Destination::Address(_)))
    }

    /// Whether it sets the tab up for a test. That may come before any page, and is no part of a task.
    pub fn is_override(&self) -> bool {
        matches!(self, Self::Mock(_) | Self::EndMocks(_) | Self::Emulate(_))
    }

    /// Whether it sends a click, a key or the like, any of which might commit something.
    pub fn gives_input(&self) -> bool {
        match self {
            Self::Navigate(to) => *to == Destination::Reload,
            Self::Form(job) => !job.only_looks(),
            Self::Hover(_) | Self::Scroll(..) | Self::Wait(..) | Self::Extract(_) | Self::Read(_) => false,
            Self::Widen(..) | Self::RequestPermission(_) | Self::StartBatch(_) => false,
            _ => !self.is_override(),
        }
    }

    /// Whether it leaves an approval that is pending as it is.
    pub fn only_looks(&self) -> bool {
        matches!(self, Self::Wait(..) | Self::Read(_))
            || matches!(self, Self::Form(job) if job.only_looks() && !job.may_ask())
    }

    pub fn take_answer(&mut self) -> Option<FormAnswer> {
        if let Self::Form(job) = self { job.answer.take() } else { None }
    }

    pub fn targets(&mut self) -> Vec<&mut Target> {
        match self {
            Self::Click(Spot::Target(target), _)
            | Self::Type(target, _)
            | Self::TypeSecret(target, ..)
            | Self::Enter(target)
            | Self::Select(target, _)
            | Self::Check(target, _)
            | Self::Hover(target)
            | Self::Drag(target, Spot::Pixel(_))
            | Self::Upload(target, _)
            | Self::Wait(Condition::Target(target, _), _) => vec![target],
            Self::PressKey(_, _, target)
            | Self::Scroll(_, _, target)
            | Self::Extract(Extraction { target, .. })
            | Self::Read(Read { target, .. }) => target.iter_mut().collect(),
            Self::Drag(target, Spot::Target(to)) => vec![target, to],
            Self::Click(Spot::Pixel(_), _)
            | Self::Navigate(_)
            | Self::Dialog(..)
            | Self::Wait(..)
            | Self::Evaluate(..)
            | Self::Mock(_)
            | Self::EndMocks(_)
            | Self::Emulate(_)
            | Self::PageTool(..)
            | Self::Form(_)
            | Self::RequestPermission(_)
            | Self::StartBatch(_)
            | Self::Widen(..) => Vec::new(),
        }
    }

    pub fn tool(&self) -> &'static str {
        let tool = match self {
            Self::Navigate(_) => ToolName::Navigate,
            Self::Click(..) => ToolName::Click,
            Self::Type(..) | Self::TypeSecret(..) | Self::Enter(_) => ToolName::Type,
            Self::Select(..) => ToolName::Select,
            Self::Check(..) => ToolName::Check,
            Self::PressKey(..) => ToolName::PressKey,
            Self::Hover(_) => ToolName::Hover,
            Self::Drag(..) => ToolName::Drag,
            Self::Upload(..) => ToolName::Upload,
            Self::Scroll(..) => ToolName::Scroll,
            Self::Dialog(..) => ToolName::Dialog,
            Self::Wait(..) => ToolName::Wait,
            Self::Extract(_) => ToolName::Extract,
            Self::Read(_) => ToolName::ReadPage,
            Self::Form(job) => job.tool(),
            Self::Evaluate(..) => ToolName::Evaluate,
            Self::Mock(_) | Self::EndMocks(_) => ToolName::Mock,
            Self::Emulate(_) => ToolName::Emulate,
            Self::PageTool(..) => ToolName::PageTool,
            Self::Widen(..) => ToolName::Connect,
            Self::RequestPermission(_) => ToolName::RequestPermission,
            Self::StartBatch(_) => ToolName::Flow,
        };
        tool.name()
    }

    /// If it stops for an approval, the action is then what is left to do of it.
    pub async fn perform(&mut self, turn: &mut Turn<'_>, policy: &CallPolicy) -> Result<()> {
        policy.note_intent(intent_of(self, &policy.session, |number| turn.label_of(number)));
        if let Some(field) = self.perform_step(turn, policy).await? {
            *self = Self::Enter(field);
            turn.next_action();
            self.perform_step(turn, policy).await?;
        }
        Ok(())
    }

    /// Returns the field in which Enter is still to be pressed, if there is one.
    async fn perform_step(&mut self, turn: &mut Turn<'_>, policy: &CallPolicy) -> Result<Option<Target>> {
        let outcome = match self {
            Self::Type(target, typing) => return Box::pin(turn.type_text(target, typing)).await,
            Self::TypeSecret(target, name, submit) => {
                return Ok(Box::pin(turn.type_secret(target, name)).await?.filter(|_| *submit));
            }
            Self::Form(job) => Box::pin(job.perform(turn, policy)).await,
            Self::Enter(field) => turn.press_key("Enter", &Chord::parse("Enter")?, Some(field)).await,
            Self::Widen(wanted, regained) => {
                let names: Vec<_> = regained.iter().map(ToString::to_string).collect();
                let act = format!("Go to {}", names.join(", "));
                turn.clear(PlannedAction::new(Risk::Widen, act, "about:blank", Vec::new(), ())).await?;
                policy.session.confine(wanted.clone());
                turn.say(format!("You may now also go to {}.", names.join(", ")));
                Ok(())
            }
            Self::RequestPermission(permission) => permission.request(turn, policy).await,
            Self::StartBatch(start) => start.perform(turn, policy).await,
            Self::Extract(extraction) => extraction.perform(turn).await,
            Self::Read(read) => turn.read_as_step(read.clone()).await,
            Self::Evaluate(source, arg) => turn.evaluate(source, arg).await,
            Self::Mock(mock) => turn.add_mock(mock).await,
            Self::EndMocks(url) => turn.end_mocks(url.as_deref()).await,
            Self::Emulate(change) => {
                Box::pin(turn.emulate(|emulation, viewport| change.apply(emulation, viewport))).await
            }
            Self::PageTool(name, input) => Box::pin(turn.call_page_tool(name, input)).await,
            Self::Upload(..) if !policy.takes_files() => Err(uploads::to_remote_browser()),
            Self::Upload(target, files) => turn.upload(target, files).await,
            Self::Drag(target, to) => turn.drag(target, to).await,
            Self::Navigate(to) => turn.navigate(to).await,
            Self::Click(spot, click) => turn.click(spot, click).await,
            Self::Select(target, values) => turn.select(target, values).await,
            Self::Check(target, checked) => turn.check(target, *checked).await,
            Self::PressKey(name, chord, target) => turn.press_key(name, chord, target.as_ref()).await,
            Self::Hover(target) => turn.hover(target).await,
            Self::Scroll(direction, amount, target) => turn.scroll(*direction, *amount, target.as_ref()).await,
            Self::Dialog(accept, text) => turn.answer_dialog(*accept, text.as_deref()).await,
            Self::Wait(condition, timeout) => turn.wait(condition, *timeout).await,
        };
        let is_one_press = matches!(self, Self::Click(..) | Self::Enter(_) | Self::PressKey(..) | Self::Dialog(..));
        if is_one_press { turn.allow_closing(outcome) } else { outcome }.map(|()| None)
    }
}

/// What an action sets out to do, for the audit line of one that is never judged: it has found no element, or needs none.
/// `label_of` gives the role and name behind a ref, whose number would tell the operator nothing.
pub fn intent_of(action: &Action, session: &Session, label_of: impl Fn(u32) -> Option<String>) -> Intent {
    let words = |text: &str| session.for_the_logs(text);
    let name = |target: &Target| match target {
        Target::Ref(number) => {
            label_of(*number).map_or_else(|| target.to_string(), |label| audit::plain(&label, session.mask()))
        }
        Target::Query(query) => {
            let value = if query.kind == QueryKind::Role { query.value.clone() } else { words(&query.value) };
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
        Action::Drag(target, Spot::Target(to)) => format!("Drag {} to {}", name(target), name(to)),
        Action::Drag(target, Spot::Pixel(point)) => format!("Drag {} to {}, {}", name(target), point.x, point.y),
        Action::Read(_) => "Read the page".into(),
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
        Action::Form(job) if matches!(job.task, FormTask::Fill { .. }) => "Fill a form".into(),
        Action::Form(_) => "Look at a form".into(),
        Action::Evaluate(..) => "Run a script".into(),
        Action::Mock(_) => "Mock requests".into(),
        Action::EndMocks(_) => "End mocks".into(),
        Action::Emulate(_) => "Change what the tab emulates".into(),
        Action::PageTool(tool, _) => format!("Call the page's tool {}", brief(&words(tool))),
        Action::RequestPermission(_) => "Ask for a grant".into(),
        Action::StartBatch(_) => "Start a batch".into(),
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
