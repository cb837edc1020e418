//! Carrying out what the person does at the console.

use std::time::Duration;

use pillion_model::{Address, Chord, Code, Error, Result, in_range, legible, shorten};
use pillion_page::operator::unless_dialog;
use pillion_page::read::observer::photograph;
use pillion_page::{Destination, Gesture, Hold, Picture, Point, View};
use pillion_wire::{AnswerNote, MAX_NOTE_CHARS};
use serde_json::{Value, json};
use tokio::time::{sleep, timeout};

use super::agent::for_display;
use super::messages::{Args, ControlKind, OperatorInput};
use super::{AgentConnection, AgentSource, TabSnapshot};

const MAX_EVENTS: usize = 200;
const MAX_PIXELS: f64 = 100_000.0;
const PATIENCE: Duration = Duration::from_secs(10);
const NAVIGATION_PATIENCE: Duration = Duration::from_secs(30);
/// Time for the page to draw what an input has done.
const DRAWING_TIME: Duration = Duration::from_millis(40);

pub fn gone() -> Error {
    Code::NoSuchTab.because("That agent has left this browser.")
}

async fn within<T>(patience: Duration, work: impl Future<Output = Result<T>>) -> Result<T> {
    let late = |_| {
        Code::Timeout.because(format!(
            "The page has not answered for {} s. It may still do what you asked, so look before you repeat that. If it hangs, go to another address or release the slot.",
            patience.as_secs()
        ))
    };
    timeout(patience, work).await.map_err(late)?
}

fn point(x: f64, y: f64) -> Result<Point> {
    let range = -MAX_PIXELS..=MAX_PIXELS;
    Ok(Point { x: in_range("x", x, range.clone())?, y: in_range("y", y, range)? })
}

impl TryFrom<OperatorInput> for Gesture {
    type Error = Error;

    fn try_from(event: OperatorInput) -> Result<Self> {
        Ok(match event {
            OperatorInput::Click { x, y, count } => {
                Self::Click { at: point(x, y)?, count: in_range("count", count.unwrap_or(1), 1..=3)? }
            }
            OperatorInput::Drag { x, y, to_x, to_y } => Self::Drag { from: point(x, y)?, to: point(to_x, to_y)? },
            OperatorInput::Scroll { x, y, by_x, by_y } => Self::Scroll { at: point(x, y)?, by: point(by_x, by_y)? },
            OperatorInput::Key { key } => Self::Key(Chord::parse(&key).map_err(|_| {
                Code::InvalidArgument.because("That is no key.").hint("Name one such as Enter or Control+A.")
            })?),
            OperatorInput::Text { text } => Self::Text(text),
            OperatorInput::Back => Self::Go(Destination::Back),
            OperatorInput::Reload => Self::Go(Destination::Reload),
            OperatorInput::Dialog { accept, text } => Self::Answer { accept, text: text.unwrap_or_default() },
        })
    }
}

/// An error that comes from the browser is worded for an agent, so the operator gets its cause instead.
pub fn for_the_operator(error: Error) -> Error {
    use Code::{BrowserUnavailable, NavigationFailed, OriginBlocked, PageUnresponsive, Paused, Stopped};
    let is_for_agent = error.own_cause.is_some()
        || matches!(
            error.code,
            BrowserUnavailable | NavigationFailed | OriginBlocked | PageUnresponsive | Paused | Stopped
        );
    if is_for_agent { error.code.because(format!("That did not work: {}.", error.cause())) } else { error }
}

