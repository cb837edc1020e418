//! The tools that act on a page, and answer with what changed.

use std::path::PathBuf;
use std::time::Duration;

use pillion_model::{Address, Chord, Code, Modifier, Result, in_range};
use pillion_page::{
    Click, Condition, Destination, Direction, LoadState, MAX_RAW_CHARS, MAX_VALUE_BYTES, MouseButton, Point, Spot,
    TargetState, Typing,
};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::arguments::{TargetArg, at_most, invalid};
use super::{Action, Tool, Work};

const MAX_TEXT_CHARS: usize = 1_000_000;
const MAX_PHRASE_CHARS: usize = 2_000;
const MAX_EXPRESSION_CHARS: usize = 100_000;
const MAX_FILES: usize = 100;
const MAX_VALUES: usize = 500;
/// Slow typing must end well within one call.
const MAX_TYPING_TIME: Duration = Duration::from_secs(30);
const DEFAULT_WAIT_MS: u64 = 10_000;

/// Declares an enum for a schema, with the page crate's value for each of its words.
macro_rules! words {
    ($name:ident => $value:ty { $($word:ident => $meaning:expr,)* }) => {
        #[derive(Clone, Copy, Deserialize, JsonSchema)]
        #[serde(rename_all = "lowercase")]
        enum $name { $($word,)* }

        impl From<$name> for $value {
            fn from(word: $name) -> Self {
                match word { $($name::$word => $meaning,)* }
            }
        }
    };
}
pub(super) use words;

words!(History => Destination { Back => Self::Back, Forward => Self::Forward, Reload => Self::Reload, });
words!(Mouse => MouseButton { Left => Self::Left, Right => Self::Right, Middle => Self::Middle, });
words!(Way => Direction {
    Down => Self::Down, Up => Self::Up, Left => Self::Left, Right => Self::Right, Top => Self::Top, Bottom => Self::Bottom,
});
words!(State => TargetState {
    Visible => Self::Visible, Hidden => Self::Hidden, Attached => Self::Attached, Detached => Self::Detached,
});
words!(Stage => LoadState {
    Load => Self::Load, DomContentLoaded => Self::DomContentLoaded, NetworkIdle => Self::NetworkIdle,
});

/// Open a URL, or go back, forward or reload. Connects if need be, and returns the page.
#[derive(Deserialize, JsonSchema)]
pub struct Navigate {
    /// http, https or about:blank
    url: Option<String>,
    action: Option<History>,
}

impl Tool for Navigate {
    fn into_work(self) -> Result<Work> {
        Ok(Work::Act(Action::Navigate(match (self.url, self.action) {
            (Some(url), None) => Destination::Address(Address::parse(&url)?),
            (None, Some(action)) => action.into(),
            _ => return Err(invalid("Give either url, or action (back, forward or reload).")),
        })))
    }
}

/// Click a target once it is ready, or the point x, y of the last screenshot.
#[derive(Deserialize, JsonSchema)]
pub struct ClickArgs {
    /// A ref (e12), button "Save", or label=, text=, css=
    target: Option<TargetArg>,
    x: Option<f64>,
    y: Option<f64>,
    button: Option<Mouse>,
    /// 2 for a double click
    count: Option<u8>,
    /// Control, Shift, Alt, Meta
    modifiers: Option<Vec<String>>,
}

fn spot(name: &str, target: Option<TargetArg>, x: Option<f64>, y: Option<f64>) -> Result<Spot> {
    match (TargetArg::optional(target)?, x, y) {
        (Some(target), None, None) => Ok(Spot::Target(target)),
        (None, Some(x), Some(y)) => Ok(Spot::Pixel(Point { x, y })),
        _ => Err(invalid(format!("Give either {name}, or both x and y."))),
    }
}

impl Tool for ClickArgs {
    fn into_work(self) -> Result<Work> {
        let spot = spot("target", self.target, self.x, self.y)?;
        in_range("The number of modifiers", self.modifiers.as_ref().map_or(0, Vec::len), 0..=20)?;
        let click = Click {
            button: self.button.map(Into::into).unwrap_or_default(),
            count: in_range("count", self.count.unwrap_or(1), 1..=3)?,
            modifiers: self.modifiers.iter().flatten().map(|name| Modifier::parse(name)).collect::<Result<_>>()?,
        };
        Ok(Work::Act(Action::Click(spot, click)))
    }
}

