//! The person's way into a tab from the console.

use std::time::Duration;

use async_trait::async_trait;
use pillion_model::{Chord, Modifier, Result};
use tokio::time::sleep;

use crate::actions::keyboard::typing;
use crate::{Destination, InputEvent, Location, MouseButton, OpenDialog, Point};

/// A page that answers within this time has opened no dialog.
const DIALOG_POLL: Duration = Duration::from_millis(100);
/// A longer text goes in at once, as if pasted.
const MAX_KEYED_CHARS: usize = 200;
/// A text this short may be a code for a row of boxes, whose page moves the focus on a timer.
const MAX_CODE_CHARS: usize = 12;
const CODE_KEY_PAUSE: Duration = Duration::from_millis(60);
const DRAG_STEPS: u8 = 10;

/// The viewport as it is, with nothing covered.
pub struct View {
    /// A JPEG, in base64.
    pub picture: String,
    /// Its pixels for each CSS pixel.
    pub scale: f64,
}

/// Nothing here passes the policy or reaches the agent. What acts on the page works only while the agent does not hold it.
#[async_trait]
pub trait Operator: Send + Sync {
    /// Takes all of the agent's tabs in this browser.
    async fn pause(&self) -> Result<()>;
    async fn hand_back(&self) -> Result<()>;
    async fn show(&self) -> Result<()>;
    async fn location(&self) -> Result<Location>;
    async fn view(&self) -> Result<View>;
    /// A number that changes with the top document.
    async fn document(&self) -> Result<u32>;
    async fn dialog(&self) -> Result<Option<OpenDialog>>;
    async fn answer_dialog(&self, accept: bool, text: &str) -> Result<()>;
    async fn navigate(&self, to: &Destination) -> Result<()>;
    async fn input(&self, events: &[InputEvent], modifiers: &[Modifier]) -> Result<()>;
}

#[derive(Debug, Clone)]
pub enum Gesture {
    Click { at: Point, count: u8 },
    Drag { from: Point, to: Point },
    Scroll { at: Point, by: Point },
    Key(Chord),
    Text(String),
    Go(Destination),
    Answer { accept: bool, text: String },
}

impl Gesture {
    /// Whether it is meant for something that the person saw on the page.
    pub fn is_aimed(&self) -> bool {
        matches!(self, Self::Click { .. } | Self::Drag { .. } | Self::Key(_) | Self::Text(_))
    }

    pub async fn perform(&self, operator: &dyn Operator) -> Result<()> {
        let press = |at, count| {
            [InputEvent::Move { to: at, held: None }, InputEvent::Press { at, button: MouseButton::Left, count }]
        };
        let release = |at, count| [InputEvent::Release { at, button: MouseButton::Left, count }];
        let events: Vec<_> = match self {
            &Self::Click { at, count } => press(at, count).into_iter().chain(release(at, count)).collect(),
            &Self::Drag { from, to } => {
                let path = (1..=DRAG_STEPS).map(|step| from.toward(to, f64::from(step) / f64::from(DRAG_STEPS)));
                let moves = path.map(|to| InputEvent::Move { to, held: Some(MouseButton::Left) });
                press(from, 1).into_iter().chain(moves).chain(release(to, 1)).collect()
            }
            Self::Text(text) if text.chars().count() > MAX_KEYED_CHARS || text.contains(char::is_control) => {
                vec![InputEvent::Text(text.clone())]
            }
            Self::Text(text) if text.chars().count() <= MAX_CODE_CHARS => {
                for c in text.chars() {
                    operator.input(&typing(c).0, &[]).await?;
                    sleep(CODE_KEY_PAUSE).await;
                }
                return Ok(());
            }
            Self::Text(text) => text.chars().flat_map(|c| typing(c).0).collect(),
            Self::Key(Chord { modifiers, key }) => {
                return operator
                    .input(&[InputEvent::KeyDown(key.clone()), InputEvent::KeyUp(key.clone())], modifiers)
                    .await;
            }
            &Self::Scroll { at, by } => vec![InputEvent::Wheel { at, by }],
            Self::Go(to) => return operator.navigate(to).await,
            Self::Answer { accept, text } => return operator.answer_dialog(*accept, text).await,
        };
        // One by one, since a page may move the focus after each key.
        for event in events {
            operator.input(&[event], &[]).await?;
        }
        Ok(())
    }
}

/// A dialog holds up all that its page is asked, so `work` is given up as soon as there is one.
pub async fn unless_dialog<T>(
    operator: &dyn Operator,
    work: impl Future<Output = Result<T>>,
) -> Result<Result<T, OpenDialog>> {
    let opened = async {
        loop {
            sleep(DIALOG_POLL).await;
            if let Some(dialog) = operator.dialog().await? {
                return Ok(Err(dialog));
            }
        }
    };
    tokio::select! { biased; done = work => done.map(Ok), dialog = opened => dialog }
}
