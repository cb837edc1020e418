//! Which PDFs are copied or may be read, and when their answers go on, with a pretend extension as the driver.

use pillion_broker::{Broker, Config, Download, Effect, Input, Ticket};
use pillion_protocol::{Command, Event};
use pillion_wire::{Cdp, DownloadState, Notice, Op, Request, json};
use serde_json::{Value, json};

/// Its agent has tab 1.
#[derive(Default)]
struct Browser {
    broker: Broker,
    now: u64,
    /// The reads of a chunk that it has not answered, each with its request.
    reads: Vec<(String, Ticket)>,
    /// The requests whose bodies have been taken, and those whose pauses have ended.
    taken: Vec<String>,
    ended: Vec<String>,
    /// For each download that the agent has been told of, whether its source is in doubt.
    doubts: Vec<bool>,
}

impl Browser {
    fn showing(url: &str) -> Self {
        let broker = Broker::new(Config { declarative_rules: true, ..Config::default() });
        let mut browser = Self { broker, ..Self::default() };
        let hello = Request::Hello { key: String::new(), name: String::new(), stopped: false, paused: false };
        for request in [hello, Request::Call { id: 0, op: Op::OpenTab }] {
            browser.feed(Input::Request { conn: 1, request });
        }
        browser.event(Event::PageFrameNavigated, &json!({ "frame": { "id": "top", "url": url } }));
        browser
    }

    fn feed(&mut self, input: Input) {
        for effect in self.broker.handle(self.now, input) {
            match effect {
                Effect::SetRules { .. } => self.feed(Input::RulesAnswered { retry_coarsely: false }),
                Effect::Create(ticket) => self.feed(Input::Created { ticket, result: Ok(1) }),
                Effect::Attach { tab: 1, .. } => self.feed(Input::Attached { tab: 1, result: Ok(()) }),
                Effect::Command { message, ticket, .. } => self.carry_out(&message, ticket),
                Effect::Notify {
                    notice: Notice::Download { progress: DownloadState::Started { has_doubtful_source, .. }, .. },
                    ..
                } => {
                    self.doubts.push(has_doubtful_source);
                }
                _ => {}
            }
        }
    }

    fn carry_out(&mut self, message: &Cdp, ticket: Option<Ticket>) {
        let params: Value = json::parse(message.params.get()).unwrap();
        let request = params["requestId"].as_str().or(params["handle"].as_str()).unwrap_or_default().to_string();
        match Command::parse(&message.method) {
            Some(Command::IoRead) => return self.reads.push((request, ticket.unwrap())),
            Some(Command::FetchTakeResponseBodyAsStream) => self.taken.push(request.clone()),
            Some(Command::FetchContinueRequest | Command::FetchFulfillRequest) => self.ended.push(request.clone()),
            _ => {}
        }
        if let Some(ticket) = ticket {
            let result = json!({ "stream": request, "targetInfo": { "targetId": "top", "url": "" } });
            self.feed(Input::Result { ticket, result: Ok(json::raw(&result)) });
        }
    }

    fn event(&mut self, event: Event, params: &Value) {
        self.feed(Input::Event { tab: 1, message: Cdp::new(None, event, params) });
    }

    /// A PDF of no declared size comes for a frame, whose name is also that of its request.
    fn answer_with_pdf(&mut self, frame: &str, url: &str) {
        let paused = json!({
            "requestId": frame, "networkId": frame, "frameId": frame, "resourceType": "Document",
            "request": { "url": url, "method": "GET" },
            "responseStatusCode": 200, "responseHeaders": [{ "name": "Content-Type", "value": "application/pdf" }],
        });
        self.event(Event::FetchRequestPaused, &paused);
    }

    fn give_chunk(&mut self, frame: &str, is_last: bool) {
        let (_, ticket) = self.reads.remove(self.reads.iter().position(|(other, _)| other == frame).unwrap());
        self.feed(Input::Result { ticket, result: Ok(json::raw(&json!({ "data": "%PDF", "eof": is_last }))) });
    }

    fn pass(&mut self, time: u64) {
        self.now += time;
        self.feed(Input::Wake);
    }
}

#[test]
fn a_pdf_waits_for_another_only_while_that_makes_progress() {
    let mut browser = Browser::showing("https://a.test/");
    for frame in ["slow", "quick"] {
        browser.answer_with_pdf(frame, "https://a.test/file");
    }
    browser.give_chunk("quick", true);
    for _ in 0..3 {
        browser.pass(4_000);
        browser.give_chunk("slow", false);
    }
    assert_eq!(browser.ended, [""; 0]);
    browser.pass(5_000);
    assert_eq!(browser.ended, ["slow", "quick"]);
    browser.give_chunk("slow", true);
    assert_eq!(browser.ended.len(), 2, "the stalled answer was ended twice");
}

#[test]
fn a_pdf_that_holds_up_no_other_may_take_its_time() {
    let mut browser = Browser::showing("https://a.test/");
    browser.answer_with_pdf("slow", "https://a.test/file");
    browser.pass(60_000);
    assert_eq!(browser.ended, [""; 0]);
}

#[test]
fn a_body_is_not_taken_where_that_could_hide_a_link_local_address() {
    for (url, space, is_taken) in [
        ("https://b.test/", "Public", true),
        ("https://b.test/", "Local", false),
        ("https://b.test/", "Private", false),
        ("https://a.test/file", "Local", true),
        ("https://10.0.0.7/", "Local", true),
        ("http://b.test/", "Public", false),
    ] {
        let mut browser = Browser::showing("https://a.test/");
        let space_told = json!({ "requestId": "top", "resourceIPAddressSpace": space });
        browser.event(Event::NetworkResponseReceivedExtraInfo, &space_told);
        browser.answer_with_pdf("top", url);
        assert_eq!(!browser.taken.is_empty(), is_taken, "{url} in the space {space}");
    }
}

#[test]
fn a_download_is_in_doubt_if_its_name_led_to_a_link_local_address() {
    for (address, is_doubtful) in [("169.254.7.7", true), ("[fe80::1]", true), ("203.0.113.7", false)] {
        // A tab that has a page is out of bounds from then on, and its download is not the agent's.
        let mut browser = Browser::showing("about:blank");
        let response = json!({ "url": "https://b.test/file", "remoteIPAddress": address, "remotePort": 443 });
        browser.event(Event::NetworkResponseReceived, &json!({ "type": "Document", "response": response }));
        browser.event(Event::PageDownloadWillBegin, &json!({ "url": "https://b.test/file" }));
        assert_eq!(browser.doubts, [is_doubtful], "{address}");
    }
}

#[test]
fn a_pop_ups_download_is_in_doubt_if_nothing_vouches_for_its_name() {
    for (urls, is_doubtful) in [
        (&["http://a.test/file"][..], false),
        (&["http://b.test/file"], true),
        (&["http://a.test/file", "http://b.test/file"], true),
        (&["https://b.test/file"], false),
        (&["http://10.0.0.7/file"], false),
    ] {
        let mut browser = Browser::showing("http://a.test/");
        browser.feed(Input::Popup { opener: 1, tab: 2, url: urls[0].into() });
        let urls: Vec<_> = urls.iter().map(|url| url.to_string()).collect();
        browser.feed(Input::Download(Download { urls: urls.clone(), ..Download::default() }));
        assert_eq!(browser.doubts, [is_doubtful], "{urls:?}");
    }
}
