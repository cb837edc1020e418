use std::time::Duration;

use pillion_page::traffic::key;
use pillion_page::{Need, Traffic};
use tokio::time::Instant;

fn start(traffic: &mut Traffic, id: &str, url: &str, need: Need) {
    traffic.started(id.into(), key("GET", url, ""), need, Instant::now());
}

#[test]
fn only_what_an_action_starts_holds_its_reply() {
    let mut traffic = Traffic::default();
    start(&mut traffic, "1", "/poll?t=1", Need::Content);
    start(&mut traffic, "2", "/poll?t=2", Need::Content);
    traffic.begin();
    start(&mut traffic, "3", "/poll?t=3", Need::Content);
    assert_eq!(traffic.holding(Instant::now()), 0);
    start(&mut traffic, "4", "/save", Need::Content);
    assert_eq!(traffic.holding(Instant::now()), 1);
    traffic.ended("4", Instant::now());
    assert_eq!((traffic.holding(Instant::now()), traffic.progress()), (0, 1));
}

#[test]
fn images_and_streams_hold_it_only_so_long() {
    let mut traffic = Traffic::default();
    traffic.begin();
    start(&mut traffic, "1", "/photo", Need::Decoration);
    start(&mut traffic, "2", "/events", Need::Content);
    traffic.answered("2", true, Instant::now());
    assert_eq!(traffic.holding(Instant::now()), 1);
    assert_eq!(traffic.holding(Instant::now() + Duration::from_secs(3)), 0);
}

#[test]
fn a_request_that_repeats_itself_is_polling() {
    let mut traffic = Traffic::default();
    traffic.begin();
    let held = ["1", "2", "3"].map(|id| {
        start(&mut traffic, id, "/status", Need::Content);
        let held = traffic.holding(Instant::now());
        traffic.ended(id, Instant::now());
        held
    });
    assert_eq!(held, [1, 1, 0]);
}

#[test]
fn a_burst_is_no_polling_once_it_is_over_but_a_slow_beat_is() {
    let holds_after = |gap: u64, pause: u64| {
        let (mut traffic, start) = (Traffic::default(), Instant::now());
        let at = |millis| start + Duration::from_millis(millis);
        for number in 0..6 {
            let id = number.to_string();
            traffic.started(id.clone(), key("GET", &format!("/item?id={id}"), ""), Need::Content, at(number * gap));
            traffic.ended(&id, at(number * gap + 5));
        }
        traffic.begin();
        traffic.started("own".into(), key("GET", "/item?id=9", ""), Need::Content, at(5 * gap + pause));
        traffic.holding(at(5 * gap + pause))
    };
    assert_eq!([holds_after(10, 1_000), holds_after(10, 20), holds_after(30_000, 31_000)], [1, 0, 0]);
}

#[test]
fn a_slow_request_is_not_forgotten_among_thousands_of_others() {
    let mut traffic = Traffic::default();
    start(&mut traffic, "slow", "/slow", Need::Content);
    for number in 0..5_000_u32 {
        let name: String = number.to_string().bytes().map(|digit| char::from(digit - b'0' + b'k')).collect();
        start(&mut traffic, &name, &format!("/{name}"), Need::Content);
        traffic.answered(&name, false, Instant::now());
    }
    assert!(!traffic.is_idle(Duration::ZERO, Instant::now() + Duration::from_secs(60)));
}
