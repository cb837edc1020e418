//! One request, whole.

use std::time::Duration;

use pillion_model::{Code, Result, legible, quote};
use tokio::time::timeout;

use super::requests::{Body, HeadersAndBody, LoggedRequest};
use crate::{Report, Turn};

/// The page's process has the bodies, and it may hang or show a dialog.
const BODY_PATIENCE: Duration = Duration::from_secs(2);

impl HeadersAndBody {
    fn text(&self, side: &str) -> String {
        let headers: String = self.headers.iter().map(|(name, value)| format!("  {name}: {value}\n")).collect();
        let body = self.body.text().map_or_else(|why| format!(" {why}"), |text| format!("\n{text}"));
        format!("{side} headers:\n{headers}{side} body:{body}\n")
    }
}

impl LoggedRequest {
    fn text(&self) -> String {
        let mut text = format!("{} {} {} {}\n", self.kind, self.method, quote(&self.url), self.outcome());
        text += &format!("Timing: began {}", humantime::format_rfc3339_millis(self.started));
        let connecting = Some(self.connecting).filter(|time| !time.is_zero());
        for (name, time) in [
            ("connecting took", connecting),
            ("answered after", self.answer.map(|it| it.1)),
            ("ended after", self.took),
        ] {
            text.extend(time.map(|time| format!(", {name} {} ms", time.as_millis())));
        }
        text += &format!("\n{}", self.request.text("Request"));
        if self.answer.is_some() {
            text += &self.response.text("Response");
        }
        if self.dropped_messages > 0 {
            text += &format!("{} earlier messages have been dropped.\n", self.dropped_messages);
        }
        for message in &self.messages {
            let (way, after) = (if message.is_sent { "Sent" } else { "Received" }, message.after.as_millis());
            let body = message.body.text().map_or_else(|why| format!("({why})"), Into::into);
            text += &format!("{way} after {after} ms: {body}\n");
        }
        text
    }
}

impl Turn<'_> {
    /// Asks the browser for the answer's body, if that has not been read yet. Returns false if the page does not answer.
    pub(super) async fn read_body(&self, number: usize) -> Result<bool> {
        let is_due = |request: &&LoggedRequest| request.response.body == Body::Unread && request.is_over;
        let Some(key) = self.monitor().read(|now| Some(now.logs.network.get(number).filter(is_due)?.key.clone()))
        else {
            return Ok(true);
        };
        let Ok(body) =
            self.in_browser(async { Ok(timeout(BODY_PATIENCE, self.page.engine.response_body(&key)).await) }).await?
        else {
            return Ok(false);
        };
        self.monitor().update(|now| now.logs.keep_answer(&key.id, body.map_or(Body::Gone, Body::of)));
        Ok(true)
    }

    /// `number` is as the network's log shows it.
    pub async fn show_request(&mut self, number: usize) -> Result<Report> {
        let location = self.in_browser(self.page.engine.location()).await?;
        self.await_details().await;
        self.read_body(number).await?;
        self.monitor().update(|now| now.logs.mask_new_bodies());
        let Some((url, text)) =
            self.monitor().read(|now| now.logs.network.get(number).map(|it| (it.url.clone(), it.text())))
        else {
            return Err(Code::TargetNotFound
                .because(format!("This tab's log has no request r{number}, or has dropped it."))
                .hint("List them with kind network."));
        };
        let text = legible(&self.hide_credentials(&text));
        self.call.policy.saw(&url, &text);
        self.output = text.lines().map(Into::into).collect();
        Ok(self.page_of(location, []))
    }
}
