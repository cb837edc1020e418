//! What an action may cost, judged from what the page shows and never from the agent's words.

use serde::Deserialize;
use url::Url;

pub use crate::modes::{Mode, Risk};
use crate::phrases::Words;
use crate::writes::kind_of_visit;
use crate::{Class, Sender, SiteRequest, WriteKind, classify, is_listed, kind_of, vocabulary as v};

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub struct ContextField {
    pub label: String,
    /// Its name, id, type and `autocomplete`.
    pub code: String,
    /// `text`, `lines`, `secret`, `search`, `choice`, `toggle` or `hidden`.
    pub kind: String,
    pub value: String,
}

/// What stands behind a control, as the collector finds it in the live document.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ControlContext {
    pub role: String,
    /// Its accessible name and, where that differs, its visible text.
    pub names: Vec<String>,
    /// Its id, classes, icon and the like.
    pub code: String,
    /// Where its link leads or its form goes.
    pub destination: Option<String>,
    /// The HTTP method that its form or its own attributes declare.
    pub method: String,
    /// Whether it submits a form.
    pub submits: bool,
    /// Whether it declares that it opens a menu, a section or a dialog.
    pub opens: bool,
    /// Whether it is part of a search, a pager or a column's header, by the page's own markup.
    pub browses: bool,
    /// Whether it is part of a field, as the cross on a chosen option is.
    pub in_field: bool,
    /// Whether it is in a dialog or a banner.
    pub floats: bool,
    /// Whether it is in a row or a card, and not just in a dialog.
    pub in_row: bool,
    /// The fields of its form, or else those beside it.
    pub fields: Vec<ContextField>,
    /// The text of its dialog, or else the little that stands around it.
    pub around: String,
    /// For a button beside a list: the texts of the first rows that are selected there, and how many are.
    pub selected_rows: Vec<String>,
    pub selected_count: usize,
    /// The frame's URL.
    pub url: String,
    /// Whether it is a select that may act as it changes, with no form to send.
    pub reacts: bool,
    /// Whether it is a field that holds a secret which pillion has filled in.
    pub entrusted: bool,
    /// Whether it is part of a bot check.
    pub captcha: bool,
    /// Changes when the element, its destination, a field's value or the selection of rows does.
    pub fingerprint: u64,
}

/// Roles whose names are data or places, and never an action.
const PASSIVE: &str = "tab|option|checkbox|radio|switch|textbox|searchbox|combobox|listbox|spinbutton|slider
    columnheader|treeitem|menuitemcheckbox|menuitemradio|heading";
/// A longer name is a card or a headline, unless it starts with the action.
const MAX_BUTTON_WORDS: usize = 8;
const MAX_LINK_WORDS: usize = 4;
const MAX_QUESTION_BYTES: usize = 120;

fn when(holds: bool, risk: Risk) -> Risk {
    if holds { risk } else { Risk::Routine }
}

fn has_price(text: &str) -> bool {
    let currency = text.contains(['$', '€', '£', '¥', '₹', '円', '元']) || Words::of(text).has("usd|eur|gbp|chf|brl");
    currency && text.contains(|c: char| c.is_ascii_digit())
}

/// What a question or a notice says is about to happen.
fn risk_in_text(text: &str) -> Risk {
    let words = Words::of(text).without(v::PLACES);
    let pays = words.has(v::PAY)
        || words.has(v::PAYMENT)
        || has_price(text) && words.has("total|order|subscribe|plan|due|send|enviar|envoyer|senden");
    when(pays, Risk::Pay).max(when(words.has(v::DELETE) || words.has(v::LOSS) || words.has(v::FINAL), Risk::Delete))
}

/// For accepting an alert, a confirm or a prompt.
pub fn of_dialog(kind: &str, message: &str) -> Risk {
    let words = Words::of(message);
    match kind {
        "confirm" | "prompt" => risk_in_text(message)
            .max(when(words.has(v::SEND), Risk::Send))
            .max(when(words.has(v::SUBMIT) || words.has(v::SURE), Risk::Submit)),
        "beforeunload" => Risk::Routine,
        _ => Risk::None,
    }
}

