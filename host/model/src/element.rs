//! What a flow keeps of an element, to find it again on another visit.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ElementTraits {
    /// Targets that each find it alone, and each by another trait. One that goes by its words comes first.
    pub ways: Vec<String>,
    /// Targets that go by a text of its row.
    pub row_ways: Vec<String>,
    /// Its label, and then what the page's code calls it.
    pub names: Vec<String>,
    pub role: String,
    /// Where it leads, if it is a plain link.
    pub link: Option<String>,
    /// Of a checkbox or a switch.
    pub checked: Option<bool>,
    /// The label and the value of each option of a select.
    pub options: Vec<(String, String)>,
    pub is_password: bool,
    /// Whether it is in a form that asks for one password and little else.
    pub signs_in: bool,
    /// Of its frame.
    pub origin: String,
    /// The address and the first heading of its page.
    pub page: String,
    pub headline: String,
}
