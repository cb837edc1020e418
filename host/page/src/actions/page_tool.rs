//! Calling a tool that the page offers through WebMCP.

use pillion_model::{Code, Error, Outgoing, Result, brief, risk};
use serde_json::{Map, Value};

use crate::page_tools::PageTool;
use crate::{Activity, Frame, PlannedAction, Press, Turn, collector, showing};

const MAX_LISTED_CHARS: usize = 300;
const MAX_WHOLE_CHARS: usize = 4_000;

fn texts_in(value: &Value) -> Vec<String> {
    match value {
        Value::String(text) => vec![text.clone()],
        Value::Number(number) => vec![number.to_string()],
        Value::Array(items) => items.iter().flat_map(texts_in).collect(),
        Value::Object(members) => members.values().flat_map(texts_in).collect(),
        Value::Null | Value::Bool(_) => Vec::new(),
    }
}

impl Turn<'_> {
    /// The lines of the page's tools that contain `query`. With one, they are whole.
    pub(crate) fn page_tool_lines(&self, query: Option<&str>) -> Vec<String> {
        let max_chars = if query.is_some() { MAX_WHOLE_CHARS } else { MAX_LISTED_CHARS };
        let lines = self
            .monitor()
            .read(|now| now.page_tools.offered.iter().map(|tool| tool.line(max_chars)).collect::<Vec<_>>());
        let wanted = query.unwrap_or_default().to_lowercase();
        let masked = lines.iter().map(|line| self.call.mask.apply(line));
        let lines: Vec<_> = masked.filter(|line| line.to_lowercase().contains(&wanted)).collect();
        for line in &lines {
            self.call.policy.saw(&self.page.epoch.url, line);
        }
        lines
    }

    async fn no_such_tool(&self, name: &str) -> Result<Error> {
        let (error, offered) = (
            Code::TargetNotFound.because(format!("The page offers no tool {}.", brief(name))),
            self.page_tool_lines(None),
        );
        if !offered.is_empty() {
            return Ok(error.listing_under("It offers these:", offered));
        }
        if self.ask(&Frame::top(), collector::has_web_mcp()).await? == Some(true) {
            return Ok(error.hint("It offers none at all, so use its controls."));
        }
        Ok(Code::Unsupported
            .because("This browser has no WebMCP for this page.")
            .hint("Use the page's controls.")
            .user_can("start Chromium with --enable-features=WebMCP, for a page on https or localhost."))
    }

    fn plan_call(&self, tool: &PageTool, input: &Map<String, Value>, url: &str) -> (PlannedAction, Outgoing) {
        let shown = |value: &Value| value.as_str().map_or_else(|| value.to_string(), Into::into);
        let fields: Vec<_> = input.iter().map(|(name, value)| (name.clone(), shown(value))).collect();
        let mut details: Vec<_> = fields.iter().map(|(name, value)| showing(name, value)).collect();
        details.push(showing("The page says", &pillion_model::shorten(&tool.description, MAX_LISTED_CHARS)));
        let (act, risk) = (
            format!("Call the page's tool {}", brief(&tool.name)),
            risk::of_page_tool(&tool.name, tool.is_consequential),
        );
        let texts: Vec<_> = input.values().flat_map(texts_in).collect();
        let outgoing = Outgoing::text(url, &texts.join("\n"));
        let planned = PlannedAction::new(risk, act, url, details, (&fields, &tool.description));
        (self.carrying(PlannedAction { texts, fields, press: Press::Button, ..planned }, &outgoing), outgoing)
    }

    pub async fn call_page_tool(&mut self, name: &str, input: &Map<String, Value>) -> Result<()> {
        let (permit, outgoing) = loop {
            let url = self.locate().await?.url;
            let Some(tool) =
                self.monitor().read(|now| now.page_tools.offered.iter().find(|tool| tool.name == name).cloned())
            else {
                return Err(self.no_such_tool(name).await?);
            };
            let required = tool.schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
            if let Some(missing) = required.into_iter().find(|key| !input.contains_key(*key)) {
                let error = Code::InvalidArgument.because(format!("input lacks {}.", brief(missing))).nothing_done();
                return Err(
                    error.listing_under("The tool is:", vec![self.call.mask.apply(&tool.line(MAX_WHOLE_CHARS))])
                );
            }
            let (planned, outgoing) = self.plan_call(&tool, input, &url);
            if let Some(permit) = self.permit(planned, "The call", None).await? {
                break (permit, outgoing);
            }
        };
        self.call.policy.sent(&outgoing);
        self.page.engine.announce("Calling a tool of the page");
        self.begin(&Frame::top()).await?;
        self.sending(&permit);
        let documents = self.monitor().read(|now| now.documents);
        let call = self.in_page(self.page.engine.call_page_tool(name, input)).await?;
        self.page.awaited_tool_call = Some(call.clone());
        let has_answer = |now: &Activity| now.page_tools.answers.iter().any(|answer| answer.call == call);
        let is_over = |now: &Activity| has_answer(now) || now.documents != documents || now.record.is_holding();
        // The tool may itself wait for a write on which the person is asked.
        while self.until(self.action_limit(), is_over).await? && self.is_holding() && self.await_answer().await? {}
        let called = format!("Called the page's tool {}.", brief(name));
        match self.take_tool_answer() {
            Some(Err(why)) => {
                self.settle().await?;
                let why = pillion_model::quote(&self.fit_to_show(&why));
                let error = Code::NotCommitted
                    .because(format!("The page's tool failed: {why}. What it did before that stands."));
                return Err(self.outcome(error));
            }
            Some(Ok(answer)) => {
                self.show(&pillion_model::hide_in_log(&answer));
                self.done(format!("{called} Its answer comes first below, and is only the page's own word."));
            }
            None if self.monitor().read(|now| now.documents) != documents => self.done(called),
            None => self.done(format!("{called} It has not answered yet, and a later reply will tell if it does.")),
        }
        self.settle().await
    }

    fn take_tool_answer(&mut self) -> Option<std::result::Result<String, String>> {
        let call = self.page.awaited_tool_call.as_ref()?;
        let outcome = self
            .monitor()
            .read(|now| Some(now.page_tools.answers.iter().find(|it| it.call == *call)?.outcome.clone()))?;
        self.page.awaited_tool_call = None;
        Some(outcome)
    }

    pub(crate) fn tell_of_late_tool_answer(&mut self) {
        let (how, text) = match self.take_tool_answer() {
            None => return,
            Some(Ok(answer)) => ("answered", answer),
            Some(Err(why)) => ("failed", why),
        };
        let text = pillion_model::quote(&self.fit_to_show(&pillion_model::hide_in_log(&text)));
        self.page.receipts.push(format!("The page's tool has now {how}: {text}."));
    }
}
