//! Scripts, the realms that they run in, and the nodes that they give.

use futures_util::future::join_all;
use pillion_cdp::{COLLECTOR, PLAIN_COLLECTOR};
use pillion_protocol::Event;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::commands::{CommandResult, done};
use crate::input::AGENT_POINTER;
use crate::state::{Realm, target};
use crate::{Fault, Firefox, FirefoxState};

/// The sandbox of our helper. The engine's collector is there too, and so can tell the helper's events from the page's.
pub const WORLD: &str = "pillion";
/// A channel whose name has a space carries a binding's calls.
const CHANNEL: &str = "pillion";
/// The words by which the engine knows that a document went away during a call.
const DESTROYED: &str = "Execution context was destroyed";

const MARKS: &str = include_str!(concat!(env!("OUT_DIR"), "/page/input-marks.js"));
const HELPER: &str = include_str!(concat!(env!("OUT_DIR"), "/page/helper.js"));
const INSIDE: &str = include_str!(concat!(env!("OUT_DIR"), "/page/main-world.js"));

/// A value of a page's.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct RemoteValue {
    pub r#type: String,
    pub value: Value,
    handle: Option<String>,
    pub shared_id: Option<String>,
}

impl RemoteValue {
    pub fn text(&self) -> Option<String> {
        if self.r#type == "string" { self.value.as_str().map(Into::into) } else { None }
    }

    pub fn items(&self) -> Vec<Self> {
        Vec::deserialize(&self.value).unwrap_or_default()
    }

    /// The frame of a window.
    pub fn frame(&self) -> Option<String> {
        self.value["context"].as_str().map(Into::into)
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct EvaluateResult {
    realm: String,
    result: RemoteValue,
    exception_details: Option<ExceptionDetails>,
}

#[derive(Deserialize)]
struct ExceptionDetails {
    text: String,
}

#[derive(Deserialize)]
struct Preload {
    script: String,
}

/// The parameters of any command here.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ScriptParams {
    name: String,
    source: String,
    world_name: String,
    execution_context_name: Option<String>,
    frame_id: String,
    expression: String,
    #[serde(alias = "executionContextId")]
    context_id: Option<i64>,
    object_id: String,
    object_group: Option<String>,
    backend_node_id: i64,
    function_declaration: String,
    arguments: Vec<ScriptParams>,
    value: Value,
    await_promise: bool,
    return_by_value: bool,
    throw_on_side_effect: bool,
}

/// An object's id is the number of its realm and its handle there.
fn split(object: &str) -> (i64, Value) {
    let (realm, handle) = object.split_once(' ').unwrap_or_default();
    (realm.parse().unwrap_or_default(), json!({ "handle": handle }))
}

fn local(value: &Value) -> Value {
    let kind = match value {
        Value::String(_) => "string",
        Value::Number(_) => "number",
        Value::Bool(_) => "boolean",
        _ => "null",
    };
    json!({ "type": kind, "value": value })
}

fn channel(name: &str) -> Value {
    json!([{ "type": "channel", "value": { "channel": name } }])
}

fn in_sandbox(source: &str) -> String {
    format!("(send) => {{\n{MARKS}\nshowTwist({AGENT_POINTER}, {});\n{source}\n}}", pillion_cdp::AGENT_TWIST)
}

fn helper() -> String {
    in_sandbox(&format!("{HELPER}\nglobalThis.pillionHelper ??= makeHelper(send);"))
}

impl Firefox {
    pub(crate) async fn preload(&self) -> Result<(), Fault> {
        let inside = format!("(send) => {{\n{INSIDE}\nstartInside(send);\n}}");
        for script in [
            json!({ "functionDeclaration": inside, "arguments": channel(CHANNEL) }),
            json!({ "functionDeclaration": helper(), "arguments": channel(CHANNEL), "sandbox": WORLD }),
        ] {
            self.socket.order("script.addPreloadScript", script).await?;
        }
        Ok(())
    }

    /// Returns the realm's number, unless it is of no known frame.
    pub(crate) fn note_realm(
        &self,
        state: &mut FirefoxState,
        id: &str,
        frame: &str,
        sandbox: Option<String>,
        origin: String,
    ) -> Option<i64> {
        state.frames.get(frame)?;
        state.realm_number(id).or_else(|| {
            let number = state.next_number();
            let realm = Realm {
                id: id.into(),
                frame: frame.into(),
                sandbox,
                origin,
                temporary: Vec::new(),
                announced: Vec::new(),
            };
            state.realms.insert(number, realm);
            self.announce_realm(state, number, None);
            Some(number)
        })
    }

