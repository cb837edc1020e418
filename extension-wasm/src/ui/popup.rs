//! The toolbar popup: the connection, each agent and its tabs, and the same controls as the pill.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use gloo::events::EventListener;
use gloo::utils::{body, document};
use pillion_broker::Scope;
use pillion_broker::person::questions::READING_TIME;
use pillion_wire::{AgentView, Control, GrantView, Lease, MAX_NOTE_CHARS, PillView, TabId, Tone, WriteView, json};
use serde::Deserialize;
use serde_json::json;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::spawn_local;
use web_sys::{Element, HtmlElement, HtmlInputElement};

use crate::chrome::{ChromeTab, Port, call};
use crate::messages::{Overview, POPUP_PORT, PopupRequest, RecordingView};
use crate::ui::{add, draw_panel, set};

const NOTE_LABEL: &str = "A note for the agent, if you deny";
const FLOW_NAME: &str = "flow-name";

#[derive(Deserialize)]
struct KeyboardCommand {
    name: String,
    shortcut: String,
}

/// What the popup needs of the browser.
struct BrowserState {
    tabs: Vec<ChromeTab>,
    /// The tab under the popup, if it is a web page.
    here: Option<ChromeTab>,
    shortcut: Option<String>,
}

impl BrowserState {
    async fn look() -> Self {
        let tabs = call("tabs.query", [json!({})]).await.unwrap_or_default();
        let here: Vec<ChromeTab> =
            call("tabs.query", [json!({ "active": true, "currentWindow": true })]).await.unwrap_or_default();
        let commands: Vec<KeyboardCommand> = call("commands.getAll", json!([])).await.unwrap_or_default();
        let pause = commands.into_iter().find(|command| command.name == "pause-all" && !command.shortcut.is_empty());
        let here = here.into_iter().find(|tab| tab.url.starts_with("http"));
        Self { tabs, here, shortcut: pause.map(|pause| pause.shortcut) }
    }
}

/// A button carries its request, so that one listener serves them all.
fn button(parent: &Element, class: &str, label: &str, request: &PopupRequest) -> Element {
    let button = add(parent, "button", class, label);
    set(&button, "value", &json::text(request));
    button
}

fn draw_tab(list: &Element, tab: &ChromeTab, pill: &PillView) {
    let row = add(list, "li", "", "");
    set(&row, "data-tone", pill.tone.name());
    let title = if tab.title.is_empty() { &tab.url } else { &tab.title };
    set(&button(&row, "link", title, &PopupRequest::Show { tab: tab.id }), "title", &tab.url);
    if pill.tone != Tone::Stopped
        && let Some(first) = pill.buttons.first()
    {
        let request = PopupRequest::Control { scope: Scope::Tab(tab.id), control: first.control };
        set(&button(&row, "small", &first.label, &request), "aria-label", &format!("{}: {title}", first.label));
    }
    if let Some(panel) = &pill.panel {
        let request = |reply| json::text(&PopupRequest::Reply { tab: tab.id, reply, note: String::new() });
        let root = add(list, "li", "panel", "");
        draw_panel(&root, panel, request);
        if let Some(choice) = &panel.choice {
            let note = add(&root, "input", "", "");
            set(&note, "id", &note_id(tab.id, choice.question));
            set(&note, "maxlength", &MAX_NOTE_CHARS.to_string());
            set(&note, "placeholder", NOTE_LABEL);
            set(&note, "aria-label", NOTE_LABEL);
        }
    }
}

fn note_id(tab: TabId, question: u32) -> String {
    format!("note-{tab}-{question}")
}

fn note_field(id: &str) -> Option<HtmlInputElement> {
    document().get_element_by_id(id)?.dyn_into().ok()
}

fn draw_writes(section: &Element, writes: &[WriteView]) {
    add(section, "h3", "", "Recent writes");
    let list = add(section, "ul", "facts writes", "");
    for WriteView { action, request, outcome } in writes {
        let row = add(&add(&list, "li", "", ""), "div", "", "");
        set(&add(&row, "div", "", action), "title", action);
        set(&add(&row, "p", "", request), "title", request);
        add(&row, "p", "", outcome);
    }
}

