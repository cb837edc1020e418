use pillion_model::risk::{of_mock_body, of_page_tool};
use pillion_model::{MASK, Risk, TrafficMask};

const SECRET: &str = "s3cret-VALUE";

#[test]
fn credentials_in_bodies_are_hidden_and_then_known() {
    // Each `§` is a credential.
    for body in [
        r#"{"user":"casey","login":{"password":"§"},"code":"INVALID_QTY","key":"name"}"#,
        r#"{"credentials":{"id":"§"},"tokens":["§"],"auth":"§"}"#,
        r#"[{"name":"X-Api-Key","value":"§"},{"name":"colour","value":"red"}]"#,
        r#"{"errors":{"password":["is too short"]},"next":"/cb?code=§"}"#,
        r#"42["join",{"room":"tea","token":"§"}]"#,
        r#"{"cut short": true, "access_token": "§", "more"#,
        "pass=§&user=casey",
        "user=casey&card%5Bcvv%5D=§&pin=§&password_confirmation=§",
        r#"{"query":"mutation {\n login(\n  password: \"§\"\n) }","state":"{\"auth\":\"§\"}"}"#,
        r#"[["Accept","text/html"],["x-api-key","§"]]"#,
        "Signed in {user: casey, pin: §, more: {cookie: §}} with token: § and x-api-key: §",
        "--b\r\nContent-Disposition: form-data; name=\"note\"\r\n\r\n\r\n--b\r\nContent-Disposition: form-data; name=\"pin\"\r\n\r\n§\r\n--b--",
        "--b\r\nContent-Disposition: form-data; name=\"password\"\r\n\r\n§\r\n--b\r\nContent-Disposition: form-data; name=\"user\"\r\n\r\ncasey\r\n",
        r#"<input type="hidden" name="_token" value="§"><meta content="§" name="csrf-token"><input name="q" value="tea">"#,
        "<login><user>casey</user><apiKey>§</apiKey></login>",
        "CONNECT\nlogin:casey\npasscode:§\n\n",
    ] {
        let mut mask = TrafficMask::default();
        assert_eq!(mask.hide_in_body(&body.replace('§', SECRET)), body.replace('§', MASK));
        assert_eq!(mask.apply(&format!("Unknown: {SECRET}.")), format!("Unknown: {MASK}."), "{body}");
    }
}

#[test]
fn a_credential_is_known_however_it_is_repeated() {
    let mut mask = TrafficMask::default();
    mask.hide_in_body("password=horse+%22battery%22&api_key=abc%2Fdef%2F123");
    mask.hide_in_header("Authorization", "Basic Y2FzZXk6b3Blbi1zZXNhbWU=", true);
    for echo in [r#"horse "battery""#, r#"horse \"battery\""#, r"abc\/def\/123", "open-sesame"] {
        assert_eq!(mask.apply(echo), MASK);
    }
    let key = "--b\r\nContent-Disposition: form-data; name=\"private_key\"\r\n\r\nFIRST\r\nSECOND\r\n--b--";
    assert!(!mask.hide_in_body(key).contains("SECOND"));
}

#[test]
fn what_explains_a_fault_stays() {
    for body in [
        r#"{"password":["This password is too short."],"required":["password","email"]}"#,
        r#"{"errors":{"password":"required"},"code":"ERR_OAUTH2_REDIRECT_URI_MISMATCH","usage":{"tokens":1234}}"#,
        "token=%5Bobject+Object%5D&auth=undefined",
        "SyntaxError: Unexpected token: } in {token: null, key: Enter}",
    ] {
        assert_eq!(TrafficMask::default().hide_in_body(body), body);
    }
}

#[test]
fn a_card_and_a_pin_are_hidden_and_a_short_word_is_not_remembered() {
    let mut mask = TrafficMask::default();
    let hidden = mask.hide_in_body(r#"{"number":"4242 4242 4242 4242","pin":1234,"password":"required","qty":2}"#);
    assert_eq!(hidden.matches(MASK).count(), 3);
    assert_eq!(mask.apply("Name is required, 1234"), "Name is required, 1234");
}

#[test]
fn headers_keep_what_is_no_credential() {
    for (name, value, of_other_site) in [
        ("Authorization", "Bearer §", "§"),
        ("Cookie", "sid=§; theme=§", "§"),
        ("set-cookie", "sid=§; Path=/; HttpOnly", "§"),
        ("X-Session", "§", "§"),
        ("Location", "/cb?code=§&page=2", "/cb?code=§&page=2"),
        ("Content-Type", "text/html", "text/html"),
        ("X-Request-Kind", "tea", "§"),
    ] {
        let shown = |trusted| TrafficMask::default().hide_in_header(name, &value.replace('§', SECRET), trusted);
        assert_eq!([shown(true), shown(false)], [value, of_other_site].map(|text| text.replace('§', MASK)));
    }
}

#[test]
fn a_mock_that_could_be_code_is_a_script() {
    for body in ["", "Service unavailable", r#"{"note":"1 < 2 (a = b)"}"#] {
        assert_eq!(of_mock_body(body), Risk::Routine, "{body}");
    }
    for body in ["<img src=x>", r#"["\u003cSVG>"]"#, r#"{"href":"JavaScript:x"}"#, "steal()"] {
        assert_eq!(of_mock_body(body), Risk::Script, "{body}");
    }
}

#[test]
fn a_pages_hint_only_raises_the_risk_of_its_tool() {
    for (name, plain, hinted) in [
        ("search_products", Risk::Routine, Risk::Consequential),
        ("send-message", Risk::Send, Risk::Consequential),
        ("deleteAccount", Risk::Delete, Risk::Delete),
        ("pay_now", Risk::Pay, Risk::Pay),
    ] {
        assert_eq!([false, true].map(|hint| of_page_tool(name, hint)), [plain, hinted], "{name}");
    }
}
