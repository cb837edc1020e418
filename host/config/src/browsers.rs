//! The browsers of the Chromium family that pillion knows, and where each lives on each system.

use std::env;
use std::path::{Path, PathBuf};

use clap::ValueEnum;
use serde::{Deserialize, Serialize};

use crate::Os;

/// In the order in which a slot prefers them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Browser {
    Chrome,
    Chromium,
    Brave,
    Edge,
    Vivaldi,
}

/// The system, and the folders that browsers' places start from. It is a value so that tests can try every system.
#[derive(Debug, Clone)]
pub struct Machine {
    pub os: Os,
    /// `~/.config`, `~/Library/Application Support` or `%LOCALAPPDATA%`.
    pub data: PathBuf,
    /// On Linux, `CHROME_CONFIG_HOME` moves Chrome and Chromium alone.
    pub chrome_data: Option<PathBuf>,
}

/// How a browser finds a native host's manifest.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum HostPlace {
    Folder(PathBuf),
    /// A key below `HKEY_CURRENT_USER`, whose value names the manifest.
    Registry(String),
}

struct Places {
    /// The user-data folder on Linux, macOS and Windows.
    data: [&'static str; 3],
    commands: &'static [&'static str],
    mac_app: &'static str,
    windows_exe: &'static str,
    registry: &'static [&'static str],
    flatpak: &'static str,
}

const CHROME_KEY: &str = r"Google\Chrome";

/// A snap cannot see pillion's home. On Ubuntu, the command `starter` only starts the snap `name`.
pub fn is_snap(path: &Path, starter: &str, name: &str) -> bool {
    let starts_it = path.ends_with(starter) && path.canonicalize().is_ok_and(|real| real.starts_with("/usr/bin"));
    path.starts_with("/snap") || starts_it && Path::new("/snap/bin").join(name).exists()
}

pub fn env_path(name: &str) -> Option<PathBuf> {
    env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute())
}

impl Machine {
    pub fn here() -> anyhow::Result<Self> {
        let home = crate::home::user_home()?;
        let (data, chrome_data) = match Os::HERE {
            Os::Linux => (env_path("XDG_CONFIG_HOME").unwrap_or(home.join(".config")), env_path("CHROME_CONFIG_HOME")),
            Os::Mac => (home.join("Library/Application Support"), None),
            Os::Windows => (env_path("LOCALAPPDATA").unwrap_or(home.join(r"AppData\Local")), None),
        };
        Ok(Self { os: Os::HERE, data, chrome_data })
    }
}

/// Where a file of a macOS application may be: among those of all users, or this user's.
pub fn in_mac_applications(file: &str) -> Vec<PathBuf> {
    [Some("/".into()), env::home_dir()].into_iter().flatten().map(|root| root.join("Applications").join(file)).collect()
}

impl Browser {
    pub const NAMES: &str = "chrome, chromium, brave, edge or vivaldi";

    pub fn all() -> impl Iterator<Item = Self> {
        Self::value_variants().iter().copied()
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::from_str(name.trim(), true).ok()
    }

    /// The browser whose usual executable this is.
    pub fn at(executable: &Path) -> Option<Self> {
        Self::all().find(|browser| browser.executable().as_deref() == Some(executable))
    }

    fn places(self) -> Places {
        match self {
            Self::Chrome => Places {
                data: ["google-chrome", "Google/Chrome", "Google/Chrome/User Data"],
                commands: &["google-chrome", "google-chrome-stable"],
                mac_app: "Google Chrome",
                windows_exe: r"Google\Chrome\Application\chrome.exe",
                registry: &[CHROME_KEY],
                flatpak: "com.google.Chrome",
            },
            Self::Chromium => Places {
                data: ["chromium", "Chromium", "Chromium/User Data"],
                commands: &["chromium", "chromium-browser"],
                mac_app: "Chromium",
                windows_exe: r"Chromium\Application\chrome.exe",
                registry: &["Chromium"],
                flatpak: "org.chromium.Chromium",
            },
            Self::Brave => Places {
                data: [
                    "BraveSoftware/Brave-Browser",
                    "BraveSoftware/Brave-Browser",
                    "BraveSoftware/Brave-Browser/User Data",
                ],
                commands: &["brave-browser", "brave"],
                mac_app: "Brave Browser",
                windows_exe: r"BraveSoftware\Brave-Browser\Application\brave.exe",
                registry: &[CHROME_KEY, r"BraveSoftware\Brave-Browser"],
                flatpak: "com.brave.Browser",
            },
            Self::Edge => Places {
                data: ["microsoft-edge", "Microsoft Edge", "Microsoft/Edge/User Data"],
                commands: &["microsoft-edge", "microsoft-edge-stable"],
                mac_app: "Microsoft Edge",
                windows_exe: r"Microsoft\Edge\Application\msedge.exe",
                registry: &[r"Microsoft\Edge"],
                flatpak: "com.microsoft.Edge",
            },
            Self::Vivaldi => Places {
                data: ["vivaldi", "Vivaldi", "Vivaldi/User Data"],
                commands: &["vivaldi", "vivaldi-stable"],
                mac_app: "Vivaldi",
                windows_exe: r"Vivaldi\Application\vivaldi.exe",
                registry: &[CHROME_KEY],
                flatpak: "com.vivaldi.Vivaldi",
            },
        }
    }

