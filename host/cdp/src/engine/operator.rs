//! The [`Operator`] for one tab.

use std::sync::Arc;

use async_trait::async_trait;
use pillion_model::{Code, Modifier, Result};
use pillion_page::{Destination, InputEvent, Location, OpenDialog, Operator, View};
use pillion_protocol::{Base64File, Command, PageEvent};
use pillion_wire::{Cdp, Op, Order, TabId, json};
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::{Value, json};

use crate::Link;
use crate::engine::tab::{History, LayoutMetrics, Navigated, location_of};

struct TabOperator {
    link: Arc<Link>,
    tab: TabId,
}

impl Link {
    pub fn operator(self: &Arc<Self>, tab: TabId) -> Arc<dyn Operator> {
        Arc::new(TabOperator { link: self.clone(), tab })
    }
}

impl TabOperator {
    async fn order<T: DeserializeOwned>(&self, order: Order) -> Result<T> {
        let result = self.link.call(Op::Operate { tab: self.tab, order }).await?;
        json::parse(result.get())
            .map_err(|why| Code::BrowserUnavailable.because(format!("The browser's answer cannot be read: {why}.")))
    }

    async fn ask<T: DeserializeOwned>(&self, method: Command, params: Value) -> Result<T> {
        self.order(Order::Cdp(Cdp::new(None, method, &params))).await
    }

    async fn tell(&self, method: Command, params: Value) -> Result<()> {
        self.ask::<IgnoredAny>(method, params).await.map(drop)
    }
}

#[async_trait]
impl Operator for TabOperator {
    async fn pause(&self) -> Result<()> {
        self.order(Order::Pause).await
    }

    async fn hand_back(&self) -> Result<()> {
        self.order(Order::HandBack).await
    }

    async fn show(&self) -> Result<()> {
        self.order(Order::Show).await
    }

    async fn location(&self) -> Result<Location> {
        self.ask(Command::TargetGetTargetInfo, json!({})).await.map(location_of)
    }

    async fn view(&self) -> Result<View> {
        let metrics: LayoutMetrics = self.ask(Command::PageGetLayoutMetrics, json!({})).await?;
        let Base64File { data } =
            self.ask(Command::PageCaptureScreenshot, json!({ "format": "jpeg", "quality": 80 })).await?;
        let scale = metrics.layout_viewport.client_width / metrics.css_layout_viewport.client_width;
        Ok(View { picture: data, scale: if scale.is_normal() { scale } else { 1.0 } })
    }

    async fn dialog(&self) -> Result<Option<OpenDialog>> {
        Ok(self.order::<Option<PageEvent>>(Order::Dialog).await?.as_ref().map(crate::engine::events::dialog_of))
    }

    async fn document(&self) -> Result<u32> {
        self.order(Order::Document).await
    }

    async fn answer_dialog(&self, accept: bool, text: &str) -> Result<()> {
        self.tell(Command::PageHandleJavaScriptDialog, json!({ "accept": accept, "promptText": text })).await
    }

    async fn navigate(&self, to: &Destination) -> Result<()> {
        let step = match to {
            Destination::Address(address) => {
                return self
                    .ask(Command::PageNavigate, json!({ "url": address.as_str() }))
                    .await
                    .and_then(Navigated::check);
            }
            Destination::Reload => return self.tell(Command::PageReload, json!({})).await,
            Destination::Back => -1,
            Destination::Forward => 1,
        };
        let history: History = self.ask(Command::PageGetNavigationHistory, json!({})).await?;
        self.tell(Command::PageNavigateToHistoryEntry, json!({ "entryId": history.beside(step)?.id })).await
    }

    async fn input(&self, events: &[InputEvent], modifiers: &[Modifier]) -> Result<()> {
        for (method, params) in events.iter().map(|event| crate::engine::input::command(event, modifiers)) {
            self.tell(method, params).await?;
        }
        Ok(())
    }
}