/// Replace the text of a field or editor, and read it back. Dates and times take ISO values.
#[derive(Deserialize, JsonSchema)]
pub struct Type {
    target: TargetArg,
    text: Option<String>,
    /// In place of text: a stored secret's name, or bw:<item>/username, /password or /totp
    secret: Option<String>,
    /// Add to the text instead
    append: Option<bool>,
    /// Pause between keys
    delay_ms: Option<u64>,
    /// Press Enter afterwards
    submit: Option<bool>,
    /// Keys at the caret, once and unchecked: for a terminal, a canvas, or above a quote
    raw: Option<bool>,
}

impl Tool for Type {
    fn into_work(self) -> Result<Work> {
        let raw = self.raw.unwrap_or(false);
        let text = match (self.text, self.secret.filter(|name| !name.is_empty())) {
            (_, secret) if raw && (secret.is_some() || self.append == Some(true)) => {
                return Err(invalid("raw types a text at the caret.").hint("Leave secret and append out."));
            }
            (Some(text), None) => at_most("text", text, if raw { MAX_RAW_CHARS } else { MAX_TEXT_CHARS })?,
            (Some(text), Some(_)) if !text.is_empty() => return Err(invalid("Give either text or secret.")),
            (_, Some(_)) if self.append == Some(true) => {
                return Err(invalid("A secret fills a whole field.").hint("Leave append out."));
            }
            (_, Some(name)) => {
                let name = at_most("secret", name, 500)?;
                return Ok(Work::Act(Action::TypeSecret(self.target.parse()?, name, self.submit.unwrap_or(false))));
            }
            (None, None) => return Err(invalid("missing argument `text`.").hint("Give it, or secret.")),
        };
        let delay = Some(Duration::from_millis(in_range("delay_ms", self.delay_ms.unwrap_or(0), 0..=5_000)?))
            .filter(|delay| !delay.is_zero());
        if delay.is_some_and(|delay| delay.mul_f64(text.chars().count() as f64) > MAX_TYPING_TIME) {
            return Err(Code::TooLarge
                .because("At that delay_ms the text would take over 30 s.")
                .hint("Lower it, or type in parts with append."));
        }
        if text.is_empty() && self.append == Some(true) {
            return Err(invalid("There is no text to append. To press Enter alone, use browser_press_key."));
        }
        let typing =
            Typing { text, delay, append: self.append.unwrap_or(false), submit: self.submit.unwrap_or(false), raw };
        Ok(Work::Act(Action::Type(self.target.parse()?, typing)))
    }
}

/// Choose options in a native or custom select, and verify the choice. Opens it as needed.
#[derive(Deserialize, JsonSchema)]
pub struct Select {
    target: TargetArg,
    /// Each option's whole text, or its value
    values: Vec<String>,
}

impl Tool for Select {
    fn into_work(self) -> Result<Work> {
        in_range("The number of values", self.values.len(), 0..=MAX_VALUES)?;
        let values =
            self.values.into_iter().map(|value| at_most("A value", value, MAX_PHRASE_CHARS)).collect::<Result<_>>()?;
        Ok(Work::Act(Action::Select(self.target.parse()?, values)))
    }
}

/// Set a checkbox, radio button or switch, and verify its state.
#[derive(Deserialize, JsonSchema)]
pub struct Check {
    target: TargetArg,
    /// Default true
    checked: Option<bool>,
}

impl Tool for Check {
    fn into_work(self) -> Result<Work> {
        Ok(Work::Act(Action::Check(self.target.parse()?, self.checked.unwrap_or(true))))
    }
}

/// Press a key, on a target or on whatever has the focus.
#[derive(Deserialize, JsonSchema)]
pub struct PressKey {
    /// Such as Enter, Escape, ArrowDown or ControlOrMeta+A
    key: String,
    target: Option<TargetArg>,
}

impl Tool for PressKey {
    fn into_work(self) -> Result<Work> {
        let key = at_most("key", self.key, 100)?;
        let chord = Chord::parse(&key)?;
        Ok(Work::Act(Action::PressKey(key, chord, TargetArg::optional(self.target)?)))
    }
}

/// Move the pointer over a target, to show its menu or tooltip.
#[derive(Deserialize, JsonSchema)]
pub struct Hover {
    target: TargetArg,
}

impl Tool for Hover {
    fn into_work(self) -> Result<Work> {
        Ok(Work::Act(Action::Hover(self.target.parse()?)))
    }
}

/// Drag a target onto the middle of another, or to x, y of the last screenshot or else the viewport.
#[derive(Deserialize, JsonSchema)]
pub struct Drag {
    target: TargetArg,
    to: Option<TargetArg>,
    x: Option<f64>,
    y: Option<f64>,
}

impl Tool for Drag {
    fn into_work(self) -> Result<Work> {
        Ok(Work::Act(Action::Drag(self.target.parse()?, spot("to", self.to, self.x, self.y)?)))
    }
}

