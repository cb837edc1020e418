//! Origin rules on canonical URLs. `host/model/tests/policy.rs` holds them against a real URL parser.

use pillion_wire::{BlockReason, Origin, Pattern, Rules};

fn pattern(url: &str, subdomains: bool) -> Pattern {
    Pattern { origin: Origin::of(url).unwrap(), subdomains }
}

#[test]
fn what_is_no_web_page_is_barred_but_a_blank_one() {
    let rules = Rules { allowed: Some(vec![pattern("https://a.test", false)]), blocked: vec![], ..Rules::default() };
    for url in
        ["file:///etc/hosts", "chrome-extension://abc/popup.html", "data:text/html,x", "about:version", "blob:null/1"]
    {
        assert_eq!(rules.block_reason_for_document(url), Some(BlockReason::Scheme), "{url}");
    }
    assert_eq!(rules.block_reason_for_document("about:blank#top"), None);
    assert_eq!(rules.block_reason_for_document("blob:https://a.test/1"), None);
    assert_eq!(rules.bar_on_frame("blob:https://b.test/1"), Some(BlockReason::NotAllowed));
    assert_eq!(rules.bar_on_frame("data:text/html,x"), None);
}

#[test]
fn a_block_beats_an_allowance_and_holds_for_every_request_and_either_scheme() {
    let rules = Rules {
        allowed: Some(vec![pattern("https://a.test", true)]),
        blocked: vec![pattern("https://ads.a.test", false)],
        ..Rules::default()
    };
    assert_eq!(rules.block_reason_for_document("https://www.a.test/"), None);
    assert_eq!(rules.block_reason_for_request("https://cdn.test/a.js"), None);
    for url in ["https://ads.a.test/", "http://ads.a.test./", "wss://me@ads.a.test/"] {
        assert_eq!(
            (rules.block_reason_for_document(url), rules.block_reason_for_request(url)),
            (Some(BlockReason::Blocked), Some(BlockReason::Blocked)),
            "{url}"
        );
    }
}

#[test]
fn development_origins_are_this_machine_test_names_and_those_listed() {
    let listed = pillion_wire::Origin::of("https://staging.example").unwrap().into();
    let rules = Rules { dev_origins: Some(vec![listed]), ..Rules::default() };
    for url in [
        "http://localhost:3000/",
        "ws://127.0.0.2:1/",
        "http://[::1]/",
        "http://a.localhost/",
        "https://shop.test./",
        "https://staging.example/a",
    ] {
        assert!(rules.is_development(url) && !Rules::default().is_development(url), "{url}");
    }
    for url in [
        "http://localhost.example/",
        "http://a.test.example/",
        "http://latest/",
        "http://localhost@a.example/",
        "http://10.0.0.1/",
        "http://staging.example/",
        "about:blank",
    ] {
        assert!(!rules.is_development(url), "{url}");
    }
}

#[test]
fn a_mock_needs_to_name_neither_the_start_of_an_address_nor_its_query_and_matches_no_part_of_a_value() {
    let answer = pillion_wire::MockAnswer::NetworkError;
    let matches = |url: &str| {
        let mock = pillion_wire::Mock { url: url.into(), method: None, delay_ms: 0, answer: answer.clone() };
        mock.matches("GET", "http://localhost:3000/api/orders?key=secret&page=2")
    };
    assert!(
        ["*", "/api/orders", "/api/*", "**/api/orders", "http://localhost:3000/*", "*page=2", "key=secret"]
            .into_iter()
            .all(matches)
    );
    assert!(!["*/api", "http://localhost/*", "/api/*/7", "key=s", "key=se*", "*cret", "ecre"].into_iter().any(matches));
}
