//! Mocking a tab's requests, and emulating a device in it.

use pillion_model::{Code, Error, Node, Outgoing, Result, Risk, brief, risk};
use pillion_wire::{DeviceKind, Emulation, Mock, MockAnswer, Origin, Overrides};
use serde::Deserialize;

use crate::{Frame, PlannedAction, Turn, collector, showing};

const MAX_MOCKS: usize = 20;
const UNTIL_WHEN: &str = "in this tab, until the user takes over";

/// What a developer would want to know of a page under an emulation.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct LayoutFaults {
    /// By how many pixels the page is wider than its viewport, and the outermost elements that stick out.
    excess: u32,
    sticking_out: Vec<Node>,
    /// The first texts that can hardly be read, each with its colours.
    faint: Vec<(Node, String)>,
    faint_count: usize,
    has_viewport_tag: bool,
}

fn not_development(what: &str) -> Error {
    Code::Disabled
        .because(format!("Mocks work only on development origins, and {what} is on none."))
        .nothing_done()
        .user_can("add it to the setting dev_origins.")
}

fn mock_in_words(Mock { url, method, delay_ms, answer }: &Mock) -> String {
    let what = match answer {
        MockAnswer::FromServer => "goes to its server".into(),
        MockAnswer::NetworkError => "fails".into(),
        MockAnswer::Given { status, .. } => format!("gets HTTP {status}"),
    };
    let delay = if *delay_ms > 0 { format!(" after {delay_ms} ms") } else { String::new() };
    format!("{}{} {what}{delay}", method.as_ref().map_or(String::new(), |method| format!("{method} ")), brief(url))
}

fn emulation_in_words(
    Emulation { size, device, is_dark, reduces_motion, locale, timezone, is_offline }: &Emulation,
) -> String {
    let device = device.map(|device| match device.kind {
        DeviceKind::Iphone => "an iPhone",
        DeviceKind::Ipad => "an iPad",
        DeviceKind::Android => "an Android phone",
    });
    let parts = [
        device.map(Into::into),
        size.map(|(width, height)| format!("{width}×{height}")),
        is_dark.map(|is_dark| if is_dark { "dark" } else { "light" }.into()),
        reduces_motion.map(|reduces| if reduces { "reduced motion" } else { "full motion" }.into()),
        locale.clone(),
        timezone.clone(),
        is_offline.then(|| "offline (with no service worker)".into()),
    ];
    parts.into_iter().flatten().collect::<Vec<String>>().join(", ")
}

