//! An action, parsed and ready to be done on a page.

use std::path::PathBuf;
use std::time::Duration;

use pillion_config::settings::Settings;
use pillion_config::uploads;
use pillion_model::Result;
use pillion_model::keys::Chord;
use pillion_model::risk::Risk;
use pillion_model::target::Target;
use pillion_model::text::brief;
use pillion_page::engine::Destination;
use pillion_page::policy::PlannedAction;
use pillion_page::{Click, Condition, Direction, Spot, Turn, Typing};
use pillion_session::policy::CallPolicy;
use pillion_wire::origins::Pattern;

use super::extract::Extraction;
use super::permission::{Permission, RequestPermission};
use super::{Tool, actions};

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
    Drag(Target, Target),
    Upload(Target, Vec<PathBuf>),
    Scroll(Option<Direction>, Option<u32>, Option<Target>),
    Dialog(bool, Option<String>),
    Wait(Condition, Duration),
    Extract(Extraction),
    Form(Box<crate::forms::FormAction>),
    /// The source, and its argument as JSON.
    Evaluate(String, String),
    /// The origins that the agent wants, and those of them that it had given up.
    Widen(Vec<Pattern>, Vec<Pattern>),
    RequestPermission(Permission),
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
            Self::Evaluate(..) if !settings.allow_evaluate => Err(super::evaluate::switched_off()),
            _ => Ok(()),
        }
    }

    /// Whether it needs no page to begin with.
    pub fn opens_url(&self) -> bool {
        matches!(self, Self::Navigate(Destination::Address(_)))
    }

    /// Whether it sends a click, a key or the like, any of which might commit something.
    pub fn gives_input(&self) -> bool {
        match self {
            Self::Navigate(to) => *to == Destination::Reload,
            Self::Form(job) => !job.only_looks(),
            Self::Hover(_) | Self::Scroll(..) | Self::Wait(..) | Self::Extract(_) => false,
            Self::Widen(..) | Self::RequestPermission(_) => false,
            _ => true,
        }
    }

    /// Whether it leaves an approval that is pending as it is.
    pub fn only_looks(&self) -> bool {
        matches!(self, Self::Wait(..)) || matches!(self, Self::Form(job) if job.only_looks() && !job.may_ask())
    }

    pub fn take_answer(&mut self) -> Option<crate::forms::FormAnswer> {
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
            | Self::Upload(target, _)
            | Self::Wait(Condition::Target(target, _), _) => vec![target],
            Self::PressKey(_, _, target) | Self::Scroll(_, _, target) | Self::Extract(Extraction { target, .. }) => {
                target.iter_mut().collect()
            }
            Self::Drag(target, to) => vec![target, to],
            Self::Click(Spot::Pixel(_), _)
            | Self::Navigate(_)
            | Self::Dialog(..)
            | Self::Wait(..)
            | Self::Evaluate(..)
            | Self::Form(_)
            | Self::RequestPermission(_)
            | Self::Widen(..) => Vec::new(),
        }
    }

    pub fn tool(&self) -> &'static str {
        match self {
            Self::Navigate(_) => actions::Navigate::NAME,
            Self::Click(..) => actions::ClickArgs::NAME,
            Self::Type(..) | Self::TypeSecret(..) | Self::Enter(_) => actions::Type::NAME,
            Self::Select(..) => actions::Select::NAME,
            Self::Check(..) => actions::Check::NAME,
            Self::PressKey(..) => actions::PressKey::NAME,
            Self::Hover(_) => actions::Hover::NAME,
            Self::Drag(..) => actions::Drag::NAME,
            Self::Upload(..) => super::upload::Upload::NAME,
            Self::Scroll(..) => actions::Scroll::NAME,
            Self::Dialog(..) => actions::Dialog::NAME,
            Self::Wait(..) => actions::Wait::NAME,
            Self::Extract(_) => super::extract::Extract::NAME,
            Self::Form(job) => job.tool(),
            Self::Evaluate(..) => super::evaluate::Evaluate::NAME,
            Self::Widen(..) => super::connections::Connect::NAME,
            Self::RequestPermission(_) => RequestPermission::NAME,
        }
    }

    /// If it stops for an approval, the action is then what is left to do of it.
    pub async fn perform(&mut self, turn: &mut Turn<'_>, policy: &CallPolicy) -> Result<()> {
        policy.note_intent(super::intent_of(self, &policy.session, |number| turn.label_of(number)));
        let to_submit = match &mut *self {
            Self::Form(job) => return Box::pin(job.perform(turn, policy)).await,
            Self::Type(target, typing) => Box::pin(turn.type_text(target, typing)).await?,
            Self::TypeSecret(target, name, submit) => {
                Box::pin(turn.type_secret(target, name)).await?.filter(|_| *submit)
            }
            _ => None,
        };
        if let Some(field) = to_submit {
            *self = Self::Enter(field);
            turn.next_action();
        }
        match &*self {
            Self::Type(..) | Self::TypeSecret(..) | Self::Form(_) => Ok(()),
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
            Self::Extract(extraction) => extraction.perform(turn).await,
            Self::Evaluate(source, arg) => turn.evaluate(source, arg).await,
            Self::Upload(..) if policy.is_remote() => Err(uploads::to_remote_browser()),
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
        }
    }
}
