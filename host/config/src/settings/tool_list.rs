//! The setting `tools`: which tools an agent is offered.

use std::str::FromStr;

use pillion_model::text::brief;

/// Every tool. The crate `tools` declares them, and a test there checks that this list agrees.
pub const TOOL_NAMES: &[&str] = &[
    "browser_navigate",
    "browser_read_page",
    "browser_click",
    "browser_type",
    "browser_select",
    "browser_check",
    "browser_press_key",
    "browser_hover",
    "browser_drag",
    "browser_scroll",
    "browser_upload",
    "browser_dialog",
    "browser_wait",
    "browser_steps",
    "browser_extract",
    "form_scan",
    "form_fill",
    "form_gate_check",
    "browser_screenshot",
    "browser_logs",
    "browser_evaluate",
    "browser_tabs",
    "browser_handoff",
    "browser_wait_for_user",
    "browser_request_permission",
    "browser_connect",
    "browser_disconnect",
    "browser_runtime_status",
];
/// The two tools through which a compact client reaches all others.
pub const COMPACT_LIST: &str = "browser_use_list";
pub const COMPACT_CALL: &str = "browser_use_call";

/// The `browser_` of a name may be left out.
pub fn tool_named(name: &str) -> Option<&'static str> {
    TOOL_NAMES.iter().copied().find(|&tool| tool == name || tool.strip_prefix("browser_") == Some(name))
}

/// The value of the setting `tools`, or of `--tools`.
#[derive(Debug, Clone, Default)]
pub struct Surface {
    pub is_compact: bool,
    /// With none, all.
    pub only: Vec<&'static str>,
}

impl FromStr for Surface {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.to_lowercase();
        let words = text.split(|c: char| c.is_whitespace() || ",;[]\"".contains(c)).filter(|word| !word.is_empty());
        let (words, mut surface) = (words.collect::<Vec<_>>(), Self::default());
        for &word in &words {
            match (word, tool_named(word)) {
                ("full", _) if words.len() == 1 => {}
                ("compact" | COMPACT_LIST | COMPACT_CALL, _) => surface.is_compact = true,
                (_, Some(name)) => surface.only.push(name),
                (_, None) => {
                    return Err(format!(
                        "{} is no tool. Give full, compact, or some of {}.",
                        brief(word),
                        TOOL_NAMES.join(",")
                    ));
                }
            }
        }
        if words.is_empty() {
            Err("no tool is named. Give full, compact, or a list of names.".into())
        } else {
            Ok(surface)
        }
    }
}

impl Surface {
    pub fn allows(&self, name: &str) -> bool {
        self.only.is_empty() || self.only.contains(&name)
    }
}
