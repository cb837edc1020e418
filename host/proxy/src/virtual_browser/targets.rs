//! The `VirtualTarget` domain, over the client's own tabs alone.

use pillion_model::Code;
use pillion_protocol::{Command, Event};
use pillion_wire::{Op, TabId};
use serde::Deserialize;
use serde_json::{Value, json};

use super::sessions::TargetWatch;
use super::{CallError, NO_TARGET, OnReply, ReplyTo, SessionKey, VirtualBrowser, VirtualTarget};

/// Some programs fail on a target that has no browser context.
const CONTEXT: &str = "pillion";
const BROWSER: &str = "browser";
const TAB: &str = "TAB";

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct TargetNames {
    target_id: Option<String>,
    session_id: Option<String>,
    url: String,
    flatten: bool,
    browser_context_id: Option<String>,
}

impl VirtualTarget {
    fn kind(&self) -> &'static str {
        match self {
            Self::Browser => "browser",
            Self::Tab(_) => "tab",
            Self::Page(_, None) => "page",
            Self::Page(..) => "iframe",
        }
    }

    pub(super) fn tab(&self) -> Option<TabId> {
        match self {
            Self::Browser => None,
            Self::Tab(tab) | Self::Page(tab, _) => Some(*tab),
        }
    }
}

impl VirtualBrowser {
    pub(super) fn info(&self, target: &VirtualTarget) -> Value {
        let mut info = json!({ "targetId": BROWSER, "type": target.kind(), "title": "", "url": "", "attached": true, "canAccessOpener": false });
        let Some(page) = target.tab().and_then(|tab| self.pages.get(&tab)) else { return info };
        if let VirtualTarget::Page(_, real @ Some(_)) = target {
            info = page.processes.get(real).map_or(info, |process| process.info.clone());
        } else {
            info["targetId"] = format!("{}{}", if target.kind() == "tab" { TAB } else { "" }, page.target).into();
            (info["title"], info["url"]) = (self.mask.apply(&page.title).into(), self.mask.apply(&page.url).into());
            if let (Some(opener), "page") = (&page.opener, target.kind()) {
                (info["openerId"], info["openerFrameId"]) = (opener.as_str().into(), opener.as_str().into());
            }
        }
        info["browserContextId"] = CONTEXT.into();
        info
    }

    fn targets(&self) -> Vec<VirtualTarget> {
        let mut targets = vec![VirtualTarget::Browser];
        for (&tab, page) in self.pages.iter().filter(|(_, page)| page.is_announced) {
            targets.push(VirtualTarget::Tab(tab));
            targets.extend(page.processes.keys().map(|real| VirtualTarget::Page(tab, real.clone())));
        }
        targets
    }

    fn named(&self, id: Option<&str>) -> Result<VirtualTarget, CallError> {
        let is_named = |target: &VirtualTarget| self.info(target)["targetId"].as_str() == id;
        self.targets().into_iter().find(is_named).ok_or(NO_TARGET.into())
    }

    /// Whether a session on `target` attaches to `child` by itself.
    fn is_below(&self, child: &VirtualTarget, target: &VirtualTarget) -> bool {
        match (target, child) {
            (VirtualTarget::Browser, child) => matches!(child, VirtualTarget::Tab(_) | VirtualTarget::Page(_, None)),
            (VirtualTarget::Tab(tab), child) => *child == VirtualTarget::Page(*tab, None),
            (VirtualTarget::Page(tab, real), VirtualTarget::Page(other, inner @ Some(_))) if tab == other => {
                self.pages.get(tab).and_then(|page| page.processes.get(inner)).is_some_and(|it| it.parent == *real)
            }
            _ => false,
        }
    }

    /// Tells the sessions that look out for it of a new target. Returns whether one of them will let it run.
    pub(super) fn announce(&mut self, target: &VirtualTarget, waiting: bool) -> bool {
        self.tell_discoverers(target, Event::TargetCreated);
        let takers = self.sessions_where(|session| {
            session.auto_attach.takes(target.kind()) && self.is_below(target, &session.target)
        });
        let mut is_awaited = false;
        for key in takers {
            let waits = waiting && self.sessions[&key].auto_attach.wait_for_debugger_on_start;
            self.attach(&key, target.clone(), waits);
            is_awaited |= waits;
        }
        is_awaited
    }

    pub(super) fn tell_discoverers(&mut self, target: &VirtualTarget, method: Event) {
        let info = self.info(target);
        let params = if method == Event::TargetDestroyed {
            json!({ "targetId": info["targetId"] })
        } else {
            json!({ "targetInfo": info })
        };
        for key in self.sessions_where(|session| session.discovery.takes(target.kind())) {
            self.tell(&key, method, &params);
        }
    }

    pub(super) fn withdraw(&mut self, target: &VirtualTarget) {
        for key in self.sessions_where(|session| session.target == *target) {
            self.end_session(&key, true);
        }
        self.tell_discoverers(target, Event::TargetDestroyed);
    }

