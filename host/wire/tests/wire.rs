use pillion_wire::native::frames;
use pillion_wire::{
    Assembler, Cdp, Control, Lease, MAX_TO_EXTENSION, Notice, Op, Refusal, Request, ToExtension, Version, json,
};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn controls() -> impl Strategy<Value = Vec<Control>> {
    prop::collection::vec(
        prop::sample::select(vec![Control::Pause, Control::HandBack, Control::Stop, Control::Allow]),
        0..30,
    )
}

fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() }
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn the_agent_holds_a_tab_only_when_neither_paused_nor_stopped(controls in controls()) {
        let (mut lease, mut paused, mut stopped) = (Lease::Agent, false, false);
        for control in controls {
            lease = lease.after(control);
            match control {
                Control::Pause => paused = true,
                Control::HandBack => paused &= stopped,
                Control::Stop => stopped = true,
                Control::Allow => stopped = false,
            }
            prop_assert_eq!(lease.is_agent(), !paused && !stopped);
            prop_assert_eq!(lease.is_stopped(), stopped);
        }
    }

    #[test]
    fn any_utf16_parses_as_its_lossy_form(units in prop::collection::vec(prop_oneof![0xD7FEu16..0xE002, 0x5Bu16..0x76], 0..12)) {
        let escaped: String = units.iter().map(|&u| if u == 0x5C { "\\\\".into() } else { format!("\\u{u:04x}") }).collect();
        prop_assert_eq!(json::parse::<String>(&format!("\"{escaped}\"")).unwrap(), String::from_utf16_lossy(&units));
    }
}

proptest! {
    #![proptest_config(seeded(6))]

    #[test]
    fn a_large_message_fits_the_frames_and_comes_back_whole(piece in "[\"\\\\é😀a\n]{1,5}", bytes in 900_000usize..2_200_000) {
        let request = json::raw(&piece.repeat(bytes / piece.len()));
        let message = json::text(&ToExtension::From { conn: 7, request });
        let mut assembler = Assembler::default();
        let mut whole = Vec::new();
        for frame in frames(message.clone()) {
            prop_assert!(frame.len() <= MAX_TO_EXTENSION);
            whole.extend(assembler.push(&frame).unwrap());
        }
        prop_assert!(whole.iter().map(json::text).eq([message]));
    }
}

#[test]
fn the_json_of_protocol_1_is_pinned() {
    let message = Cdp { session: None, method: "Page.reload".into(), params: json::raw(&serde_json::json!({})) };
    assert_eq!(
        json::text(&Request::Call { id: 1, op: Op::Cdp { tab: 2, message } }),
        r#"{"call":{"id":1,"op":{"cdp":{"tab":2,"message":{"method":"Page.reload","params":{}}}}}}"#
    );
    assert_eq!(
        json::text(&Notice::Reply { id: 1, result: Err(Refusal::Paused) }),
        r#"{"reply":{"id":1,"result":{"Err":"paused"}}}"#
    );
    assert_eq!(
        json::text(&ToExtension::Hello(Version { protocol: 1, release: "0.1.0".into() })),
        r#"{"hello":{"protocol":1,"release":"0.1.0"}}"#
    );
}

#[test]
fn only_another_protocol_is_a_mismatch() {
    let ours = Version::current();
    assert_eq!(Version { release: "9.9.9".into(), ..ours.clone() }.mismatch("extension", &ours, "server"), None);
    let why = Version { protocol: 99, release: "9.9.9".into() }.mismatch("extension", &ours, "server").unwrap();
    assert!(why.contains("9.9.9") && why.contains(&ours.release) && why.contains("pillion install"), "{why}");
}
