//! `pillion show`.

use pillion_config::home::Home;
use pillion_config::terminal::{Usage, plainly};
use pillion_model::address::Address;

use crate::hub::{Hub, ShowTimes};

pub async fn show(home: Home, url: &str) -> anyhow::Result<()> {
    let is_file = std::path::Path::new(url).is_file();
    anyhow::ensure!(
        !is_file,
        Usage("That is a file, and only http and https pages can be shown. Serve it, or open it yourself.".into())
    );
    let address = Address::parse(url).map_err(|error| Usage(error.message.for_terminal()))?;
    let hub = Hub::start(home, None, None).await?;
    let shown = tokio::select! {
        shown = hub.show_url(address.as_str(), ShowTimes::default()) => shown.map_err(plainly),
        () = pillion_config::signals::termination() => Err(anyhow::anyhow!("Stopped before the page was shown.")),
    };
    hub.close().await;
    shown.map(|()| println!("The page is in front, in a tab that is now yours."))
}
