//! The hold on writes, with a pretend browser that takes its commands late.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use pillion_broker::{Broker, Config, Effect, Input, Scope};
use pillion_wire::{Cdp, ClientSettings, Control, Notice, Op, Request, Verdict, WriteId, json};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

const URL: &str = "https://app.example/items";

/// Where a request is in the browser.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Stage {
    Paused,
    Parked,
    Failed,
    Sent,
}

#[derive(Debug, Clone, Copy)]
enum Step {
    Write,
    /// The browser takes the oldest command that it has not taken yet.
    Take,
    Verdict(usize, Verdict),
    /// From a client that does not own the tab.
    StrangersGo(usize),
    Control(Control),
    Gone,
    LinkDown,
    Cancel,
}

struct Browser {
    broker: Broker,
    commands: VecDeque<Cdp>,
    /// By the number in each request's body.
    requests: BTreeMap<usize, Stage>,
    /// What the client has been told of.
    held: Vec<(WriteId, usize)>,
}

impl Browser {
    fn new() -> Self {
        let broker = Broker::new(Config { watched: true, personal: true, ..Config::default() });
        let mut browser = Self { broker, commands: VecDeque::new(), requests: BTreeMap::new(), held: Vec::new() };
        for conn in [1, 2] {
            browser.say(
                conn,
                Request::Hello { key: conn.to_string(), name: String::new(), stopped: false, paused: false },
            );
        }
        browser.say(1, Request::Terms(ClientSettings { holds_writes: true, ..ClientSettings::default() }));
        browser.say(1, Request::Call { id: 0, op: Op::OpenTab });
        browser
    }

    fn say(&mut self, conn: u32, request: Request) {
        self.feed(Input::Request { conn, request });
    }

    fn feed(&mut self, input: Input) {
        for effect in self.broker.handle(0, input) {
            match effect {
                Effect::Notify { notice: Notice::Held { write, .. }, .. } => {
                    self.held.push((write.id, write.body.unwrap().parse().unwrap()))
                }
                Effect::Create(ticket) => self.feed(Input::Created { ticket, result: Ok(1) }),
                Effect::Attach { tab, .. } => self.feed(Input::Attached { tab, result: Ok(()) }),
                Effect::Command { ticket: Some(ticket), .. } => {
                    let info = json::raw(&json!({ "targetInfo": { "targetId": "top", "url": "" } }));
                    self.feed(Input::Result { ticket, result: Ok(info) });
                }
                Effect::Command { message, .. } if message.method.starts_with("Fetch.") => {
                    self.commands.push_back(message)
                }
                _ => {}
            }
        }
    }

    fn pause(&mut self, number: usize, stage: Stage, mut params: Value) {
        self.requests.insert(number, stage);
        params["resourceType"] = "XHR".into();
        let url = params["url"].as_str().unwrap_or(URL);
        params["request"] =
            json!({ "url": url, "method": "POST", "postData": number.to_string(), "headers": { "Origin": "null" } });
        let message = Cdp { session: None, method: "Fetch.requestPaused".into(), params: json::raw(&params) };
        self.feed(Input::Event { tab: 1, message });
    }

    /// As when interception ends.
    fn let_all_go(&mut self) {
        for stage in self.requests.values_mut() {
            *stage = match *stage {
                Stage::Paused => Stage::Sent,
                Stage::Parked => Stage::Failed,
                ended => ended,
            };
        }
    }

    fn take(&mut self) {
        let Some(Cdp { method, params, .. }) = self.commands.pop_front() else { return };
        let params: Value = json::parse(params.get()).unwrap();
        let id = params["requestId"].as_str().unwrap_or_default();
        let number = id.trim_end_matches('+').parse().unwrap_or(usize::MAX);
        match (method.as_str(), self.requests.get(&number)) {
            ("Fetch.disable", _) => self.let_all_go(),
            ("Fetch.failRequest", Some(Stage::Paused | Stage::Parked)) => {
                _ = self.requests.insert(number, Stage::Failed)
            }
            ("Fetch.continueRequest", Some(Stage::Paused)) if params["url"].as_str().is_some_and(|url| url != URL) => {
                self.pause(
                    number,
                    Stage::Parked,
                    json!({ "requestId": id, "url": params["url"], "responseErrorReason": "Failed" }),
                );
            }
            ("Fetch.continueRequest", Some(Stage::Paused)) => _ = self.requests.insert(number, Stage::Sent),
            ("Fetch.fulfillRequest", Some(Stage::Parked)) => {
                self.pause(number, Stage::Paused, json!({ "requestId": format!("{id}+"), "redirectedRequestId": id }));
            }
            _ => {}
        }
    }

