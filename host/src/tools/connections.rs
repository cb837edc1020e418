//! The tools that manage connections and tabs, and wait for the person.

use pillion_model::address::Address;
use pillion_model::text::brief;
use pillion_model::{Code, Result};
use schemars::JsonSchema;
use serde::Deserialize;

use super::arguments::invalid;
use super::{Nature, Tool, Work};
use crate::browsers::Browser;
use crate::session::Wish;
use crate::settings::Via;

pub enum Errand {
    Connect(Wish),
    Disconnect,
    ListTabs,
    /// Those that contain this text.
    ListDownloads(Option<String>),
    NewTab(Option<Address>),
    SelectTab,
    CloseTab,
    WaitForUser,
}

/// Connect to a browser, and open a blank tab. Optional: the first navigation connects. A second call adds a
/// connection.
#[derive(Deserialize, JsonSchema)]
pub struct Connect {
    /// extension: the user's own browser, with their logins. managed: a separate, empty one
    via: Option<Via>,
    /// chrome, chromium, brave, edge or vivaldi
    browser: Option<String>,
    /// One of the user's browser profiles, by name or id
    profile: Option<String>,
    /// A managed slot, from 0
    slot: Option<u32>,
}

impl Tool for Connect {
    const NAME: &str = "browser_connect";
    const TITLE: &str = "Connect";
    const NATURE: Nature = Nature::Connects;

    fn into_work(self) -> Result<Work> {
        let named = |name: String| {
            Browser::named(&name)
                .ok_or_else(|| invalid(format!("browser must be {}, not {}.", Browser::NAMES, brief(&name))))
        };
        let browser = self.browser.map(named).transpose()?;
        Ok(Work::Errand(Errand::Connect(Wish {
            via: self.via.unwrap_or_default(),
            browser,
            profile: self.profile,
            slot: self.slot,
        })))
    }
}

/// End the connection that tab belongs to, or all. Its tabs close, unless the user has a stake in them.
#[derive(Deserialize, JsonSchema)]
pub struct Disconnect {}

impl Tool for Disconnect {
    const NAME: &str = "browser_disconnect";
    const TITLE: &str = "Disconnect";
    const NATURE: Nature = Nature::Moves;

    fn into_work(self) -> Result<Work> {
        Ok(Work::Errand(Errand::Disconnect))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum TabAction {
    List,
    New,
    Select,
    Close,
    #[schemars(skip)]
    Show,
}

/// List, open, select or close your own tabs. The user's tabs are not yours unless they give you one.
#[derive(Deserialize, JsonSchema)]
pub struct Tabs {
    /// Default list
    action: Option<TabAction>,
    /// For new
    url: Option<String>,
}

impl Tool for Tabs {
    const NAME: &str = "browser_tabs";
    const TITLE: &str = "Manage tabs";
    const NATURE: Nature = Nature::Moves;

    fn into_work(self) -> Result<Work> {
        Ok(Work::Errand(match (self.action.unwrap_or(TabAction::List), self.url) {
            (TabAction::New, url) => Errand::NewTab(url.as_deref().map(Address::parse).transpose()?),
            (TabAction::Show, _) => {
                return Err(Code::Unsupported
                    .because("This version never brings a tab to the front. Ask the user to click it."));
            }
            (_, Some(_)) => {
                return Err(invalid("url goes with action \"new\". To load a page in a tab, use browser_navigate."));
            }
            (TabAction::List, None) => Errand::ListTabs,
            (TabAction::Select, None) => Errand::SelectTab,
            (TabAction::Close, None) => Errand::CloseTab,
        }))
    }
}

/// After PAUSED: wait until the user hands the tab back, and get the fresh page. If it answers PAUSED, call it again.
#[derive(Deserialize, JsonSchema)]
pub struct WaitForUser {}

impl Tool for WaitForUser {
    const NAME: &str = "browser_wait_for_user";
    const TITLE: &str = "Wait for the user";
    const NATURE: Nature = Nature::Looks;

    fn into_work(self) -> Result<Work> {
        Ok(Work::Errand(Errand::WaitForUser))
    }
}