/// For calling a tool that a page offers. It is judged as a button of that name. The page's own hint can only raise the risk.
pub fn of_page_tool(name: &str, is_consequential: bool) -> Risk {
    let words = crate::split_words(&crate::space_out_code(name, false)).collect::<Vec<_>>().join(" ");
    let button = ControlContext { role: "button".into(), names: vec![words], ..ControlContext::default() };
    button.risk().max(when(is_consequential, Risk::Consequential))
}

/// For a mock's answer. A page may put it into its document or evaluate it, so one that could be code counts as a script.
pub fn of_mock_body(body: &str) -> Risk {
    let json = serde_json::from_str::<serde_json::Value>(body).ok();
    let text = json.as_ref().map_or(body.into(), ToString::to_string).to_lowercase();
    let has_markup = text.split('<').skip(1).any(|rest| rest.starts_with(|c: char| c.is_ascii_alphabetic()));
    when(has_markup || text.contains("javascript:") || json.is_none() && text.contains(['(', '`', '=']), Risk::Script)
}

pub fn of_visit(url: &str) -> Risk {
    kind_of_visit(url).map_or(Risk::None, WriteKind::risk)
}

/// Neither a visit nor a new tab's first request can wait in the browser, so an address that would be held is asked about first.
pub fn of_link_that_acts(url: &str) -> Risk {
    let request =
        SiteRequest { sender: Sender::Navigation, method: "GET".into(), url: url.into(), ..SiteRequest::default() };
    if classify(&request).class == Class::Write { kind_of(&request).risk() } else { Risk::None }
}

impl ContextField {
    fn is_for(&self, phrases: &str) -> bool {
        Words::of(&self.label).has(phrases) || Words::of_code(&self.code).has(phrases)
    }
}

impl ControlContext {
    fn is_plain_link(&self) -> bool {
        self.role == "link" && self.destination.is_some() && self.method.is_empty()
    }

    /// The names that may be an action, without the words that only sound like one.
    fn actions(&self) -> impl Iterator<Item = Words> {
        // A question about an action is a heading.
        let names = self.names.iter().filter(|name| !name.ends_with(['?', '？']) || name.split(' ').count() <= 3);
        let names = names.map(|name| Words::of(name.trim_end_matches(|c: char| c.is_ascii_digit())).without(v::PLACES));
        names.filter(|name| {
            let is_folder = (self.is_plain_link() || self.browses) && name.is(v::FOLDERS);
            let is_long = name.length() > MAX_LINK_WORDS && !name.starts_with("yes|sí|oui|ja|sim");
            !(is_folder || self.is_plain_link() && (is_long || name.starts_with(v::HELP)))
        })
    }

    fn says(&self, phrases: &str) -> bool {
        let fits = |name: &Words| name.length() <= MAX_BUTTON_WORDS || name.length() <= 30 && name.starts_with(phrases);
        self.actions().any(|name| fits(&name) && name.has(phrases))
    }

    fn is_nameless(&self) -> bool {
        self.names.iter().all(|name| name.chars().filter(|c| c.is_alphanumeric()).count() <= 1)
    }

    fn says_delete(&self) -> bool {
        self.says(v::DELETE) || self.is_nameless() && Words::of_code(&self.code).has(v::DELETE_ICONS)
    }

    fn has_field(&self, test: impl Fn(&ContextField) -> bool) -> bool {
        self.fields.iter().any(|field| field.kind != "hidden" && test(field))
    }

    fn has_field_for(&self, phrases: &str) -> bool {
        self.has_field(|field| field.is_for(phrases))
    }

    fn has_writing(&self) -> bool {
        self.has_field(|field| matches!(&*field.kind, "text" | "lines" | "secret") && !field.value.is_empty())
    }

    fn only_searches(&self) -> bool {
        let is_query = |field: &ContextField| field.kind == "search" || field.is_for(v::SEARCH);
        let by_name = self.says(v::SEARCH) && !self.says(v::SUBMIT) || self.says(v::PAGING);
        let by_fields = self.has_field(is_query) && !self.has_field(|field| field.kind == "text" && !is_query(field));
        let by_markup =
            (self.browses || by_fields || self.method == "get") && self.method != "post" && !self.says(v::SUBMIT);
        (by_name || by_markup)
            && !self.has_field(|field| field.kind == "secret" || field.kind == "lines" && !is_query(field))
    }

