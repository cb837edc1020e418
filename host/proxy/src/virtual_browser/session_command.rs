//! The commands that the proxy itself sends to a virtual browser, on one of [`OWN_SOCKETS`](super::OWN_SOCKETS).

use std::marker::PhantomData;
use std::time::Duration;

use pillion_model::{Code, Error, Result};
use pillion_protocol::Command;
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::{Value, json};

use super::{CLOSED, NO_TARGET};

/// A command whose answer is a `T`.
pub struct SessionCommand<T = IgnoredAny> {
    text: String,
    answer: PhantomData<fn() -> T>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Version {
    pub product: String,
    pub protocol_version: String,
    pub user_agent: String,
}

#[derive(Deserialize)]
pub struct PageInfo {
    #[serde(rename = "targetId")]
    pub target: String,
    pub title: String,
    pub url: String,
}

#[derive(Deserialize)]
pub struct OnePage {
    #[serde(rename = "targetInfo")]
    pub page: PageInfo,
}

#[derive(Deserialize)]
pub struct Pages {
    #[serde(rename = "targetInfos")]
    pub pages: Vec<PageInfo>,
}

#[derive(Deserialize)]
pub struct Opened {
    #[serde(rename = "targetId")]
    pub target: String,
    /// Why its page did not load.
    #[serde(rename = "errorText")]
    pub failure: Option<String>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Response<T> {
    Failed { error: ResponseError },
    Done { result: T },
}

#[derive(Deserialize)]
struct ResponseError {
    message: String,
}

fn session_command<T>(method: impl AsRef<str>, params: Value) -> SessionCommand<T> {
    SessionCommand {
        text: json!({ "id": 1, "method": method.as_ref(), "params": params }).to_string(),
        answer: PhantomData,
    }
}

pub fn version() -> SessionCommand<Version> {
    session_command(Command::BrowserGetVersion, json!({}))
}

/// With the titles as they were last heard of.
pub fn pages() -> SessionCommand<Pages> {
    session_command(Command::TargetGetTargets, json!({ "filter": [{ "type": "page" }] }))
}

pub fn page(target: &str) -> SessionCommand<OnePage> {
    session_command(Command::TargetGetTargetInfo, json!({ "targetId": target }))
}

pub fn open(url: &str) -> SessionCommand<Opened> {
    session_command(Command::TargetCreateTarget, json!({ "url": url }))
}

pub fn close(target: &str) -> SessionCommand {
    session_command(Command::TargetCloseTarget, json!({ "targetId": target }))
}

pub fn activate(target: &str) -> SessionCommand {
    session_command(Command::TargetActivateTarget, json!({ "targetId": target }))
}

/// Waits for the stage. With `keep`, the tab is then the person's.
pub fn show(target: &str, hold: Duration, keep: bool) -> SessionCommand {
    session_command("Pillion.show", json!({ "targetId": target, "holdMs": hold.as_millis(), "keep": keep }))
}

pub fn leave_queue(target: &str) -> SessionCommand {
    session_command("Pillion.leaveQueue", json!({ "targetId": target }))
}

/// A virtual browser's error starts with its code, unless it copies an error of a real browser.
fn error_of(message: &str) -> Error {
    if [NO_TARGET, CLOSED].contains(&message) {
        return Code::NoSuchTab.because(message);
    }
    let coded = message.split_once(": ").and_then(|(name, rest)| Some(Code::named(name)?.because(rest)));
    coded.unwrap_or_else(|| Code::BrowserUnavailable.because(message))
}

impl<T: DeserializeOwned> SessionCommand<T> {
    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn read(&self, answer: &str) -> Result<T> {
        match serde_json::from_str(answer) {
            Ok(Response::Done { result }) => Ok(result),
            Ok(Response::Failed { error }) => Err(error_of(&error.message)),
            Err(_) => {
                Err(Code::BrowserUnavailable.because("The browser's answer cannot be read.").retry_hint("Try again."))
            }
        }
    }
}
