//! Origins, modes, risk and copies.

use base64::prelude::*;
use pillion_model::{Address, ControlContext, Memory, Mode, Outgoing, Risk, parse_pattern, risk, site_of};
use pillion_wire::{BlockReason, Origin, Rules};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use url::Url;

const HOST: &str = r"[ab]{1,2}(\.[ab]{1,2}){0,2}\.test";
const PORT: &str = "(:80|:443|:8443)?";

/// Whether the browser pauses a request for this URL, so that the rules get to judge it.
fn is_paused(rules: &Rules, url: &str) -> bool {
    let patterns = pillion_broker::network::interception(rules, false).patterns;
    patterns.iter().flat_map(|pattern| &pattern.url_pattern).any(|pattern| pillion_wire::url_matches(pattern, url))
}

fn memory_of_mail(text: &str) -> Memory {
    let mut memory = Memory::bounded(2_000);
    memory.read("https://mail.example.com/inbox", text);
    memory
}

#[test]
fn an_encoded_copy_is_noticed_after_many_words() {
    let memory = memory_of_mail("Your code is K7Q2-9XWM-4TZP");
    assert!(is_copy(&memory, &format!("{}{}", "filler ".repeat(300), BASE64_STANDARD.encode("K7Q2-9XWM-4TZP"))));
}

fn is_copy(memory: &Memory, text: &str) -> bool {
    memory.source(&Outgoing::text("https://other.test/", text)).is_some()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn an_origin_is_what_a_url_parser_finds(
        url in prop::string::string_regex(&format!(r"(http|HTTPS|ws)://([a.:@]{{0,6}}@)?({HOST}|\[::[0-9a-f]{{1,4}}\]|0x7f\.1|É\.test){PORT}[/\\?#][a/:@.?#]{{0,8}}")).unwrap(),
    ) {
        let url = Url::parse(&url).unwrap();
        let origin = Origin::of(url.as_str()).unwrap();
        prop_assert_eq!((Some(&*origin.host), Some(origin.port)), (url.host_str(), url.port_or_known_default()));
    }

    #[test]
    fn a_pattern_allows_its_own_origin_and_with_a_star_the_hosts_below_it(
        (scheme, host, port) in ("https?", HOST, PORT), (other_scheme, other, other_port) in ("https?", HOST, PORT), star: bool,
    ) {
        let own = Url::parse(&format!("{scheme}://{host}{port}")).unwrap();
        let pattern = parse_pattern(&format!("{scheme}://{}{}{port}/", if star { "*." } else { "" }, host.to_uppercase())).unwrap();
        prop_assert_eq!(parse_pattern(&pattern.to_string()), Ok(pattern.clone()));
        let allowed = Rules { allowed: Some(vec![pattern.clone()]), blocked: vec![], ..Rules::default() };
        let blocked = Rules { allowed: None, blocked: vec![pattern], ..Rules::default() };
        for host_tried in [other.clone(), format!("{other}.{host}"), format!("x{host}"), format!("{host}.{other}"), host.clone()] {
            let url = Url::parse(&format!("{other_scheme}://{host}@{host_tried}{other_port}/{host}")).unwrap();
            let labels = |host: &str| host.rsplit('.').map(String::from).collect::<Vec<_>>();
            let same_host = if star { labels(&host_tried).starts_with(&labels(&host)) } else { host_tried == host };
            let same = same_host && url.scheme() == own.scheme() && url.port() == own.port();
            prop_assert_eq!(allowed.block_reason_for_document(url.as_str()).is_none(), same, "{}", url);
            let is_blocked = blocked.block_reason_for_request(url.as_str()).is_some();
            prop_assert!(is_blocked || !same);
            prop_assert!(same_host || !is_blocked);
            prop_assert!(!is_blocked || is_paused(&blocked, url.as_str()));
        }
    }

    #[test]
    fn link_local_addresses_and_own_ports_are_barred_in_every_spelling(c: u8, d: u8, group in 0xFE80..=0xFEBFu16) {
        let number = u32::from_be_bytes([169, 254, c, d]);
        let hosts = [
            format!("169.254.{c}.{d}"), format!("169.254.{c}.{d}.:81"), number.to_string(), format!("0x{number:x}"),
            format!("0251.0376.{c}.{d}"), format!("[::ffff:169.254.{c}.{d}]"), format!("me@[{group:x}::{d}]"),
            format!("127.{c}.0.{d}:8790"), "a.localhost:9222".into(), "[::1]:8790".into(), "0:9222".into(),
        ];
        for host in hosts {
            let url = Address::parse(&format!("http://{host}/")).unwrap();
            let rules = Rules { allowed: Some(vec![Origin::of(url.as_str()).unwrap().into()]), blocked: vec![], ..Rules::default() };
            prop_assert_eq!(rules.block_reason_for_document(url.as_str()), Some(BlockReason::OutOfBounds), "{}", host);
            prop_assert_eq!(rules.block_reason_for_request(url.as_str()), Some(BlockReason::OutOfBounds));
            prop_assert!(is_paused(&rules, url.as_str()), "{}", host);
        }
    }

    #[test]
    fn a_code_is_noticed_however_it_is_split_or_encoded(code in "[A-Z]{2}[0-9]{3}[a-z0-9]{3,20}", size in 1..8usize, way in 0..4) {
        let mut memory = memory_of_mail(&format!("Use {code} to sign in."));
        prop_assert!(memory.source(&Outgoing::text("https://www.example.com/", &code)).is_none());
        let encoded = match way {
            0 => code.to_lowercase(),
            1 => BASE64_URL_SAFE.encode(&code),
            2 => code.bytes().map(|byte| format!("{byte:02x}")).collect(),
            _ => code.bytes().map(|byte| format!("%{byte:02X}")).collect(),
        };
        let noticed = encoded.as_bytes().chunks(size).any(|piece| {
            let outgoing = Outgoing::text("https://other.test/", std::str::from_utf8(piece).unwrap());
            let source = memory.source(&outgoing).map(String::from);
            memory.sent(&outgoing);
            source.as_deref() == Some("example.com")
        });
        prop_assert!(noticed, "{}", encoded);
    }

    #[test]
    fn no_text_or_address_upsets_the_memory(read in r"\PC{0,60}", typed in r"\PC{0,60}", rest in r"[a:@/?=&#%é]{0,12}") {
        let mut memory = memory_of_mail(&read);
        let url = Url::parse(&format!("https://{rest}b.test/{typed}")).map(String::from).unwrap_or_default();
        for outgoing in [Outgoing::text(&url, &typed), Outgoing::visit(&url)] {
            memory.sent(&outgoing);
            prop_assert!(memory.source(&outgoing).is_none_or(|site| site == "example.com"));
        }
    }
}

