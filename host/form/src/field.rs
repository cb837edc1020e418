//! A field, as the collector finds it.

use pillion_model::Node;
use serde::{Deserialize, Serialize};

use crate::hints::Hint;
use crate::phone::PhoneBox;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize, Serialize, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum FieldKind {
    #[default]
    Text,
    Textarea,
    /// A rich or code editor.
    Editor,
    /// Its value is never read.
    Password,
    /// A date or a time, native or built of segments, with an ISO value.
    Date,
    Slider,
    Select,
    /// A select or a typeahead that a script has built.
    Combobox,
    Radio,
    Checkbox,
    CheckboxGroup,
    File,
}

impl FieldKind {
    pub fn name(self) -> &'static str {
        self.into()
    }
}

/// Why a field counts as required.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Requirement {
    Attribute,
    Aria,
    Class,
    Asterisk,
    /// Its label says so.
    Label,
    /// The form marks its optional fields, and not this one.
    NotOptional,
    /// It accepts terms, in a form that a script checks.
    Terms,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub struct FieldOption {
    pub label: String,
    pub value: Option<String>,
    pub selected: bool,
    pub disabled: bool,
    /// Of a radio button or a checkbox.
    pub node: Option<Node>,
    #[serde(skip)]
    pub reference: u32,
}

/// A legend, a group's label or a heading above a field.
#[derive(Debug, Clone, Default, Deserialize)]
pub struct Section {
    pub title: String,
    /// Whether it is part of the form, and not just of the page around it.
    pub inside: bool,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Field {
    pub node: Node,
    /// The element id of its form, or of what stands in for one.
    pub group: u64,
    pub kind: FieldKind,
    pub input_type: String,
    pub label: String,
    /// What an editor calls itself, where its label is that of the text area which it has replaced.
    pub own_name: String,
    pub placeholder: String,
    pub name: String,
    pub dom_id: String,
    pub autocomplete: String,
    /// The text that describes it.
    pub help: String,
    /// Its tooltip.
    pub title: String,
    /// From the inside out.
    pub sections: Vec<Section>,
    /// What it holds: one text, or one for each chosen option or file.
    pub values: Vec<String>,
    pub required: Option<Requirement>,
    pub options: Vec<FieldOption>,
    pub accept: String,
    pub max_length: Option<usize>,
    pub multiple: bool,
    pub disabled: bool,
    pub read_only: bool,
    /// Whether it is a native text box that submits nothing as it changes.
    pub plain: bool,
    /// Whether only its class says that it is a typeahead, and free text would not go with the id of an earlier choice.
    pub may_not_suggest: bool,
    /// Whether it declares no list, and yet one is open at it.
    pub has_open_list: bool,
    /// Whether a change of it submits its form.
    pub submits: bool,
    /// Whether it is in a search, or in the page's header, footer or navigation.
    pub aside: bool,
    pub search: bool,
    /// The error that the page shows for it.
    pub error: String,
    /// Why the browser would refuse its value.
    pub invalid: String,

    /// Unique in a scan, and the same on another visit.
    #[serde(skip)]
    pub id: String,
    #[serde(skip)]
    pub reference: u32,
    /// Of its frame.
    #[serde(skip)]
    pub url: String,
    /// Its form's number, from 1.
    #[serde(skip)]
    pub form: usize,
    #[serde(skip)]
    pub optional: bool,
    /// Whether its form is a part of an order, where each address is taken to be the user's.
    #[serde(skip)]
    pub is_of_order: bool,
    /// Whether it is called "Day" on a page that asks for no month, and so takes a whole date.
    #[serde(skip)]
    pub is_lone_day: bool,
    #[serde(skip)]
    pub hint: Option<Hint>,
    /// Set if it takes only a part of a phone number.
    #[serde(skip)]
    pub phone_box: Option<PhoneBox>,
}

impl Field {
    pub fn is_empty(&self) -> bool {
        self.values.iter().all(|value| value.trim().is_empty())
    }

    pub fn text(&self) -> &str {
        self.values.first().map_or("", String::as_str)
    }

    /// Whether it is a text box for a contact detail, whose suggestions are only an offer. "Name" may pick from a list.
    pub fn takes_free_text(&self) -> bool {
        let is_typeahead = self.kind == FieldKind::Combobox && !self.input_type.is_empty() && !self.multiple;
        let is_detail = self.hint.is_some_and(|hint| hint.is_contact_detail() && hint.key != "name");
        is_typeahead && (is_detail || self.may_not_suggest)
    }

    pub fn element(&self) -> u64 {
        self.node.handle.map_or(0, |handle| handle.id)
    }

    /// Every text in it that comes from the page.
    pub fn texts(&mut self) -> impl Iterator<Item = &mut String> {
        let options = self.options.iter_mut().flat_map(|option| [Some(&mut option.label), option.value.as_mut()]);
        let own = [&mut self.label, &mut self.placeholder, &mut self.name, &mut self.dom_id, &mut self.help];
        own.into_iter()
            .chain([&mut self.own_name, &mut self.title, &mut self.accept, &mut self.error, &mut self.invalid])
            .chain(&mut self.values)
            .chain(self.sections.iter_mut().map(|section| &mut section.title))
            .chain(options.flatten())
    }
}
