//! The declarative rules, with a pretend browser that takes them late, or refuses them.

use std::collections::VecDeque;

use pillion_broker::{Broker, Config, Effect, Input, Scope};
use pillion_protocol::{Command, Event};
use pillion_wire::{Cdp, Control, Lease, Op, Request, json};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

#[derive(Default)]
struct Browser {
    broker: Broker,
    /// The rules that it has been given and has not taken yet, and whether each set is coarse.
    given: VecDeque<(String, bool)>,
    standing: String,
    /// The hosts of the pages that it has paused.
    paused: Vec<String>,
    reloaded: Vec<u32>,
}

impl Browser {
    fn new() -> Self {
        let broker = Broker::new(Config { declarative_rules: true, ..Config::default() });
        let mut browser = Self { broker, ..Self::default() };
        let hello = Request::Hello { key: String::new(), name: String::new(), stopped: false, paused: false };
        for request in [hello, Request::Call { id: 0, op: Op::OpenTab }] {
            browser.feed(Input::Request { conn: 1, request });
        }
        browser
    }

    fn feed(&mut self, input: Input) {
        for effect in self.broker.handle(0, input) {
            match effect {
                Effect::SetRules { rules, coarse } => self.given.push_back((json::text(&rules), coarse)),
                Effect::Reload(tab) => self.reloaded.push(tab),
                Effect::Create(ticket) => self.feed(Input::Created { ticket, result: Ok(1) }),
                Effect::Attach { tab, .. } => self.feed(Input::Attached { tab, result: Ok(()) }),
                Effect::Command { ticket: Some(ticket), .. } => {
                    self.feed(Input::Result { ticket, result: Ok(json::raw(&json!({}))) });
                }
                Effect::Command { message, .. } if message.method == Command::FetchContinueRequest => {
                    let host = json::parse::<Value>(message.params.get()).unwrap()["requestId"].take();
                    let is_persons = self.broker.lease(1) != Some(Lease::Agent);
                    assert!(is_persons || self.standing.contains(&host.to_string()), "{host} came before its rules");
                    self.paused.remove(self.paused.iter().position(|other| host == *other).unwrap());
                }
                Effect::Command { message, .. } if message.method == Command::FetchDisable => {
                    assert_eq!(self.paused, [""; 0], "the interception ended first");
                }
                _ => {}
            }
        }
    }

    fn load(&mut self, host: String) {
        let request = json!({ "url": format!("https://{host}/"), "method": "GET" });
        let params = json!({ "requestId": host, "resourceType": "Document", "request": request });
        self.paused.push(host);
        self.feed(Input::Event { tab: 1, message: Cdp::new(None, Event::FetchRequestPaused, &params) });
    }

    fn answer(&mut self, refuses_exact: bool) {
        let Some((rules, coarse)) = self.given.pop_front() else { return };
        let retry_coarsely = refuses_exact && !coarse;
        if !retry_coarsely {
            self.standing = rules;
        }
        self.feed(Input::RulesAnswered { retry_coarsely });
    }

    fn answer_all(&mut self) {
        while !self.given.is_empty() {
            self.answer(false);
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_page_loads_once_and_only_when_the_rules_for_its_site_stand(steps in prop::collection::vec(0..12u8, 0..40)) {
        let mut browser = Browser::new();
        for step in steps {
            match step {
                0..5 if browser.broker.lease(1) == Some(Lease::Agent) => browser.load(format!("site{step}.test")),
                0..5 => browser.feed(Input::Control { scope: Scope::Tab(1), control: Control::HandBack }),
                5 => browser.feed(Input::Control { scope: Scope::Tab(1), control: Control::Pause }),
                _ => browser.answer(step < 8),
            }
        }
        browser.answer_all();
        prop_assert_eq!(browser.paused, [""; 0]);
    }
}

#[test]
fn a_blocked_new_tab_of_the_persons_is_reloaded_once_the_rules_leave_it_out() {
    let mut browser = Browser::new();
    browser.load("site.test".into());
    for _ in 0..2 {
        browser.feed(Input::Blocked { tab: 9, url: "https://other.test/".into() });
    }
    assert!(browser.reloaded.is_empty());
    browser.answer_all();
    assert!(browser.reloaded == [9] && browser.standing.contains(r#""excludedTabIds":[1,9]"#));
}