    /// What the control itself says that it does.
    fn by_its_own_word(&self) -> Risk {
        let (code, link) = (Words::of_code(&self.code), self.is_plain_link());
        let is_of_view =
            self.in_field || self.says(v::SEARCH) && !self.says("saved|history") || self.says(v::VIEW_STATE);
        let clears_view = is_of_view && !self.says("delete");
        let priced = self.role == "button"
            && self.names.iter().any(|name| has_price(name) && Words::of(name).length() <= MAX_BUTTON_WORDS);
        let marked = self.role == "button" && code.has("pay") && !self.opens;
        let pays = self.says(v::PAY) || !link && (priced || marked || self.says(v::TOWARDS_PAYING) && !self.opens);
        let sends = self.says(v::SEND)
            || self.is_nameless() && code.has(v::SEND_ICONS)
            || self.role == "button" && self.code.split(' ').any(|name| name == "send")
            || (self.says(v::RESPOND) || self.is_nameless() && code.has("arrow up")) && self.has_writing();
        when(pays || !link && !self.browses && self.actions().any(|name| name.is("order")), Risk::Pay)
            .max(when(self.says_delete() && !clears_view || self.method == "delete", Risk::Delete))
            .max(when(sends && !link && !self.opens, Risk::Send))
            .max(when(self.says(v::SIGN_OUT) && !self.opens, Risk::Submit))
    }

    /// What it commits, by the form and the text around it.
    fn by_its_surroundings(&self) -> Risk {
        let path = self.destination.as_deref().and_then(|url| Some(Words::of_code(Url::parse(url).ok()?.path())));
        let goes_to = |phrases| self.submits && path.as_ref().is_some_and(|path| path.has(phrases));
        let orders_deletion = self.fields.iter().any(|field| match &*field.kind {
            "choice" => Words::of(&field.value).has(v::DELETE),
            "toggle" => !field.value.is_empty() && Words::of(&field.label).has(v::DELETE),
            _ => field.kind == "hidden" && Words::of_code(&field.value).starts_with("delete|destroy"),
        });
        // What is only saved may have an amount or a price, and pays neither.
        let is_saved = self.actions().any(|name| name.starts_with(v::SAVE) && !name.has(v::GO_AHEAD));
        let pays = self.has_field_for(v::PAYMENT_FIELDS)
            || self.has_field_for(v::AMOUNT) && !is_saved
            || goes_to(v::PAY)
            || goes_to(v::PAYMENT);
        let by_text = risk_in_text(&self.around);
        let dangerous = self.floats && Words::of_code(&self.code).has("danger|destructive");
        when(pays, Risk::Pay)
            .max(when(orders_deletion || goes_to(v::DELETE) || dangerous, Risk::Delete))
            .max(when(by_text != Risk::Pay || !is_saved, by_text))
    }

    /// Whether a press on it could send the fields around it, whatever its words are.
    pub fn may_submit(&self) -> bool {
        let is_button = !is_listed(PASSIVE, &self.role) && !self.is_plain_link() && !self.opens && !self.in_field;
        (self.submits || is_button) && !self.only_searches()
    }

    /// Whether it is the yes to a question with no fields, as on a page that confirms a deletion.
    pub fn says_yes(&self) -> bool {
        let is_yes =
            self.says("confirm") || self.submits && (self.says(v::GO_AHEAD) || self.around.contains(['?', '？']));
        is_yes && !self.in_row && !self.has_field(|_| true)
    }

    /// For a click, or a key that amounts to one.
    pub fn risk(&self) -> Risk {
        let link = if self.is_plain_link() { self.destination.as_deref() } else { None };
        self.risk_by_looks().max(link.map_or(Risk::None, of_link_that_acts))
    }

