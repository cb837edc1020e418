//! What pillion keeps on this machine, and how the user has set it up.
//!
//! - [`Home`] is the one folder that holds all state. It gives the path of each file in it.
//! - [`Settings`] are the defaults, then `config.toml`, then the environment.
//! - [`InstallRecord`] says what `pillion install` has registered, and with which [`Browser`].
//! - [`Os`] has what differs between systems.
//! - [`socket`] connects pillion's processes to each other, and [`logs`] writes the files of the audit trail.
//! - [`uploads`] and [`download_dir`] check the paths by which files leave and arrive.
//!
//! Nothing here starts or drives a browser.

pub mod browsers;
pub mod download_dir;
mod endpoint;
mod firefox_kind;
pub mod home;
pub mod installation;
pub mod logs;
pub mod process;
pub mod settings;
pub mod signals;
pub mod socket;
pub mod system;
pub mod terminal;
pub mod text_file;
pub mod uploads;

pub use browsers::{Browser, HostPlace, Machine};
pub use endpoint::Endpoint;
pub use firefox_kind::FirefoxKind;
pub use home::{
    Home, append_privately, expand_tilde, lock_beside, lock_for_change, private_dir, read_json, replace_file, user_home,
};
pub use installation::clients::ClientEntry;
pub use installation::entry::ServerEntry;
pub use installation::host_manifest::host_binary;
pub use installation::{BrowserFolder, BuildVersion, InstallRecord, McpClient};
pub use logs::LogOwner;
pub use settings::tool_list::{Surface, ToolName, tool_named};
pub use settings::{
    BatchSettings, BrowserChoice, Display, InvalidSettings, Settings, SlotProfile, Via, set_source_profile,
};
pub use signals::{termination, termination_or_hang_up};
pub use socket::Stream;
pub use system::Os;
pub use terminal::{Usage, ask_yes_or_no, plainly, print_all};
pub use text_file::read_text;