    pub(super) fn set_auto_attach(&mut self, key: &SessionKey, watch: TargetWatch) {
        let Some(own) = self.sessions.get(key).map(|session| session.target.clone()) else { return };
        for target in self.targets().into_iter().filter(|target| watch.takes(target.kind())) {
            let is_new =
                self.sessions_where(|other| other.parent.as_ref() == Some(key) && other.target == target).is_empty();
            if is_new && self.is_below(&target, &own) {
                self.attach(key, target, false);
            }
        }
        self.sessions.entry(key.clone()).and_modify(|session| session.auto_attach = watch);
    }

    /// `None` means that the answer comes later.
    pub(super) fn on_target_command(
        &mut self,
        caller: &ReplyTo,
        own: &VirtualTarget,
        method: &str,
        raw: &Value,
    ) -> Result<Option<Value>, CallError> {
        let invalid = |_| "Invalid parameters";
        let (params, key) = (TargetNames::deserialize(raw).map_err(invalid)?, &caller.session);
        let target = self.named(params.target_id.as_deref());
        Ok(Some(match Command::parse(method) {
            Some(Command::TargetGetTargets) => {
                let watch = TargetWatch { on: true, ..TargetWatch::deserialize(raw).map_err(invalid)? };
                let targets = self.targets().into_iter().filter(|target| watch.takes(target.kind()));
                json!({ "targetInfos": targets.map(|target| self.info(&target)).collect::<Vec<_>>() })
            }
            Some(Command::TargetGetTargetInfo) => {
                match if params.target_id.is_some() { target? } else { own.clone() } {
                    VirtualTarget::Page(tab, None) if self.pages[&tab].lease.is_agent() => {
                        self.refresh(tab, Some(caller.clone()));
                        return Ok(None);
                    }
                    target => json!({ "targetInfo": self.info(&target) }),
                }
            }
            Some(Command::TargetSetDiscoverTargets) => {
                let watch = TargetWatch::deserialize(raw).map_err(invalid)?;
                let known =
                    self.sessions.get_mut(key).map(|session| std::mem::replace(&mut session.discovery, watch.clone()));
                let is_new = |kind| watch.takes(kind) && !known.as_ref().is_some_and(|known| known.takes(kind));
                for target in self.targets().into_iter().filter(|target| is_new(target.kind())) {
                    self.tell(key, Event::TargetCreated, json!({ "targetInfo": self.info(&target) }));
                }
                json!({})
            }
            Some(Command::TargetSetAutoAttach) => {
                let watch = TargetWatch::deserialize(raw).map_err(invalid)?;
                if let VirtualTarget::Page(tab, real) = own {
                    // A program expects to have the answers to its earlier commands before it hears of any frame.
                    let then = OnReply::AutoAttach(caller.clone(), watch);
                    self.send(*tab, real.clone(), Command::RuntimeGetIsolateId, &json!({}), then);
                    return Ok(None);
                }
                self.set_auto_attach(key, watch);
                json!({})
            }
            Some(Command::TargetAttachToTarget) if !params.flatten => {
                return Err(Code::Unsupported.because("pillion has only flat sessions. Pass flatten: true.").into());
            }
            Some(Command::TargetAttachToTarget) => json!({ "sessionId": self.attach(key, target?, false) }),
            _ if method == "Target.attachToBrowserTarget" => {
                json!({ "sessionId": self.attach(key, VirtualTarget::Browser, false) })
            }
            Some(Command::TargetDetachFromTarget) => {
                let child = SessionKey { socket: key.socket, id: params.session_id };
                if child.id.is_none() || !self.sessions.contains_key(&child) {
                    return Err("No session with given id".into());
                }
                self.end_session(&child, true);
                json!({})
            }
            Some(Command::TargetCreateTarget)
                if params.browser_context_id.is_some_and(|context| context != CONTEXT) =>
            {
                return Err("Failed to find browser context with given id".into());
            }
            Some(Command::TargetCreateTarget) => {
                let url = Some(params.url).filter(|url| !matches!(url.as_str(), "" | "about:blank"));
                let url = url.map(|url| self.admit_url(&url)).transpose()?;
                self.opens_first_page = false;
                self.call(Op::OpenTab, OnReply::Opened(caller.clone(), url));
                return Ok(None);
            }
            Some(Command::TargetCloseTarget) => {
                let (VirtualTarget::Tab(tab) | VirtualTarget::Page(tab, None)) = target? else {
                    return Err(NO_TARGET.into());
                };
                self.call(Op::CloseTab { tab }, OnReply::Done(caller.clone(), json!({ "success": true })));
                return Ok(None);
            }
            Some(Command::TargetActivateTarget) => target.map(|_| json!({}))?,
            _ if method == "Target.getBrowserContexts" => {
                json!({ "browserContextIds": [], "defaultBrowserContextId": CONTEXT })
            }
            _ if method == "Target.createBrowserContext" => {
                let why = "pillion shares the user's one profile. Use the default context, such as \
                           browser.contexts()[0] in Playwright.";
                return Err(Code::Unsupported.because(why).into());
            }
            _ => return Err(CallError::Browser(format!("'{method}' wasn't found"))),
        }))
    }
}
