use pillion_model::credentials::{for_the_record, hide_from_pattern};
use pillion_model::{
    Address, Mask, for_a_url, hide_in_address, hide_in_log, hide_in_prose, hide_in_title, is_credential_name,
};
use pillion_wire::url_matches;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const JWT: &str = "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2lnbmF0dXJlLTEyMw";
const NAMES: &str = "token access_token id_token refreshToken api_key apikey API-KEY key sig signature X-Amz-Signature \
    X-Amz-Credential X-Amz-Security-Token AWSAccessKeyId jwt code client_secret sessionid session_id session PHPSESSID \
    sid auth password user[password] pwd csrfmiddlewaretoken token2 subscription-key SAMLResponse";

#[test]
fn credentials_are_hidden_and_the_text_around_them_stays() {
    // Each `§` is a credential.
    let texts = [
        "https://a.test/p?q=tea&access_token=§&sessionId=§#api_key=§",
        "GET /api/me?token=§ failed",
        "cb?code=§&state=1",
        "#access_token=§&token_type=bearer",
        "https://a.test/#/reset?token=§",
        "https://§:§@a.test/x and //§@b.test",
        "https://a.test/cart;jsessionid=§?page=2",
        "Error: no\n    at pay (https://a.test/app.js?sig=§:10:5)\n    at https://a.test/b.js?key=§:1:2",
        "Access to fetch at 'https://b.test/?apikey=§' from origin 'https://a.test' has been blocked",
        "/login?next=https%3A%2F%2Fa.test%2Fcb%3Ftoken%3D§%26page%3D2&lang=en",
        "/a?u=%2Fb%3Fv%3Dhttps%253A%252F%252F§%253A§%2540c.test%252F%253Fsig%253D§%26w%3D1",
        "/a?api%5Fkey=§&user%5Bpassword%5D=§",
        r#"{"url":"https:\/\/a.test\/?a=1\u0026token=§","n":1}"#,
        r#"<a href="/x?a=1&amp;key=§">"#,
        r#"{"access_token":"§","expires_in":60} {\"password\": \"§\"}"#,
        "{user: ada, apiKey: §, token: null}",
        "/q?data=%7B%22token%22%3A%22§%22%7D",
        "Authorization: Bearer § was refused",
        "/ws?h=bearer%20§&v=2",
        "client_secret=§&grant_type=x token=\"§\"",
        "{url: https://a.test/a/long/path…§&page=2}",
    ];
    for text in texts {
        assert_eq!(hide_in_log(&text.replace('§', "S3cr3t-Value")), text.replace('§', "••••"));
    }
    for text in ["got §.", "https://a.test/verify/§/step?t=§", "§.pdf"] {
        assert_eq!(hide_in_log(&text.replace('§', JWT)), text.replace('§', "••••"));
    }
}

#[test]
fn ordinary_text_stays() {
    let texts = [
        "/s?keyword=tea&keywords=a1b2c3d4e5f6g7h8i9j0k1&author=ada&author_id=7&monkey=banana&turkey=1&hotkey=k",
        "/s?sort_key=name&sortKey=price&sortkey=date&orderByKey=name&projectKey=ABC&pageToken=CiAKGjBpNDd2Nmp2Zml2cXRwYjBpOXA",
        "/s?code=DE&country_code=DE&zipcode=123456&token_type=bearer&design=1&passenger=2&side=left&token=",
        "https://a.test/@ada?mail=ada@b.test https://a.test//x@2x.png mailto:ada@b.test",
        "SyntaxError: Unexpected token: } key=Enter code=ECONNRESET {key: Enter, code: 404}",
        "Bearer token is missing. Use Bearer authentication.",
        "Loading… 100% done %zz eyJust é字 \\u00",
    ];
    for text in texts {
        assert_eq!(hide_in_log(text), text);
    }
}

#[test]
fn each_output_has_its_form() {
    let url = "https://me:pw@a.test/p;jsessionid=abc?q=tea&access_token=a%20b#api_key=ghi";
    assert_eq!(for_the_record(url), "https://a.test/p;jsessionid=••••");
    assert_eq!(hide_in_title("a.test/p?token=a b&c", "http://a.test/p?token=a%20b%26c"), "a.test/p?token=••••");
    assert_eq!(hide_in_title("Ring Bearer outfits, token=1", url), "Ring Bearer outfits, token=1");
    assert_eq!(hide_in_prose("\"/a?sig=abc\" is gone, password=x"), "\"/a?sig=••••\" is gone, password=x");
    assert_eq!(hide_in_log("/app.js?key=••••:12"), "/app.js?key=••••:12");
    assert_eq!(hide_in_log("/app.js?key=user:1234"), "/app.js?key=••••");
    assert!(["_csrf", "__VIEWSTATE", "authenticity_token", "_wpnonce"].into_iter().all(is_credential_name));
    assert!(!["token_amount", "session", "code", "recipient"].into_iter().any(is_credential_name));
    assert!(Address::parse(&hide_in_address(url)).unwrap_err().for_agent().contains("hidden"));
}

#[test]
fn a_pattern_matches_a_whole_credential_and_no_part_of_one() {
    let fits = |pattern| url_matches(pattern, &hide_from_pattern("https://a.test/cb?code=abcdef12&n=1", pattern));
    assert!(["/cb", "code=", "*code=*&n=1", "code=abcdef12&n=1", "code=••••"].into_iter().all(fits));
    assert!(!["code=a", "*code=abc*", "f12&n", "code=abcdef13"].into_iter().any(fits));
}

#[test]
fn a_full_mask_still_takes_what_the_person_types() {
    let mask = Mask::default();
    for number in 0..4_100 {
        mask.add(&format!("p{number}x"));
    }
    mask.add("typed last");
    assert!(mask.is_full());
    assert_eq!(mask.apply("p0x, typed last"), "••••, ••••");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 2000, ..Default::default() })]

    #[test]
    fn no_part_of_a_credential_survives(
        name in prop::sample::select(NAMES.split_whitespace().collect::<Vec<_>>()),
        upper in any::<bool>(),
        middle in "[ -~é]{0,12}",
        start in "(https://a\\.test)?/p(\\?|\\?a=1&|#|#/r\\?)",
        nestings in 0..3,
        (before, after) in ("(|at f \\(|'|GET |é\")", "(|:1:2\\)|' failed|&b=2|\")"),
    ) {
        let name = if upper { name.to_uppercase() } else { name.into() };
        let mut url = format!("{start}{name}=QZQ{}QZQ", for_a_url(&middle));
        for _ in 0..nestings {
            url = format!("/go?to={}&x=1", for_a_url(&url));
        }
        for hidden in [hide_in_address(&url), hide_in_log(&format!("{before}{url}{after}")), hide_in_prose(&url)] {
            prop_assert!(!hidden.contains("QZQ"), "{hidden}");
        }
        prop_assert_eq!(hide_in_log(&url), hide_in_address(&url));
    }

    #[test]
    fn any_text_can_be_searched(text in "(token|code|=|:|//|@|%|%25|%E2|3D|\\\\|u00|\"|'|\\{|, |&|\\?|…|é|eyJabcdef|\\.|Bearer |1| ){0,24}") {
        for hidden in [hide_in_address(&text), hide_in_log(&text), hide_in_prose(&text), hide_in_title(&text, &text)] {
            prop_assert!(hidden == text || hidden.contains("••••"), "{hidden}");
        }
    }
}