fn draw_grants(main: &Element, grants: &[GrantView]) {
    let section = add(main, "section", "", "");
    add(&section, "h3", "", "Allowed without asking");
    let list = add(&section, "ul", "facts grants", "");
    for GrantView { id, origin, terms } in grants {
        let row = add(&list, "li", "", "");
        let text = add(&row, "div", "", "");
        add(&text, "div", "", origin);
        add(&text, "p", "", terms);
        let revoke = button(&row, "small", "Revoke", &PopupRequest::Revoke { grant: id.clone() });
        set(&revoke, "aria-label", &format!("Revoke: {origin}"));
    }
}

fn draw_recording(main: &Element, recording: Option<&RecordingView>, free_tab: Option<&ChromeTab>) {
    if recording.is_none() && free_tab.is_none() {
        return;
    }
    let section = add(main, "section", "", "");
    if let Some(RecordingView::Running(_)) = recording {
        set(&section, "data-tone", Tone::Stopped.name());
        let head = add(&section, "div", "agent", "");
        add(&add(&head, "div", "name", ""), "h2", "", "Recording a flow");
        button(&head, "primary", "Save", &PopupRequest::SaveRecording);
        button(&head, "", "Discard", &PopupRequest::DiscardRecording);
        return;
    }
    if let Some(RecordingView::Ended(lines)) = recording {
        for (at, line) in lines.iter().enumerate() {
            add(&section, if at == 0 { "h3" } else { "p" }, "words", line);
        }
    }
    let Some(tab) = free_tab else { return };
    add(&section, "h3", "", "Teach a batch");
    add(&section, "p", "", "Do one row in this tab. A password that you type is kept as a secret for its site.");
    let row = add(&section, "div", "record", "");
    let name = add(&row, "input", "", "");
    for (attribute, value) in [
        ("id", FLOW_NAME),
        ("placeholder", "Name of the flow"),
        ("aria-label", "Name of the flow"),
        ("maxlength", "60"),
    ] {
        set(&name, attribute, value);
    }
    button(&row, "", "Record", &PopupRequest::Record { tab: tab.id, url: tab.url.clone(), name: String::new() });
}

fn draw_agent(main: &Element, agent: &AgentView, browser: &BrowserState, free_tab: Option<&ChromeTab>) {
    let section = add(main, "section", "", "");
    let (tone, state) = match agent.lease {
        Lease::Agent if agent.tabs.is_empty() => (Tone::Working, "connected"),
        Lease::Agent => (Tone::Working, "working"),
        Lease::Paused => (Tone::Paused, "paused"),
        Lease::Stopped { .. } => (Tone::Stopped, "stopped"),
    };
    set(&section, "data-tone", tone.name());
    let head = add(&section, "div", "agent", "");
    let name = add(&head, "div", "name", "");
    add(&name, "h2", "", &agent.name);
    add(&name, "span", "state", state);
    for &control in agent.lease.controls() {
        let class = if control == Control::Stop { "" } else { "primary" };
        button(&head, class, control.label(), &PopupRequest::Control { scope: Scope::Agent(agent.handle), control });
    }
    let list = add(&section, "ul", "", "");
    for (id, pill) in &agent.tabs {
        if let Some(tab) = browser.tabs.iter().find(|tab| tab.id == *id) {
            draw_tab(&list, tab, pill);
        }
    }
    if let (Some(tab), Lease::Agent) = (free_tab, agent.lease) {
        let request = PopupRequest::Give { tab: tab.id, agent: agent.handle };
        button(&section, "give", "Give this tab to the agent", &request);
    }
    if !agent.writes.is_empty() {
        draw_writes(&section, &agent.writes);
    }
}

