//! A Firefox profile of ours: its preferences, and its last session.

use std::fs;
use std::path::Path;

use pillion_config::home::remove;
use pillion_config::{Settings, replace_file};
use serde_json::{Value, json};

const SESSION: &str = "sessionstore.jsonlz4";
const BACKUPS: &str = "sessionstore-backups";
const SESSION_MAGIC: &[u8] = b"mozLz40\0";

/// For any Firefox on a profile of ours: no first-run page, offer, telemetry or update.
fn quiet() -> Vec<(&'static str, Value)> {
    let off = [
        "app.normandy.enabled",
        "app.update.auto",
        "browser.aboutwelcome.enabled",
        "browser.backup.enabled",
        "browser.download.alwaysOpenPanel",
        "browser.ml.enable",
        "browser.newtab.preload",
        "browser.newtabpage.enabled",
        "browser.preonboarding.enabled",
        "browser.shell.checkDefaultBrowser",
        "browser.translations.enable",
        "browser.warnOnQuit",
        "datareporting.healthreport.uploadEnabled",
        "datareporting.policy.dataSubmissionEnabled",
        "datareporting.usage.uploadEnabled",
        "extensions.formautofill.addresses.enabled",
        "extensions.formautofill.creditCards.enabled",
        "messaging-system.rsexperimentloader.enabled",
        "network.captive-portal-service.enabled",
        "network.connectivity-service.enabled",
        "signon.rememberSignons",
    ];
    let others = [
        // Else a downloaded PDF also opens in a tab, at its `file:` address.
        ("browser.download.force_save_internally_handled_attachments", true.into()),
        ("browser.startup.homepage", "about:blank".into()),
        ("browser.startup.homepage_override.mstone", "ignore".into()),
        ("browser.toolbars.bookmarks.visibility", "never".into()),
        ("termsofuse.bypassNotification", true.into()),
        ("toolkit.startup.max_resumed_crashes", (-1).into()),
        // See `forget_tabs`.
        ("browser.startup.page", 3.into()),
    ];
    off.into_iter().map(|name| (name, false.into())).chain(others).collect()
}

/// The user's preferences come before those that the rules rest on, and so cannot lift them.
pub fn preferences(settings: &Settings, is_driven: bool) -> Vec<(String, Value)> {
    let own = [
        // Firefox's set for automation would switch off its pop-up blocker and its warnings of harmful sites.
        ("remote.prefs.recommended", false.into()),
        ("browser.formfill.enable", false.into()),
        ("browser.sessionstore.interval", 5_000.into()),
        ("browser.tabs.unloadOnLowMemory", false.into()),
        ("dom.push.connection.enabled", false.into()),
    ];
    let named = |(name, value): (&str, Value)| (name.to_owned(), value);
    let theirs = settings.firefox_prefs.iter().cloned();
    if !is_driven {
        return quiet().into_iter().map(named).chain(theirs).collect();
    }
    quiet().into_iter().chain(own).map(named).chain(theirs).chain(needed(settings).into_iter().map(named)).collect()
}

fn needed(settings: &Settings) -> Vec<(&'static str, Value)> {
    let mut needed = Vec::from_iter(pillion_bidi::preferences());
    if !settings.rules.blocked.is_empty() {
        needed.extend(pillion_bidi::preferences_for_blocking());
    }
    // As for Chromium: no connection that requests share, and none that is opened ahead of its request.
    if !settings.reuse_connections {
        needed.push(("network.http.http2.enabled", false.into()));
        needed.push(("network.http.http3.enable", false.into()));
        needed.push(("network.http.speculative-parallel-limit", 0.into()));
    }
    needed
}

/// The names of the user's preferences that have no effect.
pub fn overruled(settings: &Settings) -> Vec<&'static str> {
    let is_wanted_otherwise = |(name, value): &(&str, Value)| {
        settings.firefox_prefs.iter().any(|(wanted, wish)| wanted == name && wish != value)
    };
    needed(settings).into_iter().filter(is_wanted_otherwise).map(|(name, _)| name).collect()
}

/// Firefox copies `user.js` into `prefs.js`. So what the last launch set is taken out there, or it would stay for good.
fn set_preferences(profile: &Path, preferences: &[(String, Value)]) -> anyhow::Result<()> {
    let read = |name| fs::read_to_string(profile.join(name)).unwrap_or_default();
    let (last, saved) = (read("user.js"), read("prefs.js"));
    let was_ours = |line: &str| last.lines().any(|ours| ours.split(',').next() == line.split(',').next());
    let kept: String = saved.lines().filter(|line| !was_ours(line)).flat_map(|line| [line, "\n"]).collect();
    replace_file(&profile.join("prefs.js"), kept.as_bytes())?;
    let lines: String =
        preferences.iter().map(|(name, value)| format!("user_pref({}, {value});\n", json!(name))).collect();
    replace_file(&profile.join("user.js"), lines.as_bytes())
}

/// Firefox keeps the cookies that have no expiry only by restoring its last session. That is cut down to those cookies, so
/// that no tab comes back and no form is sent again.
fn forget_tabs(profile: &Path) -> anyhow::Result<()> {
    let cookies_in = |file: &str| {
        let bytes = fs::read(profile.join(file)).ok()?;
        let text = lz4_flex::decompress_size_prepended(bytes.strip_prefix(SESSION_MAGIC)?).ok()?;
        Some(serde_json::from_slice::<Value>(&text).ok()?.get_mut("cookies").map(Value::take).unwrap_or(json!([])))
    };
    // The first is there after a clean exit, and the others after a crash.
    let files = [SESSION.into(), format!("{BACKUPS}/recovery.jsonlz4"), format!("{BACKUPS}/previous.jsonlz4")];
    let Some(cookies) = files.iter().find_map(|file: &String| cookies_in(file)) else { return Ok(()) };
    let window = json!({ "tabs": [{ "entries": [] }], "selected": 1 });
    let session = json!({ "version": ["sessionrestore", 1], "windows": [window], "cookies": cookies });
    let packed = lz4_flex::compress_prepend_size(session.to_string().as_bytes());
    replace_file(&profile.join(SESSION), &[SESSION_MAGIC, &packed].concat())?;
    remove(&profile.join(BACKUPS))
}

/// Comes before each launch.
pub fn make_ready(profile: &Path, settings: &Settings, is_driven: bool) -> anyhow::Result<()> {
    remove(&profile.join(super::launch::PORT_FILE))?;
    forget_tabs(profile)?;
    set_preferences(profile, &preferences(settings, is_driven))
}
