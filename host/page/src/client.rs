//! The one way to call the page's scripts. Each method is declared here with its arguments and its result, and a test
//! checks that the script has it too.

use std::marker::PhantomData;
use std::sync::{Arc, OnceLock};

use pillion_form::Date;
use pillion_model::{Code, ControlContext, ElementTraits, Handle, Node, PageAfter, Query, Result};
use pillion_text::{Extent, PageText};
use pillion_wire::{HeldLink, PdfCopy, json};
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::Value;
use serde_json::value::RawValue;

use crate::actions::{
    choose, editors, keyboard, lists, overrides, pointer, reach, scroll, secret, text_field, toggle, upload,
};
use crate::engine::Rect;
use crate::forms::{calendar, scan};
use crate::logs::FetchedMap;
use crate::read::frames::{TextSearch, WithFrames};
use crate::read::{ReadScope, Snapshot, capture, extract, markdown, pointing, resolve};
use crate::settle::{AfterAction, Quiet};
use crate::writes::receipt::Notices;
use crate::{Engine, Frame, FrameId, Point, Script, Turn, Whereabouts};

/// Declares a module with a function for each method of a script. Such a function only gives the [`Method`] to call.
macro_rules! methods {
    ($module:ident is $script:ident in $($file:literal),+: $($name:ident($($arg:ident: $type:ty),*) $(-> $result:ty)?;)*) => {
        #[allow(private_interfaces)]
        pub mod $module {
            use super::*;

            $(pub fn $name($($arg: $type),*) -> Method<$($result)?> {
                Method::new(Script::$script, stringify!($name), &[$(json::raw(&$arg)),*])
            })*

            #[test]
            fn the_script_has_each_method() {
                let script = concat!($(include_str!($file)),+);
                for name in [$(stringify!($name)),*].map(camel_case) {
                    assert!([",", ":", " }"].iter().any(|end| script.contains(&format!(" {name}{end}"))), "{name}");
                }
            }
        }
    };
}

