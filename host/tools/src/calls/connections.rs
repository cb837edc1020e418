//! The tools that manage connections and tabs, and wait for the person.

use pillion_config::{BrowserChoice, Via};
use pillion_model::{Address, Result, brief, in_range, parse_pattern};
use pillion_session::ConnectOptions;
use pillion_wire::Pattern;
use schemars::JsonSchema;
use serde::Deserialize;

use super::arguments::{at_most, invalid};
use super::{Tool, Work};

const MAX_ORIGINS: usize = 200;
const MAX_REASON_CHARS: usize = 500;

pub enum SessionCommand {
    /// With the origins to which the agent confines itself.
    Connect(ConnectOptions, Option<Vec<Pattern>>),
    Disconnect,
    ListTabs,
    /// Those that contain this text.
    ListDownloads(Option<String>),
    /// From the last navigation to an address that contains this text.
    ExportFlow(Option<String>),
    NewTab(Option<Address>),
    SelectTab,
    CloseTab,
    /// A new one with this address, or else the one that is named.
    ShowTab(Option<Address>),
    Handoff(String),
    WaitForUser,
    RequestPermission(super::permission::Permission),
    Flow(super::flows::FlowCommand),
}

/// Add a connection to a browser. Optional: the first navigation connects.
#[derive(Deserialize, JsonSchema)]
pub struct Connect {
    /// extension or attach: the user's own browser. managed: a separate one, in a slot. remote: at the user's remote_url
    via: Option<Via>,
    /// chrome, chromium, brave, edge, vivaldi, firefox or camoufox
    browser: Option<String>,
    /// A browser profile's name or id
    profile: Option<String>,
    /// A managed slot, from 0
    slot: Option<u32>,
    /// Confine yourself to these, such as https://*.example.com. Widening them needs approval
    allowed_origins: Option<Vec<String>>,
}

impl Tool for Connect {
    fn into_work(self) -> Result<Work> {
        let named = |name: String| {
            BrowserChoice::named(&name)
                .ok_or_else(|| invalid(format!("browser must be {}, not {}.", BrowserChoice::NAMES, brief(&name))))
        };
        let browser = self.browser.map(named).transpose()?;
        let origins = |texts: Vec<String>| {
            in_range("The number of allowed_origins", texts.len(), 0..=MAX_ORIGINS)?;
            texts.iter().map(|text| parse_pattern(text).map_err(invalid)).collect::<Result<Vec<_>>>()
        };
        let origins = self.allowed_origins.map(origins).transpose()?.filter(|origins| !origins.is_empty());
        let wish =
            ConnectOptions { via: self.via.unwrap_or_default(), browser, profile: self.profile, slot: self.slot };
        Ok(Work::Session(SessionCommand::Connect(wish, origins)))
    }
}

/// End the connection that tab belongs to, or all. Its tabs close, unless the user has a stake in them.
#[derive(Deserialize, JsonSchema)]
pub struct Disconnect {}

impl Tool for Disconnect {
    fn into_work(self) -> Result<Work> {
        Ok(Work::Session(SessionCommand::Disconnect))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum TabAction {
    List,
    New,
    Select,
    Close,
    Show,
}

/// List, open, select or close your own tabs. show brings one to the front of the user's screen: use it only when they
/// should look.
#[derive(Deserialize, JsonSchema)]
pub struct Tabs {
    /// Default list
    action: Option<TabAction>,
    /// For new, or to show it in a new tab
    url: Option<String>,
}

impl Tool for Tabs {
    fn into_work(self) -> Result<Work> {
        Ok(Work::Session(match (self.action.unwrap_or(TabAction::List), self.url) {
            (TabAction::New, url) => SessionCommand::NewTab(url.as_deref().map(Address::parse).transpose()?),
            (TabAction::Show, url) => SessionCommand::ShowTab(url.as_deref().map(Address::parse).transpose()?),
            (_, Some(_)) => {
                return Err(invalid(
                    "url goes with action \"new\" or \"show\". To load a page in a tab, use browser_navigate.",
                ));
            }
            (TabAction::List, None) => SessionCommand::ListTabs,
            (TabAction::Select, None) => SessionCommand::SelectTab,
            (TabAction::Close, None) => SessionCommand::CloseTab,
        }))
    }
}

/// Ask the user to do something in your tab, such as a sign-in, a code or a CAPTCHA. You are blind until they press Done.
#[derive(Deserialize, JsonSchema)]
pub struct Handoff {
    /// What they should do, in a sentence
    reason: String,
}

impl Tool for Handoff {
    fn into_work(self) -> Result<Work> {
        if self.reason.trim().is_empty() {
            return Err(invalid("reason is empty.").hint("Say what the user should do."));
        }
        Ok(Work::Session(SessionCommand::Handoff(at_most("reason", self.reason, MAX_REASON_CHARS)?)))
    }
}

/// After PAUSED or APPROVAL_PENDING: wait for the user, and get the page or the approved action's result. Repeat as needed.
#[derive(Deserialize, JsonSchema)]
pub struct WaitForUser {}

impl Tool for WaitForUser {
    fn into_work(self) -> Result<Work> {
        Ok(Work::Session(SessionCommand::WaitForUser))
    }
}
