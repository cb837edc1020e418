//! The console's API. A slot is named by its number, and any agent by its id in the fleet.

use std::sync::Arc;
use std::time::Duration;

use axum::body::Body;
use axum::extract::{FromRequestParts, Path, RawQuery, State};
use axum::http::StatusCode;
use axum::http::request::Parts;
use axum::routing::{get, post};
use axum::{Json, Router};
use pillion_browser::Folder;
use pillion_config::LogOwner;
use pillion_model::{Code, Error, in_range};
use pillion_session::{AgentStatus, Args, Ask, ControlKind, Failure};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::batches::{self, BatchView};
use super::roster::{self, Fleet, QUICK, Servers, THOROUGH};
use super::timeline::{self, Cursor, LogPage, LogQuery};

const MAX_BODY: usize = 256 << 10;
const USUAL_EVENTS: usize = 200;
const MAX_EVENTS: usize = 2_000;
/// More than a server gives any control.
const PATIENCE: Duration = Duration::from_secs(45);

type JsonReply = Result<Json<Value>, Failure>;

pub fn routes() -> Router<Arc<Servers>> {
    Router::new()
        .route("/api/fleet", get(fleet))
        .route("/reports/{key}/{id}", get(batches::report))
        .route("/api/grants", get(grants))
        .route("/api/grants/{id}/revoke", post(revoke))
        .route("/api/{kind}/{name}", get(detail))
        .route("/api/{kind}/{name}/events", get(events))
        .route("/api/{kind}/{name}/screenshots/{last}", get(picture))
        .route("/api/{kind}/{name}/release", post(release))
        .route("/api/{kind}/{name}/{last}", post(control))
}

pub fn not_found(message: impl Into<pillion_model::Message>) -> Failure {
    Failure::with(StatusCode::NOT_FOUND, Code::InvalidArgument.because(message))
}

pub async fn no_such_path() -> Failure {
    not_found("There is no such path. Start with /api/fleet.")
}

pub async fn no_such_method() -> Failure {
    let why = Code::InvalidArgument.because("Read with GET, and send a control with POST.");
    Failure::with(StatusCode::METHOD_NOT_ALLOWED, why)
}

/// The agent connection that a path names.
struct NamedAgent {
    roster: Arc<Servers>,
    mark: LogOwner,
    /// The path's last part, if that varies.
    last: String,
}

impl FromRequestParts<Arc<Servers>> for NamedAgent {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, roster: &Arc<Servers>) -> Result<Self, Failure> {
        #[derive(Deserialize)]
        struct Segments {
            kind: String,
            name: String,
            last: Option<String>,
        }
        let Ok(Path(Segments { kind, name, last })) = Path::from_request_parts(parts, roster).await else {
            return Err(no_such_path().await);
        };
        let count = roster.slot_count();
        let mark = match (kind.as_str(), name.parse()) {
            ("slots", Ok(number)) if number < count => LogOwner::Slot(number),
            ("slots", _) => {
                return Err(not_found(format!("There is no such slot. They count from 0 to {}.", count - 1)));
            }
            ("agents", _) => LogOwner::Agent(name),
            _ => return Err(no_such_path().await),
        };
        Ok(Self { roster: roster.clone(), mark, last: last.unwrap_or_default() })
    }
}

impl NamedAgent {
    fn is(&self, agent: &AgentStatus) -> bool {
        match &self.mark {
            LogOwner::Slot(number) => agent.slot == Some(*number),
            LogOwner::Agent(id) => agent.id.as_ref() == Some(id),
        }
    }

    async fn view(&self) -> Result<AgentStatus, Error> {
        self.roster.refresh(THOROUGH).await;
        let Fleet { slots, agents, .. } = self.roster.fleet();
        slots
            .into_iter()
            .chain(agents)
            .find(|agent| self.is(agent))
            .ok_or_else(|| Code::NoSuchTab.because("That agent has left its browser."))
    }

    async fn ask(&self, control: ControlKind, args: Args) -> Result<Value, Failure> {
        let find = || self.roster.agents().into_iter().find(|(_, agent)| self.is(agent));
        // An agent's id names one server for good, but a slot may have changed hands.
        if matches!(self.mark, LogOwner::Slot(_)) || find().is_none() {
            let view = self.view().await?;
            if view.holder.is_none() || view.id.is_none() {
                let why = match view.holder {
                    None => "This slot is free, so it has no browser. An agent starts one when it connects.",
                    Some(_) => {
                        "This slot's holder has no browser that the console can reach. It can still be released."
                    }
                };
                return Err(Failure::with(StatusCode::CONFLICT, Code::BrowserUnavailable.because(why)));
            }
        }
        let silent = || Code::Timeout.because("The agent's server does not answer. If it stays so, end its process.");
        let (server, agent) = find().filter(|(_, agent)| !agent.silent).ok_or_else(silent)?;
        let ask = Ask::AgentConnection { id: agent.id.unwrap_or_default(), control, args };
        let late = |_| silent().and("This may still take effect when it wakes.");
        tokio::time::timeout(PATIENCE, roster::ask(&server, &ask)).await.map_err(late)?
    }
}

