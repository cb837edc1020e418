use std::collections::HashMap;

use pillion_model::diff::changes;
use pillion_model::{
    Address, Change, Chord, Code, Counter, GRACE, Handle, Key, MAX_REFS, Mask, Modifier, Node, Query, QueryKind, Refs,
    Target, quote,
};
use pillion_wire::url_matches;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn masked(secret: &str, text: &str) -> String {
    let mask = Mask::default();
    mask.add(secret);
    mask.apply(text)
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn quoted_text_is_one_json_string_on_one_line(text in any::<String>(), spice in "[\"\\\\\n\r\u{2028}]{0,4}") {
        let quoted = quote(&format!("{spice}{text}{spice}"));
        let breaks = ['\n', '\r', '\u{2028}'];
        prop_assert!(!quoted.contains(breaks));
        prop_assert!(serde_json::from_str::<String>(&quoted).is_ok());
    }

    #[test]
    fn a_name_copied_from_a_snapshot_finds_itself(name in "[ -~é😀]{0,20}", index in prop::option::of(0..9usize)) {
        let target = Target::Query(Query { kind: QueryKind::Role, value: "button".into(), name: Some(name), loose: false, index });
        prop_assert_eq!(Target::parse(&target.to_string()), Ok(target));
    }

    #[test]
    fn no_text_upsets_a_parser_and_only_the_web_opens(prefix in "(|file:|java\nscript:|DATA:|blob:http://|about:|http://)", text in "\\PC{0,12}") {
        _ = (Target::parse(&text), Chord::parse(&text));
        if let Ok(address) = Address::parse(&format!("{prefix}{text}")) {
            let url = address.as_str();
            prop_assert!(url.starts_with("http://") || url.starts_with("https://") || url == "about:blank");
        }
    }

    #[test]
    fn a_secret_is_masked_plain_quoted_and_in_a_url(secret in "[a-z][ -$&-~é]{4,12}[a-z]") {
        let encoded: String = url::form_urlencoded::byte_serialize(secret.as_bytes()).collect();
        prop_assert_eq!(masked(&secret, &format!("→{secret}←")), "→••••←");
        prop_assert_eq!(masked(&secret, &format!("→{encoded}←")), "→••••←");
        prop_assert_eq!(masked(&secret, &quote(&format!("→{secret}←"))), "\"→••••←\"");
    }

    #[test]
    fn a_diff_tells_of_every_line_that_came_or_went(old in prop::collection::vec(0..6u8, 0..12), new in prop::collection::vec(0..6u8, 0..12)) {
        let nodes = |names: &[u8]| -> Vec<_> { names.iter().map(|name| Node { name: name.to_string(), ..Node::default() }).collect() };
        let (old_nodes, new_nodes) = (nodes(&old), nodes(&new));
        let changes = changes(&old_nodes.iter().collect::<Vec<_>>(), &new_nodes.iter().collect::<Vec<_>>());
        let kept = |names: &[u8], change: fn(usize) -> Change| -> Vec<u8> {
            names.iter().enumerate().filter(|(at, _)| !changes.contains(&change(*at))).map(|(_, &name)| name).collect()
        };
        prop_assert_eq!(kept(&old, Change::Removed), kept(&new, Change::Added));
    }

    #[test]
    fn a_ref_never_names_two_things(handles in prop::collection::vec((0..4u64, 0..4u64, any::<bool>()), 0..40)) {
        let mut refs = Refs::new(Counter::default());
        let (mut meanings, mut document) = (HashMap::new(), 0);
        for (id, print, navigate) in handles {
            if navigate {
                refs.clear();
                document += 1;
            }
            let number = refs.name(Handle { id, print }, || ());
            prop_assert_eq!(*meanings.entry(number).or_insert((document, id, print)), (document, id, print));
        }
    }
}

#[test]
fn a_secret_is_masked_across_lines_and_cells() {
    assert_eq!(masked("4111111111111111", "4111\t1111\t1111\n1111"), "••••");
    assert_eq!(masked("correct horse", "correct\nhorse"), "••••");
}

#[test]
fn refs_level_off_on_a_page_that_keeps_changing() {
    const STEADY: u64 = 3_000;
    let mut refs = Refs::new(Counter::default());
    for id in 1..=50_000 {
        assert_eq!(u64::from(refs.name(Handle { id, print: 0 }, || id)), id);
        let due: Vec<_> = refs.due().into_iter().map(|(number, &id)| (number, id)).collect();
        for (number, other) in due {
            refs.note(number, other <= STEADY || other + 10 > id);
        }
    }
    let kept: Vec<_> = (1..=50_000).filter_map(|number| refs.get(number).copied()).collect();
    assert!((1..=STEADY).chain(50_000 - GRACE..=50_000).all(|id| kept.binary_search(&id).is_ok()));
    assert!(kept.len() as u64 <= STEADY + 3 * GRACE, "{}", kept.len());
}

#[test]
fn a_ref_that_made_room_for_others_is_told_from_one_whose_element_has_gone() {
    let mut refs = Refs::new(Counter::default());
    let earlier_page = refs.name(Handle { id: 0, print: 0 }, || ());
    refs.clear();
    let numbers: Vec<_> = (0..=MAX_REFS as u64).map(|id| refs.name(Handle { id, print: 0 }, || ())).collect();
    assert_eq!([earlier_page, numbers[0], numbers[1]].map(|number| refs.was_crowded_out(number)), [false, true, false]);
}

#[test]
fn a_secret_is_masked_in_groups_and_in_quoted_json() {
    assert_eq!(masked("sk-live-9f8e7d6c", "sk-l ive- 9f8e 7d6c"), "••••");
    assert_eq!(masked(r#"ab\c"d-99"#, &quote(&serde_json::json!([r#"ab\c"d-99"#]).to_string())), r#""[\"••••\"]""#);
}

#[test]
fn a_number_is_masked_however_it_is_spaced_but_not_inside_a_ref() {
    assert_eq!(masked("4111 1111 1111 1111", "4111-1111-1111-1111 or 4111111111111111"), "•••• or ••••");
    assert_eq!(masked("1234", "PIN 1234 [e1234]"), "PIN •••• [e1234]");
}

#[test]
fn addresses_get_the_scheme_that_a_person_would_mean() {
    let parsed = |text| Address::parse(text).map(|address| address.as_str().to_owned()).map_err(|error| error.code);
    assert_eq!(parsed("example.com/a:b"), Ok("https://example.com/a:b".into()));
    assert_eq!(parsed("localhost:3000"), Ok("http://localhost:3000/".into()));
    assert_eq!(parsed("javascript:1"), Err(Code::OriginBlocked));
    assert!(
        url_matches("*/orders/*", "https://a.test/orders/7") && !url_matches("*/orders", "https://a.test/orders/7")
    );
}

#[test]
fn chords_and_every_printable_character_have_keys() {
    let chord = Chord::parse("ctrl++").unwrap();
    assert_eq!((chord.modifiers, chord.key.code), (vec![Modifier::Control], "Equal".into()));
    assert_eq!(Chord::parse("Control+A").unwrap().key.key, "a");
    assert_eq!(Chord::parse("esc").unwrap().key.key, "Escape");
    assert!((' '..='~').all(|c| Key::typing(c).is_some_and(|(key, _)| key.text() == Some(&c.to_string()))));
}
