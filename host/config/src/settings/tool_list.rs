//! The setting `tools`: which tools an agent is offered.

use std::str::FromStr;

use pillion_model::brief;

macro_rules! tool_names {
    ($($variant:ident = $name:literal,)*) => {
        /// Every tool, in the order in which agents get them. The crate `tools` must have a declaration for each.
        #[derive(Clone, Copy)]
        pub enum ToolName { $($variant,)* }

        impl ToolName {
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }
        }
    };
}

tool_names! {
    Navigate = "browser_navigate",
    ReadPage = "browser_read_page",
    Click = "browser_click",
    Type = "browser_type",
    Select = "browser_select",
    Check = "browser_check",
    PressKey = "browser_press_key",
    Hover = "browser_hover",
    Drag = "browser_drag",
    Scroll = "browser_scroll",
    Upload = "browser_upload",
    Dialog = "browser_dialog",
    Wait = "browser_wait",
    Steps = "browser_steps",
    Extract = "browser_extract",
    FormScan = "form_scan",
    FormFill = "form_fill",
    FormGateCheck = "form_gate_check",
    Screenshot = "browser_screenshot",
    Logs = "browser_logs",
    Mock = "browser_mock",
    Emulate = "browser_emulate",
    PageTool = "browser_page_tool",
    Evaluate = "browser_evaluate",
    Tabs = "browser_tabs",
    Handoff = "browser_handoff",
    WaitForUser = "browser_wait_for_user",
    RequestPermission = "browser_request_permission",
    Flow = "browser_flow",
    Connect = "browser_connect",
    Disconnect = "browser_disconnect",
    RuntimeStatus = "browser_runtime_status",
}

/// The two tools through which a compact client reaches all others.
pub const COMPACT_LIST: &str = "browser_use_list";
pub const COMPACT_CALL: &str = "browser_use_call";

/// The `browser_` of a name may be left out.
pub fn tool_named(name: &str) -> Option<&'static str> {
    ToolName::ALL
        .iter()
        .map(|tool| tool.name())
        .find(|&tool| tool == name || tool.strip_prefix("browser_") == Some(name))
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
                    let names = ToolName::ALL.iter().map(|tool| tool.name()).collect::<Vec<_>>().join(",");
                    return Err(format!("{} is no tool. Give full, compact, or some of {names}.", brief(word)));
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
