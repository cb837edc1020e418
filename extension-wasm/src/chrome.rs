//! Calls into `chrome.*`, with typed values on our side.

use js_sys::{Array, Function, JSON, Promise, Reflect};
use pillion_wire::{TabId, json};
use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::{JsFuture, spawn_local};

pub type WindowId = i32;

#[wasm_bindgen]
extern "C" {
    #[derive(Clone, PartialEq)]
    pub type Port;
    #[wasm_bindgen(method, getter)]
    pub fn name(this: &Port) -> String;
    #[wasm_bindgen(method, getter)]
    pub fn sender(this: &Port) -> JsValue;
    #[wasm_bindgen(method)]
    pub fn disconnect(this: &Port);
    #[wasm_bindgen(method, catch, js_name = postMessage)]
    fn post_message(this: &Port, message: &JsValue) -> Result<(), JsValue>;
    #[wasm_bindgen(method, getter, js_name = onMessage)]
    fn on_message(this: &Port) -> Event;
    #[wasm_bindgen(method, getter, js_name = onDisconnect)]
    fn on_disconnect(this: &Port) -> Event;

    type Event;
    #[wasm_bindgen(method, js_name = addListener)]
    fn add_listener(this: &Event, listener: &JsValue);
    #[wasm_bindgen(method, catch, js_name = addListener)]
    fn add_filtered_listener(this: &Event, listener: &JsValue, filter: &JsValue) -> Result<(), JsValue>;
    #[wasm_bindgen(method, js_name = removeListener)]
    fn remove_listener(this: &Event, listener: &JsValue);

    #[wasm_bindgen(js_namespace = ["chrome", "runtime"], js_name = connectNative)]
    pub fn connect_native(host: &str) -> Port;
    #[wasm_bindgen(js_namespace = ["chrome", "runtime"], js_name = connect)]
    fn connect_with(options: &JsValue) -> Port;
    #[wasm_bindgen(js_namespace = ["chrome", "runtime"], js_name = getURL)]
    pub fn url_of(path: &str) -> String;
    #[wasm_bindgen(js_namespace = ["chrome", "runtime"], js_name = reload)]
    pub fn reload_extension();
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ChromeTab {
    pub id: TabId,
    pub window_id: WindowId,
    pub group_id: i32,
    pub active: bool,
    pub pinned: bool,
    pub title: String,
    pub url: String,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Window {
    pub id: WindowId,
    pub focused: bool,
    pub incognito: bool,
    pub r#type: String,
    pub tabs: Vec<ChromeTab>,
}

fn to_js(value: &impl Serialize) -> JsValue {
    JSON::parse(&json::text(value)).unwrap_or_default()
}

pub fn text_of(value: &JsValue) -> String {
    JSON::stringify(value).ok().and_then(|text| text.as_string()).unwrap_or_else(|| "null".into())
}

pub fn from_js<T: DeserializeOwned>(value: &JsValue) -> Option<T> {
    json::parse(&text_of(value)).ok()
}

/// The global at a dotted path.
pub fn global(path: &str) -> JsValue {
    path.split('.').fold(js_sys::global().into(), |owner, name| Reflect::get(&owner, &name.into()).unwrap_or_default())
}

/// Calls an API such as `tabs.create`, with a tuple or array of arguments. The call is made at once, not when the
/// future is polled, so calls keep their order.
pub fn call<T: DeserializeOwned, A: Serialize>(
    api: &str,
    args: A,
) -> impl Future<Output = Result<T, String>> + use<T, A> {
    let owner = global(&format!("chrome.{}", api.rsplit_once('.').map_or("", |(owner, _)| owner)));
    let function = global(&format!("chrome.{api}")).dyn_into::<Function>();
    let started = function.and_then(|function| function.apply(&owner, &Array::from(&to_js(&args))));
    let outcome = started.map(|value| JsFuture::from(Promise::resolve(&value)));
    async move {
        let message = |error: JsValue| Reflect::get(&error, &"message".into()).ok().and_then(|text| text.as_string());
        let explain = |error| message(error).unwrap_or_else(|| "this browser lacks the API".into());
        let value = outcome.map_err(explain)?.await.map_err(explain)?;
        json::parse(&text_of(&value)).map_err(|why| why.to_string())
    }
}

/// Calls an API and waits for it, whatever comes of it.
pub async fn attempt(api: &str, args: impl Serialize) {
    _ = call::<IgnoredAny, _>(api, args).await;
}

/// Calls an API without waiting.
pub fn fire(api: &str, args: impl Serialize + 'static) {
    let outcome = call::<IgnoredAny, _>(api, args);
    spawn_local(async move { _ = outcome.await });
}

/// Listens to one of the browser's events until it is dropped.
pub struct Listener {
    event: Event,
    function: JsValue,
}

impl Listener {
    /// `event` is a path such as `webRequest.onCompleted`. `None` if the browser refuses.
    pub fn add<T: DeserializeOwned>(event: &str, filter: &impl Serialize, hear: impl Fn(T) + 'static) -> Option<Self> {
        let event: Event = global(&format!("chrome.{event}")).unchecked_into();
        let function = Closure::<dyn Fn(JsValue)>::new(move |value| _ = from_js(&value).map(&hear)).into_js_value();
        event.add_filtered_listener(&function, &to_js(filter)).ok()?;
        Some(Self { event, function })
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        self.event.remove_listener(&self.function);
    }
}

impl Port {
    pub fn connect(name: &str) -> Self {
        connect_with(&to_js(&serde_json::json!({ "name": name })))
    }

    /// Returns false if the port is closed or the message too large.
    pub fn post(&self, message: &impl Serialize) -> bool {
        self.post_message(&to_js(message)).is_ok()
    }

    /// `message` gets the JSON text of each message. `closed` gets the browser's reason, if it gives one.
    pub fn listen(&self, mut message: impl FnMut(String) + 'static, closed: impl FnOnce(Option<String>) + 'static) {
        let on_message = Closure::<dyn FnMut(JsValue)>::new(move |value| message(text_of(&value)));
        self.on_message().add_listener(&on_message.into_js_value());
        let on_disconnect =
            Closure::once_into_js(move || closed(global("chrome.runtime.lastError.message").as_string()));
        self.on_disconnect().add_listener(&on_disconnect);
    }
}
