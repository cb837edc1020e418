//! The toolbar popup: the connection, each agent and its tabs, and the same controls as the pill.

use std::cell::RefCell;
use std::rc::Rc;

use gloo::events::EventListener;
use gloo::utils::{body, document};
use pillion_keeper::Scope;
use pillion_wire::json;
use pillion_wire::lease::{Control, Lease};
use pillion_wire::view::{AgentView, PillView, Tone};
use serde::Deserialize;
use serde_json::json;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::spawn_local;
use web_sys::{Element, HtmlElement};

use crate::chrome::{Port, Tab, call};
use crate::dom::{add, set};
use crate::messages::{Overview, POPUP_PORT, Wish};

#[derive(Deserialize)]
struct Command {
    name: String,
    shortcut: String,
}

/// What the popup needs of the browser.
struct Surroundings {
    tabs: Vec<Tab>,
    /// The tab under the popup, if it is a web page.
    here: Option<Tab>,
    shortcut: Option<String>,
}

impl Surroundings {
    async fn look() -> Self {
        let tabs = call("tabs.query", [json!({})]).await.unwrap_or_default();
        let here: Vec<Tab> =
            call("tabs.query", [json!({ "active": true, "currentWindow": true })]).await.unwrap_or_default();
        let commands: Vec<Command> = call("commands.getAll", json!([])).await.unwrap_or_default();
        let pause = commands.into_iter().find(|command| command.name == "pause-all" && !command.shortcut.is_empty());
        Self {
            tabs,
            here: here.into_iter().find(|tab| tab.url.starts_with("http")),
            shortcut: pause.map(|pause| pause.shortcut),
        }
    }
}

/// A button carries its wish, so that one listener serves them all.
fn button(parent: &Element, class: &str, label: &str, wish: &Wish) -> Element {
    let button = add(parent, "button", class, label);
    set(&button, "value", &json::text(wish));
    button
}

fn draw_tab(list: &Element, tab: &Tab, pill: &PillView) {
    let row = add(list, "li", "", "");
    set(&row, "data-tone", pill.tone.name());
    let title = if tab.title.is_empty() { &tab.url } else { &tab.title };
    set(&button(&row, "link", title, &Wish::Show { tab: tab.id }), "title", &tab.url);
    if let Some(first) = pill.buttons.first().filter(|_| pill.tone != Tone::Stopped) {
        button(&row, "small", &first.label, &Wish::Control { scope: Scope::Tab(tab.id), control: first.control });
    }
}

fn draw_agent(main: &Element, agent: &AgentView, around: &Surroundings, free_tab: Option<&Tab>) {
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
        button(&head, class, control.label(), &Wish::Control { scope: Scope::Agent(agent.handle), control });
    }
    let list = add(&section, "ul", "", "");
    for (id, pill) in &agent.tabs {
        if let Some(tab) = around.tabs.iter().find(|tab| tab.id == *id) {
            draw_tab(&list, tab, pill);
        }
    }
    if let Some(tab) = free_tab.filter(|_| agent.lease.is_agent()) {
        button(&section, "give", "Give this tab to the agent", &Wish::Give { tab: tab.id, agent: agent.handle });
    }
}

fn draw(main: &Element, overview: &Overview, around: &Surroundings) {
    let focused = document().active_element().and_then(|element| element.get_attribute("data-place"));
    main.set_text_content(None);
    let header = add(main, "header", "", "");
    add(&header, "h1", "", "pillion");
    let (class, status) =
        if overview.trouble.is_some() { ("status down", "Not connected") } else { ("status", "Connected") };
    set(&add(&header, "span", class, status), "role", "status");
    if let Some(trouble) = &overview.trouble {
        add(main, "p", "", trouble);
    } else if overview.agents.is_empty() {
        add(
            main,
            "p",
            "",
            "No agent is here yet. Ask yours to open a page, or to connect so that you can give it this tab.",
        );
    }
    let taken = |tab: &&Tab| overview.agents.iter().flat_map(|agent| &agent.tabs).any(|(id, _)| *id == tab.id);
    let free_tab = around.here.as_ref().filter(|tab| !taken(tab));
    for agent in &overview.agents {
        draw_agent(main, agent, around, free_tab);
    }
    if let Some(shortcut) = &around.shortcut {
        add(main, "footer", "", &format!("{shortcut} pauses all agents."));
    }
    // The keyboard's focus stays in its place when the popup is drawn anew.
    let buttons = main.get_elements_by_tag_name("button");
    for (place, button) in (0..buttons.length()).filter_map(|at| Some((at.to_string(), buttons.item(at)?))) {
        set(&button, "data-place", &place);
        if focused == Some(place) {
            _ = button.unchecked_ref::<HtmlElement>().focus();
        }
    }
}

#[wasm_bindgen]
pub fn start_popup() {
    let main = add(&body(), "main", "", "");
    let port = Port::connect(POPUP_PORT);
    let latest = Rc::new(RefCell::new(None::<Overview>));
    let on_overview = move |text: String| {
        latest.replace(json::parse(&text).ok());
        let (main, latest) = (main.clone(), latest.clone());
        spawn_local(async move {
            let around = Surroundings::look().await;
            if let Some(overview) = latest.take() {
                draw(&main, &overview, &around);
            }
        });
    };
    port.listen(on_overview, |_| _ = gloo::utils::window().location().reload());
    EventListener::new(&body(), "click", move |event| {
        let value = event.target().and_then(|target| target.dyn_into::<Element>().ok()?.get_attribute("value"));
        if let Some(wish) = value.and_then(|value| json::parse::<Wish>(&value).ok()) {
            port.post(&wish);
        }
    })
    .forget();
}
