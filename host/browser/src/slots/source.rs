//! The profile whose logins a slot copies: where it is, whose it is, and which key its cookies need.

use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use pillion_config::system::closed_folder;
use pillion_config::{Browser, BrowserFolder, Home, InstallRecord, Os, read_json};
use pillion_model::{Message, Result};
use serde_json::{Value, json};

use super::singleton;
use crate::launch::key_store::{session_bus, store_in};
use crate::{KeyStore, unavailable};

const LOCAL_STATE: &str = "Local State";
const MAX_SCANNED_BYTES: u64 = 8 * 1024 * 1024;
const USE_PERSISTENT: &str = "sign in once with `pillion slots open 0`, which makes that slot persistent.";

/// How the cookies in a file are encrypted, by the tag with which each value begins.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Cipher {
    Plain,
    Keyring,
    /// Bound to the browser's own folder, on Windows.
    AppBound,
}

pub struct SourceProfile {
    pub user_data: PathBuf,
    pub profile: PathBuf,
    pub browser: Option<Browser>,
    /// The content of the browser's `Local State`.
    state: Value,
}

fn cipher_of(cookies: &[u8]) -> Cipher {
    let count = |tags: &[&[u8]]| cookies.windows(3).filter(|window| tags.contains(window)).count();
    let tagged = [
        (count(&[b"v20"]), Cipher::AppBound),
        (count(&[b"v11", b"v12"]), Cipher::Keyring),
        (count(&[b"v10"]), Cipher::Plain),
    ];
    tagged.into_iter().max_by_key(|(count, _)| *count).map_or(Cipher::Plain, |(_, cipher)| cipher)
}

/// Whether a copy can carry logins at all.
fn can_carry(os: Os, browser: Option<Browser>, cipher: Cipher) -> bool {
    // A running browser locks its cookies, so their cipher cannot always be seen.
    let binds_cookies = matches!(browser, Some(Browser::Chrome | Browser::Edge | Browser::Brave));
    os != Os::Windows || cipher != Cipher::AppBound && !binds_cookies
}

impl SourceProfile {
    /// `path` is a user-data folder, of which the profile that was last used counts, or one profile in it.
    pub fn find(home: &Home, path: &Path) -> Result<Self> {
        if let Some(closed) = closed_folder(path) {
            return Err(unavailable(closed));
        }
        let is_profile = |folder: &Path| {
            ["Preferences", "Cookies", "Network/Cookies", "History"].iter().any(|name| folder.join(name).is_file())
        };
        let user_data = if is_profile(path) { path.parent().unwrap_or(path) } else { path };
        let state: Value = read_json(&user_data.join(LOCAL_STATE)).unwrap_or_default();
        let last_used = state["profile"]["last_used"].as_str().map(|name| path.join(name));
        let mut candidates = [path.into()].into_iter().chain(last_used).chain([path.join("Default")]);
        let Some(profile) = candidates.find(|it| path.is_absolute() && is_profile(it)) else {
            let fact =
                format!("There is no browser's profile at {}, so no logins can be copied from it.", path.display());
            return Err(unavailable(fact).user_should(
                "set source_profile to the \"Profile Path\" of the browser's version page, or unset it.",
            ));
        };
        let mut known = BrowserFolder::usual().into_iter().chain(InstallRecord::load(home).unwrap_or_default().targets);
        let browser = known.find(|target| target.user_data == user_data).and_then(|target| target.browser);
        Ok(Self { user_data: user_data.into(), profile, browser, state })
    }

    fn cipher(&self) -> Cipher {
        let mut bytes = Vec::new();
        for file in
            ["Network/Cookies", "Cookies"].iter().filter_map(|name| fs::File::open(self.profile.join(name)).ok())
        {
            _ = file.take(MAX_SCANNED_BYTES).read_to_end(&mut bytes);
        }
        cipher_of(&bytes)
    }

    /// The store with which `browser` can read the copy. The error says why there is none, and what to do.
    pub fn key_store(&self, browser: Option<Browser>) -> Result<KeyStore, Message> {
        let cipher = self.cipher();
        if !can_carry(Os::HERE, self.browser, cipher) {
            let fact = "On Windows this browser ties its logins to its own folder, so no copy has them.";
            return Err(Message::from(fact).user_can(USE_PERSISTENT));
        }
        if Os::HERE == Os::Linux && cipher != Cipher::Keyring {
            return Ok(KeyStore::Basic);
        }
        if let Some((theirs, ours)) = self.browser.zip(browser).filter(|(theirs, ours)| theirs != ours) {
            let fact = format!(
                "The logins in source_profile are locked with the key of {theirs}, and {ours} cannot read them."
            );
            return Err(Message::from(fact).user_should(format!("run `pillion config set browser {theirs}`.")));
        }
        if Os::HERE != Os::Linux {
            return Ok(KeyStore::System(None));
        }
        if session_bus().is_none() {
            return Err(Message::from("The logins in source_profile are locked with a key in the desktop's keyring, which this process cannot \
                 reach without DBUS_SESSION_BUS_ADDRESS.").user_can(USE_PERSISTENT));
        }
        let running = singleton::owner(&self.user_data).and_then(singleton::command_line).unwrap_or_default();
        let unaided = std::env::var_os("XDG_CURRENT_DESKTOP").is_none().then_some("gnome-libsecret");
        Ok(KeyStore::System(store_in(running.split(' ')).or(unaided).map(Into::into)))
    }

    /// Returns a sentence if something was left out.
    pub fn copy_to(&self, user_data: &Path) -> io::Result<Option<Message>> {
        // On Windows this holds the key. Nothing else of the file is copied.
        let state =
            if self.state["os_crypt"].is_null() { json!({}) } else { json!({ "os_crypt": self.state["os_crypt"] }) };
        fs::write(user_data.join(LOCAL_STATE), state.to_string())?;
        super::copy::logins(&self.profile, &user_data.join("Default"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_commonest_tag_names_the_cipher() {
        assert_eq!(cipher_of(b""), Cipher::Plain);
        assert_eq!(cipher_of(b"a.testv10..../v11b.testv10...."), Cipher::Plain);
        assert_eq!(cipher_of(b"a.testv11..../v10b.testv11...."), Cipher::Keyring);
        assert_eq!(cipher_of(b"a.testv20...."), Cipher::AppBound);
    }

    #[test]
    fn on_windows_a_copy_of_chrome_edge_or_brave_has_no_logins() {
        for browser in [Browser::Chrome, Browser::Edge, Browser::Brave] {
            assert!(!can_carry(Os::Windows, Some(browser), Cipher::Plain));
            assert!(can_carry(Os::Mac, Some(browser), Cipher::Plain));
        }
        assert!(can_carry(Os::Windows, Some(Browser::Chromium), Cipher::Plain));
        assert!(!can_carry(Os::Windows, None, Cipher::AppBound));
    }
}
