//! The route into the person's own browser, through a native host and the extension.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join_all;
use pillion_cdp::{Identity, Link, Listener};
use pillion_config::socket::{self, framing};
use pillion_config::{Browser, Home, Stream};
use pillion_model::{Code, Error, Modifier, Result, brief};
use pillion_page::Hold;
use pillion_wire::{BrowserProfile, Greeting, Version, json};
use tokio::io::BufReader;
use tokio::time::{Instant, sleep, timeout};

use super::{Place, Route};
use crate::unavailable;

/// How long a browser that is just starting has to bring up its host.
const FIRST_PATIENCE: Duration = Duration::from_secs(3);
/// The browser's shortest alarm, which wakes a stopped worker, is 30 s.
const RETURN_PATIENCE: Duration = Duration::from_secs(35);
const GREETING_PATIENCE: Duration = Duration::from_secs(2);
const POLL: Duration = Duration::from_millis(100);

const WAYS_ON: &str = "Ask the user to open their browser and see that the pillion extension is loaded and its popup says \
                       Connected (`pillion doctor` finds the cause). Or call browser_connect with via \"managed\", for \
                       a separate browser, which may not have their logins.";

/// Which of the person's browsers to use.
#[derive(Debug, Default)]
pub struct ProfileChoice {
    pub browser: Option<Browser>,
    pub profile: Option<String>,
}

pub struct Host {
    stream: Stream,
    pub greeting: Greeting,
}

fn short_id(profile: &BrowserProfile) -> &str {
    profile.id.get(..6).unwrap_or(&profile.id)
}

pub fn describe(profile: &BrowserProfile) -> String {
    let name = profile.names.first().map(|name| format!("{}, ", brief(name))).unwrap_or_default();
    format!("{} (profile {name}id {})", profile.browser, short_id(profile))
}

pub async fn running_hosts(home: &Home) -> Vec<Host> {
    let greet = async |mut stream: Stream| {
        let greeting = timeout(GREETING_PATIENCE, framing::read(&mut stream)).await.ok()?.ok()??;
        Some(Host { stream, greeting })
    };
    let streams = socket::connect_to_all(&home.run()).await;
    let mut hosts: Vec<_> = join_all(streams.into_iter().map(greet)).await.into_iter().flatten().collect();
    hosts.sort_by(|a, b| a.greeting.profile.id.cmp(&b.greeting.profile.id));
    hosts
}

impl ProfileChoice {
    pub fn suits(&self, profile: &BrowserProfile) -> bool {
        let named = |wanted: &String| {
            let mut names = profile.names.iter().map(String::as_str).chain([short_id(profile), &profile.id]);
            names.any(|name| name.to_lowercase() == wanted.trim().to_lowercase())
        };
        self.browser.is_none_or(|browser| browser.to_string() == profile.browser)
            && self.profile.as_ref().is_none_or(named)
    }
}

impl Host {
    pub fn mismatch(&self) -> Option<Error> {
        let (Greeting { host, extension, .. }, ours) = (&self.greeting, Version::current());
        let why = host
            .mismatch("native host", &ours, "MCP server")
            .or_else(|| extension.mismatch("extension", &ours, "MCP server"));
        why.map(unavailable)
    }
}

/// Why no host was found. As text it is the cause alone, and as an [`Error`] it has advice for an agent too.
#[derive(Debug, thiserror::Error)]
pub enum Miss {
    #[error("No browser with the pillion extension is running.")]
    NoneRuns,
    #[error("Several browser profiles are connected: {0}.")]
    Several(String),
    #[error("That browser or profile is not connected. These are: {0}. Choose one of them.")]
    OnlyOthers(String),
    #[error("{}", .0.message)]
    Mismatch(Error),
}

impl From<Miss> for Error {
    fn from(miss: Miss) -> Self {
        match miss {
            Miss::NoneRuns => unavailable(miss.to_string()).hint(WAYS_ON),
            Miss::Several(_) => Code::InvalidArgument
                .because(miss.to_string())
                .hint("Ask the user which to use, and give its name or id to browser_connect as profile."),
            Miss::OnlyOthers(_) => unavailable(miss.to_string()),
            Miss::Mismatch(error) => error,
        }
    }
}

