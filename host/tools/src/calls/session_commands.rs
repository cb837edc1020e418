//! Carrying out the calls about connections, tabs and the person.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use futures_util::future::join_all;
use pillion_browser::Place;
use pillion_config::Settings;
use pillion_model::{Address, Code, Result};
use pillion_page::{Destination, Hold, Turn};
use pillion_session::{AgentTab, ConnectOptions};
use pillion_wire::Pattern;
use serde_json::Map;
use tokio::time::{Instant, timeout_at};

use super::acting::Plan;
use super::reply::between_marks;
use super::run::{REPORT_TIME, RunningCall};
use super::{Action, Reply, SessionCommand, ToolCall, ToolState, invalid};

/// How long the list of downloads waits for those that are running.
const DOWNLOAD_PATIENCE: Duration = Duration::from_secs(20);
const MAX_LISTED_DOWNLOADS: usize = 50;

impl RunningCall<'_> {
    pub async fn session_command(&self, session_command: SessionCommand, id: Option<&str>) -> Result<Reply> {
        let session = self.session;
        // These ask before they have an action, so their retry must find the tab that asked.
        let is_retry = |tab: &Arc<AgentTab>| tab.pending().as_ref().is_some_and(|pending| pending.print == self.print);
        if let Some(tab) = session.tabs().into_iter().find(is_retry) {
            return self.act(&tab, None, None, None).await;
        }
        match session_command {
            SessionCommand::Connect(wish, origins) => self.connect(wish, origins).await,
            SessionCommand::Disconnect => {
                let places: Vec<_> = session.disconnect(id).await?.iter().map(ToString::to_string).collect();
                if places.is_empty() {
                    return Ok(Reply::say("You had no connection."));
                }
                Ok(Reply::say(format!("Disconnected from {}.", places.join(" and "))))
            }
            SessionCommand::ExportFlow(from) => {
                session.check_not_paused()?;
                let max_bytes = session.settings().limits.reply_bytes;
                ToolState::of(session).recorder.lock().export(from.as_deref(), max_bytes).map(Reply::say)
            }
            SessionCommand::ListTabs => Ok(self.list_tabs().await),
            SessionCommand::ListDownloads(query) => self.list_downloads(&query.unwrap_or_default()).await,
            SessionCommand::NewTab(Some(address)) => self.open_at(address).await,
            SessionCommand::ShowTab(Some(address)) => {
                self.open_at(address).await?;
                self.bring_forward(None).await
            }
            SessionCommand::ShowTab(None) => self.bring_forward(id).await,
            SessionCommand::NewTab(None) => self.show(&session.open_tab().await?, async |_| Ok(())).await,
            SessionCommand::SelectTab if id.is_none() => Err(invalid("Give the tab to select, as the list names it.")),
            SessionCommand::SelectTab => self.show(&session.select(id)?, async |turn| turn.await_arrival().await).await,
            SessionCommand::CloseTab => {
                let tab = session.tab(id)?;
                let id = &tab.id;
                Ok(Reply::say(match session.close_tab(&tab).await? {
                    true => format!("Closed tab {id}."),
                    false => format!("Tab {id} was the user's or holds their input, so it stays open and is theirs."),
                }))
            }
            SessionCommand::Handoff(reason) => self.hand_off(id, &reason).await,
            SessionCommand::RequestPermission(permission) => {
                let plan = Plan::new(vec![Action::RequestPermission(permission)], Vec::new());
                self.act(&session.tab(id)?, Some(plan), None, None).await
            }
            SessionCommand::Flow(command) => self.flow_command(command, id).await,
            SessionCommand::WaitForUser => self.wait_for_user(id).await,
        }
    }

    async fn open_at(&self, address: Address) -> Result<Reply> {
        let written = vec![ToolCall::new("navigate", Map::from_iter([("url".into(), address.as_str().into())]))?];
        let plan = Plan::new(vec![Action::Navigate(Destination::Address(address))], written);
        self.act(&self.session.open_tab().await?, Some(plan), None, None).await
    }

    async fn bring_forward(&self, id: Option<&str>) -> Result<Reply> {
        let tab = self.session.tab(id)?;
        if !tab.connection.place.has_window() {
            return Err(Code::Unsupported
                .because("This browser has no window that the user could see.")
                .hint("Give them the URL, or a screenshot."));
        }
        let busy = |_| {
            Code::Timeout.because(
                "Another tab holds the stage, or the user is driving one. This one was not shown: try again later.",
            )
        };
        timeout_at(self.deadline - REPORT_TIME, tab.engine.show(pillion_browser::stage::USUAL_HOLD, false))
            .await
            .map_err(busy)??;
        pillion_browser::stage::leave_in_front();
        Ok(Reply::say(format!("Tab {} is in front. It is still yours, and closes when you disconnect.", tab.id)))
    }

    async fn connect(&self, wish: ConnectOptions, origins: Option<Vec<Pattern>>) -> Result<Reply> {
        let session = self.session;
        let mut widening = None;
        if let Some(origins) = origins {
            let settings = Settings::load(session.home())?;
            let regained = session.policy().regained(&settings, &origins)?;
            match regained.is_empty() {
                true => session.check_not_paused().map(|()| session.confine(origins))?,
                false => widening = Some(Plan::new(vec![Action::Widen(origins, regained)], Vec::new())),
            }
        }
        let tab = session.connect(wish).await?;
        let unused = tab.unused.load(Ordering::Relaxed);
        let connected = format!("Connected to {}.", tab.connection.place);
        let reply = match widening {
            Some(plan) => self.act(&tab, Some(plan), None, Some(&connected)).await,
            None if tab.is_outside() => Ok(Reply::say(format!("{connected} {}", self.line(&tab, false).await))),
            None => self.say_and_show(&tab, &connected).await,
        };
        tab.unused.store(unused, Ordering::Relaxed);
        reply
    }

    fn check_attended(&self) -> Result<()> {
        if !self.session.settings().unattended {
            return Ok(());
        }
        Err(Code::Unattended
            .because("The setting unattended says that nobody is there.")
            .hint("Go on without the user, or end and say what is needed."))
    }

    async fn hand_off(&self, id: Option<&str>, reason: &str) -> Result<Reply> {
        self.check_attended()?;
        let tab = self.session.tab(id)?;
        if !self.session.reaches_person(&tab) {
            return Err(Code::Unattended.because("This browser has no window, so nobody can take it over.").user_can(
                "run `pillion dashboard` or `pillion config set display headed`, or install the \
                                 extension.",
            ));
        }
        let page = self.take_turn(&tab).await?;
        let reason = self.session.mask().apply(reason);
        self.session.keep_evidence(&tab, "handoff").await;
        *tab.notes.request.lock() = Some(reason.clone());
        tab.engine.hand_off(&reason).await.inspect_err(|_| *tab.notes.request.lock() = None)?;
        drop(page);
        self.wait_for_user(Some(&tab.id)).await
    }

    async fn wait_for_user(&self, id: Option<&str>) -> Result<Reply> {
        let session = self.session;
        self.check_attended()?;
        let asking = |tab: &Arc<AgentTab>| id.is_none_or(|id| id == tab.id) && tab.pending().is_some();
        if let Some(tab) = session.tab(None).into_iter().chain(session.tabs()).find(asking) {
            return self.act(&tab, None, None, None).await;
        }
        let is_holding = |tab: &Arc<AgentTab>| {
            id.is_none_or(|id| id == tab.id) && tab.engine.monitor().read(|now| now.record.is_holding())
        };
        if let Some(tab) = session.tabs().into_iter().find(is_holding) {
            return self.show(&tab, async |turn| turn.settle_writes().await).await;
        }
        let was_paused = session.check_not_paused().is_err();
        let named = match id.map(|id| session.tab(Some(id))).transpose() {
            Err(error) if error.code == Code::Paused => None,
            named => named?,
        };
        let paused = named.clone().or_else(|| session.paused_tab());
        let handed_back = async {
            loop {
                session.until(|session| !session.is_paused_as_a_whole()).await;
                let awaited = if id.is_some() { named.clone() } else { session.paused_tab() };
                let Some(tab) = awaited.filter(|tab| tab.hold() == Hold::Paused) else { return Ok(()) };
                match tab.engine.monitor().until(|now| (now.hold != Hold::Paused).then(|| now.hold.check())).await {
                    // The tab was lost with its browser, and the pause goes on without it.
                    Err(_) if session.is_paused_as_a_whole() => {}
                    Err(error) => return Err(error),
                    Ok(()) => {}
                }
            }
        };
        let still_paused = |_| {
            let is_own_browser = session.connections().iter().any(|it| matches!(it.place, Place::Profile(_)));
            let needs_popup = is_own_browser && session.paused_tab().is_none();
            let place = if needs_popup { " They hand back in pillion's toolbar popup." } else { "" };
            Code::Paused
                .because(format!("The user is still driving.{place}"))
                .hint("Call browser_wait_for_user again, or tell them what you need.")
        };
        timeout_at(self.deadline - REPORT_TIME, handed_back).await.map_err(still_paused)??;

        let sentence =
            if was_paused { "The user has handed back." } else { "The user is not driving, so you can go on." };
        if session.tabs().is_empty() {
            session.forget_closed_tab();
            return Ok(Reply::say(format!("{sentence} You have no tab.")));
        }
        let tab = paused.filter(|tab| tab.is_open()).map_or_else(|| session.tab(None), Ok)?;
        self.say_and_show(&tab, sentence).await
    }

    async fn say_and_show(&self, tab: &Arc<AgentTab>, sentence: &str) -> Result<Reply> {
        let say = async |turn: &mut Turn<'_>| {
            turn.say(sentence);
            Ok(())
        };
        self.show(tab, say).await
    }

    async fn list_tabs(&self) -> Reply {
        let tabs = self.session.tabs();
        let mut reply = Reply::default();
        if tabs.is_empty() {
            reply.lines.push("You have no tab. Open a page with browser_navigate.".into());
        }
        for group in tabs.chunk_by(|a, b| Arc::ptr_eq(&a.connection, &b.connection)) {
            reply.lines.push(format!("In {}:", group[0].connection.place));
            reply.lines.extend(between_marks(join_all(group.iter().map(|tab| self.line(tab, false))).await));
        }
        reply
    }

    async fn list_downloads(&self, query: &str) -> Result<Reply> {
        self.session.check_not_paused()?;
        let (mask, wanted) = (self.session.mask(), query.to_lowercase());
        let mut lines = self.session.all_downloads(Instant::now() + DOWNLOAD_PATIENCE).await;
        lines.retain(|line| mask.apply(line).to_lowercase().contains(&wanted));
        let earlier = lines.drain(..lines.len().saturating_sub(MAX_LISTED_DOWNLOADS)).count();
        lines.extend((earlier > 0).then(|| format!("There are {earlier} earlier ones. Find them with query.")));
        lines.extend(self.session.forgotten_downloads());
        lines.extend(lines.is_empty().then(|| "Your tabs have started no such download.".into()));
        Ok(Reply { lines, ..Reply::default() })
    }
}