pub async fn perform(member: &dyn AgentSource, id: &str, control: ControlKind, args: Args) -> Result<Value> {
    let find = || member.agents().into_iter().find(|agent| agent.recent.id == id).ok_or_else(gone);
    let recent = find()?.recent;
    let changes_hands =
        matches!(control, ControlKind::Navigate | ControlKind::Takeover | ControlKind::Resume | ControlKind::Done);
    let _turn = if changes_hands { Some(recent.turn.lock().await) } else { None };
    let agent = find()?;
    let tab = || agent.tab(args.tab.as_deref());
    match control {
        ControlKind::Detail => {
            let snapshot = tab().ok().map(|tab| tab.notes.outline.text(&agent.mask));
            return Ok(json!({ "snapshot": snapshot, "screenshots": recent.shots() }));
        }
        ControlKind::Picture(number) => return agent.kept(number),
        ControlKind::Screenshot => return within(PATIENCE, agent.screenshot(tab()?)).await,
        ControlKind::Input => return agent.input(tab()?, args.events, args.document).await,
        ControlKind::Approve | ControlKind::Deny => {
            in_range("The length of note", args.note.chars().count(), 0..=MAX_NOTE_CHARS)?;
            let remark = AnswerNote { offer: args.offer, note: args.note.trim().into() };
            member.answer(agent.question_named(args.question.as_deref())?, control == ControlKind::Approve, remark)
        }
        ControlKind::Focus if !agent.place.has_window() => {
            return Err(Code::Unsupported
                .because("This browser has no window.")
                .hint("Take a screenshot, or take it over."));
        }
        ControlKind::Focus => {
            within(PATIENCE, tab()?.operator.show()).await?;
            pillion_browser::stage::leave_in_front();
        }
        ControlKind::Done if agent.request().is_none() => {
            return Err(Code::StaleObservation.because("That agent no longer waits for your help."));
        }
        ControlKind::Takeover | ControlKind::Resume | ControlKind::Done => {
            tab()?;
            if control == ControlKind::Takeover { agent.pause().await } else { agent.hand_back().await }?;
        }
        ControlKind::Navigate => agent.navigate(tab()?, args.url.as_deref(), args.keep_query).await?,
    }
    Ok(json!({ "ok": true }))
}

impl AgentConnection {
    fn tab(&self, id: Option<&str>) -> Result<&TabSnapshot> {
        let tab = id.map_or_else(|| self.foremost(), |id| self.tabs.iter().find(|tab| tab.id == id));
        tab.ok_or_else(|| {
            Code::NoSuchTab.because(if self.has_crashed {
                "The browser has exited. The agent's next call starts it again."
            } else {
                "The agent has no such tab. It may have been closed."
            })
        })
    }

    fn question_named(&self, name: Option<&str>) -> Result<u32> {
        let name = name.ok_or_else(|| {
            Code::InvalidArgument
                .because("Give question, its id in the fleet, so that your answer is to the one you read.")
        })?;
        let open = self.questions.iter().find(|open| self.name_of(&open.question) == name);
        open.map(|open| open.question.id).ok_or_else(|| {
            Code::StaleObservation.because("That question is no longer open, so your answer did not count.")
        })
    }

    fn check_operable(&self) -> Result<()> {
        match self.place.is_personal() {
            true => Err(Code::Unsupported
                .because("This is your own browser.")
                .hint("Work in the tab itself, and hand it back with its pill.")),
            false => Ok(()),
        }
    }

    /// A proxy's slot has the tabs of several clients.
    async fn pause(&self) -> Result<()> {
        for tab in &self.tabs {
            within(PATIENCE, tab.operator.pause()).await?;
        }
        Ok(())
    }

    async fn hand_back(&self) -> Result<()> {
        self.check_operable()?;
        for tab in &self.tabs {
            within(PATIENCE, tab.operator.hand_back())
                .await
                .or_else(|error| if error.code == Code::NoSuchTab { Ok(()) } else { Err(error) })?;
        }
        Ok(())
    }

    /// From a working agent, the tab is taken for as long as this lasts, so that it knows its page has changed.
    async fn navigate(&self, tab: &TabSnapshot, url: Option<&str>, keep_query: bool) -> Result<()> {
        self.check_operable()?;
        let url = url.ok_or_else(|| Code::InvalidArgument.because("Give url, the address to open."))?;
        let present = if keep_query { Some(within(PATIENCE, tab.operator.location()).await?) } else { None };
        let present = present.filter(|present| for_display(present, &self.mask).1 == url);
        let address = Address::parse(present.as_ref().map_or(url, |present| &present.url))?;
        for password in address.passwords().iter() {
            self.mask.add(password);
        }
        let was_agents = self.holds().all(|hold| *hold == Hold::Agent);
        self.pause().await?;
        let going = Gesture::Go(Destination::Address(address));
        let went = within(NAVIGATION_PATIENCE, unless_dialog(&*tab.operator, going.perform(&*tab.operator))).await;
        if matches!(went, Ok(Err(_))) {
            return Err(Code::DialogOpen
                .because("The page has opened a dialog. The agent stays paused: answer it, and resume."));
        }
        if was_agents {
            self.hand_back().await?;
        }
        went.map(drop)
    }