#[derive(Serialize)]
struct FleetAndBatches {
    #[serde(flatten)]
    fleet: Fleet,
    batches: Vec<BatchView>,
}

async fn fleet(State(roster): State<Arc<Servers>>) -> Json<FleetAndBatches> {
    roster.note_watching();
    roster.refresh(QUICK).await;
    Json(FleetAndBatches { fleet: roster.fleet(), batches: batches::views(&roster) })
}

fn list_grants(roster: &Servers, revoked: Option<&str>) -> JsonReply {
    let grants = pillion_session::grants::views(&roster.home, revoked).map_err(|why| Code::Unsupported.because(why))?;
    Ok(Json(json!({ "grants": grants })))
}

async fn grants(State(roster): State<Arc<Servers>>) -> JsonReply {
    list_grants(&roster, None)
}

async fn revoke(State(roster): State<Arc<Servers>>, Path(id): Path<String>) -> JsonReply {
    list_grants(&roster, Some(&id))
}

async fn detail(named: NamedAgent) -> JsonReply {
    let view = named.view().await?;
    let Value::Object(mut all) = json!(view) else { return Err(no_such_path().await) };
    all.extend([("snapshot".into(), Value::Null), ("screenshots".into(), json!([]))]);
    if view.id.is_some()
        && !view.silent
        && let Value::Object(more) = named.ask(ControlKind::Detail, Args::default()).await?
    {
        all.extend(more);
    }
    Ok(Json(all.into()))
}

fn wanted_by(query: &str) -> Result<LogQuery, Error> {
    let value = |name: &str| url::form_urlencoded::parse(query.as_bytes()).find(|(key, _)| key == name).map(|it| it.1);
    let limit = value("limit").map_or(USUAL_EVENTS, |limit| limit.parse().unwrap_or(0));
    let no_cursor = || Code::InvalidArgument.because("before must be what an answer has given as earlier.");
    Ok(LogQuery {
        limit: in_range("limit", limit, 1..=MAX_EVENTS)?,
        before: value("before").map(|cursor| Cursor::parse(&cursor).ok_or_else(no_cursor)).transpose()?,
        only_failures: match value("only").as_deref() {
            None => false,
            Some("failures") => true,
            Some(_) => return Err(Code::InvalidArgument.because("only must be failures, or be left out.")),
        },
    })
}

async fn events(named: NamedAgent, RawQuery(query): RawQuery) -> Result<Json<LogPage>, Failure> {
    let wanted = wanted_by(&query.unwrap_or_default())?;
    let slot = named.roster.agents().iter().find(|(_, agent)| named.is(agent)).and_then(|(_, agent)| agent.slot);
    let read = move || timeline::page(&named.roster.home, &slot.map_or(named.mark, LogOwner::Slot), &wanted);
    Ok(Json(tokio::task::spawn_blocking(read).await.unwrap_or_default()))
}

async fn picture(named: NamedAgent) -> JsonReply {
    named.ask(ControlKind::Picture(named.last.parse().unwrap_or(0)), Args::default()).await.map(Json)
}

async fn release(named: NamedAgent) -> JsonReply {
    let slot = named.view().await?.slot.ok_or_else(|| {
        Code::Unsupported.because("Only a slot can be released.").hint("Stop this agent with its pill.")
    })?;
    let holder = Folder::of(&named.roster.home, slot).release().await?;
    named.roster.refresh(THOROUGH).await;
    Ok(Json(json!({ "ok": true, "was_held": holder.is_some() })))
}

/// Whatever its content type, since `curl -d` names another. No error quotes it, since it may hold a password.
async fn read_args(body: Body) -> Result<Args, Failure> {
    let Ok(bytes) = axum::body::to_bytes(body, MAX_BODY).await else {
        let why = Code::TooLarge.because(format!("A body may have {} KB.", MAX_BODY >> 10));
        return Err(Failure::with(StatusCode::PAYLOAD_TOO_LARGE, why));
    };
    let json = bytes.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(&bytes).trim_ascii();
    let misread = |why: serde_json::Error| {
        let keys = "tab, url, keep_query, question, offer, note, events and document";
        Code::InvalidArgument.because(format!(
            "The body must be a JSON object with some of {keys}. It goes wrong at column {}.",
            why.column()
        ))
    };
    Ok(if json.is_empty() { Args::default() } else { serde_json::from_slice(json).map_err(misread)? })
}

async fn control(named: NamedAgent, body: Body) -> JsonReply {
    let control = serde_json::from_value(json!(named.last)).ok().filter(|&control| control != ControlKind::Detail);
    let control = control.ok_or_else(|| not_found("There is no such control. Use navigate, screenshot, release, focus, takeover, resume, approve, deny, done or input."))?;
    let answer = named.ask(control, read_args(body).await?).await?;
    if !matches!(control, ControlKind::Input | ControlKind::Screenshot) {
        named.roster.refresh(THOROUGH).await;
    }
    Ok(Json(answer))
}