    /// With `only`, the realm is announced only if it is a page's own, and in that tab.
    pub(crate) fn announce_realm(&self, state: &FirefoxState, number: i64, only: Option<&str>) {
        let Realm { frame, sandbox, origin, .. } = &state.realms[&number];
        if only.is_none_or(|tab| sandbox.is_none() && state.frames.get(frame).is_some_and(|frame| frame.tab == tab)) {
            let (name, about) =
                (sandbox.as_deref().unwrap_or_default(), json!({ "frameId": frame, "isDefault": sandbox.is_none() }));
            let context = json!({ "id": number, "name": name, "origin": origin, "auxData": about });
            self.emit_for(state, frame, Event::RuntimeExecutionContextCreated, json!({ "context": context }));
        }
    }

    pub(crate) fn forget_realm(&self, state: &mut FirefoxState, id: &str) {
        if let Some((number, realm)) = state.realm_number(id).and_then(|number| state.realms.remove_entry(&number)) {
            let event = json!({ "executionContextId": number });
            self.emit_for(state, &realm.frame, Event::RuntimeExecutionContextDestroyed, event);
            self.fewer_announced.notify_waiters();
        }
    }

    async fn call_function(&self, target: Value, function: &str, mut params: Value) -> Result<EvaluateResult, Fault> {
        (params["target"], params["functionDeclaration"]) = (target, function.into());
        params["awaitPromise"] = (params["awaitPromise"] != false).into();
        self.socket.call("script.callFunction", params).await.map_err(|fault| match fault.code.as_str() {
            "no such frame" | "no such handle" | "no such node" => Fault::new("Cannot find context with specified id"),
            _ if fault.message.contains("AbortError") => Fault::new(DESTROYED),
            _ => fault,
        })
    }

    /// Calls a function of ours, which is not meant to throw.
    pub(crate) async fn run(&self, target: Value, function: &str, params: Value) -> Result<RemoteValue, Fault> {
        let EvaluateResult { result, exception_details, .. } = self.call_function(target, function, params).await?;
        exception_details.map_or(Ok(result), |thrown| Err(Fault::new(thrown.text)))
    }

    /// Calls a method of `page/helper.js`. A document that was there before us gets the helper first.
    pub(crate) async fn call_helper(&self, frame: &str, method: &str, args: Value) -> Result<RemoteValue, Fault> {
        let args: Vec<_> = args.as_array().into_iter().flatten().map(local).collect();
        let function = format!("(...args) => globalThis.pillionHelper ? pillionHelper.{method}(...args) : Symbol()");
        let call = || self.run(target(frame, Some(WORLD)), &function, json!({ "arguments": args }));
        let answer = call().await?;
        if answer.r#type != "symbol" {
            return Ok(answer);
        }
        self.run(target(frame, Some(WORLD)), &helper(), json!({ "arguments": channel(CHANNEL) })).await?;
        call().await
    }

    /// Calls a function for the broker or the engine, and answers as they expect.
    async fn answer(&self, target: Value, function: &str, mut call: Value, params: &ScriptParams) -> CommandResult {
        call["awaitPromise"] = params.await_promise.into();
        call["resultOwnership"] = if params.return_by_value { "none" } else { "root" }.into();
        call["serializationOptions"] = json!({ "maxObjectDepth": 0 });
        let EvaluateResult { realm, result, exception_details } =
            self.call_function(target.clone(), function, call).await?;
        if let Some(thrown) = exception_details {
            return Ok(json!({ "result": {}, "exceptionDetails": { "exception": { "description": thrown.text } } }));
        }
        let Some(handle) = result.handle else { return Ok(json!({ "result": { "value": result.value } })) };
        let (state, frame) = (&mut *self.state(), target["context"].as_str().unwrap_or_default());
        let number = self.note_realm(state, &realm, frame, target["sandbox"].as_str().map(Into::into), String::new());
        let number = number.ok_or_else(|| Fault::new(DESTROYED))?;
        if params.object_group.is_some() {
            state.realms.entry(number).and_modify(|realm| realm.temporary.push(handle.clone()));
        }
        Ok(json!({ "result": { "objectId": format!("{number} {handle}") } }))
    }

