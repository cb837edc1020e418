//! An emulation as DevTools commands.
//!
//! A device is not emulated as `mobile`. That would zoom a wide page out and let it pan, so that the collector's points were
//! no longer those of the input, and the pill too small to press.

use pillion_protocol::Command;
use pillion_wire::{DeviceKind, Emulation, TabId};
use serde_json::{Value, json};

use crate::Broker;

const SAFARI: &str = "AppleWebKit/605.1.15 (KHTML, like Gecko) Version/26.0 Mobile/15E148 Safari/604.1";

/// `own` is the browser's own user agent.
fn user_agent(emulation: &Emulation, own: &str) -> Value {
    let mut params = match emulation.device.map(|device| device.kind) {
        None => json!({ "userAgent": "" }),
        Some(DeviceKind::Iphone) => {
            json!({ "userAgent": format!("Mozilla/5.0 (iPhone; CPU iPhone OS 18_6 like Mac OS X) {SAFARI}"), "platform": "iPhone" })
        }
        Some(DeviceKind::Ipad) => {
            json!({ "userAgent": format!("Mozilla/5.0 (iPad; CPU OS 18_6 like Mac OS X) {SAFARI}"), "platform": "iPad" })
        }
        Some(DeviceKind::Android) => {
            let version = own.split("Chrome/").nth(1).and_then(|rest| rest.split(' ').next()).unwrap_or_default();
            let engine = format!("AppleWebKit/537.36 (KHTML, like Gecko) Chrome/{version} Mobile Safari/537.36");
            let hints = json!({ "platform": "Android", "platformVersion": "10", "architecture": "", "model": "K", "mobile": true });
            json!({ "userAgent": format!("Mozilla/5.0 (Linux; Android 10; K) {engine}"), "userAgentMetadata": hints })
        }
    };
    if let Some(locale) = &emulation.locale {
        params["acceptLanguage"] = locale.as_str().into();
    }
    params
}

/// The commands that set all of an emulation, the parts that it leaves alone too. Only a tab's own session has a size.
fn all_commands(emulation: &Emulation, is_top: bool, own_user_agent: &str) -> Vec<(Command, Value)> {
    let Emulation { size, device, is_dark, reduces_motion, locale, timezone, is_offline } = emulation;
    let feature = |name, is_on: &Option<bool>, on, off| json!({ "name": name, "value": is_on.map_or("", |is_on| if is_on { on } else { off }) });
    let features = [
        feature("prefers-color-scheme", is_dark, "dark", "light"),
        feature("prefers-reduced-motion", reduces_motion, "reduce", "no-preference"),
    ];
    let network = json!({ "offline": is_offline, "latency": 0, "downloadThroughput": -1, "uploadThroughput": -1 });
    let mut commands = vec![
        (Command::EmulationSetEmulatedMedia, json!({ "features": features })),
        (Command::EmulationSetLocaleOverride, json!({ "locale": locale.as_deref().unwrap_or_default() })),
        (Command::EmulationSetTimezoneOverride, json!({ "timezoneId": timezone.as_deref().unwrap_or_default() })),
        (Command::EmulationSetUserAgentOverride, user_agent(emulation, own_user_agent)),
        (Command::EmulationSetTouchEmulationEnabled, json!({ "enabled": device.is_some(), "maxTouchPoints": 5 })),
        (Command::NetworkOverrideNetworkState, network),
    ];
    match size {
        _ if !is_top => {}
        None => commands.push((Command::EmulationClearDeviceMetricsOverride, json!({}))),
        Some((width, height)) => {
            let mut metrics = json!({ "width": width, "height": height, "deviceScaleFactor": 0, "mobile": false });
            if let Some(device) = device {
                (metrics["deviceScaleFactor"], metrics["scrollbarType"]) =
                    (device.pixel_ratio.into(), "overlay".into());
                (metrics["screenWidth"], metrics["screenHeight"]) = ((*width).into(), (*height).into());
            }
            commands.push((Command::EmulationSetDeviceMetricsOverride, metrics));
        }
    }
    commands
}

impl Broker {
    /// What takes a session from the emulation `before` to the tab's present one.
    pub(super) fn emulation_commands(&self, id: TabId, before: &Emulation, is_top: bool) -> Vec<(Command, Value)> {
        let Some(now) = self.tabs.get(&id).map(|tab| &tab.overrides.emulation).filter(|now| *now != before) else {
            return Vec::new();
        };
        let [standing, mut wanted] = [before, now].map(|it| all_commands(it, is_top, &self.config.user_agent));
        wanted.retain(|command| !standing.contains(command));
        wanted
    }
}
