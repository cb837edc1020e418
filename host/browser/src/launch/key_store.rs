//! How a browser gets the key to its cookies.

use std::path::Path;

const STORE_FLAG: &str = "--password-store=";

/// Where a browser keeps the key to its cookies. With the wrong one it deletes them as it starts.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum KeyStore {
    /// A key that is built into the browser, and needs no desktop.
    Basic,
    /// The system's. On Linux it has a name, unless the browser can tell it from the desktop.
    System(Option<String>),
}

/// The value that `flags` give to `--password-store`.
pub fn store_in<'a>(flags: impl DoubleEndedIterator<Item = &'a str>) -> Option<&'a str> {
    flags.rev().find_map(|flag| flag.strip_prefix(STORE_FLAG))
}

impl KeyStore {
    pub fn flags(&self) -> Vec<String> {
        match self {
            Self::Basic => vec![format!("{STORE_FLAG}basic"), "--use-mock-keychain".into()],
            Self::System(name) => name.iter().map(|name| format!("{STORE_FLAG}{name}")).collect(),
        }
    }
}

/// The session bus, through which a Linux browser reaches the keyring. Some MCP clients do not pass it on.
pub fn session_bus() -> Option<String> {
    #[cfg(unix)]
    let usual = Some(format!("/run/user/{}/bus", rustix::process::getuid().as_raw()));
    #[cfg(windows)]
    let usual = None::<String>;
    let usual = || usual.filter(|path| Path::new(path).exists()).map(|path| format!("unix:path={path}"));
    std::env::var("DBUS_SESSION_BUS_ADDRESS").ok().or_else(usual).filter(|address| !address.starts_with("disabled"))
}
