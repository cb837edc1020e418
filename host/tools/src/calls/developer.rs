//! The tools with which a developer tests their own application, and the one that calls a page's own tools.

use pillion_model::{Code, Result, brief, essence, in_range};
use pillion_page::MAX_VALUE_BYTES;
use pillion_wire::{Device, DeviceKind, Emulation, Mock, MockAnswer};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::arguments::{at_most, invalid, trimmed};
use super::{Action, Tool, Work};

const MAX_BODY_CHARS: usize = 200_000;
const MAX_DELAY_MS: u32 = 60_000;
const SIDES: std::ops::RangeInclusive<u32> = 100..=4_000;
/// A device is known by the start of its name, so the longer names come first. The size is that of its screen.
const DEVICES: [(&str, DeviceKind, (u32, u32), f64); 9] = [
    ("iphonese", DeviceKind::Iphone, (375, 667), 2.0),
    ("iphone", DeviceKind::Iphone, (393, 852), 3.0),
    ("phone", DeviceKind::Iphone, (393, 852), 3.0),
    ("mobile", DeviceKind::Iphone, (393, 852), 3.0),
    ("pixel", DeviceKind::Android, (412, 915), 2.625),
    ("android", DeviceKind::Android, (412, 915), 2.625),
    ("galaxy", DeviceKind::Android, (360, 780), 3.0),
    ("ipad", DeviceKind::Ipad, (820, 1180), 2.0),
    ("tablet", DeviceKind::Ipad, (820, 1180), 2.0),
];

/// Answer, delay or fail this tab's requests to a development origin.
#[derive(Deserialize, JsonSchema)]
pub struct MockArgs {
    /// A pattern with *
    url: Option<String>,
    method: Option<String>,
    /// 0 for a network error
    status: Option<u16>,
    #[schemars(with = "Option<String>")]
    body: Option<Value>,
    delay_ms: Option<u32>,
    /// End url's mock, or all
    clear: Option<bool>,
}

