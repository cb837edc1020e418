//! `pillion dashboard`: the console, a local web page for one operator.
//!
//! [`run`] serves the page in `page/` and its `api`. `Servers` asks each running server over its socket, and `timeline`
//! reads the logs.

mod access;
mod api;
mod batches;
mod roster;
mod timeline;

use std::sync::Arc;

use anyhow::Context;
use axum::Router;
use axum::http::header;
use axum::routing::get;
use pillion_config::{Home, Settings};
use pillion_session::control::consoles;

use self::roster::Servers;

macro_rules! assets {
    ($($name:literal),*) => { [$(($name, include_bytes!(concat!("../page/", $name)) as &[u8])),*] };
}

fn page<S: Clone + Send + Sync + 'static>() -> Router<S> {
    let scripts = assets!(
        "api.js",
        "batches.js",
        "cards.js",
        "detail.js",
        "dom.js",
        "entries.js",
        "grants.js",
        "main.js",
        "need.js",
        "screen.js",
        "shots.js",
        "timeline.js",
        "words.js"
    );
    let icon: (_, &[u8]) = ("icon.png", include_bytes!("../../../extension/icons/48.png"));
    let all = scripts.into_iter().chain(assets!("index.html", "console.css")).chain([icon]);
    all.fold(Router::new(), |router, (name, content)| {
        let (path, kind) = match name.rsplit('.').next() {
            Some("html") => ("", "text/html; charset=utf-8"),
            Some("css") => (name, "text/css; charset=utf-8"),
            Some("png") => (name, "image/png"),
            _ => (name, "text/javascript; charset=utf-8"),
        };
        router.route(&format!("/{path}"), get(async move || ([(header::CONTENT_TYPE, kind)], content)))
    })
}

pub async fn run(home: Home, port: u16) -> anyhow::Result<()> {
    let (token, settings) = (access::token()?, Settings::load(&home)?);
    let listener = pillion_session::http::bind(port).await?;
    let address = listener.local_addr()?;
    let _running = consoles::announce(&home, address.port())
        .with_context(|| format!("{} cannot be written. Check PILLION_HOME", home.consoles().display()))?;
    let roster = Servers::start(home, settings.slots, pillion_session::http::new_token()?).await;
    println!("http://{address}/#token={}", pillion_model::for_a_url(&token));
    eprintln!(
        "Open that address in your browser. Whoever has it can approve and drive every slot. Ctrl-C ends the console."
    );

    let guard = axum::middleware::from_fn_with_state(Arc::<str>::from(token), access::admit);
    let routes =
        api::routes().merge(page()).fallback(api::no_such_path).method_not_allowed_fallback(api::no_such_method);
    tokio::select! {
        served = pillion_session::http::serve(listener, routes.with_state(roster.clone()).layer(guard)) => Ok(served?),
        never = roster.follow() => never,
        () = pillion_config::termination() => Ok(()),
    }
}