    async fn input(&self, tab: &TabSnapshot, events: Vec<OperatorInput>, document: Option<u32>) -> Result<Value> {
        self.check_operable()?;
        in_range("The number of events", events.len(), 0..=MAX_EVENTS)?;
        if tab.hold == Hold::Agent {
            return Err(Code::Unsupported.because("The agent holds this tab.").hint("Take it over first."));
        }
        let (operator, gestures) =
            (&*tab.operator, events.into_iter().map(Gesture::try_from).collect::<Result<Vec<_>>>()?);
        let work = async {
            let mut dropped = 0;
            for (at, gesture) in gestures.iter().enumerate() {
                let present = operator.document().await?;
                if gesture.is_aimed() && document.is_some_and(|seen| seen != present) {
                    dropped = gestures.len() - at;
                    break;
                }
                if within(PATIENCE, unless_dialog(operator, gesture.perform(operator))).await?.is_err() {
                    dropped = gestures.len() - at - 1;
                    break;
                }
            }
            sleep(DRAWING_TIME).await;
            // The input has arrived, so this is no failure. A page that waits for its server gives no frame.
            let waiting = |_| Ok(json!({ "tab": tab.id, "waiting": true }));
            let mut frame = timeout(PATIENCE, self.frame(tab)).await.unwrap_or_else(waiting)?;
            frame["dropped"] = dropped.into();
            Ok::<_, Error>(frame)
        };
        match work.await {
            // As a pop-up does when its work is done.
            Err(error) if error.code == Code::NoSuchTab => Ok(json!({ "tab": tab.id, "closed": true })),
            answer => answer,
        }
    }

    /// The page as it is, or the dialog in front of it. Nothing of this is kept.
    async fn frame(&self, tab: &TabSnapshot) -> Result<Value> {
        let operator = &*tab.operator;
        let view = async {
            loop {
                // The browser refuses while one document takes the place of another.
                let document = operator.document().await?;
                match operator.view().await {
                    Err(error) if error.code == Code::BrowserUnavailable && operator.location().await.is_ok() => {
                        sleep(DRAWING_TIME).await
                    }
                    view => {
                        let (view, location) = (view?, operator.location().await?);
                        // Input is checked against this document, so the picture and the address must be of it.
                        if operator.document().await? == document {
                            return Ok((view, document, location));
                        }
                    }
                }
            }
        };
        let seen = match operator.dialog().await? {
            Some(dialog) => Err(dialog),
            None => unless_dialog(operator, view).await?,
        };
        Ok(match seen {
            Ok((View { picture, scale }, document, location)) => {
                let (title, url) = for_display(&location, &self.mask);
                json!({ "tab": tab.id, "title": title, "url": url, "mime": "image/jpeg", "data": picture, "scale": scale, "document": document })
            }
            Err(dialog) => {
                let (title, url) = for_display(&operator.location().await?, &self.mask);
                let message = shorten(&legible(&self.mask.apply(&dialog.message)), 2_000);
                json!({ "tab": tab.id, "title": title, "url": url, "dialog": { "kind": dialog.kind, "message": message, "text": dialog.default_text } })
            }
        })
    }

    /// While the person drives, it is a frame and is not kept.
    async fn screenshot(&self, tab: &TabSnapshot) -> Result<Value> {
        if tab.hold != Hold::Agent {
            self.check_operable()?;
            return self.frame(tab).await;
        }
        let dialog = || {
            Code::DialogOpen
                .because("A dialog is open, so the page cannot be drawn.")
                .hint("Take it over to see the dialog.")
        };
        let moment = self.recent.moment();
        let picture = match tab.engine.as_ref().filter(|engine| !engine.monitor().read(|now| now.outside)) {
            Some(engine) if engine.monitor().read(|now| now.dialog.is_some()) => return Err(dialog()),
            Some(engine) => photograph(&**engine, &self.mask).await?,
            None => {
                self.check_operable()?;
                let view = unless_dialog(&*tab.operator, tab.operator.view()).await?.map_err(|_| dialog())?;
                Picture { base64: view.picture, mime: "image/jpeg" }
            }
        };
        self.kept(self.recent.keep("demand", picture, moment))
    }

    fn kept(&self, number: u32) -> Result<Value> {
        let forgotten = || Code::NoSuchTab.because("That screenshot is no longer kept.").hint("Take a new one.");
        let (shot, Picture { base64, mime }) = self.recent.shot(number).ok_or_else(forgotten)?;
        let mut kept = json!(shot);
        (kept["mime"], kept["data"]) = (mime.into(), base64.into());
        Ok(kept)
    }
}