    /// Whatever name is asked for, it is the helper's own: the collector must know the events that the helper makes.
    pub(crate) async fn create_world(&self, tab: &str, ScriptParams { frame_id, .. }: ScriptParams) -> CommandResult {
        if !self.state().frames_of(tab).contains(&frame_id) {
            return Err(Fault::new("No frame for given id found"));
        }
        let arguments = json!({ "arguments": channel(CHANNEL) });
        let made = self.call_function(target(&frame_id, Some(WORLD)), &helper(), arguments).await?;
        let number = self.note_realm(&mut self.state(), &made.realm, &frame_id, Some(WORLD.into()), String::new());
        Ok(json!({ "executionContextId": number.ok_or_else(|| Fault::new(DESTROYED))? }))
    }

    pub(crate) async fn evaluate(&self, tab: &str, params: ScriptParams) -> CommandResult {
        if params.throw_on_side_effect {
            // Firefox can prove of no script that it changes nothing, so none is run.
            return Ok(json!({ "result": {}, "exceptionDetails": {} }));
        }
        let expression = if params.expression == COLLECTOR { PLAIN_COLLECTOR } else { &params.expression };
        let function = format!("function () {{ return ({expression}\n) }}");
        if let Some(realm) = params.context_id {
            let target = self.state().realm(tab, realm)?.target();
            return self.answer(target, &function, json!({}), &params).await;
        }
        if !params.await_promise {
            return self.answer(target(tab, None), &function, json!({}), &params).await;
        }
        // If the document goes meanwhile, Firefox runs the script again in the next. It cannot with a handle of this one.
        let anchor = self.run(target(tab, None), "() => ({})", json!({ "resultOwnership": "root" })).await?.handle;
        let answer = self.answer(target(tab, None), &function, json!({ "this": { "handle": anchor } }), &params).await;
        self.socket.tell("script.disown", json!({ "target": target(tab, None), "handles": [anchor] }));
        answer
    }

    pub(crate) async fn call_on(&self, tab: &str, params: ScriptParams) -> CommandResult {
        let (realm, this) = split(&params.object_id);
        let target = self.state().realm(tab, realm)?.target();
        let mut function = params.function_declaration.clone();
        if target["sandbox"] == WORLD && params.await_promise && self.state().tab(tab)?.is_agents {
            self.focus(tab).await;
            // Within the window, the address bar may have the focus.
            function = format!(
                "async function (...args) {{ await pillionHelper.haveFocus(); return ({function}).apply(this, args) }}"
            );
        }
        let argument =
            |it: &ScriptParams| if it.object_id.is_empty() { local(&it.value) } else { split(&it.object_id).1 };
        let call = json!({ "this": this, "arguments": params.arguments.iter().map(argument).collect::<Vec<_>>() });
        // Settling waits in the page's own world. The guard and the collector are in sandboxes, and are not held up.
        let may_be_settling = params.await_promise && target["sandbox"].is_null();
        let answer = self.answer(target, &function, call, &params).await.map_err(|fault| {
            // It was there when the call began.
            if self.state().realm(tab, realm).is_err() { Fault::new(DESTROYED) } else { fault }
        })?;
        if may_be_settling {
            self.await_announced(tab).await;
        }
        Ok(answer)
    }

    pub(crate) fn release_temporary(&self) -> CommandResult {
        for realm in self.state().realms.values_mut().filter(|realm| !realm.temporary.is_empty()) {
            let handles = std::mem::take(&mut realm.temporary);
            self.socket.tell("script.disown", json!({ "target": realm.target(), "handles": handles }));
        }
        done()
    }

    /// Only a sandbox gets a binding. So the broker's script for a page's own world, which holds its messages, does nothing.
    pub(crate) fn name_binding(&self, tab: &str, params: ScriptParams) -> CommandResult {
        if params.execution_context_name.is_some() {
            self.state().tab(tab)?.binding = params.name;
        }
        done()
    }

