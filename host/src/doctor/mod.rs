//! `pillion doctor`: each link from the settings to the MCP client, in the order in which they depend on each other.

mod extension;
mod smoke_test;
mod surroundings;

use anyhow::bail;
use pillion_config::{Home, Settings, Via};
use pillion_model::Message;
use serde::Serialize;

const FORMAT: u32 = 1;
const LINKS: [&str; 12] = [
    "settings",
    "browser",
    "manifest",
    "host",
    "extension",
    "socket",
    "versions",
    "round_trip",
    "slots",
    "display",
    "vault",
    "client",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
enum Health {
    Ok,
    /// Worth knowing, but it may be as the user wants it.
    Note,
    Broken,
    Skipped,
}

#[derive(Serialize)]
struct Finding {
    status: Health,
    detail: String,
    fix: Option<String>,
}

impl Finding {
    fn new(status: Health, detail: impl Into<Message>) -> Self {
        Self { status, detail: detail.into().for_terminal(), fix: None }
    }

    fn ok(detail: impl Into<Message>) -> Self {
        Self::new(Health::Ok, detail)
    }

    fn broken(detail: impl Into<Message>, fix: impl Into<String>) -> Self {
        Self { fix: Some(fix.into()), ..Self::new(Health::Broken, detail) }
    }

    fn note(detail: impl Into<Message>, fix: impl Into<String>) -> Self {
        Self { status: Health::Note, ..Self::broken(detail, fix) }
    }

    /// The first command that the message names is the fix, if it has any.
    fn of_message(message: Message, otherwise: &str) -> Self {
        let fix = message.commands().find(|command| *command != "pillion doctor").unwrap_or(otherwise).to_owned();
        Self::broken(message, fix)
    }
}

#[derive(Serialize)]
struct CheckedLink {
    name: &'static str,
    #[serde(flatten)]
    finding: Finding,
}

struct Walk {
    checks: Vec<CheckedLink>,
    is_printed: bool,
}

impl Walk {
    /// The finding for the next link. Returns whether the chain holds there.
    fn add(&mut self, finding: Finding) -> bool {
        let (name, Finding { status, detail, fix }) = (LINKS[self.checks.len()], &finding);
        if self.is_printed {
            let status = ["ok", "note", "BROKEN", "skipped"][*status as usize];
            println!("{status:<8}{:<12}{detail}", name.replace('_', " "));
            if let Some(fix) = &fix {
                println!("{:<20}Fix: {fix}", "");
            }
        }
        let holds = *status != Health::Broken;
        self.checks.push(CheckedLink { name, finding });
        holds
    }

    fn skip_to(&mut self, link: Option<&str>, why: &str) {
        while LINKS.get(self.checks.len()).copied() != link {
            self.add(Finding::new(Health::Skipped, why));
        }
    }

    async fn all(&mut self, home: &Home) {
        const BLOCKED: &str = "An earlier link is broken.";
        let settings = match Settings::load(home) {
            Ok(settings) => settings,
            Err(why) => {
                self.add(surroundings::invalid_settings(home, &why));
                return self.skip_to(None, BLOCKED);
            }
        };
        let via = settings.usual_route(home.install_record().exists(), None);
        let (mode, route) = (settings.mode.name(), via.name());
        self.add(Finding::ok(format!("Mode {mode}, via {route}, in {}.", home.path().display())));
        let mut holds = self.add(surroundings::browser(home, &settings, via).await);
        if holds && via == Via::Extension {
            holds = extension::walk(self, home).await;
        }
        let unused = format!("Agents go via {route}, and need no extension.");
        self.skip_to(Some("round_trip"), if holds { &unused } else { BLOCKED });
        if holds {
            self.add(smoke_test::by_route(home, via).await);
        }
        self.skip_to(Some("slots"), BLOCKED);
        if matches!(settings.via, Via::Auto | Via::Managed) {
            self.add(surroundings::slots(home, &settings, holds && via != Via::Managed).await);
            self.add(surroundings::display(&settings).await);
        }
        self.skip_to(Some("vault"), "The setting via allows no slots.");
        self.add(surroundings::vault(home, &settings).await);
        self.add(surroundings::clients(home));
    }
}

pub async fn run(home: &Home, json: bool) -> anyhow::Result<()> {
    let mut walk = Walk { checks: Vec::new(), is_printed: !json };
    walk.all(home).await;
    let first = walk.checks.iter().find(|check| check.finding.status == Health::Broken);
    if json {
        let first_broken = first.map(|check| check.name);
        let report = serde_json::json!({ "version": FORMAT, "ok": first.is_none(), "first_broken": first_broken, "checks": walk.checks });
        println!("{report:#}");
    } else {
        println!("{}", if first.is_none() { "\nNothing needs fixing." } else { "" });
    }
    let Some(CheckedLink { name, finding }) = first else { return Ok(()) };
    let fix = finding.fix.as_deref().unwrap_or_default();
    bail!("The first broken link is {}. To mend it: {fix}", name.replace('_', " "))
}
