//! Making a flow of what the person has done while they recorded. `page/recorder/steps.js` and the extension send the events.

use pillion_config::Home;
use pillion_flow::{Appeared, Demonstration, FlowStep, SavedFlow, ShownStep, Wrote};
use pillion_model::{Class, ControlContext, ElementTraits, FeedbackKind, PageAfter, Risk, SiteRequest, classify};
use pillion_model::{WriteKind, is_sign_in_address, kind_of};
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use crate::recorder::{Columns, NO_WAY_NOTE, add_note, hide_typed, make_fit_to_keep, submits};

const NEW_TAB_NOTE: &str = "This opened another tab, in which nothing was recorded.";

#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case", rename_all_fields = "camelCase")]
enum Event {
    Open {
        url: String,
    },
    Back,
    NewTab,
    Click {
        element: ElementTraits,
        control: ControlContext,
    },
    Key {
        key: String,
        element: ElementTraits,
        control: ControlContext,
    },
    /// The last two clicks were one double click.
    Double,
    /// The last steps were only the way to the next one, as through a calendar.
    Undo {
        steps: usize,
    },
    Type {
        element: ElementTraits,
        text: String,
        #[serde(default)]
        is_secret: bool,
    },
    Select {
        element: ElementTraits,
        values: Vec<String>,
    },
    Check {
        element: ElementTraits,
        checked: bool,
    },
    Upload {
        element: ElementTraits,
        names: Vec<String>,
    },
    /// `answer` is what the page's call gave, as JSON.
    Dialog {
        answer: String,
    },
    Request {
        method: String,
        url: String,
        status: u16,
    },
    /// How a document looks after the last press.
    Page {
        page: PageAfter,
        is_refused: bool,
        is_top: bool,
    },
}

#[derive(Default)]
struct Lesson {
    steps: Vec<ShownStep>,
    /// Whether the browser, the page or the server has turned the last step down.
    is_turned_down: bool,
    /// The places of the steps that were turned down.
    turned_down: Vec<usize>,
}

fn on(tool: &str, element: ElementTraits, mut args: Value) -> ShownStep {
    let way = element.ways.first().or(element.row_ways.first());
    let rough = || format!("text={}", element.names.first().unwrap_or(&element.role));
    args["target"] = way.cloned().unwrap_or_else(rough).into();
    let mut step = FlowStep::new(tool, args);
    if way.is_none() {
        add_note(&mut step, NO_WAY_NOTE);
    }
    ShownStep { step, element, ..ShownStep::default() }
}

fn pressing(mut shown: ShownStep, control: &ControlContext) -> ShownStep {
    (shown.step.commit, shown.deletes) = (submits(control.risk()), control.risk() == Risk::Delete);
    shown
}

impl Lesson {
    fn add(&mut self, shown: ShownStep) {
        if std::mem::take(&mut self.is_turned_down) {
            self.turned_down.push(self.steps.len() - 1);
        }
        self.steps.push(shown);
    }

    fn note_request(&mut self, method: String, url: String, status: u16) {
        let follows_secret = self.steps.iter().rev().take(3).any(|it| it.was_typed_in);
        let Some(last) = self.steps.iter_mut().rfind(|it| !it.step.is("dialog")) else { return };
        let request = SiteRequest { method, url, follows_submission: last.step.commit, ..SiteRequest::default() };
        let is_elsewhere = pillion_model::site_of(&request.url) != pillion_model::site_of(&last.element.page);
        if last.step.opened_url().is_some()
            || classify(&request).class != Class::Write
            || is_elsewhere && !last.step.commit
        {
            return;
        }
        last.deletes |= kind_of(&request) == WriteKind::Delete;
        self.is_turned_down |= status >= 400 && !is_elsewhere;
        last.wrote = last.wrote.max(match status {
            _ if request.is_of_session() || follows_secret && is_sign_in_address(&request.url) => Wrote::Session,
            ..400 if !is_elsewhere => Wrote::Accepted,
            _ => Wrote::Unknown,
        });
    }

    fn note_page(&mut self, page: &PageAfter, is_refused: bool, is_top: bool) {
        let Some(last) = self.steps.last_mut() else { return };
        let shows = |kind| page.notices.iter().any(|notice| notice.tone == kind);
        self.is_turned_down |= is_refused || shows(FeedbackKind::Error) && !shows(FeedbackKind::Success);
        let appeared = Appeared::from(page);
        last.appeared.notices.extend(appeared.notices);
        if is_top {
            (last.appeared.headline, last.appeared.address) = (appeared.headline, appeared.address);
        }
    }

