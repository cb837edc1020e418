//! Carrying out a parsed call in a session.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use futures_util::future::join_all;
use pillion_model::address::Address;
use pillion_model::{Code, Error, Result};
use pillion_page::activity::Hold;
use pillion_page::engine::{Destination, Location};
use pillion_page::{Ending, Page, Turn};
use tokio::sync::MutexGuard;
use tokio::time::{Instant, sleep, timeout, timeout_at};
use tokio_util::sync::CancellationToken;

use super::actions::Action;
use super::connections::Errand;
use super::reply::{Reply, between_marks, tab_line};
use super::{Command, Work, steps};
use crate::session::{CALL_TIME, Session, Tab};

/// After a long wait, the time to say how the page stands.
const REPORT_TIME: Duration = Duration::from_secs(4);
/// How long a tab has to say where it is, for a list or an announcement.
const LOCATION_PATIENCE: Duration = Duration::from_secs(1);

/// How long the list of downloads waits for those that are running.
const DOWNLOAD_PATIENCE: Duration = Duration::from_secs(20);
const MAX_LISTED_DOWNLOADS: usize = 50;

struct Job<'a> {
    session: &'a Arc<Session>,
    deadline: Instant,
    cancel: CancellationToken,
}

pub async fn run(session: &Arc<Session>, command: Command, cancel: &CancellationToken) -> Result<Reply> {
    session.check_not_stopped()?;
    let time = match &command.work {
        Work::Act(Action::Wait(_, timeout)) => CALL_TIME.max(*timeout + REPORT_TIME),
        _ => CALL_TIME,
    };
    let job = Job { session, deadline: Instant::now() + time, cancel: cancel.child_token() };
    let cut_short = async {
        tokio::select! {
            () = session.until(|session| session.check_not_stopped().is_err()) => job.cancel.cancel(),
            () = job.cancel.cancelled() => {}
            () = tokio::time::sleep_until(job.deadline) => {}
        }
        // Work on a page ends by itself now, and says what it had done. This is for all other work.
        sleep(Duration::from_millis(200)).await;
        Err(Code::Timeout
            .because("The browser did not answer in time. Try again; if this repeats, call browser_disconnect."))
    };
    let outcome =
        tokio::select! { outcome = Box::pin(job.perform(command)) => outcome, outcome = cut_short => outcome };
    if outcome.as_ref().is_err_and(|error| error.code == Code::BrowserUnavailable) {
        session.forget_lost_browsers();
    }
    match (session.check_not_stopped(), outcome) {
        (Err(_), Err(error)) if error.code == Code::Stopped => Err(error),
        (Err(stopped), _) => Err(stopped.and("This call may have taken effect first.")),
        (Ok(()), outcome) => {
            let mut reply = outcome?;
            reply.lines.extend(job.news().await);
            Ok(reply)
        }
    }
}