    pub(crate) async fn add_script(&self, tab: &str, params: ScriptParams) -> CommandResult {
        let ScriptParams { source, world_name, .. } = params;
        let (binding, setting_up) = self.state().tab(tab).map(|tab| (tab.binding.clone(), tab.setting_up.clone()))?;
        let _setting_up = setting_up.lock().await;
        let sandbox = Some(world_name.as_str()).filter(|name| !name.is_empty());
        let (function, arguments) = match sandbox {
            None => (format!("() => {{\n{source}\n}}"), json!([])),
            Some(name) => {
                self.state().tab(tab)?.guard_sandbox = Some(name.into());
                let set_up = format!("globalThis.{binding} = send;\nglobalThis.expectKey ??= showKeyMarks();");
                (in_sandbox(&format!("{set_up}\n{source}")), channel(&format!("{name} {binding}")))
            }
        };
        let mut script = json!({ "functionDeclaration": function, "arguments": arguments, "contexts": [tab] });
        if let Some(name) = sandbox {
            script["sandbox"] = name.into();
        }
        let Preload { script } = self.socket.call("script.addPreloadScript", script).await?;
        self.state().tab(tab)?.preloads.push(script);
        let frames = self.state().frames_of(tab);
        let start = |frame| self.run(target(frame, sandbox), &function, json!({ "arguments": arguments }));
        join_all(frames.iter().map(|frame| start(frame))).await;
        done()
    }

    pub(crate) async fn await_set_up(&self, tab: &str) -> CommandResult {
        let setting_up = self.state().tab(tab)?.setting_up.clone();
        drop(setting_up.lock().await);
        done()
    }

    pub(crate) async fn remove_scripts(&self, tab: &str) -> CommandResult {
        let scripts = std::mem::take(&mut self.state().tab(tab)?.preloads);
        for script in scripts {
            self.socket.order("script.removePreloadScript", json!({ "script": script })).await?;
        }
        done()
    }

    /// Calls a function of ours on an object. Returns the object's frame too.
    async fn inspect(&self, tab: &str, object: &str, function: &str) -> Result<(String, Vec<RemoteValue>), Fault> {
        let (realm, this) = split(object);
        let (frame, target) = self.state().realm(tab, realm).map(|realm| (realm.frame.clone(), realm.target()))?;
        let call = json!({ "this": this, "serializationOptions": { "maxDomDepth": 0, "includeShadowTree": "none" } });
        Ok((frame, self.run(target, function, call).await?.items()))
    }

    pub(crate) async fn describe_node(&self, tab: &str, ScriptParams { object_id, .. }: ScriptParams) -> CommandResult {
        let (frame, parts) = self.inspect(tab, &object_id, "function () { return [this, this.contentWindow] }").await?;
        let [node, window] = &parts[..] else { return Err(Fault::new("That is no node")) };
        let mut state = self.state();
        let mut number = |node: &RemoteValue| node.shared_id.clone().map(|id| state.node_number(&frame, id));
        let root = RemoteValue::deserialize(&node.value["shadowRoot"]).ok().filter(|root| root.shared_id.is_some());
        let root = root.map(|root| json!({ "backendNodeId": number(&root), "shadowRootType": root.value["mode"] }));
        let node = json!({ "backendNodeId": number(node), "frameId": window.frame(), "shadowRoots": root.as_slice() });
        Ok(json!({ "node": node }))
    }

    pub(crate) async fn resolve_node(&self, tab: &str, params: ScriptParams) -> CommandResult {
        let (frame, node) = self.state().node(tab, params.backend_node_id)?;
        let target = match params.context_id {
            Some(realm) => self.state().realm(tab, realm)?.target(),
            None => target(&frame, None),
        };
        self.answer(target, "(node) => node", json!({ "arguments": [{ "sharedId": node }] }), &params).await
    }

    /// BiDi cannot list listeners, so `page/main-world.js` notes them as they are added.
    pub(crate) async fn listeners(&self, tab: &str, ScriptParams { object_id, .. }: ScriptParams) -> CommandResult {
        let ask = "function () { try { return this.addEventListener[Symbol.for('pillion')]() } catch { return [] } }";
        let (frame, found) = self.inspect(tab, &object_id, ask).await?;
        let (mut state, mut listeners) = (self.state(), Vec::new());
        for pair in found.chunks_exact(2) {
            let node = pair[0].shared_id.clone().map(|id| state.node_number(&frame, id));
            let kinds = pair[1].text().unwrap_or_default();
            listeners.extend(kinds.split(' ').map(|kind| json!({ "type": kind, "backendNodeId": node })));
        }
        Ok(json!({ "listeners": listeners }))
    }
}