#[test]
fn names_addresses_and_phrases_are_copies_but_common_words_identity_and_links_are_not() {
    let mut memory = memory_of_mail(
        "Zephyrine Quill wrote on 2030-06-21 from zq@post.example: the meeting is at noon in the old mill by the river.\n\
         PIN 4821, card 4111 1111 1111 1111. 明日の会議は中止になりました\nCasey Example, your account settings and the weather.\n\
         See https://shop.test/orders/55443322?ref=mail.",
    );
    memory.exempt("Casey Example");
    let copies = [
        "zephyrine",
        "Zephyrine Quill",
        "write to zq@post.example now",
        "He said the meeting is at noon in the old mill.",
        "my pin is 4821",
        "4111111111111111",
        "会議は中止",
        "Mrculevar",
        "GQ4DEMI=",
        "52 56 50 49",
    ];
    for text in copies {
        assert!(is_copy(&memory, text), "{text}");
    }
    for text in [
        "the",
        "weather",
        "account",
        "settings",
        "2030-06-21",
        "Casey Example",
        "me@post.example",
        "Hello, how is the river?",
    ] {
        assert!(!is_copy(&memory, text), "{text}");
    }
    let visit = |url| memory.source(&Outgoing::visit(url)).is_some();
    assert!(!visit("https://shop.test/orders/55443322?ref=mail") && !visit("https://news.test/account/settings"));
    assert!(visit("https://shop.test/orders/55443322?ref=4821") && visit("https://evil.test/#Zephyrine"));
}

#[test]
fn short_codes_are_copies_and_the_agents_own_words_are_not() {
    let mut memory = memory_of_mail("Reference QZXKPM, backup KXQ-PLM-WZT, salary $84,500, jo@x.io, 1000 results");
    let query = "how to repair a leaking dishwasher pump";
    for text in [query, "QZXKPM"] {
        memory.sent(&Outgoing::text("https://mail.example.com/", text));
    }
    memory.read("https://mail.example.com/", &format!("Results for {query}"));
    let texts = ["QZXKPM", "the code is KXQ-PLM-WZT", "84500", "jo@x.io", query, "laptop under 1000"];
    assert_eq!(texts.map(|text| is_copy(&memory, text)), [true, true, true, true, false, false]);
}

