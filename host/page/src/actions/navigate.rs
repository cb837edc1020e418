//! Navigating, and answering dialogs.

use std::time::Duration;

use pillion_model::{Code, Error, Outgoing, Result, Risk, risk};
use pillion_wire::Subject;

use crate::{Activity, Destination, Frame, FrameId, Permit, PlannedAction, Turn, collector, showing};

const AT_ONCE: Duration = Duration::from_millis(500);

fn is_insecure(network_error: &str) -> bool {
    network_error.starts_with("CERT_") || network_error.starts_with("SSL_")
}

impl Turn<'_> {
    async fn permit_navigation(&mut self, to: &Destination) -> Result<Permit> {
        let here = self.page.epoch.url.clone();
        let plain = |risk, act: &str| PlannedAction::new(risk, act.into(), &here, Vec::new(), ());
        let planned = match to {
            Destination::Address(address) => return self.permit_visit(address.as_str()).await,
            Destination::Reload if self.monitor().read(|activity| activity.posted) => {
                plain(Risk::Resend, "Reload the page, which sends its form again")
            }
            Destination::Reload => plain(Risk::None, "Reload the page"),
            Destination::Back => plain(Risk::None, "Go back"),
            Destination::Forward => plain(Risk::None, "Go forward"),
        };
        self.permit_as_it_is(planned, "The navigation").await
    }

    async fn permit_visit(&mut self, url: &str) -> Result<Permit> {
        self.check_destination(url)?;
        let outgoing = Outgoing::visit(url);
        let risk = risk::of_visit(url).max(risk::of_link_that_acts(url));
        let mut planned = PlannedAction::new(risk, "Open a page".into(), url, vec![showing("Address", url)], ());
        planned.destination = Some(url.into());
        if self.call.policy.source(&outgoing).is_some() {
            // Following a link of the page tells its site nothing that a click would not.
            let linked = self.ask(&Frame::top(), collector::has_link(url)).await.ok().flatten() == Some(true);
            planned = if linked { planned } else { self.carrying(planned, &outgoing) };
        }
        let permit = self.permit_as_it_is(planned, "The navigation").await?;
        self.call.policy.sent(&outgoing);
        Ok(permit)
    }

    /// Takes the tab away from a page that the agent may not see.
    async fn come_inside(&mut self, to: &Destination) -> Result<()> {
        self.in_browser(self.page.engine.navigate(to)).await?;
        let inside = self.monitor().until(|activity| (!activity.outside).then_some(()));
        let limit = self.action_limit();
        self.in_browser(async { tokio::time::timeout_at(limit, inside).await.map_err(|_| Error::outside()) }).await?;
        self.settle().await
    }

    pub async fn navigate(&mut self, to: &Destination) -> Result<()> {
        self.catch_up().await;
        let _permit = self.permit_navigation(to).await?;
        self.page.engine.announce(&match to {
            Destination::Address(address) => format!("Opening {}", address.host()),
            Destination::Back => "Going back".into(),
            Destination::Forward => "Going forward".into(),
            Destination::Reload => "Reloading".into(),
        });
        self.monitor().update(|activity| activity.crashed = false);
        if self.monitor().read(|activity| activity.outside) && matches!(to, Destination::Address(_)) {
            self.begin_outside();
            return self.come_inside(to).await;
        }
        self.check_ready().await?;
        let limit = self.within(self.call.limits.navigation);
        let documents = self.monitor().read(|activity| activity.documents);
        self.begin_outside();
        self.acted = true;
        let started =
            self.waiting(async { Ok(tokio::time::timeout_at(limit, self.page.engine.navigate(to)).await) }).await?;
        let arrived = match started {
            Ok(started) => {
                let arrived = self.until(limit, |activity| !activity.is_navigating(&FrameId::Top)).await?;
                self.check_unblocked()?;
                started.map(|()| arrived)?
            }
            Err(_) => false,
        };
        if !arrived {
            self.in_browser(self.page.engine.stop_loading()).await?;
            return Err(Code::Timeout
                .because(format!(
                    "The server did not answer within {} ms, so the navigation was stopped.",
                    self.call.limits.navigation.as_millis()
                ))
                .retry_hint("Try again, or raise the setting navigation_timeout_ms.")
                .caused_by("the server did not answer in time"));
        }
        let shows_error_page = |now: &Activity| now.documents != documents && now.unreachable.is_some();
        if let Some(why) = self.monitor().read(|now| if shows_error_page(now) { now.failure.clone() } else { None }) {
            return Err(failed(&why));
        }
        self.settle().await?;
        self.mention_layout_faults().await
    }

    /// Why this tab cannot be navigated, so that a new one must take its place. An open alert is dismissed first.
    pub async fn why_stuck(&mut self) -> Result<Option<&'static str>> {
        let shows_alert = |now: &Activity| now.dialog.as_ref().is_some_and(|dialog| dialog.kind == "alert");
        if self.monitor().read(shows_alert) {
            self.monitor().update(|activity| activity.dialog = None);
            self.in_browser(self.page.engine.answer_dialog(false, None)).await?;
            let next = self.monitor().until(|now| now.dialog.as_ref().map(drop));
            let opens_more = self.in_browser(async { Ok(tokio::time::timeout(AT_ONCE, next).await.is_ok()) }).await?;
            return Ok(opens_more.then_some("The page kept opening dialogs"));
        }
        let has_warning = self.certificate_fault().is_some();
        if !self.page.hung && !has_warning {
            return Ok(None);
        }
        Ok(match tokio::time::timeout(AT_ONCE, self.tell(&Frame::top(), collector::ready_state())).await {
            Err(_) => Some("The page hung"),
            Ok(Err(error)) if has_warning && error.code == Code::Unsupported => Some("The browser showed its warning"),
            Ok(_) => None,
        })
    }

    /// The network's error, if the last navigation failed on a certificate. No extension may enter the warning for that.
    pub(crate) fn certificate_fault(&self) -> Option<String> {
        self.monitor().read(|now| now.failure.clone()).filter(|why| is_insecure(why.trim_start_matches("net::ERR_")))
    }

    /// Waits for a tab that a page has opened to load, as if the agent had navigated it.
    pub async fn await_arrival(&mut self) -> Result<()> {
        self.begin_outside();
        self.settle().await
    }

    pub async fn answer_dialog(&mut self, accept: bool, text: Option<&str>) -> Result<()> {
        self.in_browser(async { Ok(()) }).await?;
        let (dialog, closed) = self.monitor().read(|activity| (activity.dialog.clone(), activity.dialogs_closed));
        let Some(dialog) = dialog else {
            return Err(Code::InvalidArgument.because(
                "No dialog of the browser's is open. For one that the page draws itself, click its buttons.",
            ));
        };
        if text.is_some() && dialog.kind != "prompt" {
            return Err(Code::InvalidArgument
                .because(format!("This dialog ({}) takes no text.", dialog.kind))
                .hint("Leave text out."));
        }
        let risk = if accept { risk::of_dialog(&dialog.kind, &dialog.message) } else { Risk::None };
        let details = [showing("It says", &dialog.message)].into_iter().chain(text.map(|text| showing("Answer", text)));
        let act = format!("{} the dialog", if accept { "Accept" } else { "Dismiss" });
        let planned = PlannedAction::new(risk, act, &dialog.url, details.collect(), (&dialog.message, text));
        let outgoing = Outgoing::text(&dialog.url, text.unwrap_or_default());
        let planned = PlannedAction { subject: Subject::Dialog, ..self.carrying(planned, &outgoing) };
        let _permit = self.permit_as_it_is(planned, "The answer").await?;
        self.call.policy.sent(&outgoing);
        if self.monitor().read(|activity| activity.dialogs_closed != closed) {
            self.begin_outside();
            self.acted = true;
            self.say("The user accepted the dialog themselves.");
            return self.settle().await;
        }
        self.page.engine.announce("Answering a dialog");
        self.begin_outside();
        // The next dialog may open before the browser has acknowledged this answer.
        self.monitor().update(|activity| activity.dialog = None);
        let text = (dialog.kind == "prompt").then(|| text.unwrap_or(&dialog.default_text));
        self.in_browser(self.page.engine.answer_dialog(accept, text)).await?;
        self.acted = true;
        self.say(if accept { "Accepted the dialog." } else { "Dismissed the dialog." });
        self.settle().await
    }
}

