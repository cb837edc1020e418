//! The broker, with a pretend browser as its driver.

use std::collections::VecDeque;

use pillion_broker::person::input_marks::AGENT_TWIST;
use pillion_broker::person::questions::{PersonsReply, READING_TIME};
use pillion_broker::person::secrets::{Edit, TypedSecrets};
use pillion_broker::{Broker, Config, Download, Effect, Input, PillPress, Pressed, Scope, Ticket};
use pillion_wire::{
    Answer, Cdp, ClientSettings, ConnId, Control, DownloadState, Lease, Notice, Op, Order, Origin, Question, Request,
    Rules, Subject, TabId, json,
};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

/// Client `n` owns tab `n`. Tab 3 is the person's.
struct Bench {
    broker: Broker,
    now: u64,
    /// Commands of clients that the browser has not answered yet.
    open: VecDeque<Ticket>,
    notices: Vec<(ConnId, Notice)>,
    commands: Vec<(TabId, Cdp)>,
    calls: u64,
}

fn cdp(method: &str, params: &Value) -> Cdp {
    Cdp { session: None, method: method.into(), params: json::raw(params) }
}

fn is_input(method: &str) -> bool {
    method == "Input.insertText" || method.starts_with("Input.dispatch")
}

fn config() -> Config {
    Config { watched: true, personal: true, ..Config::default() }
}

impl Bench {
    fn new() -> Self {
        let broker = Broker::new(config());
        let mut bench = Self { broker, now: 0, open: VecDeque::new(), notices: vec![], commands: vec![], calls: 0 };
        for conn in [1, 2] {
            bench.hello(conn);
            bench.feed(Input::Request { conn, request: Request::Call { id: 0, op: Op::OpenTab } });
        }
        bench.notices.clear();
        bench
    }

    fn hello(&mut self, conn: ConnId) {
        let request =
            Request::Hello { key: format!("key {conn}"), name: "Agent".into(), stopped: false, paused: false };
        self.feed(Input::Request { conn, request });
    }

    fn feed(&mut self, input: Input) {
        for effect in self.broker.handle(self.now, input) {
            match effect {
                Effect::Notify { conn, notice } => self.notices.push((conn, notice)),
                Effect::Create(ticket) => {
                    let tab = if self.broker.lease(1).is_none() { 1 } else { 2 };
                    self.feed(Input::Created { ticket, result: Ok(tab) });
                }
                Effect::Attach { tab, .. } => self.feed(Input::Attached { tab, result: Ok(()) }),
                Effect::Command { message, ticket: Some(ticket), .. } if message.method == "Target.getTargetInfo" => {
                    let info = json::raw(&json!({ "targetInfo": { "targetId": "top", "url": "" } }));
                    self.feed(Input::Result { ticket, result: Ok(info) });
                }
                Effect::Command { tab, message, ticket } if is_input(&message.method) => {
                    self.open.extend(ticket);
                    self.commands.push((tab, message));
                }
                Effect::Command { ticket: Some(ticket), .. } => {
                    self.feed(Input::Result { ticket, result: Ok(json::raw(&json!({}))) });
                }
                _ => {}
            }
        }
    }

    fn call(&mut self, conn: ConnId, tab: TabId, method: &str, params: &Value) {
        self.calls += 1;
        let op = Op::Cdp { tab, message: cdp(method, params) };
        self.feed(Input::Request { conn, request: Request::Call { id: self.calls, op } });
    }

    fn event(&mut self, tab: TabId, method: &str, params: &Value) {
        self.feed(Input::Event { tab, message: cdp(method, params) });
    }

    fn report(&mut self, tab: TabId, report: &Value) {
        self.event(tab, "Runtime.bindingCalled", &json!({ "name": "pillionReport", "payload": report.to_string() }));
    }

    fn pass(&mut self, time: u64) {
        self.now += time;
        self.feed(Input::Wake);
    }

    fn answer(&mut self) {
        if let Some(ticket) = self.open.pop_front() {
            self.feed(Input::Result { ticket, result: Ok(json::raw(&"from the page")) });
        }
    }