impl Turn<'_> {
    fn overrides(&self) -> Overrides {
        self.monitor().read(|now| now.overrides.clone())
    }

    /// If the browser refuses a part, the tab is left as it was.
    async fn set_overrides(&mut self, overrides: Overrides) -> Result<()> {
        let before = self.overrides();
        self.monitor().update(|now| now.overrides = overrides.clone());
        let outcome = self.in_page(self.page.engine.set_overrides(overrides)).await;
        if outcome.is_err() && self.check_ready().await.is_ok() {
            self.monitor().update(|now| now.overrides = before.clone());
            _ = self.in_page(self.page.engine.set_overrides(before)).await;
        }
        outcome
    }

    async fn clear_mock(&mut self, mock: &Mock, page_url: &str) -> Result<()> {
        let rules = self.call.policy.rules();
        if rules.dev_origins.is_none() || page_url.starts_with("http") && !rules.is_development(page_url) {
            return Err(not_development("this page"));
        }
        if Origin::of(&mock.url).is_some_and(|origin| !origin.host.contains('*')) {
            if !rules.is_development(&mock.url) {
                return Err(not_development("that url"));
            }
            if rules.block_reason_for_request(&mock.url).is_some() {
                self.check_destination(&mock.url)?;
            }
        }
        let body = if let MockAnswer::Given { body, .. } = &mock.answer { body.as_str() } else { "" };
        let risk = risk::of_mock_body(body);
        let act = if risk == Risk::Script { "Mock an answer that could run as a script" } else { "Mock requests" };
        let details =
            [showing("Address", &mock.url)].into_iter().chain((!body.is_empty()).then(|| showing("Answer", body)));
        let planned = PlannedAction::new(risk, act.into(), page_url, details.collect(), (&mock.url, &mock.answer));
        self.clear(self.carrying(planned, &Outgoing::text(page_url, body))).await?;
        if risk == Risk::Script { self.call.policy.admit_script(page_url, true) } else { Ok(()) }
    }

    /// Adds a mock, in the place of any with the same pattern and method.
    pub async fn add_mock(&mut self, mock: &Mock) -> Result<()> {
        let url = self.locate().await?.url;
        self.clear_mock(mock, &url).await?;
        let mut overrides = self.overrides();
        overrides.mocks.retain(|other| (&other.url, &other.method) != (&mock.url, &mock.method));
        if overrides.mocks.len() >= MAX_MOCKS {
            return Err(Code::TooLarge
                .because(format!("A tab may have {MAX_MOCKS} mocks."))
                .hint("End some with clear."));
        }
        overrides.mocks.insert(0, mock.clone());
        self.set_mocks(overrides).await
    }

    /// Ends the mocks with this pattern, or all.
    pub async fn end_mocks(&mut self, url: Option<&str>) -> Result<()> {
        self.locate().await?;
        let mut overrides = self.overrides();
        overrides.mocks.retain(|mock| url.is_some_and(|url| mock.url != url));
        self.set_mocks(overrides).await
    }

    async fn set_mocks(&mut self, overrides: Overrides) -> Result<()> {
        let mocks = overrides.mocks.iter().map(mock_in_words).collect::<Vec<_>>().join("; ");
        self.set_overrides(overrides).await?;
        self.say(match mocks.is_empty() {
            true => "This tab has no mock now.".into(),
            false => format!("Mocking {UNTIL_WHEN}, on development origins alone: {mocks}."),
        });
        Ok(())
    }

    /// `change` gets the tab's present emulation, and the size of its viewport.
    pub async fn emulate(&mut self, change: impl FnOnce(&mut Emulation, (u32, u32))) -> Result<()> {
        let url = self.locate().await?.url;
        self.clear(PlannedAction::new(Risk::None, "Change what the tab emulates".into(), &url, Vec::new(), ())).await?;
        let (before, mut overrides) = (self.overrides().emulation, self.overrides());
        change(&mut overrides.emulation, self.viewport_size().await?);
        // The browser would ignore an unknown zone that is to replace another.
        if let Some(zone) = &mut overrides.emulation.timezone {
            let unknown = Code::InvalidArgument
                .because(format!("timezone must be a name such as Europe/Berlin, not {}.", brief(zone)));
            *zone = self.ask(&Frame::top(), collector::time_zone_named(zone)).await?.ok_or(unknown)?;
        }
        let emulation = overrides.emulation.clone();
        self.begin(&Frame::top()).await?;
        self.set_overrides(overrides).await?;
        self.settle().await?;
        self.page.shot = None;
        self.say(match emulation_in_words(&emulation) {
            words if words.is_empty() => "This tab emulates nothing now.".into(),
            words => format!("Emulating {UNTIL_WHEN}: {words}."),
        });
        let (width, height) = self.viewport_size().await?;
        if emulation.size.is_some_and(|size| size != (width, height)) {
            self.say(format!("But the page measures {width}×{height}. The user may have zoomed this site."));
        }
        if url.starts_with("http") && (before.device, &before.locale) != (emulation.device, &emulation.locale) {
            self.say("Reload a page that reads its device or its language only once.");
        }
        self.mention_layout_faults().await
    }

    /// On a development origin, says what is too wide for an emulated size, and what cannot be read in an emulated scheme.
    pub(crate) async fn mention_layout_faults(&mut self) -> Result<()> {
        let Emulation { size, device, is_dark, .. } = self.overrides().emulation;
        if size.is_none() && is_dark.is_none()
            || !self.monitor().read(|now| now.logs.is_development(self.call.policy.rules()))
        {
            return Ok(());
        }
        let top = Frame::top();
        self.locate().await?;
        let Some(faults) = self.ask_about(&top, collector::layout_faults(is_dark.is_some())).await? else {
            return Ok(());
        };
        let name = |turn: &mut Self, node| {
            let line = turn.line(node, &top);
            turn.page.print(&line)
        };
        if size.is_some() && faults.excess > 0 {
            let names: Vec<_> = faults.sticking_out.into_iter().map(|node| name(self, node)).collect();
            let names = if names.is_empty() { String::new() } else { format!(" Sticking out: {}.", names.join("; ")) };
            self.say(format!("The page overflows: it is {} px wider than the viewport.{names}", faults.excess));
        }
        if device.is_some() && !faults.has_viewport_tag {
            self.say("The page has no viewport meta tag, so a real phone would lay it out 980 px wide and zoom out.");
        }
        if faults.faint_count > 0 {
            let names: Vec<_> =
                faults.faint.into_iter().map(|(node, colours)| format!("{} ({colours})", name(self, node))).collect();
            self.say(format!(
                "Texts with too little contrast to read: {}. Such as: {}.",
                faults.faint_count,
                names.join("; ")
            ));
        }
        Ok(())
    }

    pub(crate) fn mention_ended_overrides(&mut self) {
        if self.monitor().read(|now| now.have_overrides_ended) {
            self.monitor().update(|now| now.have_overrides_ended = false);
            self.say("The user took over, which ended this tab's mocks and emulation.");
        }
    }
}
