use pillion_model::Class::{Background, Read, Telemetry, Write};
use pillion_model::{Class, Precedent, Sender, SiteRequest, Timing, classify};
use proptest::prelude::*;

/// `line` is a method, an address and a body. `WS` stands for a socket's message. An address with no host is of the page's site.
fn request(line: &str, flags: &str) -> SiteRequest {
    let mut parts = line.splitn(3, ' ');
    let (method, address, body) = (parts.next().unwrap(), parts.next().unwrap(), parts.next().unwrap_or_default());
    let has = |flag: &str| flags.split(' ').any(|other| other == flag);
    let pick = |choices: &[&'static str]| choices.iter().position(|flag| has(flag)).map_or(0, |at| at + 1);
    let senders = [Sender::Script, Sender::Navigation, Sender::Beacon];
    SiteRequest {
        sender: if method == "WS" { Sender::Socket } else { senders[pick(&["form", "beacon"])] },
        method: method.replace("WS", ""),
        url: if address.starts_with('/') {
            format!("https://app.example{address}")
        } else {
            format!("https://{address}")
        },
        body: Some(body.into()),
        is_large: false,
        is_authorized: has("authorized"),
        is_to_other_site: !address.starts_with('/'),
        holds_values: has("values"),
        follows_submission: has("submit"),
        timing: [Timing::AfterInput, Timing::BeforeInput, Timing::LongAfterInput, Timing::AfterServer]
            [pick(&["load", "late", "asked"])],
        precedent: [Precedent::None, Precedent::Shape, Precedent::Polling, Precedent::Identical]
            [pick(&["seen", "polls", "same"])],
    }
}

const CASES: &[(Class, &str, &str)] = &[
    (Read, "GET /orders?q=ann", "values submit"),
    (Read, "GET /admin/user/3/delete/", "form"),
    (Read, "GET /post.php?post=3&action=edit&_wpnonce=a1", "form"),
    (Write, "GET /post.php?post=3&action=trash&_wpnonce=a1", "form"),
    (Read, "POST /posts?_method=GET", ""),
    (Write, "POST /posts/3/search _method=delete", ""),
    (Write, "POST /orders name=Ann", "form"),
    (Write, "POST /orders", "form load"),
    (Write, "POST /x7 ", ""),
    (Write, "DELETE /search", ""),
    (Write, "PUT /metrics {}", ""),
    (Read, r#"POST /graphql {"query":"query Q { mutation { id } }"}"#, "submit values"),
    (Read, r#"POST /graphql {"query":"{ me { id } }"}"#, ""),
    (Write, r#"POST /graphql {"query":"fragment F on A { id } mutation GetOne { a { ...F } }"}"#, ""),
    (Write, r#"POST /graphql [{"query":"{ a }"},{"query":"mutation { b }"}]"#, ""),
    (Write, r#"POST /graphql [{"query":"{ a }"},{"id":"9f3a","variables":{}}]"#, ""),
    (Write, r#"PUT /reports/7 {"query":"{ orders { id } }"}"#, ""),
    (Read, r#"POST /graphql {"query":"query Q($a: A = {b: \"}\"}) { a } # mutation { b }"}"#, ""),
    (Read, r#"POST /rpc [{"method":"users.list"},{"method":"users.get"}]"#, ""),
    (Write, r#"POST /api/monitors {"name":"Shop","method":"GET"}"#, "submit values"),
    (Write, r#"POST /api/monitors {"name":"Shop","method":"get"}"#, ""),
    (Write, r#"POST /api/fetch {"url":"/orders/7","method":"PUT"}"#, ""),
    (Write, r#"POST /api/query {"table":"orders","method":"patch","id":7}"#, ""),
    (Write, r#"POST /api/list {"method":"post","item":"milk"}"#, ""),
    (Read, r#"POST /rpc {"method":"get","params":[7]}"#, ""),
    (Read, r#"POST /api/runs/paginate {"runs":{"state":"late"}}"#, ""),
    (Write, "DELETE /boards/7/layout", ""),
    (Write, "POST /analytics/reports/7/rerun", ""),
    (Telemetry, "POST /sentry/api/4501/envelope", ""),
    (Read, r#"POST /graphql {"operationName":"GetCart","extensions":{}}"#, ""),
    (Write, r#"POST /graphql {"operationName":"CartLine","extensions":{}}"#, ""),
    (Read, r#"POST /rpc {"jsonrpc":"2.0","method":"users.list","id":1}"#, "submit"),
    (Write, r#"POST /rpc [{"method":"users.list"},{"method":"users.ban"}]"#, ""),
    (Write, r#"POST /rpc {"method":"getOrCreateUser"}"#, ""),
    (Read, "POST /ajax.php action=get-post-thumbnail", ""),
    (Write, "POST /ajax.php action=replyto-comment", ""),
    (Background, "POST /ajax.php action=heartbeat&title=Ann", "values"),
    (Background, "POST /sessions/ping/page/4/1/", ""),
    (Write, "POST /ping/delete/4", ""),
    (Read, "POST /books/_search {}", "values"),
    (Write, "POST /saved-search name=Ann", "values"),
    (Read, "POST /repo/markup text=Ann", "values"),
    (Read, "POST /api/query sql=select", "values"),
    (Write, "POST /contact/query text=Ann", "values submit"),
    (Write, "POST /orders/7/validate", ""),
    (Write, "POST /list-items name=milk", "values submit"),
    (Write, "POST /messages/7/read", ""),
    (Write, "POST /orders/7/ship?route=/orders/search a=1", ""),
    (Write, r#"POST /rpc {"method":"wallet.loadFunds","params":[5]}"#, ""),
    (Read, "POST /index.php?route=/sql/get-values a=1", ""),
    (Write, "POST /index.php?route=/search/replace a=1", ""),
    (Read, r#"POST /db {"method":"model.item.search_read","params":[[]]}"#, "submit values"),
    (Read, r#"POST /db {"method":"model.item.read","params":[[7],["name","code"]]}"#, ""),
    (Write, r#"POST /db {"method":"messages.read","params":[["m7","m8"]]}"#, ""),
    (Write, r#"POST /db {"method":"model.price_list.write","params":[[7],{"name":"A"}]}"#, ""),
    (Read, r#"POST /rpc {"method":"server.status","params":{"nocache":true},"id":4}"#, ""),
    (Read, r#"POST /rpc {"method":"server.status","params":[]}"#, ""),
    (Write, r#"POST /rpc {"method":"shop.status","params":{"open":false}}"#, ""),
    (Write, r#"POST /rpc {"method":"order.status","params":{"to":"paid"},"id":4}"#, ""),
    (Write, "POST /issues/status id=1", ""),
    (Write, "POST /issues/7/status ", ""),
    (Read, "POST /bank/status {}", ""),
    (Write, "POST /ajax.php action=join_mailing_list", ""),
    (Write, "POST /api/wish-list item=7", ""),
    (Write, "POST /courses/3/presence name=Ann", "values submit"),
    (Write, "POST api.other.example/v1/tracking number=Ann", "values"),
    (Write, "PUT /notes/7 text=Ann", "same values submit"),
    (Write, "POST /faces/a javax.faces.ViewState=1", "seen"),
    (Read, "POST search.other.example/1/indexes/*/queries {}", "values"),
    (Read, r#"POST /rows {"page":2,"sort":"name"}"#, ""),
    (Write, "POST /card limit=500", ""),
    (Write, "POST /rows order=1001", ""),
    (Read, "POST /-/fetch-redirect redirect=%2Fa", "form submit"),
    (Telemetry, "POST www.google-analytics.com/g/collect?en=Ann", "values"),
    (Telemetry, "POST stats.other.example/p", "values"),
    (Write, "POST api.other.example/p", ""),
    (Telemetry, "POST api.other.example/p", "seen"),
    (Write, "POST api.other.example/p", "seen authorized"),
    (Write, "POST api.other.example/invoices/12/collect", ""),
    (Telemetry, "POST /api/telemetry/v2 {}", "submit"),
    (Telemetry, "POST /log {}", ""),
    (Write, "POST /log note=Ann", "values"),
    (Write, "POST /issues/7/track", ""),
    (Telemetry, r#"POST /p {"event":"button_click"}"#, ""),
    (Write, r#"POST /p {"event":"approve"}"#, ""),
    (Write, r#"POST /api/events {"title":"Lunch"}"#, ""),
    (Telemetry, "POST /p seen", "beacon"),
    (Write, "POST /p text=Ann", "beacon values"),
    (Background, "POST /p", "load"),
    (Background, "POST /p", "late"),
    (Write, "POST /p text=Ann", "late values"),
    (Background, "POST /p order=0", "same"),
    (Background, "POST /p n=4", "polls"),
    (Write, "POST /p order=1001", "polls values"),
    (Write, "POST /p n=4", "seen"),
    (Background, r#"PUT /workspaces/main {"data":{"layout-restorer:data":{}}}"#, "seen submit values"),
    (Write, r#"PUT /pages/7 {"layout":"wide"}"#, ""),
    (Background, "POST /files/a.txt/checkpoints ", ""),
    (Background, "POST /articles/7/view ", ""),
    (Write, r#"POST /boards/7/views {"name":"Mine"}"#, ""),
    (Write, "POST /files/a.txt/checkpoints/1 ", ""),
    (Write, "DELETE /history/visits ", ""),
    (Background, "WS /live 2", ""),
    (Background, r#"WS /live {"type":"ping"}"#, ""),
    (Background, r#"WS /live [null,"4","phoenix","heartbeat",{}]"#, ""),
    (Background, r#"WS /live {"id":"q1","value":"Ann"}"#, "asked values"),
    (Write, r#"WS /live {"id":7,"type":"archive"}"#, "asked"),
    (Write, r#"WS /live 421["chat message","Ann"]"#, "values"),
    (Read, r#"WS /live 42["getRooms"]"#, ""),
    (Read, r#"WS /rooms/4711/live {"command":"roomInfo"}"#, ""),
    (Write, r#"WS /live {"type":"subscribe","payload":{"query":"mutation { a }"}}"#, ""),
    (Write, "WS /live \u{1}\u{2}binary", ""),
];

#[test]
fn each_request_gets_its_class() {
    let wrong: Vec<_> = CASES
        .iter()
        .map(|(class, line, flags)| (class, line, flags, classify(&request(line, flags))))
        .filter(|(class, .., got)| got.class != **class)
        .collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_shape_has_no_ids_and_has_the_operation() {
    let shape = |line| request(line, "").shape();
    assert_eq!(shape("POST /v2/orders/12/lines/9f3a61c0?t=1 a=1"), "POST app.example/v2/orders/*/lines/* ");
    assert_eq!(shape("POST /ajax.php action=heartbeat"), "POST app.example/ajax.php heartbeat");
    let unnamed = r#"POST /graphql {"query":"mutation { b: star(id: 1) @x { id } archive }"}"#;
    assert_eq!(shape(unnamed), "POST app.example/graphql archive,star");
}

#[test]
fn values_are_found_in_any_encoding_and_a_short_one_is_not_found_by_chance() {
    let holds =
        |line, texts: &[&str]| request(line, "").holds(&texts.iter().map(|it| (*it).into()).collect::<Vec<_>>());
    assert!(holds("POST /p name=J%C3%BCrgen+M", &["Jürgen M"]));
    assert!(holds(r#"POST /p {"a":[{"name":"<p>J\u00fcrgen</p>"}]}"#, &["Jürgen"]));
    assert!(holds("POST /p --x\r\nContent-Disposition: form-data; name=\"a\"\r\n\r\nUlm\r\n--x--", &["Ulm"]));
    assert!(holds("GET /p?order=104", &["104"]));
    assert!(!holds("POST /p?v=2 event=submit", &["Casey", "2"]));
    assert!(holds(r#"POST /p {"on":"2027-03-04T00:00:00Z"}"#, &["03/04/2027"]));
    assert!(!holds(r#"POST /p {"on":"2027-03-05T00:00:00Z"}"#, &["03/04/2027"]));
    assert!(!holds("POST /p t=1041", &["104"]));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(17), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_request_with_no_known_word_is_a_write(
        method in "POST|PUT|PATCH|DELETE|WS",
        path in "(/z[a-z]{1,8}z){1,3}",
        body in "(z[a-z]{1,5}=[a-z]{1,5}&?){1,3}",
        flags in "(form )?(values )?(submit )?(seen )?(authorized)?",
    ) {
        prop_assert_eq!(classify(&request(&format!("{method} {path} {body}"), &flags)).class, Write);
    }

    #[test]
    fn entered_values_and_a_submission_never_turn_a_write_into_something_else(at in 0..CASES.len(), more in "values|submit") {
        let (class, line, flags) = CASES[at];
        let with_more = classify(&request(line, &format!("{flags} {more}"))).class;
        prop_assert!(class != Write || with_more == Write);
    }

    #[test]
    fn any_graphql_document_is_scanned(document in r#"(mutation|[{}()"\\#:@ é\na]){0,30}"#) {
        let body = serde_json::json!({ "query": format!("mutation {{ a }} {document}") });
        prop_assert_eq!(classify(&request(&format!("POST /graphql {body}"), "")).class, Write);
    }

    #[test]
    fn any_address_and_body_is_classified(method in "GET|POST|WS", address in "[/a-zé%?=&.]{1,20}", body in "(?s)[-{}\\[\\]\":=&0-9a-cé\r\n]{0,40}") {
        let request = request(&format!("{method} {address} {body}"), "");
        prop_assert!(!classify(&request).rule.is_empty() && request.shape().starts_with(&request.method));
    }
}