    fn start_navigation(&mut self) {
        self.event(1, "Page.frameStartedNavigating", &json!({ "frameId": "top", "url": "https://private.test/" }));
    }
}

#[derive(Debug, Clone)]
enum Step {
    Call(ConnId, TabId),
    Answer,
    Event(TabId),
    Control(Scope, Control),
    PersonClicks(TabId),
    AgentPressesPill(TabId, Control),
    Handoff(ConnId, TabId),
    Navigation,
    Pass(u64),
}

fn steps() -> impl Strategy<Value = Vec<Step>> {
    let tab = || 1..=3u32;
    let control = || prop::sample::select(vec![Control::Pause, Control::HandBack, Control::Stop, Control::Allow]);
    let scope = prop_oneof![tab().prop_map(Scope::Tab), Just(Scope::Agent(1)), Just(Scope::Everyone)];
    let step = prop_oneof![
        3 => (1..=2u32, tab()).prop_map(|(conn, tab)| Step::Call(conn, tab)),
        2 => Just(Step::Answer),
        2 => tab().prop_map(Step::Event),
        3 => (scope, control()).prop_map(|(scope, control)| Step::Control(scope, control)),
        1 => tab().prop_map(Step::PersonClicks),
        1 => (tab(), control()).prop_map(|(tab, control)| Step::AgentPressesPill(tab, control)),
        1 => (1..=2u32, tab()).prop_map(|(conn, tab)| Step::Handoff(conn, tab)),
        1 => Just(Step::Navigation),
        1 => (0..400u64).prop_map(Step::Pass),
    ];
    prop::collection::vec(step, 0..60)
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn only_the_owner_reaches_a_tab_and_only_while_it_holds_the_lease(steps in steps()) {
        let mut bench = Bench::new();
        let mut answered = Vec::new();
        for step in steps.into_iter().chain([Step::Control(Scope::Everyone, Control::Stop)]) {
            let leases = [1, 2].map(|tab| bench.broker.lease(tab));
            match step {
                Step::Call(conn, tab) => bench.call(conn, tab, "Input.insertText", &json!({ "text": conn.to_string() })),
                Step::Answer => bench.answer(),
                Step::Event(tab) => bench.event(tab, "Page.loadEventFired", &json!({})),
                Step::Control(scope, control) => bench.feed(Input::Control { scope, control }),
                Step::PersonClicks(tab) => {
                    bench.report(tab, &json!("takeover"));
                    prop_assert_ne!(bench.broker.lease(tab), Some(Lease::Agent));
                }
                Step::AgentPressesPill(tab, control) => {
                    bench.feed(Input::Press { tab, press: PillPress { button: Pressed::Control(control), twist: Some(AGENT_TWIST) } });
                    prop_assert_eq!(leases, [1, 2].map(|tab| bench.broker.lease(tab)));
                }
                Step::Handoff(conn, tab) => {
                    bench.feed(Input::Request { conn, request: Request::Call { id: 0, op: Op::Handoff { tab, reason: String::new() } } });
                    bench.notices.retain(|(_, notice)| !matches!(notice, Notice::Reply { id: 0, .. }));
                    let given_up = |(own, lease)| if (own, own, lease) == (conn, tab, Some(Lease::Agent)) { Some(Lease::Paused) } else { lease };
                    prop_assert_eq!([1, 2].map(|tab| bench.broker.lease(tab)), [(1, leases[0]), (2, leases[1])].map(given_up));
                }
                Step::Navigation => bench.start_navigation(),
                Step::Pass(time) => bench.pass(time),
            }
            for (tab, command) in std::mem::take(&mut bench.commands) {
                prop_assert_eq!(bench.broker.lease(tab), Some(Lease::Agent));
                prop_assert_eq!(command.params.get(), format!(r#"{{"text":"{tab}"}}"#));
            }
            for (conn, notice) in std::mem::take(&mut bench.notices) {
                let about = match notice {
                    Notice::Cdp { tab, .. } | Notice::Sync { tab, .. } => Some(tab),
                    Notice::Reply { id, result } => {
                        answered.push(id);
                        result.is_ok().then_some(conn)
                    }
                    _ => None,
                };
                if let Some(tab) = about {
                    prop_assert_eq!((tab, bench.broker.lease(tab)), (conn, Some(Lease::Agent)));
                }
            }
        }
        answered.sort_unstable();
        prop_assert_eq!(answered, (1..=bench.calls).collect::<Vec<_>>(), "each call is answered exactly once");
    }
}

#[test]
fn a_navigation_that_no_one_claims_is_the_persons_and_is_never_disclosed() {
    let mut bench = Bench::new();
    bench.start_navigation();
    bench.pass(1_000);
    assert_eq!(bench.broker.lease(1), Some(Lease::Paused));
    bench.feed(Input::Control { scope: Scope::Tab(1), control: Control::HandBack });
    assert!(!format!("{:?}", bench.notices).contains("private.test"));
}

#[test]
fn a_late_claim_by_the_page_lets_its_navigation_through() {
    let mut bench = Bench::new();
    bench.start_navigation();
    bench.event(1, "Page.frameRequestedNavigation", &json!({ "frameId": "top", "disposition": "currentTab" }));
    bench.pass(1_000);
    assert_eq!(bench.broker.lease(1), Some(Lease::Agent));
    assert!(format!("{:?}", bench.notices).contains("private.test"));
}

#[test]
fn a_key_of_the_agents_is_marked_and_cannot_press_the_pill() {
    let mut bench = Bench::new();
    bench.call(1, 1, "Input.dispatchKeyEvent", &json!({ "type": "keyDown", "key": "a", "timestamp": 1 }));
    let sent: Value = json::parse(bench.commands.pop().unwrap().1.params.get()).unwrap();
    assert!(sent["timestamp"].as_f64().unwrap() >= 4e9);
    let stop = || Input::Press { tab: 1, press: PillPress { button: Pressed::Control(Control::Stop), twist: None } };
    bench.feed(stop());
    bench.answer();
    bench.feed(stop());
    assert_eq!(bench.broker.lease(1), Some(Lease::Agent));
    bench.pass(1_000);
    bench.feed(stop());
    assert_eq!(bench.broker.lease(1), Some(Lease::Stopped { paused: false }));
}

#[test]
fn a_pause_outlasts_its_tab_until_it_is_handed_back() {
    let (tab, all) = (Scope::Tab(1), Scope::Everyone);
    for (controls, standing) in [
        (vec![(all, Control::Pause)], Lease::Paused),
        (vec![(tab, Control::Pause)], Lease::Paused),
        (vec![(all, Control::Pause), (tab, Control::HandBack)], Lease::Agent),
        (vec![], Lease::Agent),
    ] {
        let mut bench = Bench::new();
        for (scope, control) in controls {
            bench.feed(Input::Control { scope, control });
        }
        bench.feed(Input::Removed(1));
        assert_eq!(bench.broker.agents()[0].lease, standing);
    }
}

#[test]
fn what_is_typed_after_a_click_on_a_secret_field_is_secret_in_any_other() {
    let mut typed = TypedSecrets::default();
    typed.means_secret = true;
    let mut value = String::from("Casey");
    for key in "hunterX\u{8}2".chars() {
        let erased = key == '\u{8}';
        let inserted = if erased { String::new() } else { key.into() };
        value = if erased { value[..value.len() - 1].into() } else { value + &inserted };
        typed.record(Edit { entry: "a".into(), value: Some(value.clone()), inserted, erased, ..Edit::default() });
    }
    assert_eq!(typed.values(), ["hunter2", "Caseyhunter2"]);
}

#[test]
fn a_client_can_neither_unmark_its_pointer_nor_paste_the_persons_clipboard() {
    let mut bench = Bench::new();
    bench.commands.clear();
    bench.call(
        1,
        1,
        "Input.dispatchKeyEvent",
        &json!({ "type": "rawKeyDown", "windowsVirtualKeyCode": 86, "modifiers": 2 }),
    );
    bench.call(1, 1, "Input.dispatchMouseEvent", &json!({ "type": "mousePressed", "twist": 0 }));
    let sent: Vec<Value> =
        bench.commands.iter().map(|(_, command)| json::parse(command.params.get()).unwrap()).collect();
    assert_eq!(sent, [json!({ "type": "mousePressed", "twist": AGENT_TWIST })]);
}

#[test]
fn leases_and_typed_secrets_outlive_a_restart_and_reach_the_client_only_at_hand_back() {
    let mut bench = Bench::new();
    bench.report(1, &json!("takeover"));
    bench.report(1, &json!({ "edit": { "entry": "a", "value": "hunter2", "sensitive": true, "hints": "" } }));
    bench.broker = Broker::restore(config(), &bench.broker.save()).unwrap();
    bench.feed(Input::Restored);
    bench.hello(1);
    assert_eq!([1, 2].map(|tab| bench.broker.lease(tab)), [Some(Lease::Paused), Some(Lease::Agent)]);
    assert!(!format!("{:?}", bench.notices).contains("hunter2"));
    bench.feed(Input::Control { scope: Scope::Tab(1), control: Control::HandBack });
    assert!(
        bench
            .notices
            .iter()
            .any(|(conn, notice)| *conn == 1 && matches!(notice, Notice::Lease { typed, .. } if *typed == ["hunter2"]))
    );
}

#[test]
fn a_download_is_reported_only_to_the_client_whose_tab_began_it_while_it_held_that_tab() {
    let mut bench = Bench::new();
    bench.report(2, &json!("takeover"));
    for (name, tab, tab_first) in [("early", 1, true), ("late", 1, false), ("driven", 2, true), ("own", 3, true)] {
        let url = format!("https://files.test/{name}");
        for from_tab in [tab_first, !tab_first] {
            if from_tab {
                bench.event(tab, "Page.downloadWillBegin", &json!({ "url": url, "suggestedFilename": name }));
            } else {
                bench.feed(Input::Download(Download {
                    id: name.into(),
                    urls: vec![url.clone()],
                    ..Download::default()
                }));
            }
        }
        bench.feed(Input::DownloadEnded { id: name.into(), end: DownloadState::Saved { path: name.into() } });
    }
    bench.pass(10_000);
    let saved = bench.notices.iter().filter_map(|(conn, notice)| match notice {
        Notice::Download { progress: DownloadState::Saved { path }, .. } => Some((*conn, path.as_str())),
        _ => None,
    });
    assert_eq!(saved.collect::<Vec<_>>(), [(1, "early"), (1, "late")]);
    assert!(!format!("{:?}", bench.notices).contains("driven"));
}

fn question(id: u32) -> Question {
    Question {
        id,
        subject: Subject::Action,
        title: "wants to".into(),
        lines: vec![],
        yes: "Yes".into(),
        no: "No".into(),
        offers: vec![],
        near: None,
    }
}

#[test]
fn a_yes_counts_only_from_the_person_for_the_open_question_once_it_has_been_in_plain_view() {
    let mut bench = Bench::new();
    bench.feed(Input::Request { conn: 1, request: Request::Ask { tab: 1, question: question(7) } });
    bench.feed(Input::Request { conn: 2, request: Request::Ask { tab: 1, question: question(8) } });
    let counts = |bench: &mut Bench, question, twist| {
        bench.feed(Input::Press {
            tab: 1,
            press: PillPress { button: Pressed::Reply(PersonsReply { question, yes: true, offer: None }), twist },
        });
        bench.notices.drain(..).any(|(_, notice)| matches!(notice, Notice::Answer { answer: Answer::Yes, .. }))
    };
    bench.pass(READING_TIME);
    assert!(!counts(&mut bench, 7, Some(0)), "covered");
    bench.report(1, &json!({ "uncovered": true }));
    assert!(!counts(&mut bench, 7, Some(0)), "only just uncovered");
    bench.pass(READING_TIME);
    bench.feed(Input::Front { tab: 1, front: true });
    assert!(!counts(&mut bench, 7, Some(0)), "only just in front");
    bench.pass(READING_TIME);
    assert!(!counts(&mut bench, 7, Some(AGENT_TWIST)), "the agent's pointer");
    assert!(!counts(&mut bench, 8, Some(0)), "another client's question");
    assert!(counts(&mut bench, 7, Some(0)));
    assert!(!counts(&mut bench, 7, Some(0)), "twice");
}

#[test]
fn on_a_page_outside_the_rules_nothing_passes_until_the_tab_is_back() {
    let mut bench = Bench::new();
    let rules = Rules {
        allowed: Some(vec![Origin::of("https://a.test").unwrap().into()]),
        blocked: vec![],
        ..Rules::default()
    };
    bench.feed(Input::Request {
        conn: 1,
        request: Request::Terms(ClientSettings { rules, ..ClientSettings::default() }),
    });
    for (url, passes) in [("https://private.test/", false), ("https://a.test/", true)] {
        bench.commands.clear();
        bench.event(1, "Page.frameNavigated", &json!({ "frame": { "id": "top", "url": url } }));
        bench.call(1, 1, "Input.insertText", &json!({}));
        assert_eq!((format!("{:?}", bench.notices).contains(url), bench.commands.len() == 1), (passes, passes));
    }
}

#[test]
fn a_page_or_a_frame_whose_name_led_to_a_link_local_address_is_outside() {
    for (address, frame, passes) in [
        ("169.254.169.254", "top", false),
        ("[fe80::1]", "top", false),
        ("169.254.169.254", "inner", false),
        ("203.0.113.7", "top", true),
    ] {
        let mut bench = Bench::new();
        let arrive = |bench: &mut Bench, frame, url| {
            bench.event(1, "Page.frameNavigated", &json!({ "frame": { "id": frame, "url": url } }));
            bench.commands.clear();
            bench.call(1, 1, "Input.insertText", &json!({}));
            bench.commands.len() == 1
        };
        assert!(arrive(&mut bench, "top", "http://a.test/"));
        let response = json!({ "url": "http://b.test/", "remoteIPAddress": address, "remotePort": 80 });
        bench.event(1, "Network.responseReceived", &json!({ "type": "Document", "response": response }));
        assert_eq!(arrive(&mut bench, frame, "http://b.test/"), passes, "{address} in {frame}");
        assert!(arrive(&mut bench, "top", "http://a.test/"));
    }
}

#[test]
fn codes_and_card_numbers_are_secret_in_any_field_but_a_postcode_is_not() {
    let kept = |value: &str, hints: &str| {
        let mut typed = TypedSecrets::default();
        typed.record(Edit { entry: "a".into(), value: Some(value.into()), hints: hints.into(), ..Edit::default() });
        !typed.values().is_empty()
    };
    assert!(kept("493817", "") && kept("493 817", "") && kept("4111 1111 1111 1111", "order"));
    assert!(
        !kept("110001", "postal code")
            && !kept("2030-06-21", "")
            && !kept("4111 1111 1111 1112", "")
            && !kept("hello world", "")
    );
}

#[test]
fn the_console_can_pause_the_persons_own_browser_but_neither_drive_it_nor_hand_it_back() {
    let mut bench = Bench::new();
    let mut order = |conn, order| {
        bench.feed(Input::Request { conn, request: Request::Call { id: 9, op: Op::Operate { tab: 1, order } } });
        matches!(bench.notices.pop(), Some((_, Notice::Reply { result: Ok(_), .. })))
    };
    let [look, typing] =
        ["Page.captureScreenshot", "Input.insertText"].map(|method| Order::Cdp(cdp(method, &json!({}))));
    let obeyed =
        [order(2, Order::Pause), order(1, Order::Pause), order(1, Order::HandBack), order(1, look), order(1, typing)];
    assert_eq!(obeyed, [false, true, false, false, false]);
    assert_eq!(
        (bench.broker.lease(1), bench.broker.lease(2), bench.commands.len()),
        (Some(Lease::Paused), Some(Lease::Agent), 0)
    );
}