    fn follow(&mut self, event: Event) {
        let shown = match event {
            Event::Open { url } => ShownStep::open(&url),
            Event::Back => ShownStep {
                step: FlowStep::new("browser_navigate", json!({ "action": "back" })),
                ..ShownStep::default()
            },
            Event::Click { element, control } => match element.checked {
                Some(was_checked) => on("browser_check", element, json!({ "checked": !was_checked })),
                None => pressing(on("browser_click", element, json!({})), &control),
            },
            Event::Key { key, element, control } => {
                let mut shown = pressing(on("browser_press_key", element, json!({ "key": key })), &control);
                shown.step.commit |= key.ends_with("Enter");
                shown
            }
            Event::Type { element, text, is_secret } => {
                let mut shown = on("browser_type", element, json!({ "text": text }));
                if is_secret {
                    hide_typed(&mut shown, Some(text).filter(|text| !text.is_empty()));
                }
                shown
            }
            Event::Select { element, values } => on("browser_select", element, json!({ "values": values })),
            Event::Check { element, checked } => on("browser_check", element, json!({ "checked": checked })),
            Event::Upload { element, names } => on("browser_upload", element, json!({ "paths": names })),
            Event::Dialog { answer } => {
                let args = match serde_json::from_str(&answer).unwrap_or_default() {
                    Value::String(text) => json!({ "accept": true, "text": text }),
                    answer => json!({ "accept": answer == true }),
                };
                ShownStep { step: FlowStep::new("browser_dialog", args), ..ShownStep::default() }
            }
            Event::Double => {
                if let [.., first, second] = &mut self.steps[..]
                    && first.step.is("click")
                    && first.step.args == second.step.args
                {
                    first.step.args.insert("count".into(), 2.into());
                    self.steps.pop();
                }
                return;
            }
            Event::Undo { steps } => {
                let is_undone =
                    |it: &&ShownStep| it.wrote == Wrote::Nothing && (it.step.is("click") || it.step.is("press_key"));
                let count = self.steps.iter().rev().take(steps).take_while(is_undone).count();
                self.is_turned_down &= count == 0;
                return self.steps.truncate(self.steps.len() - count);
            }
            Event::NewTab => {
                return self.steps.last_mut().into_iter().for_each(|last| add_note(&mut last.step, NEW_TAB_NOTE));
            }
            Event::Request { method, url, status } => return self.note_request(method, url, status),
            Event::Page { page, is_refused, is_top } => return self.note_page(&page, is_refused, is_top),
        };
        self.add(shown);
    }

    /// A submission that was turned down goes if it was made again. Otherwise nobody knows what came of it.
    fn into_steps(mut self) -> Vec<ShownStep> {
        self.turned_down.extend(self.is_turned_down.then(|| self.steps.len() - 1));
        for &at in self.turned_down.iter().rev() {
            let Some((shown, later)) = self.steps.get_mut(at..).and_then(<[_]>::split_first_mut) else { continue };
            shown.wrote = shown.wrote.min(Wrote::Unknown);
            if shown.step.commit && later.iter().any(|it| it.step.commit && it.step.args == shown.step.args) {
                self.steps.remove(at);
            }
        }
        let mut credentials = Columns::default();
        self.steps.iter_mut().for_each(|shown| make_fit_to_keep(shown, &mut credentials));
        self.steps
    }
}

/// The name that the person gave, or else a free one.
fn place_for(home: &Home, name: &str) -> Option<SavedFlow> {
    let plain: String =
        name.chars().map(|it| if it.is_alphanumeric() || "-_ ".contains(it) { it } else { '-' }).collect();
    let mut free = (1..).flat_map(|number| SavedFlow::named(home, &format!("recording-{number}")));
    SavedFlow::named(home, plain.trim_matches(['-', ' '])).ok().or_else(|| free.find(|flow| !flow.exists()))
}

async fn try_to_save(home: &Home, name: &str, events: &[Box<RawValue>]) -> Result<Vec<String>, String> {
    let mut lesson = Lesson::default();
    for event in events {
        lesson.follow(serde_json::from_str(event.get()).map_err(|_| "A step could not be read. Record it again.")?);
    }
    let demonstration = Demonstration::find(&lesson.into_steps(), None)?;
    if demonstration.steps.len() < 2 {
        return Err("Nothing was done in the page.".into());
    }
    let flow = place_for(home, name).ok_or("It has no name.")?;
    let saved =
        crate::saving::save(home, &flow, demonstration, None).await.map_err(|error| error.message.for_terminal())?;
    let in_shell = if flow.name.contains(' ') { format!("\"{}\"", flow.name) } else { flow.name.clone() };
    let opening = [
        format!("Saved the flow “{}”", flow.name),
        format!("Ask your agent to start it, or run: pillion batch {in_shell} ROWS --out results.csv --mode auto"),
    ];
    Ok(opening.into_iter().chain(saved.doubts).chain(saved.notes).collect())
}

/// Returns what the person is told: a title, and more lines.
pub async fn save(home: &Home, name: &str, events: &[Box<RawValue>]) -> Vec<String> {
    try_to_save(home, name, events).await.unwrap_or_else(|why| vec!["No flow was saved".into(), why])
}