    fn risk_by_looks(&self) -> Risk {
        let declared = self.submits || !matches!(&*self.method, "" | "get");
        if is_listed(PASSIVE, &self.role) && !declared {
            // A command palette lists its actions as options.
            return when(self.role == "option" && self.actions().any(|name| name.starts_with(v::DELETE)), Risk::Delete);
        }
        let own = self.by_its_own_word();
        // A site's menu leads to where one buys.
        if own == Risk::Pay && self.is_plain_link() && self.browses {
            return Risk::Routine;
        }
        let refuses = self.actions().any(|name| name.starts_with(v::BACK_OUT) && !name.starts_with(v::DELETE));
        if refuses && !declared {
            return when(self.actions().any(|name| name.starts_with(v::DELETE)), own);
        }
        if own >= Risk::Send {
            // The messages around a Send button say nothing of what it does.
            let is_brief = !self.is_plain_link() && self.around.len() < MAX_QUESTION_BYTES;
            return own.max(if declared || is_brief { self.by_its_surroundings() } else { own });
        }
        if self.is_plain_link() {
            let is_vague = self.is_nameless()
                || self.says(v::GO_AHEAD)
                || self.names.iter().any(|name| Words::of(name).is(v::FOLDERS));
            return if is_vague { own.max(self.destination.as_deref().map_or(Risk::None, of_visit)) } else { own };
        }
        let is_question = self.around.contains(['?', '？']);
        let answers = is_question && risk_in_text(&self.around) >= Risk::Delete;
        let about_cookies = self.floats && Words::of(&self.around).has(v::COOKIES) && !self.has_writing() && !answers;
        if about_cookies && !self.has_field_for(v::PAYMENT_FIELDS) || self.opens && !declared {
            return own;
        }
        let goes_ahead = self.says(v::GO_AHEAD) && !self.in_field;
        let takes_card =
            self.role == "button" && !refuses && !self.is_nameless() && self.has_field_for(v::PAYMENT_FIELDS);
        let is_step = self.says(v::CLOSES_EDITOR) || self.says(v::OPENS_EDITOR) && self.fields.is_empty();
        let by_word = self.says(v::SUBMIT) && !self.in_field || goes_ahead && self.has_writing();
        let commits = declared || takes_card || by_word && !is_step;
        let may_commit = commits || goes_ahead && !self.browses && !self.says("next");
        let surroundings = when(!refuses && may_commit, self.by_its_surroundings());
        if self.only_searches()
            && (surroundings < Risk::Delete || self.says(v::SEARCH) || self.says(v::PAGING) || self.browses)
        {
            return own;
        }
        let confirms = goes_ahead && self.floats && is_question && of_dialog("confirm", &self.around) > Risk::Routine;
        let by_signs = when(!refuses, self.by_its_warnings());
        own.max(surroundings).max(by_signs).max(when(commits || confirms, Risk::Submit))
    }

    /// For a button whose own word is not known.
    fn by_its_warnings(&self) -> Risk {
        let is_button = self.role == "button" && !self.is_nameless() && !self.in_field && !self.browses;
        let is_final = self.around.len() < 2 * MAX_QUESTION_BYTES && Words::of(&self.around).has(v::FINAL);
        let is_red =
            Words::of_code(&self.code).has("danger|destructive") && !self.says(v::SEARCH) && !self.says("reset|clear");
        when(is_button && is_final, Risk::Delete).max(when(is_button && is_red, Risk::Submit))
    }

    /// For Enter in a field that is in no form. This is the context of that field, with the buttons beside it as
    /// further names. `lines` says that the field takes several, as a chat box does.
    pub fn risk_of_enter(&self, lines: bool) -> Risk {
        let sends = self.says(v::SEND) || self.says(v::MESSAGE) || Words::of_code(&self.code).has(v::SEND_ICONS);
        match (lines, self.only_searches()) {
            (_, true) if !sends => Risk::Routine,
            (true, _) => Risk::Submit.max(when(sends, Risk::Send)),
            _ => {
                let mut button = Self { role: "button".into(), submits: true, ..self.clone() };
                // Enter does not press the Remove of its field's row.
                if !self.floats {
                    button.names.retain(|name| !Words::of(name).has(v::DELETE));
                    button.code = Words::of_code(&self.code).without(v::DELETE_ICONS).as_str().into();
                }
                button.risk().max(when(sends, Risk::Send))
            }
        }
    }

    /// For letting go of something that is dragged over this.
    pub fn risk_of_drop(&self) -> Risk {
        let is_bin = |name: Words| name.length() <= MAX_LINK_WORDS && name.has(v::BINS);
        when(self.names.iter().any(|name| is_bin(Words::of(name))) || self.says_delete(), Risk::Delete)
    }

    /// For choosing this option in a native select.
    pub fn risk_of_choice(&self, option: &str) -> Risk {
        when(self.reacts && Words::of(option).has(v::DELETE), Risk::Delete)
    }
}