/// Explains a network error, such as `net::ERR_CONNECTION_REFUSED`.
pub fn failed(why: &str) -> Error {
    let error =
        Code::NavigationFailed.because(format!("The page could not be loaded ({why}).")).caused_by(cause_of(why));
    match why.trim_start_matches("net::ERR_") {
        "CONNECTION_REFUSED" => {
            error.and("Nothing listens at that address.").hint("Check the port, and that the server is running.")
        }
        "NAME_NOT_RESOLVED" => error.and("The host name is unknown.").hint("Check its spelling and the network."),
        "INVALID_AUTH_CREDENTIALS" => error
            .and("The site wants a name and password.")
            .user_can("give them in this tab, or in the console's address box as name:password@host."),
        "INTERNET_DISCONNECTED" => {
            error.and("The browser is offline.").hint("If you have emulated that, end it. Otherwise tell the user.")
        }
        "BLOCKED_BY_CLIENT" => error
            .and("The browser has blocked it, or an extension such as an ad blocker has.")
            .user_can("allow this site there."),
        "UNSAFE_PORT" => error.and("The browser refuses that port.").hint("Serve the page on another."),
        "HTTP_RESPONSE_CODE_FAILURE" => {
            error.and("The server answered with an error and no page.").hint("Check the URL.")
        }
        "ABORTED" => error
            .and("The answer was not a page, or another navigation replaced this one.")
            .retry_hint("Read the page."),
        why if is_insecure(why) => error
            .and("The connection is not secure: the browser does not trust its certificate or its encryption.")
            .hint("Tell the user."),
        _ => error.hint("Check the URL, and try again."),
    }
}

fn cause_of(network_error: &str) -> &'static str {
    match network_error.trim_start_matches("net::ERR_") {
        "CONNECTION_REFUSED" => "nothing listens at that address",
        "NAME_NOT_RESOLVED" => "the host name is unknown",
        "INTERNET_DISCONNECTED" | "ADDRESS_UNREACHABLE" => "the network could not be reached",
        "CONNECTION_RESET" | "CONNECTION_CLOSED" | "EMPTY_RESPONSE" => "the server hung up without an answer",
        "TIMED_OUT" | "CONNECTION_TIMED_OUT" => "the server did not answer in time",
        "TOO_MANY_REDIRECTS" => "the site redirects without end",
        "INVALID_AUTH_CREDENTIALS" => "the site wants a name and password",
        "UNSAFE_PORT" => "the browser refuses that port",
        "HTTP_RESPONSE_CODE_FAILURE" => "the server answered with an error and no page",
        "ABORTED" => "the answer was not a page, or another navigation replaced it",
        why if is_insecure(why) => "the connection is not secure",
        _ => "the page could not be loaded",
    }
}