/// Finds the one profile that `choice` means. An unclear choice is never guessed.
pub async fn find(home: &Home, choice: &ProfileChoice) -> Result<Host, Miss> {
    let limit = Instant::now() + FIRST_PATIENCE;
    let list =
        |hosts: &[Host]| hosts.iter().map(|host| describe(&host.greeting.profile)).collect::<Vec<_>>().join("; ");
    loop {
        let (mut suited, others): (Vec<_>, Vec<_>) =
            running_hosts(home).await.into_iter().partition(|host| choice.suits(&host.greeting.profile));
        if suited.len() > 1 {
            return Err(Miss::Several(list(&suited)));
        }
        if let Some(host) = suited.pop() {
            match host.mismatch() {
                None => return Ok(host),
                Some(why) if Instant::now() >= limit => return Err(Miss::Mismatch(why)),
                // An idle extension reloads itself after an upgrade.
                Some(_) => {}
            }
        } else if Instant::now() >= limit {
            return Err(if others.is_empty() { Miss::NoneRuns } else { Miss::OnlyOthers(list(&others)) });
        }
        sleep(POLL).await;
    }
}

pub fn connect(home: &Home, host: Host, identity: Identity, listener: Arc<dyn Listener>) -> Route {
    let link = Link::new(identity, Some(Modifier::PRIMARY), listener);
    let place = Place::Profile(host.greeting.profile.clone());
    let on_screen = host.greeting.browser_pid;
    let task = tokio::spawn(keep_connected(home.clone(), host, link.clone()));
    Route { place, link, task, slot_hold: None, on_screen }
}

/// Reconnects in the background, so that an idle client keeps its tabs when the worker or the host restarts.
async fn keep_connected(home: Home, mut host: Host, link: Arc<Link>) {
    loop {
        let Host { stream, greeting } = host;
        if let Err(why) = converse(stream, &link).await {
            tracing::warn!("lost the native host: {why}");
        }
        link.disconnect();
        match await_return(&home, &greeting, &link).await {
            Ok(next) => host = next,
            Err(why) => return link.end(&why),
        }
    }
}

async fn converse(stream: Stream, link: &Arc<Link>) -> std::io::Result<()> {
    let (mut reader, mut writer) = (BufReader::new(&stream), &stream);
    let mut requests = link.connect();
    let read = async {
        while let Some(notice) = framing::read(&mut reader).await? {
            link.receive(notice);
        }
        Ok(())
    };
    let write = async {
        while let Some(request) = requests.recv().await {
            framing::write(&mut writer, &json::text(&request)).await?;
        }
        Ok(())
    };
    tokio::select! { ended = read => ended, ended = write => ended }
}

async fn await_return(home: &Home, last: &Greeting, link: &Link) -> Result<Host> {
    let limit = Instant::now() + RETURN_PATIENCE;
    loop {
        link.why_ended().map_or(Ok(()), Err)?;
        sleep(POLL).await;
        let host = running_hosts(home).await.into_iter().find(|host| host.greeting.profile.id == last.profile.id);
        let gone = |what| unavailable(what).hint(WAYS_ON);
        let why = match host.map(|host| (host.mismatch(), host)) {
            Some((None, host)) => return Ok(host),
            Some((Some(mismatch), _)) => mismatch,
            None if last.browser_pid.is_some_and(has_exited) => {
                gone("The user's browser has quit, and your tabs went with it.")
            }
            None if Instant::now() >= limit => gone("The pillion extension has gone, and your tabs with it."),
            None => continue,
        };
        link.lose_tabs(&why);
        if link.standing() == Hold::Agent {
            return Err(why);
        }
        // A paused or stopped client waits on, since Hand back and Allow again can only come from that browser.
        sleep(POLL * 5).await;
    }
}

#[cfg(unix)]
fn has_exited(pid: u32) -> bool {
    let pid = i32::try_from(pid).ok().and_then(rustix::process::Pid::from_raw);
    pid.is_some_and(|pid| rustix::process::test_kill_process(pid) == Err(rustix::io::Errno::SRCH))
}

/// A host on Windows names no browser process.
#[cfg(windows)]
fn has_exited(_pid: u32) -> bool {
    false
}