/// Scroll the page, or the container at target. A target alone is brought into view. Other actions need no scroll.
#[derive(Deserialize, JsonSchema)]
pub struct Scroll {
    direction: Option<Way>,
    /// Pixels. Default: one screen
    amount: Option<u32>,
    target: Option<TargetArg>,
}

impl Tool for Scroll {
    fn into_work(self) -> Result<Work> {
        let amount = self.amount.map(|amount| in_range("amount", amount, 1..=10_000_000)).transpose()?;
        Ok(Work::Act(Action::Scroll(self.direction.map(Into::into), amount, TargetArg::optional(self.target)?)))
    }
}

/// Answer the open alert, confirm, prompt or leave-page dialog.
#[derive(Deserialize, JsonSchema)]
pub struct Dialog {
    accept: bool,
    /// The answer to a prompt
    text: Option<String>,
}

impl Tool for Dialog {
    fn into_work(self) -> Result<Work> {
        let text = self.text.map(|text| at_most("text", text, MAX_TEXT_CHARS)).transpose()?;
        Ok(Work::Act(Action::Dialog(self.accept, text)))
    }
}

/// Wait for one of these. Actions already wait for their own
/// effects.
#[derive(Deserialize, JsonSchema)]
pub struct Wait {
    text: Option<String>,
    target: Option<TargetArg>,
    /// Of the target or text. Default visible
    state: Option<State>,
    /// A part of the URL, or a pattern with *
    url: Option<String>,
    load_state: Option<Stage>,
    /// Up to 10000
    sleep_ms: Option<u64>,
    /// Default 10000, up to 60000
    timeout_ms: Option<u64>,
}

impl Tool for Wait {
    fn into_work(self) -> Result<Work> {
        let state = self.state.map_or(TargetState::Visible, Into::into);
        let phrase = |name, text: String| match text.trim() {
            "" => Err(invalid(format!("{name} is empty.")).hint("Give what to wait for.")),
            _ => at_most(name, text, MAX_PHRASE_CHARS),
        };
        let condition = match (self.text, TargetArg::optional(self.target)?, self.url, self.load_state, self.sleep_ms) {
            (Some(text), None, None, None, None) => {
                Condition::Text(phrase("text", text)?, matches!(state, TargetState::Visible | TargetState::Attached))
            }
            (None, Some(target), None, None, None) => Condition::Target(target, state),
            _ if self.state.is_some() => {
                return Err(invalid("state goes with either text or target.").hint("Give one of them."));
            }
            (None, None, Some(url), None, None) => Condition::Url(phrase("url", url)?),
            (None, None, None, Some(load), None) => Condition::Load(load.into()),
            (None, None, None, None, Some(ms)) => {
                Condition::Sleep(Duration::from_millis(in_range("sleep_ms", ms, 0..=10_000)?))
            }
            _ => return Err(invalid("Give exactly one of text, target, url, load_state and sleep_ms.")),
        };
        let timeout = in_range("timeout_ms", self.timeout_ms.unwrap_or(DEFAULT_WAIT_MS), 0..=60_000)?;
        Ok(Work::Act(Action::Wait(condition, Duration::from_millis(timeout))))
    }
}

/// Give files to a file input, or to the chooser that a button opens. They must lie in the user's upload_dirs.
#[derive(Deserialize, JsonSchema)]
pub struct Upload {
    target: TargetArg,
    /// Absolute, or relative to one of upload_dirs
    paths: Vec<PathBuf>,
}

impl Tool for Upload {
    fn into_work(self) -> Result<Work> {
        in_range("The number of paths", self.paths.len(), 1..=MAX_FILES)?;
        Ok(Work::Act(Action::Upload(self.target.parse()?, self.paths)))
    }
}

/// Run JavaScript in the page, and get its result as JSON. Prefer the other tools, whose input is real and verified.
#[derive(Deserialize, JsonSchema)]
pub struct Evaluate {
    /// An expression, statements, or a function to call with arg. A promise is awaited
    expression: String,
    /// Any JSON, which the expression sees as arg
    #[schemars(with = "Option<Map<String, Value>>")]
    arg: Option<Value>,
}

impl Tool for Evaluate {
    fn into_work(self) -> Result<Work> {
        if self.expression.trim().is_empty() {
            return Err(invalid("expression is empty.").hint("Give the JavaScript to run."));
        }
        let arg = self.arg.unwrap_or_default().to_string();
        if arg.len() > MAX_VALUE_BYTES {
            return Err(Code::TooLarge.because("arg may have 1 MB as JSON.").hint("Pass less."));
        }
        Ok(Work::Act(Action::Evaluate(at_most("expression", self.expression, MAX_EXPRESSION_CHARS)?, arg)))
    }
}