    fn take_all(&mut self) {
        while !self.commands.is_empty() {
            self.take();
        }
    }
}

fn steps() -> impl Strategy<Value = Vec<Step>> {
    let verdict = prop::sample::select(vec![Verdict::Go, Verdict::Wait, Verdict::Wait, Verdict::Drop]);
    let control = prop::sample::select(vec![Control::Pause, Control::HandBack, Control::Stop, Control::Allow]);
    let step = prop_oneof![
        6 => Just(Step::Write),
        6 => Just(Step::Take),
        10 => (0..4usize, verdict).prop_map(|(at, verdict)| Step::Verdict(at, verdict)),
        1 => (0..4usize).prop_map(Step::StrangersGo),
        3 => control.prop_map(Step::Control),
        1 => prop::sample::select(vec![Step::Gone, Step::LinkDown, Step::Cancel]),
    ];
    prop::collection::vec(step, 0..50)
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_held_write_leaves_only_on_a_go_that_came_before_its_hold_ended(steps in steps()) {
        let mut browser = Browser::new();
        let (mut open, mut allowed, mut is_undisturbed) = (BTreeSet::new(), BTreeSet::new(), true);
        for step in steps {
            let nth_last = |at| browser.held.iter().rev().nth(at).copied();
            match step {
                Step::Write if browser.broker.lease(1).is_some_and(|lease| lease.is_agent()) => {
                    // Interception is on again before the agent can act.
                    while browser.commands.iter().any(|command| command.method == "Fetch.disable") {
                        browser.take();
                    }
                    let number = browser.requests.len();
                    open.insert(number);
                    browser.pause(number, Stage::Paused, json!({ "requestId": number.to_string() }));
                }
                Step::Write => {}
                Step::Take => browser.take(),
                Step::Verdict(at, verdict) => {
                    let Some((write, number)) = nth_last(at).filter(|(_, number)| !allowed.contains(number)) else { continue };
                    if verdict != Verdict::Wait && open.remove(&number) && verdict == Verdict::Go {
                        allowed.insert(number);
                    }
                    browser.say(1, Request::Verdict { tab: 1, write, verdict });
                }
                Step::StrangersGo(at) => {
                    let Some((write, _)) = nth_last(at) else { continue };
                    browser.say(2, Request::Verdict { tab: 1, write, verdict: Verdict::Go });
                }
                Step::Control(control) => {
                    browser.feed(Input::Control { scope: Scope::Tab(1), control });
                    if matches!(control, Control::Pause | Control::Stop) {
                        (open, is_undisturbed) = (BTreeSet::new(), false);
                    }
                }
                Step::Gone | Step::LinkDown => {
                    browser.feed(if matches!(step, Step::Gone) { Input::Gone(1) } else { Input::LinkDown });
                    browser.take_all();
                    prop_assert!(open.iter().all(|number| browser.requests[number] == Stage::Failed));
                    is_undisturbed = false;
                    break;
                }
                Step::Cancel => {
                    // A question shows only once its writes have been told to wait.
                    for (write, _) in browser.held.clone().into_iter().filter(|(_, number)| open.contains(number)) {
                        browser.say(1, Request::Verdict { tab: 1, write, verdict: Verdict::Wait });
                    }
                    browser.take_all();
                    browser.let_all_go();
                    browser.feed(Input::Detached { tab: 1, by_person: true });
                    prop_assert!(open.is_empty() || browser.broker.blocked_writes().contains(&(1, URL.into())));
                    is_undisturbed = false;
                    break;
                }
            }
        }
        browser.take_all();
        let sent: BTreeSet<_> = browser.requests.iter().filter(|(_, stage)| **stage == Stage::Sent).map(|(&number, _)| number).collect();
        prop_assert!(sent.is_subset(&allowed) && (sent == allowed || !is_undisturbed), "{sent:?} of {allowed:?}");
    }
}
