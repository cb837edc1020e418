//! `browser_runtime_status`. It launches, raises and restarts nothing.

use std::path::Path;
use std::sync::LazyLock;
use std::time::SystemTime;

use pillion_browser::{Place, SlotHold};
use pillion_model::Result;
use pillion_session::Session;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::arguments::trimmed;
use super::{Caller, Reply, Tool, Work};

const MAX_CHARS: usize = 200;

/// The server forces this as it starts.
pub static STARTED: LazyLock<SystemTime> = LazyLock::new(SystemTime::now);

/// This server's version and connections, as JSON, and whether it is the build that you expect.
#[derive(Deserialize, JsonSchema)]
pub struct RuntimeStatus {
    /// Echoed back
    client_id: Option<String>,
    expected_version: Option<String>,
    expected_revision: Option<String>,
}

impl Tool for RuntimeStatus {
    fn into_work(self) -> Result<Work> {
        Ok(Work::Status(Self {
            client_id: trimmed("client_id", self.client_id, MAX_CHARS)?,
            expected_version: trimmed("expected_version", self.expected_version, MAX_CHARS)?,
            expected_revision: trimmed("expected_revision", self.expected_revision, MAX_CHARS)?,
        }))
    }
}

/// A commit may be named by the first seven or more of its digits.
fn is_same_revision(ours: &str, expected: &str) -> bool {
    let is_commit = ours.len() == 40 && ours.bytes().all(|byte| byte.is_ascii_hexdigit());
    ours == expected || is_commit && expected.len() >= 7 && ours.starts_with(&expected.to_lowercase())
}

impl RuntimeStatus {
    pub fn answer(&self, session: &Session, Caller { transport, commit, .. }: &Caller) -> Reply {
        let version = env!("CARGO_PKG_VERSION");
        let revision = std::env::var("PILLION_BUILD_REVISION").ok().filter(|revision| !revision.is_empty());
        let revision = revision.unwrap_or((*commit).into());
        let mismatches = [
            ("version", self.expected_version.as_ref().is_some_and(|it| it.trim_start_matches('v') != version)),
            ("revision", self.expected_revision.as_ref().is_some_and(|it| !is_same_revision(&revision, it))),
        ];
        let mismatches: Vec<_> = mismatches.into_iter().filter_map(|(name, differs)| differs.then_some(name)).collect();
        let stale = !mismatches.is_empty();
        let connections = session.connections().into_iter().map(|connection| {
            let (browser, build) = connection.slot_hold.as_ref().and_then(SlotHold::browser).unzip();
            json!({
                "browser": browser.as_deref().and_then(Path::file_name).map(|name| name.to_string_lossy()),
                "browser_build": build.flatten(),
                "display": if let Place::Slot { screen, .. } = connection.place { Some(screen) } else { None },
                "via": connection.place.via(),
                "slot": if let Place::Slot { number, .. } = connection.place { Some(number) } else { None },
                "description": connection.place.to_string(),
                "state": match connection.link.why_ended() {
                    Some(_) => "lost",
                    None if connection.link.was_welcomed() => "connected",
                    None => "connecting",
                },
                "tabs": session.tabs_in(&connection).iter().map(|tab| &tab.id).collect::<Vec<_>>(),
            })
        });
        let settings = session.settings();
        let status = json!({
            "status": if stale { "reload_required" } else { "ready" },
            "version": version,
            "revision": revision,
            "pid": std::process::id(),
            "started_at": humantime::format_rfc3339_seconds(*STARTED).to_string(),
            "transport": transport,
            "browser_build": settings.browser_build,
            "display": settings.display,
            "client_id": self.client_id.as_deref().unwrap_or(session.name()),
            "focus_defaults": { "activate_tab": false, "raise_window": false },
            "connections": connections.collect::<Vec<_>>(),
            "reload_required": stale,
            "should_reload": stale,
            "reload": { "action": if stale { "reconnect" } else { "none" }, "process_action": "none", "mismatches": mismatches },
        });
        Reply::say(status.to_string())
    }
}