impl Job<'_> {
    async fn perform(&self, Command { tab: id, observation, work }: Command) -> Result<Reply> {
        let (session, id) = (self.session, id.as_deref());
        match work {
            Work::Errand(errand) => self.errand(errand, id).await,
            Work::Look(look) => {
                let tab = self.tab(id)?;
                let mut page = self.take_turn(&tab).await?;
                let (report, picture) =
                    look.perform(&mut page.turn(&session.call(self.deadline, &self.cancel))).await?;
                Ok(Reply::of(&tab.id, report, picture))
            }
            Work::Act(action) => self.act_on(id, vec![action], observation.as_deref()).await,
            Work::Steps(steps) => self.act_on(id, steps, observation.as_deref()).await,
        }
    }

    async fn act_on(&self, id: Option<&str>, mut actions: Vec<Action>, observation: Option<&str>) -> Result<Reply> {
        let settings = self.session.settings();
        actions.iter_mut().try_for_each(|action| action.apply(&settings))?;
        let opens_url = matches!(actions[..], [Action::Navigate(Destination::Address(_)), ..]);
        let tab = if opens_url { self.session.tab_or_new(id).await? } else { self.tab(id)? };
        self.act(tab, actions, observation).await
    }

    fn tab(&self, id: Option<&str>) -> Result<Arc<Tab>> {
        self.session.tab(id).map_err(|error| if self.session.is_paused_as_a_whole() { Error::paused() } else { error })
    }

    async fn take_turn<'t>(&self, tab: &'t Tab) -> Result<MutexGuard<'t, Page>> {
        tab.hold().check()?;
        tab.unused.store(false, Ordering::Relaxed);
        let busy =
            |_| Code::Timeout.because("An earlier call on this tab is still running. Nothing was done. Try again.");
        let page = timeout_at(self.deadline - REPORT_TIME, tab.page.lock()).await.map_err(busy)?;
        tab.connection.link.ready().await?;
        Ok(page)
    }

    async fn on_page(
        &self,
        tab: &Tab,
        ending: Ending,
        work: impl AsyncFnOnce(&mut Turn<'_>) -> Result<()>,
    ) -> Result<Reply> {
        let mut page = self.take_turn(tab).await?;
        let call = self.session.call(self.deadline, &self.cancel);
        let mut turn = page.turn(&call);
        let outcome = work(&mut turn).await;
        Ok(Reply::of(&tab.id, turn.conclude(outcome, ending).await?, None))
    }

    async fn act(&self, mut tab: Arc<Tab>, mut actions: Vec<Action>, observation: Option<&str>) -> Result<Reply> {
        let mut replaced = false;
        if let [Action::Navigate(to @ (Destination::Address(_) | Destination::Reload)), ..] = &mut actions[..]
            && self.still_hangs(&tab).await?
        {
            if *to == Destination::Reload {
                *to = Destination::Address(Address::parse(&tab.engine.location().await?.url)?);
            }
            (tab, replaced) = (self.session.replace(&tab).await?, true);
        }
        let ending = match actions[..] {
            [Action::Navigate(_)] => Ending::View,
            [.., Action::Extract(_)] => Ending::Output,
            _ => Ending::Changes,
        };
        self.on_page(&tab, ending, async |turn| {
            if replaced {
                turn.say("The page hung, so this is a new tab in its place, without its history.");
            } else if let Some(observation) = observation.filter(|_| !matches!(actions[..], [Action::Dialog(..), ..])) {
                turn.expect_observation(observation).await?;
            }
            Box::pin(steps::perform(&actions, turn)).await
        })
        .await
    }

    async fn still_hangs(&self, tab: &Tab) -> Result<bool> {
        let mut page = self.take_turn(tab).await?;
        let call = self.session.call(self.deadline, &self.cancel);
        Ok(page.is_hung() && !page.turn(&call).answers().await)
    }

    async fn errand(&self, errand: Errand, id: Option<&str>) -> Result<Reply> {
        let session = self.session;
        match errand {
            Errand::Connect(wish) => {
                let tab = session.connect(wish).await?;
                let unused = tab.unused.load(Ordering::Relaxed);
                let connected = async |turn: &mut Turn<'_>| {
                    turn.say(format!("Connected to {}.", tab.connection.place));
                    Ok(())
                };
                let reply = self.on_page(&tab, Ending::View, connected).await;
                tab.unused.store(unused, Ordering::Relaxed);
                reply
            }
            Errand::Disconnect => {
                let places: Vec<_> = session.disconnect(id).await?.iter().map(ToString::to_string).collect();
                Ok(Reply::say(if places.is_empty() {
                    "You had no connection.".into()
                } else {
                    format!("Disconnected from {}.", places.join(" and "))
                }))
            }
            Errand::ListTabs => Ok(self.list_tabs().await),
            Errand::ListDownloads(query) => self.list_downloads(&query.unwrap_or_default()).await,
            Errand::NewTab(Some(address)) => {
                self.act(session.open_tab().await?, vec![Action::Navigate(Destination::Address(address))], None).await
            }
            Errand::NewTab(None) => self.on_page(&*session.open_tab().await?, Ending::View, async |_| Ok(())).await,
            Errand::SelectTab if id.is_none() => {
                Err(Code::InvalidArgument.because("Give the tab to select, as the list names it."))
            }
            Errand::SelectTab => {
                self.on_page(&*session.select(id)?, Ending::View, async |turn| turn.await_arrival().await).await
            }
            Errand::CloseTab => {
                let tab = self.tab(id)?;
                Ok(Reply::say(match session.close_tab(&tab).await? {
                    true => format!("Closed tab {}.", tab.id),
                    false => {
                        format!("Tab {} was the user's or holds their input, so it stays open and is theirs.", tab.id)
                    }
                }))
            }
            Errand::WaitForUser => self.wait_for_user(id).await,
        }
    }

    async fn wait_for_user(&self, id: Option<&str>) -> Result<Reply> {
        let session = self.session;
        let was_paused = session.check_not_paused().is_err();
        let named = id.map(|id| session.tab(Some(id))).transpose()?;
        let paused = named.or_else(|| session.paused_tab());
        let handed_back = async {
            session.until(|session| !session.is_paused_as_a_whole()).await;
            match &paused {
                Some(tab) => {
                    tab.engine
                        .monitor()
                        .until(|activity| (activity.hold != Hold::Paused).then(|| activity.hold.check()))
                        .await
                }
                None => Ok(()),
            }
        };
        let still_paused = |_| {
            Code::Paused
                .because("The user is still driving. Call browser_wait_for_user again, or tell them what you need.")
        };
        timeout_at(self.deadline - REPORT_TIME, handed_back).await.map_err(still_paused)??;

        let sentence =
            if was_paused { "The user has handed back." } else { "The user is not driving, so you can go on." };
        if paused.is_none() && session.tabs().is_empty() {
            return Ok(Reply::say(format!("{sentence} You have no tab.")));
        }
        let tab = paused.map_or_else(|| session.tab(None), Ok)?;
        self.on_page(&tab, Ending::View, async |turn| {
            turn.say(sentence);
            Ok(())
        })
        .await
    }

    /// One line for a tab. Of one that the person holds, nothing is said but that.
    async fn line(&self, tab: &Arc<Tab>, await_page: bool) -> String {
        let locate = async {
            loop {
                let location = tab.engine.location().await?;
                if !await_page || !matches!(location.url.as_str(), "" | "about:blank") {
                    return Result::<Location>::Ok(location);
                }
                sleep(Duration::from_millis(20)).await;
            }
        };
        let line = match (timeout(LOCATION_PATIENCE, locate).await, tab.hold()) {
            (_, Hold::Paused | Hold::Stopped) => format!("tab {} is paused: the user is driving", tab.id),
            (Ok(Ok(location)), _) => tab_line(&tab.id, &location),
            _ => format!("tab {} shows no page", tab.id),
        };
        if self.session.is_current(tab) { format!("{line} (current)") } else { line }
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
        lines.extend(lines.is_empty().then(|| "Your tabs have started no such download.".into()));
        Ok(Reply { lines, picture: None })
    }

    /// The tabs and downloads that the agent has not heard of.
    async fn news(&self) -> Vec<String> {
        let announce = async |(tab, how): (Arc<Tab>, &str)| {
            let line = format!("{how} {}. Use it by its id.", self.line(&tab, !tab.given).await);
            (tab, line)
        };
        let arrivals = join_all(self.session.take_arrivals().into_iter().map(announce)).await;
        let limit = (Instant::now() + self.session.settings().limits.action).min(self.deadline);
        let downloads = self.session.download_news(limit).await;
        // A tab that a page opens for a download closes by itself, and is no news.
        let is_new = |id: &String| arrivals.iter().any(|(tab, _)| tab.id == *id);
        let closed = self.session.take_closed().into_iter().filter(|id| downloads.is_empty() || !is_new(id));
        let closed: Vec<_> = closed.map(|id| format!("Tab {id} has closed.")).collect();
        let opened = arrivals.into_iter().filter(|(tab, _)| tab.is_open()).map(|(_, line)| line);
        opened.chain(closed).chain(downloads).collect()
    }
}
