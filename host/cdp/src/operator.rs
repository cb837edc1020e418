//! The [`Operator`] for one tab.

use std::sync::Arc;

use async_trait::async_trait;
use pillion_model::keys::Modifier;
use pillion_model::{Code, Result};
use pillion_page::activity::Dialog;
use pillion_page::engine::{Destination, Input, Location, Point};
use pillion_page::operator::{Operator, View};
use pillion_wire::client::{Cdp, Op, Order};
use pillion_wire::{TabId, json};
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::{Value, json};

use crate::Link;
use crate::tab::{Data, History, Navigated, TargetInfoResult};

struct Hands {
    link: Arc<Link>,
    tab: TabId,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Metrics {
    layout_viewport: Width,
    css_layout_viewport: Width,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Width {
    client_width: f64,
}

impl Link {
    pub fn operator(self: &Arc<Self>, tab: TabId) -> Arc<dyn Operator> {
        Arc::new(Hands { link: self.clone(), tab })
    }
}

impl Hands {
    async fn order<T: DeserializeOwned>(&self, order: Order) -> Result<T> {
        let result = self.link.call(Op::Operate { tab: self.tab, order }).await?;
        json::parse(result.get())
            .map_err(|why| Code::BrowserUnavailable.because(format!("The browser's answer cannot be read: {why}.")))
    }

    async fn ask<T: DeserializeOwned>(&self, method: &str, params: Value) -> Result<T> {
        self.order(Order::Cdp(Cdp { session: None, method: method.into(), params: json::raw(&params) })).await
    }

    async fn tell(&self, method: &str, params: Value) -> Result<()> {
        self.ask::<IgnoredAny>(method, params).await.map(drop)
    }
}

#[async_trait]
impl Operator for Hands {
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
        self.ask("Target.getTargetInfo", json!({})).await.map(TargetInfoResult::into_location)
    }

    async fn view(&self) -> Result<View> {
        let metrics: Metrics = self.ask("Page.getLayoutMetrics", json!({})).await?;
        let Data { data } = self.ask("Page.captureScreenshot", json!({ "format": "jpeg", "quality": 80 })).await?;
        let scale = metrics.layout_viewport.client_width / metrics.css_layout_viewport.client_width;
        Ok(View { picture: data, scale: if scale.is_normal() { scale } else { 1.0 } })
    }

    async fn dialog(&self) -> Result<Option<Dialog>> {
        Ok(self.order::<Option<crate::events::Params>>(Order::Dialog).await?.map(|params| params.dialog()))
    }

    async fn document(&self) -> Result<u32> {
        self.order(Order::Document).await
    }

    async fn answer_dialog(&self, accept: bool, text: &str) -> Result<()> {
        self.tell("Page.handleJavaScriptDialog", json!({ "accept": accept, "promptText": text })).await
    }

    async fn navigate(&self, to: &Destination) -> Result<()> {
        let step = match to {
            Destination::Address(address) => {
                return self.ask("Page.navigate", json!({ "url": address.as_str() })).await.and_then(Navigated::check);
            }
            Destination::Reload => return self.tell("Page.reload", json!({})).await,
            Destination::Back => -1,
            Destination::Forward => 1,
        };
        let history: History = self.ask("Page.getNavigationHistory", json!({})).await?;
        self.tell("Page.navigateToHistoryEntry", json!({ "entryId": history.beside(step)?.id })).await
    }

    async fn input(&self, events: &[Input], modifiers: &[Modifier]) -> Result<()> {
        for (method, params) in events.iter().map(|event| crate::input::command(event, modifiers)) {
            self.tell(method, params).await?;
        }
        Ok(())
    }

    async fn wheel(&self, at: Point, by: Point) -> Result<()> {
        self.tell(
            "Input.dispatchMouseEvent",
            json!({ "type": "mouseWheel", "x": at.x, "y": at.y, "deltaX": by.x, "deltaY": by.y }),
        )
        .await
    }
}
