//! `pillion proxy`: a debugging port on which each program sees only its own tabs.
//!
//! [`run`] serves the port. The `Hub` holds the route to the browser, and a `ProxyClient` for each program. A client's
//! `VirtualBrowser` answers that program's commands as a whole browser would. [`show`] is `pillion show`.

mod access;
mod client;
mod console;
mod debugging;
mod hub;
mod leases;
mod socket;
mod virtual_browser;

use std::sync::Arc;

use axum::Router;
use clap::Args;
use pillion_config::{Home, Usage, plainly};
use pillion_model::Address;
use pillion_session::Failure;
use pillion_session::http::bind;

use self::access::Access;
use self::hub::{Hub, ShowTimes};

const USUAL_PORT: u16 = 9222;
const FIRST_SLOT_PORT: u32 = 61_000;

#[derive(Args)]
pub struct ProxyOptions {
    /// 0 picks a free one [default: 9222, or 61000 + the slot]
    #[arg(long)]
    port: Option<u16>,
    /// Serve this slot's browser, and not your own
    #[arg(long, value_name = "N")]
    slot: Option<u32>,
    /// One of your browser's profiles, by name or id, if several have the extension
    #[arg(long, value_name = "NAME", conflicts_with = "slot")]
    profile: Option<String>,
    /// Ask for no token, for tools that cannot take a path. Any program and user of this machine can then connect
    #[arg(long)]
    no_token: bool,
}

/// What every request handler gets.
struct ProxyServer {
    hub: Arc<Hub>,
    leases: leases::Leases,
    /// The host, the port and the token's path.
    base: String,
}

type ServerState = axum::extract::State<Arc<ProxyServer>>;
type HttpResult<T = axum::response::Response> = Result<T, Failure>;

pub async fn run(home: Home, options: ProxyOptions) -> anyhow::Result<()> {
    let by_slot = options.slot.and_then(|slot| u16::try_from(FIRST_SLOT_PORT.saturating_add(slot)).ok());
    let listener = bind(options.port.or(by_slot).unwrap_or(USUAL_PORT)).await?;
    let access = Arc::new(Access::load(&home, options.no_token)?);
    let hub = Hub::start(home.clone(), options.slot, options.profile).await?;
    pillion_session::control::enrol(&home, Arc::downgrade(&hub) as _);
    let base = format!("{}{}", listener.local_addr()?, access.prefix());
    println!("http://{base}");
    eprintln!(
        "For Playwright, give that URL to connectOverCDP. For Puppeteer and others, ws://{base}/devtools/browser\n\
         Raw CDP cannot be judged, so nothing that these tools do is put to you for approval. Mode read-only, Pause, Stop, \
         the origin rules and upload_dirs hold."
    );
    if options.no_token {
        eprintln!("There is no token: any program and user of this machine can work in the browser with your logins.");
    }

    let server = Arc::new(ProxyServer { hub: hub.clone(), leases: leases::Leases::default(), base });
    let routes = debugging::routes()
        .merge(leases::routes())
        .fallback(access::not_found)
        .method_not_allowed_fallback(access::wrong_method)
        .with_state(server);
    // The outer router lets the token be taken off the path before the inner one sees it.
    let guarded =
        Router::new().fallback_service(routes).layer(axum::middleware::from_fn_with_state(access, access::admit));
    let ended = tokio::select! {
        served = pillion_session::http::serve(listener, guarded) => served.map_err(Into::into),
        released = hub.until_released() => Err(released),
        () = pillion_config::termination() => Ok(()),
    };
    hub.close().await;
    ended
}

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
        () = pillion_config::termination() => Err(anyhow::anyhow!("Stopped before the page was shown.")),
    };
    hub.close().await;
    shown.map(|()| println!("The page is in front, in a tab that is now yours."))
}
