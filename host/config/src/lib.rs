//! What pillion keeps on this machine, and how the user has set it up.
//!
//! - [`home::Home`] is the one folder that holds all state. It gives the path of each file in it.
//! - [`settings::Settings`] are the defaults, then `config.toml`, then the environment.
//! - [`installation::InstallRecord`] says what `pillion install` has registered, and with which [`browsers::Browser`].
//! - [`socket`] connects pillion's processes to each other, and [`logs`] writes the files of the audit trail.
//! - [`uploads`] and [`download_dir`] check the paths by which files leave and arrive.
//!
//! Nothing here starts or drives a browser.

pub mod browsers;
pub mod download_dir;
pub mod endpoint;
pub mod firefox_kind;
pub mod home;
pub mod installation;
pub mod logs;
pub mod settings;
pub mod signals;
pub mod socket;
pub mod terminal;
pub mod text_file;
pub mod uploads;