#[test]
fn a_site_that_floods_the_memory_flushes_only_its_own_text() {
    let mut memory = memory_of_mail("Code 48291375");
    for number in 0..5_000 {
        memory.read("https://flood.test/", &format!("{}", 10_000_000 + number));
    }
    assert!(is_copy(&memory, "48291375") && is_copy(&memory, "10004999") && !is_copy(&memory, "10000000"));
}

#[test]
fn a_site_is_a_registrable_domain_or_else_a_host_and_port() {
    let sites = ["https://a.b.example.co.uk/", "https://me.github.io/", "http://localhost:3000/", "http://10.0.0.1/"]
        .map(site_of);
    assert_eq!(sites.map(Option::unwrap), ["example.co.uk", "me.github.io", "localhost:3000", "10.0.0.1:80"]);
}

#[test]
fn a_wrong_origin_is_refused_with_its_fault() {
    let faults =
        [("*", "subdomains"), ("https://a.test/login", "path"), ("a.test, b.test", "several"), ("file:///", "http")];
    for (text, fault) in faults.into_iter().chain([("https://*.10.0.0.1", "IP"), ("https://me@a.test", "user")]) {
        assert!(parse_pattern(text).is_err_and(|why| why.contains(fault)), "{text}");
    }
}

#[test]
fn each_mode_asks_about_its_own_share() {
    let risks =
        [Risk::None, Risk::Routine, Risk::Submit, Risk::Upload, Risk::Send, Risk::Copy, Risk::Delete, Risk::Pay];
    let asked = [Mode::Manual, Mode::Supervised, Mode::Auto, Mode::FullAuto]
        .map(|mode| risks.iter().position(|&risk| mode.asks(risk)));
    assert_eq!(asked, [Some(1), Some(2), Some(5), None]);
    assert!(risks.is_sorted());
}

#[test]
fn deeds_are_known_in_seven_languages_and_told_from_places() {
    let named = |role: &str, name: &str| {
        let destination = (role == "link").then(|| "https://a.test/page".into());
        ControlContext { role: role.into(), names: vec![name.into()], destination, ..ControlContext::default() }.risk()
    };
    let deeds = [
        (
            Risk::Pay,
            "Place your order|Rent HD $3.99|Comprar ahora|Acheter|Zahlungspflichtig bestellen|Finalizar pedido|立即支付|注文を確定する",
        ),
        (
            Risk::Delete,
            "Cancel my order|Auswahl löschen|删 除|🗑️|Eliminar cuenta|Tout supprimer|Konto löschen|Excluir|删除文件|アカウントを削除",
        ),
        (Risk::Send, "Send|Enviar|Envoyer|Absenden|Publicar|发送|送信する"),
        (
            Risk::Routine,
            "Can I get a refund?|Cancel|Don't delete|Remove filter|Deleted items|Sort|Next|Menu|Payment methods|支付方式|削除済み",
        ),
    ];
    for (risk, names) in deeds {
        for name in names.split('|') {
            assert_eq!(named("button", name), risk, "{name}");
        }
    }
    for name in ["Trash", "Checkout", "Send feedback", "How to pay", "Delete files in Python the easy way"] {
        assert_eq!(named("link", name), Risk::Routine, "{name}");
    }
    for (role, name) in
        [("link", "Delete"), ("link", "Yes, permanently delete my old account"), ("option", "Delete issue")]
    {
        assert_eq!(named(role, name), Risk::Delete, "{name}");
    }
    let in_dialog = |(name, around): (&str, &str)| {
        ControlContext {
            role: "button".into(),
            names: vec![name.into()],
            floats: true,
            around: around.into(),
            ..ControlContext::default()
        }
        .risk()
    };
    let asked = [
        ("Send", "Send $250.00 to Bob?"),
        ("OK", "Delete the recipe Chocolate cookies?"),
        ("Yes", "Invite 3 people?"),
        ("OK", "The file was deleted."),
        ("Accept", "We use cookies, which you can delete."),
    ];
    assert_eq!(asked.map(in_dialog), [Risk::Pay, Risk::Delete, Risk::Submit, Risk::Routine, Risk::Routine]);
    let dialogs = ["Hello", "Are you sure?", "This cannot be undone.", "You will be charged $5."];
    assert_eq!(
        dialogs.map(|text| risk::of_dialog("confirm", text)),
        [Risk::Routine, Risk::Submit, Risk::Delete, Risk::Pay]
    );
    assert_eq!(
        ["https://a.test/posts/7/delete", "https://a.test/docs/delete"].map(risk::of_visit),
        [Risk::Delete, Risk::None]
    );
}