// The collector reads and prepares a document, in an isolated world. A `u64` that names an element is its id.
methods! { collector is Collector in "../collector/methods.js", "../collector/api.js":
    after_action(longest_animation_ms: u32) -> AfterAction;
    aim(element: Handle, approach: reach::Approach) -> reach::Aim;
    alternatives(query: &Query) -> Vec<Node>;
    are_there(elements: &[Handle]) -> Vec<bool>;
    article(root: u64) -> markdown::Article;
    await_widget_of_upload(limit_ms: u32);
    begin_action();
    blank_beside(field: u64) -> Node;
    box_in_vacated_place(field: u64) -> Node;
    box_in_view(element: u64) -> Rect;
    box_through_frame(frame: u64, inner: Rect) -> Rect;
    boxes_of(field: u64) -> Vec<Node>;
    bring_into_view(element: u64, only_if_needed: bool) -> bool;
    calendar_step(field: u64, date: Date, month_names: &[Vec<&str>]) -> calendar::Calendar;
    caret_in(editor: u64) -> editors::Caret;
    check_any_key(key: &str, alt: bool) -> keyboard::KeyAim;
    check_drop();
    check_handle(element: Handle, role: &str) -> resolve::Recalled;
    check_press(element: Handle, is_field: bool, point: Point) -> Box<ControlContext>;
    chosen_article(extent: Extent, kept: &[bool]) -> markdown::Article;
    clear_marks();
    confine_wheel();
    context_of_element(element: u64) -> ControlContext;
    cover_secrets(secrets: &[String], whole_frames: &[u64]) -> Vec<u64>;
    describe_field(field: Handle) -> Node;
    describe_focus() -> Node;
    draw_marks(secrets: &[String], labels: &[(u64, String)], whole_frames: &[u64]) -> WithFrames<capture::Marked>;
    editable_body() -> Node;
    element_traits(element: Handle) -> ElementTraits;
    end_row_scan();
    expect_key();
    find_matches(query: &Query, secrets: &[String]) -> WithFrames<resolve::Matches>;
    find_records(root: Option<u64>) -> WithFrames<extract::RowSearch>;
    focus_field(field: u64, selection: &str) -> bool;
    focus_plain_field(field: Handle) -> bool;
    geometry() -> capture::Geometry;
    has_link(url: &str) -> bool;
    has_open_picker(field: u64) -> bool;
    has_web_mcp() -> bool;
    highlight(element: Option<u64>);
    hold_link();
    holds_bot_check(frame: u64) -> bool;
    inspect_chooser(element: Handle) -> choose::Chooser;
    inspect_field(element: Handle, is_raw: bool) -> text_field::Inspected;
    inspect_toggle(element: Handle) -> toggle::Toggle;
    inspect_upload(element: Handle) -> upload::UploadTarget;
    is_field_covered(field: Handle) -> bool;
    is_under_pointer() -> bool;
    keep_caret_after_break();
    layout_faults(with_contrast: bool) -> overrides::LayoutFaults;
    learn_delegates(selectors: &[String]) -> bool;
    leave_field();
    list_options(select: Handle) -> lists::Listing;
    move_row_scan(way: &str) -> bool;
    next_frame();
    note_calendars(month_names: &[Vec<&str>]);
    note_drop();
    origin() -> String;
    page_after(action: &Value) -> PageAfter;
    page_before() -> Value;
    page_blocks() -> PageText;
    pdf_viewer_host() -> u64;
    pdf_viewer_text(max_chars: usize, patience_ms: u32) -> String;
    picked_element() -> WithFrames<pointing::Pick>;
    pieces_of_content(element: u64, is_vertical: bool) -> Vec<u64>;
    pin_width();
    place_of_content(element: u64) -> u64;
    prime_select(select: u64, option: u64) -> String;
    private_clipboard(event: &str, text: &str) -> String;
    put_secret(field: Handle, origin: &str, value: &str, is_password: bool) -> secret::Put;
    queued_tasks();
    read_blocks(field: u64) -> String;
    read_chooser(select: Handle) -> lists::Shown;
    read_field(field: Handle) -> String;
    read_row_scan(known_above: Option<f64>) -> extract::RowView;
    read_toggle(toggle: Handle) -> String;
    ready_state() -> String;
    scan_form() -> scan::FrameForms;
    scroll_container(container: Option<u64>, direction: scroll::Direction, amount: Option<u32>) -> u64;
    scroll_page(down: f64);
    scrolls_inside() -> bool;
    secrets_in_print(secrets: &[String]) -> WithFrames<TextSearch>;
    select_changed() -> bool;
    set_picker(field: u64, value: &str) -> (String, f64, f64, f64);
    set_selected(select: u64, options: &[u64]);
    shown_text(element: Handle) -> String;
    shows_bot_check() -> bool;
    shows_calendar(field: u64) -> bool;
    shows_files(input: u64, names: &[String]) -> bool;
    shows_pdf() -> WithFrames<TextSearch>;
    shows_suggestions(field: u64) -> bool;
    shows_text(text: &str, secrets: &[String]) -> WithFrames<TextSearch>;
    snapshot(scope: ReadScope) -> Snapshot;
    source_map_of(script: &str, mark: &str, max_bytes: usize) -> FetchedMap;
    start_row_scan(source: u64);
    stored_pdf(max_bytes: usize) -> PdfCopy;
    summary() -> Snapshot;
    take_held_link() -> HeldLink;
    take_notices() -> Notices;
    take_verdict() -> pointer::Arrival;
    text_beside_field(field: u64) -> String;
    through_frame(frame: u64, inner: Point) -> reach::Aim;
    time_zone_named(name: &str) -> String;
    uncover_secrets();
    what_is_at(point: Point) -> pointer::AtPoint;
    wheel_box(container: Option<u64>, is_vertical: bool) -> scroll::WheelBox;
    whereabouts() -> Whereabouts;
}

// The watch wraps timers and the like, in the page's own world.
methods! { watch is Watch in "../watch/watch.js":
    begin();
    count_dropped();
    delegates() -> Vec<String>;
    dropped() -> usize;
    end();
    firefox_pdf(max_bytes: usize, patience_ms: u32) -> PdfCopy;
    picked_component() -> pointing::Component;
    quiet() -> Quiet;
}

