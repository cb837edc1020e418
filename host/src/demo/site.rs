//! The demo's sample site: a bicycle hire that takes a booking from whoever is signed in.

use axum::extract::State;
use axum::http::header::{COOKIE, SET_COOKIE};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{Html, IntoResponse};
use axum::routing::get;
use axum::{Form, Router};
use serde::Deserialize;
use tokio::sync::mpsc;

const SESSION: &str = "session=demo";

const BIKES: &str = r#"<h1>Bicycles for hire</h1>
<table><tr><th>Model</th><th>Seats</th><th>Per day</th><th></th></tr>
<tr><td>City</td><td>1</td><td>€12</td><td>Booked out</td></tr>
<tr><td>Tandem</td><td>2</td><td>€24</td><td><a href="/book">Book the tandem</a></td></tr>
<tr><td>Cargo</td><td>1</td><td>€30</td><td>Booked out</td></tr></table>"#;

const FORM: &str = r#"<h1>Book the tandem</h1>
<form method="post">
<label>Date <input name="date" type="date" required></label>
<label>Pick-up point <select name="place"><option>Harbour</option><option>Old town</option><option>Station</option></select></label>
<label class="wide">Note for the shop <textarea name="note" rows="2"></textarea></label>
<label class="tick wide"><input name="helmets" type="checkbox"> Add two helmets</label>
<button>Book now</button></form>"#;

#[derive(Debug, Deserialize)]
pub struct Booking {
    pub date: String,
    pub place: String,
    pub note: String,
    pub helmets: Option<String>,
}

fn signed_in(headers: &HeaderMap) -> bool {
    headers.get(COOKIE).and_then(|cookies| cookies.to_str().ok()).is_some_and(|cookies| cookies.contains(SESSION))
}

fn page(signed_in: bool, main: &str) -> Html<String> {
    Html(
        include_str!("site.html")
            .replace("{status}", if signed_in { "Signed in" } else { "Signed out" })
            .replace("{main}", main),
    )
}

async fn book(
    State(bookings): State<mpsc::UnboundedSender<Booking>>,
    headers: HeaderMap,
    Form(booking): Form<Booking>,
) -> impl IntoResponse {
    if !signed_in(&headers) {
        return (StatusCode::FORBIDDEN, page(false, "<h1>Sign in first</h1>"));
    }
    _ = bookings.send(booking);
    (StatusCode::OK, page(true, r#"<h1>Booked</h1><p role="status">The tandem is yours. Have a good ride.</p>"#))
}

/// Serves on a free loopback port. Returns the site's URL, and the bookings that it takes.
pub async fn serve() -> std::io::Result<(String, mpsc::UnboundedReceiver<Booking>)> {
    let (sender, bookings) = mpsc::unbounded_channel();
    let own_tab =
        "<h1>Your own tab</h1><p>You are signed in. The agent will work in a tab of its own, with this login.</p>";
    let site = Router::new()
        .route("/", get(async |headers: HeaderMap| page(signed_in(&headers), BIKES)))
        .route("/sign-in", get(async move || ([(SET_COOKIE, SESSION)], page(true, own_tab))))
        .route("/book", get(async |headers: HeaderMap| page(signed_in(&headers), FORM)).post(book))
        .with_state(sender);
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await?;
    let url = format!("http://{}", listener.local_addr()?);
    tokio::spawn(axum::serve(listener, site).into_future());
    Ok((url, bookings))
}
