//! The kinds of write, grants, and the gate that goes by both.

use pillion_model::grants::spend;
use pillion_model::{
    Attempt, By, Claim, Decider, Grant, Grantee, Mode, Precedent, Refusals, Risk, Ruling, Sender, SiteRequest, Timing,
    WriteGate, WriteKind, entries_of, kind_of,
};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const ORIGIN: &str = "https://app.example";

/// From `METHOD /path body`. The method `WS` is a socket's message.
fn request(line: &str) -> SiteRequest {
    let mut parts = line.splitn(3, ' ');
    let (method, path, body) = (parts.next().unwrap(), parts.next().unwrap(), parts.next().unwrap_or_default());
    let (sender, method) = if method == "WS" { (Sender::Socket, "") } else { (Sender::Script, method) };
    SiteRequest {
        sender,
        method: method.into(),
        url: format!("{ORIGIN}{path}"),
        body: Some(body.into()),
        ..SiteRequest::default()
    }
}

fn attempt(line: &str) -> Attempt {
    Attempt { request: request(line), ..Attempt::default() }
}

#[test]
fn a_write_has_the_kind_that_its_method_its_path_or_its_operation_says() {
    use WriteKind::*;
    for (line, kind) in [
        ("POST /issues/status action=close&ids=1,2", Change),
        (r#"PATCH /orders/77 {"note":"x"}"#, Change),
        ("POST /messages/41/star", Change),
        ("PUT /trash/7", Change),
        (r#"PUT /api/items/3 {"deleted":false}"#, Change),
        ("POST /?_task=mail&_action=send _draft=1&_to=a", Change),
        (r#"POST /messages/drafts {"to":"a"}"#, Change),
        ("POST /?_task=mail&_action=send _draft=&_to=a", Send),
        ("POST /drafts/12/send", Send),
        (r#"POST /api/v1/channels/123/messages {"text":"x"}"#, Send),
        ("POST /admin-ajax.php action=replyto-comment", Send),
        (r#"WS /live {"type":"sendMessage"}"#, Send),
        ("DELETE /payments/9", Delete),
        ("POST /items/9 _method=delete", Delete),
        ("POST /repo/issues/4/delete", Delete),
        ("POST /?_task=mail&_action=move _uid=4&_target_mbox=Trash", Delete),
        (r#"PATCH /files/8812 {"trashed":true}"#, Delete),
        (r#"POST /posts/1 {"status":"trash"}"#, Delete),
        (r#"POST /graphql {"query":"mutation M { deleteIssue(id: 1) { id } }","operationName":"M"}"#, Delete),
        (
            r#"POST /graphql {"query":"fragment F on A { id } mutation { star(a: {b: 1}) { ...F } x: deleteAll }"}"#,
            Delete,
        ),
        ("POST /users/delete/7", Delete),
        ("POST /invoices/pay/7", Pay),
        ("POST /messages/7", Change),
        ("POST /v1/payment_intents amount=5", Pay),
        (r#"POST /api/orders {"sku":1}"#, Pay),
        ("POST /cart action=placeOrder", Pay),
        ("POST /files/upload", Upload),
        ("POST /notes --b\r\nContent-Disposition: form-data; name=\"f\"; filename=\"a.txt\"\r\n\r\nx\r\n--b--", Upload),
        ("POST /notes --b\r\nContent-Disposition: form-data; name=\"f\"; filename=\"\"\r\n\r\n\r\n--b--", Change),
    ] {
        assert_eq!(kind_of(&request(line)), kind, "{line}");
    }
}

fn gate_after(risk: Risk, by: By) -> WriteGate {
    let mut gate = WriteGate::default();
    gate.note_input(ORIGIN.into(), false);
    gate.allow_planned(risk, by);
    gate
}

#[test]
fn a_yes_to_a_deed_covers_no_deletion_or_payment_that_it_did_not_name() {
    let lines = ["PUT /a/1", "POST /send", "DELETE /a/1", "POST /pay"];
    for (risk, by, wanted) in [
        (Risk::Routine, By::Person(Decider::User), [false, false, false, false]),
        (Risk::Submit, By::Person(Decider::User), [true, true, false, false]),
        (Risk::Delete, By::Person(Decider::User), [true, true, true, false]),
        (Risk::Pay, By::Person(Decider::User), [true, true, false, true]),
        (Risk::Submit, By::Grant("g".into()), [true, false, false, false]),
        (Risk::Delete, By::Grant("g".into()), [true, false, true, false]),
    ] {
        let goes =
            |line| gate_after(risk, by.clone()).rule(Mode::Manual, &attempt(line), &mut Refusals::default(), |_| None);
        assert_eq!(lines.map(|line| matches!(goes(line), Ruling::Allow(_))), wanted, "{risk:?} by {by:?}");
    }
}

#[test]
fn a_grant_stretches_to_no_other_kind_of_write() {
    use WriteKind::*;
    let goes = |line, kinds: &[WriteKind], mode| {
        let mut grants = [Grant { origin: ORIGIN.into(), kinds: kinds.into(), ..Grant::default() }];
        let mut gate = WriteGate::default();
        gate.note_input(ORIGIN.into(), false);
        let ruling =
            gate.rule(mode, &attempt(line), &mut Refusals::default(), |claim| spend(&mut grants, claim, "", 0));
        matches!(ruling, Ruling::Allow(_) | Ruling::Pass)
    };
    for (line, kind) in [("POST /api?action=sendMail", Send), (r#"PATCH /api {"trashed":true}"#, Delete)] {
        assert!(!goes(line, &[Change, Submit], Mode::Supervised), "{line}");
        assert!(goes(line, &[kind], Mode::Supervised), "{line}");
    }
    let payment = "POST /api?action=pay";
    assert!(!goes(payment, &[Change, Submit, Send, Upload, Delete], Mode::Supervised));
    assert!(goes(payment, &[], Mode::FullAuto));
}

#[test]
fn a_refused_write_rides_on_no_later_yes_and_passes_for_no_habit() {
    let (mut gate, mut refusals, mut refused) = (WriteGate::default(), Refusals::default(), attempt("POST /sync a=1"));
    refused.request.precedent = Precedent::Shape;
    gate.note_refused(&attempt("POST /notes a=1&t=1"), true, &mut refusals);
    gate.note_refused(&refused, true, &mut refusals);
    gate.begin_action(1);
    gate.allow_planned(Risk::Submit, By::Person(Decider::User));
    let mut rule = |attempt: &Attempt| gate.rule(Mode::Supervised, attempt, &mut refusals, |_| Some("g".into()));
    assert_eq!(rule(&attempt("POST /sync a=1&b=2")), Ruling::Ask { kind: WriteKind::Change, follows_refusal: true });
    let at_load = |line, may_be_queued| Attempt {
        request: SiteRequest { timing: Timing::BeforeInput, ..request(line) },
        may_be_queued,
        ..Attempt::default()
    };
    assert_eq!(rule(&at_load("POST /sync a=1", false)), Ruling::Repeat);
    assert_eq!(rule(&at_load("POST /sync a=1&b=2", true)), Ruling::Repeat);
    assert_eq!(rule(&at_load("POST /sync since=4", false)), Ruling::Pass);
    assert_eq!(rule(&at_load("POST /notes a=1&t=2", false)), Ruling::Repeat);
    assert_eq!(rule(&refused), Ruling::Repeat);
    let beacon = Attempt { request: SiteRequest { sender: Sender::Beacon, ..request("POST /notes a=2") }, ..refused };
    assert_eq!(rule(&beacon), Ruling::Ask { kind: WriteKind::Change, follows_refusal: true });
}

#[test]
fn a_yes_to_a_payment_covers_its_next_step_and_no_second_payment() {
    let mut gate = gate_after(Risk::Pay, By::Person(Decider::User));
    let goes = |line| gate.rule(Mode::Supervised, &attempt(line), &mut Refusals::default(), |_| None);
    let rulings = ["POST /orders n=1", "POST /orders/7/pay", "POST /orders/8/pay"].map(goes);
    assert_eq!(rulings.map(|ruling| matches!(ruling, Ruling::Allow(_))), [true, true, false]);
}

#[test]
fn a_question_shows_no_secret_in_any_format() {
    for (line, wanted) in [
        (r#"POST /a {"card":"4242 4242 4242 4242","cvc":"123"}"#, "Card: •••• 4242; Cvc: ••••"),
        (r#"POST /a {"action":"run","command":"rm -r logs"}"#, "Command: rm -r logs"),
        ("POST /a method=GET", "Method: GET"),
        ("POST /a data=%7B%22password%22%3A%22hunter22%22%7D", r#"Data: {"password":"••••"}"#),
        ("POST /a <a><Password t='1'>hunter22</Password></a>", "Text: <a><Password t='1'>••••</Password></a>"),
        (r#"POST /a {"query":"mutation { setUser(token: \"abc\", id: 4) }"}"#, r#"Set user: {token: "••••", id: 4}"#),
        (
            "POST /a --b\r\nContent-Disposition: form-data; name=\"f\"; filename=\"a.png\"\r\n\r\n\0\r\n--b--",
            "F: a.png",
        ),
    ] {
        let entries = entries_of(&request(line), &[]);
        let lines: Vec<_> = entries.iter().map(|entry| format!("{}: {}", entry.label, entry.text)).collect();
        assert_eq!(lines.join("; "), wanted);
    }
}

fn grants() -> impl Strategy<Value = Vec<Grant>> {
    let kinds = prop::sample::subsequence(WriteKind::ALL.to_vec(), 1..=6);
    let parts = (any::<bool>(), kinds, prop::option::of(1..4u32), prop::option::of(0..20u64), prop::option::of(0..2u8));
    let grant = parts.prop_map(|(is_here, kinds, max, expires, agent)| Grant {
        origin: if is_here { ORIGIN } else { "https://app.example:8443" }.into(),
        kinds,
        max,
        expires,
        agent: agent.map(|id| Grantee { id: id.to_string(), name: String::new() }),
        ..Grant::default()
    });
    prop::collection::vec(grant, 0..5).prop_map(|mut grants| {
        for (at, grant) in grants.iter_mut().enumerate() {
            grant.id = at.to_string();
        }
        grants
    })
}

const WRITES: [&str; 6] = ["PUT /a/1", "POST /tags n=1", "POST /send", "DELETE /a/1", "DELETE /a/2", "POST /pay"];

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_grant_stays_within_its_origin_kinds_count_time_and_agent(
        mut grants in grants(),
        claims in prop::collection::vec((prop::sample::select(WriteKind::ALL.to_vec()), any::<bool>(), 0..2u8), 0..20),
    ) {
        let mut uses = vec![0; grants.len()];
        for (now, (kind, is_at_home, agent)) in (0..).zip(claims) {
            let destination = Some(if is_at_home { "https://api.app.example/x" } else { "https://other.example/x" }.into());
            let claim = Claim { origin: ORIGIN.into(), kind, subject: String::new(), destination };
            let Some(id) = spend(&mut grants, &claim, &agent.to_string(), now) else { continue };
            let at: usize = id.parse().unwrap();
            let grant = &grants[at];
            uses[at] += 1;
            prop_assert!(is_at_home && kind != WriteKind::Pay && grant.origin == ORIGIN && grant.kinds.contains(&kind));
            prop_assert!(grant.max.is_none_or(|max| uses[at] <= max) && grant.expires.is_none_or(|end| now < end));
            prop_assert!(grant.agent.as_ref().is_none_or(|grantee| grantee.id == agent.to_string()));
        }
    }

    /// Each step is a write, or else a new action that a grant may cover.
    #[test]
    fn with_no_yes_no_more_is_deleted_than_was_granted_and_nothing_is_sent_or_paid(
        max in 1..4u32,
        steps in prop::collection::vec(prop::option::of(prop::sample::select(WRITES.to_vec())), 0..30),
        is_read_only in any::<bool>(),
    ) {
        let mut grants = [Grant { origin: ORIGIN.into(), kinds: vec![WriteKind::Delete], max: Some(max), ..Grant::default() }];
        let (mut gate, mut refusals, mut deleted) = (WriteGate::default(), Refusals::default(), 0);
        let mode = if is_read_only { Mode::ReadOnly } else { Mode::Supervised };
        gate.note_input(ORIGIN.into(), false);
        for (action, step) in (1..).zip(steps) {
            let Some(write) = step.map(attempt) else {
                gate.begin_action(action);
                let claim = Claim { origin: ORIGIN.into(), kind: WriteKind::Delete, subject: String::new(), destination: None };
                if let Some(id) = spend(&mut grants, &claim, "", 0) { gate.allow_planned(Risk::Delete, By::Grant(id)); }
                continue;
            };
            match gate.rule(mode, &write, &mut refusals, |claim| spend(&mut grants, claim, "", 0)) {
                Ruling::Pass | Ruling::Allow(_) => {
                    let kind = kind_of(&write.request);
                    deleted += u32::from(kind == WriteKind::Delete);
                    prop_assert!(!is_read_only && deleted <= max && !matches!(kind, WriteKind::Send | WriteKind::Pay));
                }
                Ruling::Ask { .. } => {
                    prop_assert!(!is_read_only);
                    gate.note_refused(&write, false, &mut refusals);
                }
                Ruling::Refuse | Ruling::Repeat => {}
            }
        }
    }
}

#[test]
fn the_list_of_kinds_is_whole_and_in_order() {
    let numbers = WriteKind::ALL.map(|kind| kind as usize);
    assert!(numbers.into_iter().eq(0..=WriteKind::Pay as usize));
}
