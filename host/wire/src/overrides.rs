//! What an agent has changed about one tab in order to test a page: mocked requests, and an emulated device.

use serde::{Deserialize, Serialize};

use crate::url_matches;

/// They last until the person takes the tab over, or the agent leaves it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Overrides {
    /// The first that matches a request holds.
    pub mocks: Vec<Mock>,
    pub emulation: Emulation,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mock {
    /// A part of an address, or a pattern with `*`.
    pub url: String,
    /// In upper case. `None` matches every method.
    pub method: Option<String>,
    pub delay_ms: u32,
    pub answer: MockAnswer,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum MockAnswer {
    /// The request is only delayed.
    FromServer,
    NetworkError,
    Given {
        status: u16,
        body: String,
    },
}

/// `None` leaves a thing as the browser has it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Emulation {
    /// The viewport's width and height, in CSS pixels.
    pub size: Option<(u32, u32)>,
    pub device: Option<Device>,
    pub is_dark: Option<bool>,
    pub reduces_motion: Option<bool>,
    pub locale: Option<String>,
    pub timezone: Option<String>,
    pub is_offline: bool,
}

/// A device with a touch screen.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Device {
    pub kind: DeviceKind,
    pub pixel_ratio: f64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DeviceKind {
    Iphone,
    Ipad,
    Android,
}

impl Overrides {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}

impl Mock {
    /// A parameter's value or a web token stays in the address only if the pattern has all of it. So no series of mocks can
    /// spell out a credential that the logs hide.
    fn without_unnamed_values(&self, url: &str) -> String {
        let mut kept = String::new();
        for part in url.split_inclusive(['&', '?']) {
            let text = part.trim_end_matches(['&', '?']);
            let start = [text.find('=').map(|at| at + 1), text.find("eyJ")].into_iter().flatten().min();
            match start.filter(|&start| !self.url.contains(&text[start..])) {
                Some(start) => kept.extend([&text[..start], "\0", &part[text.len()..]]),
                None => kept += part,
            }
        }
        kept
    }

    /// A pattern need not name the start of an address, nor its query.
    pub fn matches(&self, method: &str, url: &str) -> bool {
        let is_anchored = !self.url.contains('*') || self.url.starts_with("http");
        let pattern = if is_anchored { self.url.clone() } else { format!("*{}", self.url) };
        let url = &self.without_unnamed_values(url);
        let without_query = url.split('?').next().unwrap_or(url);
        self.method.as_ref().is_none_or(|own| own == method)
            && (url_matches(&pattern, url) || url_matches(&pattern, without_query))
    }
}