    pub fn user_data(self, machine: &Machine) -> PathBuf {
        let root = match (self, &machine.chrome_data) {
            (Self::Chrome | Self::Chromium, Some(moved)) => moved,
            _ => &machine.data,
        };
        root.join(self.places().data[machine.os as usize])
    }

    /// Where this browser looks for the native host `name` when it runs on `user_data`.
    pub fn host_places(self, machine: &Machine, user_data: &Path, name: &str) -> Vec<HostPlace> {
        let folder = |root: &Path| HostPlace::Folder(root.join("NativeMessagingHosts"));
        let mut places = match (machine.os, self) {
            (Os::Windows, _) => self
                .places()
                .registry
                .iter()
                .map(|key| HostPlace::Registry(format!(r"Software\{key}\NativeMessagingHosts\{name}")))
                .collect(),
            // Brave reads a fixed folder, whatever its own is. On macOS that is Chrome's.
            (Os::Mac, Self::Brave) => vec![folder(user_data), folder(&Self::Chrome.user_data(machine))],
            (Os::Linux, Self::Brave) => vec![folder(user_data), folder(&self.user_data(machine))],
            _ => vec![folder(user_data)],
        };
        places.dedup();
        places
    }

    pub fn executable(self) -> Option<PathBuf> {
        let Places { commands, mac_app, windows_exe, .. } = self.places();
        let candidates: Vec<PathBuf> = match Os::HERE {
            Os::Linux => commands.iter().filter_map(|command| which::which(command).ok()).collect(),
            Os::Mac => in_mac_applications(&format!("{mac_app}.app/Contents/MacOS/{mac_app}")),
            Os::Windows => ["ProgramFiles", "ProgramFiles(x86)", "LOCALAPPDATA"]
                .into_iter()
                .filter_map(|root| Some(env_path(root)?.join(windows_exe)))
                .collect(),
        };
        candidates.into_iter().find(|path| path.is_file() && !is_snap(path, "chromium-browser", "chromium"))
    }

    /// Whether the person has ever run it.
    pub fn is_used(self, machine: &Machine) -> bool {
        self.user_data(machine).join("Local State").exists()
    }

    /// Which of these a slot takes. On macOS, links and Dock clicks can go to any running copy of an application, even
    /// a headless one, so there a browser that the person does not use comes first.
    pub fn for_slot(os: Os, installed: &[Self], is_used: impl Fn(Self) -> bool) -> Option<Self> {
        installed.iter().copied().min_by_key(|&browser| os == Os::Mac && is_used(browser))
    }

    /// The sandbox that this browser is installed in, if it is. Such a browser cannot start a native host.
    pub fn confinement(self, home: &Path) -> Option<&'static str> {
        let snap = home.join("snap").join(self.to_string()).is_dir().then_some("Snap");
        snap.or(home.join(".var/app").join(self.places().flatpak).is_dir().then_some("Flatpak"))
    }

    pub fn extensions_page(self) -> String {
        format!("{}://extensions", if self == Self::Chromium { Self::Chrome } else { self })
    }
}

#[cfg(test)]
mod tests {
    use pillion_wire::HOST_NAME;

    use super::*;

    fn places(os: Os, browser: Browser) -> Vec<String> {
        let machine = Machine { os, data: "/data".into(), chrome_data: None };
        let name = |place| match place {
            HostPlace::Folder(path) => path.to_string_lossy().replace('\\', "/"),
            HostPlace::Registry(key) => key,
        };
        browser.host_places(&machine, &browser.user_data(&machine), HOST_NAME).into_iter().map(name).collect()
    }

    #[test]
    fn on_macos_a_slot_keeps_out_of_the_everyday_browser() {
        let (both, is_used) = ([Browser::Chrome, Browser::Edge], |browser| browser == Browser::Chrome);
        assert_eq!(Browser::for_slot(Os::Mac, &both, is_used), Some(Browser::Edge));
        assert_eq!(Browser::for_slot(Os::Mac, &both[..1], is_used), Some(Browser::Chrome));
        assert_eq!(Browser::for_slot(Os::Linux, &both, is_used), Some(Browser::Chrome));
    }

    #[test]
    fn each_system_has_its_places() {
        assert_eq!(places(Os::Linux, Browser::Brave), ["/data/BraveSoftware/Brave-Browser/NativeMessagingHosts"]);
        assert_eq!(places(Os::Mac, Browser::Edge), ["/data/Microsoft Edge/NativeMessagingHosts"]);
        assert!(places(Os::Mac, Browser::Brave).contains(&"/data/Google/Chrome/NativeMessagingHosts".into()));
        let key = |maker: &str| format!(r"Software\{maker}\NativeMessagingHosts\{HOST_NAME}");
        assert_eq!(places(Os::Windows, Browser::Edge), [key(r"Microsoft\Edge")]);
        for borrower in [Browser::Chrome, Browser::Brave, Browser::Vivaldi] {
            assert_eq!(places(Os::Windows, borrower)[0], key(r"Google\Chrome"));
        }
    }
}