/// A method of a script, with its arguments. It answers with a `T`.
#[must_use]
pub struct Method<T = IgnoredAny> {
    script: Script,
    name: String,
    args: Box<RawValue>,
    result: PhantomData<fn() -> T>,
}

fn camel_case(name: &str) -> String {
    let mut words = name.split('_');
    let first = words.next().unwrap_or_default().to_owned();
    words.fold(first, |name, word| name + &word[..1].to_uppercase() + &word[1..])
}

impl<T: DeserializeOwned> Method<T> {
    fn new(script: Script, name: &str, args: &[Box<RawValue>]) -> Self {
        Self { script, name: camel_case(name), args: json::raw(&args), result: PhantomData }
    }

    /// `None` means that the document went away, or that the method answered `null`, as when its element did.
    pub async fn call(&self, engine: &dyn Engine, frame: &FrameId) -> Result<Option<T>> {
        self.parse(engine.script(frame, self.script, &self.name, &self.args).await?)
    }

    /// The same call, for a caller that reads its JSON later.
    pub(crate) fn unread(self) -> Method {
        Method { script: self.script, name: self.name, args: self.args, result: PhantomData }
    }

    fn parse<U: DeserializeOwned>(&self, json: Option<String>) -> Result<Option<U>> {
        let misread = |why| Code::Unsupported.because(format!("This document cannot be read ({}: {why}).", self.name));
        json.map_or(Ok(None), |json| serde_json::from_str(&json).map_err(misread))
    }
}

/// Gets the JSON that a [queued](Turn::queue) call has answered.
pub(crate) type LaterAnswer = Arc<OnceLock<Box<RawValue>>>;

/// A call that waits to go with the next one to the collector of its frame. Each command costs a millisecond or so.
pub(crate) struct Queued {
    frame: FrameId,
    method: Method,
    answer: LaterAnswer,
}

impl Turn<'_> {
    /// Has the collector make this call just before its next one in `frame`. The method must not wait for anything.
    pub(crate) fn queue(&self, frame: &Frame, method: Method) -> LaterAnswer {
        let answer = LaterAnswer::default();
        self.queue_into(frame, method, answer.clone());
        answer
    }

    pub(crate) fn queue_into(&self, frame: &Frame, method: Method, answer: LaterAnswer) {
        self.queued.lock().push(Queued { frame: frame.id.clone(), method, answer });
    }

    /// Makes a [call](Method::call) and those that are queued for it, whatever happens to the tab meanwhile.
    pub(crate) async fn run<T: DeserializeOwned>(&self, frame: &Frame, method: &Method<T>) -> Result<Option<T>> {
        let goes_along = |queued: &mut Queued| method.script == Script::Collector && queued.frame == frame.id;
        let others: Vec<_> = self.queued.lock().extract_if(.., goes_along).collect();
        if others.is_empty() {
            return method.call(&*self.page.engine, &frame.id).await;
        }
        let calls: Vec<_> = others.iter().map(|other| (&other.method.name, &other.method.args)).collect();
        let all = json::raw(&(calls, &method.name, &method.args));
        let json = self.page.engine.script(&frame.id, method.script, "afterOthers", &all).await?;
        let (answers, own): (Vec<Box<RawValue>>, Option<T>) = method.parse(json)?.unwrap_or_default();
        for (other, answer) in others.into_iter().zip(answers) {
            _ = other.answer.set(answer);
        }
        Ok(own)
    }

    /// Like [`Self::run`], but it fails on a takeover, a dialog or a hang.
    pub(crate) async fn ask<T: DeserializeOwned>(&self, frame: &Frame, method: Method<T>) -> Result<Option<T>> {
        self.in_page(self.run(frame, &method)).await
    }

    /// Like [`Self::ask`], but it gives `None` as soon as the top document is being replaced.
    pub(crate) async fn ask_about<T: DeserializeOwned>(&self, frame: &Frame, method: Method<T>) -> Result<Option<T>> {
        Ok(self.unless_navigating(self.ask(frame, method)).await?.flatten())
    }

    /// Like [`Self::ask_about`], where the answer does not matter.
    pub(crate) async fn tell<T: DeserializeOwned>(&self, frame: &Frame, method: Method<T>) -> Result<()> {
        self.ask_about(frame, method).await.map(drop)
    }
}