fn draw(main: &Element, overview: &Overview, browser: &BrowserState) {
    let active = document().active_element();
    let focused = active.as_ref().and_then(subject_of);
    let notes = main.get_elements_by_tag_name("input");
    let notes: Vec<_> = (0..notes.length()).filter_map(|at| notes.item(at)).collect();
    main.set_text_content(None);
    let header = add(main, "header", "", "");
    add(&header, "h1", "", "pillion");
    let (class, status) =
        if overview.trouble.is_some() { ("status down", "Not connected") } else { ("status", "Connected") };
    set(&add(&header, "span", class, status), "role", "status");
    if let Some(trouble) = &overview.trouble {
        add(main, "p", "", trouble);
    } else if overview.agents.is_empty() {
        let advice = "No agent is here yet. Ask yours to open a page, or to connect so that you can give it this tab.";
        add(main, "p", "", advice);
    }
    let taken = |tab: &&ChromeTab| overview.agents.iter().flat_map(|agent| &agent.tabs).any(|(id, _)| *id == tab.id);
    let is_recorded = |tab: &&ChromeTab| matches!(overview.recording, Some(RecordingView::Running(id)) if id == tab.id);
    let free_tab = browser.here.as_ref().filter(|tab| !taken(tab) && !is_recorded(tab));
    for agent in &overview.agents {
        draw_agent(main, agent, browser, free_tab);
    }
    match &overview.grants {
        Ok(grants) if grants.is_empty() => {}
        Ok(grants) => draw_grants(main, grants),
        Err(why) => _ = add(main, "p", "", why),
    }
    draw_recording(main, overview.recording.as_ref(), free_tab.filter(|_| overview.trouble.is_none()));
    // A note that is being written stays.
    for old in notes {
        note_field(&old.id()).map(|new| new.replace_with_with_node_1(&old));
        if active.as_ref() == Some(&old) {
            _ = old.unchecked_ref::<HtmlElement>().focus();
        }
    }
    if let Some(shortcut) = &browser.shortcut {
        add(main, "footer", "", &format!("{shortcut} pauses all agents."));
    }
    // The keyboard's focus stays with its control when the popup is drawn anew, and never slips to an answer.
    let buttons = main.get_elements_by_tag_name("button");
    let mut buttons = (0..buttons.length()).filter_map(|at| buttons.item(at));
    if let Some(button) = buttons.find(|button| focused.is_some() && subject_of(button) == focused) {
        _ = button.unchecked_ref::<HtmlElement>().focus();
    }
}

/// What a button is for. Pause and Hand back take each other's place, so they count as one.
fn subject_of(button: &Element) -> Option<String> {
    let value = button.get_attribute("value")?;
    Some(match json::parse(&value).ok()? {
        PopupRequest::Control { scope, control } if control != Control::Stop => json::text(&scope),
        _ => value,
    })
}

/// What each button that says yes would answer, and how far down it stands.
fn answer_places(main: &Element) -> Vec<(Option<String>, i32)> {
    let buttons = main.get_elements_by_class_name("yes");
    let buttons = (0..buttons.length()).filter_map(|at| buttons.item(at));
    buttons.map(|button| (button.get_attribute("value"), button.unchecked_ref::<HtmlElement>().offset_top())).collect()
}

#[wasm_bindgen]
pub fn start_popup() {
    let main = add(&body(), "main", "", "");
    let port = Port::connect(POPUP_PORT);
    let latest = Rc::new(RefCell::new(None::<Overview>));
    // A button that has just moved under the pointer must not take a yes that was meant for another.
    let drawn = Rc::new(Cell::new(0.0));
    let last_drawn = drawn.clone();
    let on_overview = move |text: String| {
        latest.replace(json::parse(&text).ok());
        let (main, latest, drawn) = (main.clone(), latest.clone(), drawn.clone());
        spawn_local(async move {
            let browser = BrowserState::look().await;
            if let Some(overview) = latest.take() {
                let before = answer_places(&main);
                draw(&main, &overview, &browser);
                if answer_places(&main) != before {
                    drawn.set(js_sys::Date::now());
                }
            }
        });
    };
    port.listen(on_overview, |_| _ = gloo::utils::window().location().reload());
    EventListener::new(&body(), "click", move |event| {
        let value = event.target().and_then(|target| target.dyn_into::<Element>().ok()?.get_attribute("value"));
        let too_soon = js_sys::Date::now() < last_drawn.get() + READING_TIME as f64;
        match value.and_then(|value| json::parse::<PopupRequest>(&value).ok()) {
            Some(PopupRequest::Reply { reply, .. }) if reply.yes && too_soon => {}
            Some(PopupRequest::Reply { tab, reply, .. }) => {
                let note = note_field(&note_id(tab, reply.question)).map(|field| field.value()).unwrap_or_default();
                port.post(&PopupRequest::Reply { tab, reply, note });
            }
            Some(PopupRequest::Record { tab, url, .. }) => {
                let name = note_field(FLOW_NAME).map(|field| field.value()).unwrap_or_default();
                port.post(&PopupRequest::Record { tab, url, name });
            }
            Some(request) => _ = port.post(&request),
            None => {}
        }
    })
    .forget();
}