impl Tool for MockArgs {
    fn into_work(self) -> Result<Work> {
        let url = trimmed("url", self.url, 2_000)?;
        let is_given = self.status.is_some() || self.body.is_some() || self.delay_ms.is_some();
        let url = match (url, self.clear.unwrap_or(false)) {
            (url, true) if !is_given => return Ok(Work::Act(Action::EndMocks(url))),
            (Some(url), false) if is_given => url,
            _ => return Err(invalid("Give url with status, body or delay_ms, or else clear.")),
        };
        let text =
            |body: Value| at_most("body", body.as_str().map_or_else(|| body.to_string(), Into::into), MAX_BODY_CHARS);
        let answer = match (self.status, self.body.map(text).transpose()?) {
            (None, None) => MockAnswer::FromServer,
            (Some(0), None) => MockAnswer::NetworkError,
            (status @ (None | Some(200..300 | 400..600)), body) => {
                MockAnswer::Given { status: status.unwrap_or(200), body: body.unwrap_or_default() }
            }
            _ => return Err(invalid("status must be 200 to 299, 400 to 599, or with no body 0 for a network error.")),
        };
        let method = trimmed("method", self.method, 20)?.map(|method| method.to_uppercase());
        if method.as_ref().is_some_and(|method| !method.bytes().all(|byte| byte.is_ascii_uppercase())) {
            return Err(invalid("method must be one method, such as POST.").hint("Leave it out for all."));
        }
        let delay_ms = in_range("delay_ms", self.delay_ms.unwrap_or(0), 0..=MAX_DELAY_MS)?;
        Ok(Work::Act(Action::Mock(Mock { url, method, delay_ms, answer })))
    }
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum ColorScheme {
    Light,
    Dark,
}

/// Emulate these in this tab. On a development origin, reports overflow and unreadable text.
#[derive(Deserialize, JsonSchema)]
pub struct Emulate {
    /// iphone, pixel or ipad
    device: Option<String>,
    width: Option<u32>,
    height: Option<u32>,
    color_scheme: Option<ColorScheme>,
    reduced_motion: Option<bool>,
    locale: Option<String>,
    timezone: Option<String>,
    offline: Option<bool>,
    reset: Option<bool>,
}

/// What a call changes. All else stays as it is, unless it is `reset`.
pub struct EmulationChange {
    reset: bool,
    device: Option<(Device, (u32, u32))>,
    width: Option<u32>,
    height: Option<u32>,
    is_dark: Option<bool>,
    reduces_motion: Option<bool>,
    locale: Option<String>,
    timezone: Option<String>,
    is_offline: Option<bool>,
}

fn device_named(name: String) -> Result<(Device, (u32, u32))> {
    let plain = essence(&name);
    let known = DEVICES.into_iter().find(|(start, ..)| plain.starts_with(start));
    let (_, kind, size, pixel_ratio) = known.ok_or_else(|| {
        invalid(format!("device must be iphone, iphone se, pixel, galaxy or ipad, not {}.", brief(&name)))
            .hint("Or give width and height.")
    })?;
    Ok((Device { kind, pixel_ratio }, size))
}

fn checked_locale(locale: String) -> Result<String> {
    let locale = locale.replace('_', "-");
    let mut parts = locale.split('-');
    let is_language =
        parts.next().is_some_and(|it| (2..=3).contains(&it.len()) && it.bytes().all(|byte| byte.is_ascii_alphabetic()));
    let is_tag = is_language
        && parts.all(|it| (1..=8).contains(&it.len()) && it.bytes().all(|byte| byte.is_ascii_alphanumeric()));
    if is_tag {
        Ok(locale)
    } else {
        Err(invalid(format!("locale must be a language tag such as de-DE, not {}.", brief(&locale))))
    }
}

impl Tool for Emulate {
    fn into_work(self) -> Result<Work> {
        let side = |name, side: Option<u32>| side.map(|side| in_range(name, side, SIDES)).transpose();
        Ok(Work::Act(Action::Emulate(EmulationChange {
            reset: self.reset.unwrap_or(false),
            device: trimmed("device", self.device, 100)?.map(device_named).transpose()?,
            width: side("width", self.width)?,
            height: side("height", self.height)?,
            is_dark: self.color_scheme.map(|scheme| scheme == ColorScheme::Dark),
            reduces_motion: self.reduced_motion,
            locale: trimmed("locale", self.locale, 35)?.map(checked_locale).transpose()?,
            timezone: trimmed("timezone", self.timezone, 100)?,
            is_offline: self.offline,
        })))
    }
}

impl EmulationChange {
    /// `viewport` is the tab's present size.
    pub fn apply(&self, emulation: &mut Emulation, viewport: (u32, u32)) {
        if self.reset {
            *emulation = Emulation::default();
        }
        if let Some((device, size)) = self.device {
            (emulation.device, emulation.size) = (Some(device), Some(size));
        }
        if self.width.is_some() || self.height.is_some() {
            let (width, height) = emulation.size.unwrap_or(viewport);
            emulation.size = Some((self.width.unwrap_or(width), self.height.unwrap_or(height)));
        }
        emulation.is_dark = self.is_dark.or(emulation.is_dark);
        emulation.reduces_motion = self.reduces_motion.or(emulation.reduces_motion);
        emulation.locale = self.locale.clone().or(emulation.locale.take());
        emulation.timezone = self.timezone.clone().or(emulation.timezone.take());
        emulation.is_offline = self.is_offline.unwrap_or(emulation.is_offline);
    }
}

/// Call a page-tool that a read lists.
#[derive(Deserialize, JsonSchema)]
pub struct PageToolArgs {
    name: String,
    input: Option<Map<String, Value>>,
}

impl Tool for PageToolArgs {
    fn into_work(self) -> Result<Work> {
        let input = self.input.unwrap_or_default();
        if pillion_wire::json::text(&input).len() > MAX_VALUE_BYTES {
            return Err(Code::TooLarge.because("input may have 1 MB as JSON.").hint("Pass less."));
        }
        Ok(Work::Act(Action::PageTool(at_most("name", self.name, 200)?, input)))
    }
}
