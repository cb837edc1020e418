//! `pillion show`, and what the ways onto the stage share.

use std::time::Duration;

use pillion_model::address::Address;

use crate::cli::{Usage, plainly};
use crate::home::Home;
use crate::proxy::{Hub, Showing};

pub const USUAL_HOLD: Duration = Duration::from_secs(5);

/// A tab has got the stage, or the person has taken it, so its window may keep the focus.
pub fn leave_in_front() {
    #[cfg(target_os = "linux")]
    crate::focus::leave_to_person();
}

pub async fn show(home: Home, url: &str) -> anyhow::Result<()> {
    let is_file = std::path::Path::new(url).is_file();
    anyhow::ensure!(
        !is_file,
        Usage("That is a file, and only http and https pages can be shown. Serve it, or open it yourself.".into())
    );
    let address = Address::parse(url).map_err(|error| Usage(error.message))?;
    let hub = Hub::start(home, None, None).await?;
    let shown = tokio::select! {
        shown = hub.show_url(address.as_str(), Showing::default()) => shown.map_err(plainly),
        () = crate::signals::termination() => Err(anyhow::anyhow!("Stopped before the page was shown.")),
    };
    hub.close().await;
    shown.map(|()| println!("The page is in front, in a tab that is now yours."))
}
