//! Getting a browser to work in.
//!
//! - A [`Route`] is a live link to one browser, and its [`Place`] says which: the person's own, through the
//!   extension or attached, a slot's, or a remote one.
//! - A [`slots::Slot`] is a numbered browser profile that one process holds at a time.
//! - [`launch`] starts Chromium or Firefox, and [`Pin`] checks that it is the build that the settings name.
//!
//! Nothing here knows of agents, tools or the policy.

pub mod builds;
#[cfg(target_os = "linux")]
pub mod focus;
pub mod launch;
pub mod routes;
pub mod slots;
pub mod stage;
mod web;

pub use builds::Pin;
pub use launch::Process;
pub use launch::display::{Screen, Xvfb};
pub use launch::key_store::KeyStore;
pub use routes::extension::Host;
pub use routes::managed::SlotHold;
pub use routes::{Place, Route};
pub use slots::Folder;
pub use slots::profile::Logins;
pub use slots::source::SourceProfile;

fn unavailable(why: impl Into<pillion_model::Message>) -> pillion_model::Error {
    pillion_model::Code::BrowserUnavailable.because(why)
}
