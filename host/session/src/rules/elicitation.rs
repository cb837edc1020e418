//! Asking through the MCP client, for a browser that has no window.

use std::time::Duration;

use pillion_wire::{Answer, AnswerNote, MAX_NOTE_CHARS, Question};
use rmcp::model::{
    CallToolRequestParams, ClientResult, ElicitRequest, ElicitRequestParams, ElicitResult, ElicitationAction,
    ElicitationSchema, InputRequest, InputRequiredResult, PingRequest, ProtocolVersion, ServerRequest,
};
use rmcp::service::{PeerRequestOptions, RequestContext};
use rmcp::{Peer, RoleServer};
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

const KEY: &str = "approval";
/// The form's one required field. Those for the offers and the note are optional.
const FIELD: &str = "approve";
const OFFER_FIELDS: [&str; 2] = ["offer_1", "offer_2"];
const NOTE_FIELD: &str = "note";
/// Nobody reads a question and declines it sooner than this.
const READING_TIME: Duration = Duration::from_millis(600);

/// How this call's client can be asked.
#[derive(Clone)]
pub enum Elicitor {
    /// By a request of ours.
    Request(Peer<RoleServer>),
    /// By ending the call, which the client then repeats with the answer.
    Repetition,
}

impl Elicitor {
    pub fn of(context: &RequestContext<RoleServer>) -> Option<Self> {
        context.client_capabilities()?.elicitation.filter(|elicitation| elicitation.supports_form())?;
        let repeats = context.protocol_version().is_some_and(|version| version >= ProtocolVersion::V_2026_07_28);
        Some(if repeats { Self::Repetition } else { Self::Request(context.peer.clone()) })
    }
}

/// Some clients accept a form with no field by themselves. So the form has a field that is required and has no default.
fn request(question: &Question) -> ElicitRequest {
    let lines = question.lines.iter().map(|line| line.replace(char::is_control, " "));
    let message = lines.fold(format!("The agent {}.", question.title), |message, line| message + "\n" + &line);
    let form = ElicitationSchema::builder()
        .required_bool_with(FIELD, |field| field.title("Approve").description("Let the agent do this, once"));
    let offers = OFFER_FIELDS.into_iter().zip(question.offers.clone());
    let form = offers.fold(form, |form, (name, label)| form.optional_bool_with(name, |field| field.title(label)));
    let requested_schema = form
        .optional_string_with(NOTE_FIELD, |field| field.title("A note for the agent, if you deny"))
        .build_unchecked();
    ElicitRequest::new(ElicitRequestParams::FormElicitationParams { meta: None, message, requested_schema })
}

/// What the person has said, in a result that came `after` so long. `Void` means that the client has not asked them.
fn answer_of(result: &ElicitResult, after: Duration) -> Answer {
    let ticked = result.content.as_ref().and_then(|content| content[FIELD].as_bool());
    match (&result.action, ticked) {
        (ElicitationAction::Accept, Some(true)) => Answer::Yes,
        (ElicitationAction::Accept, Some(false)) => Answer::No,
        (ElicitationAction::Decline, _) if after >= READING_TIME => Answer::No,
        _ => Answer::Void,
    }
}

fn reply_in(result: &ElicitResult, after: Duration) -> (Answer, AnswerNote) {
    let content = result.content.clone().unwrap_or_default();
    let note = content[NOTE_FIELD].as_str().unwrap_or_default().trim().chars().take(MAX_NOTE_CHARS).collect();
    (answer_of(result, after), AnswerNote { offer: OFFER_FIELDS.iter().position(|name| content[name] == true), note })
}

fn unasked() -> (Answer, AnswerNote) {
    (Answer::Void, AnswerNote::default())
}

/// Takes the question off the client's screen once `withdrawn` is cancelled.
pub async fn ask(peer: Peer<RoleServer>, question: Question, withdrawn: CancellationToken) -> (Answer, AnswerNote) {
    // The TypeScript SDK ignores the cancellation of a request whose id is 0, so a ping takes that id.
    let ping = ServerRequest::PingRequest(PingRequest::default());
    _ = peer.send_cancellable_request(ping, PeerRequestOptions::no_options()).await;
    let (request, asked_at) = (ServerRequest::ElicitRequest(request(&question)), Instant::now());
    let Ok(mut sent) = peer.send_cancellable_request(request, PeerRequestOptions::no_options()).await else {
        return unasked();
    };
    match withdrawn.run_until_cancelled(&mut sent.rx).await {
        Some(Ok(Ok(ClientResult::ElicitResult(result)))) => reply_in(&result, asked_at.elapsed()),
        Some(_) => unasked(),
        None => {
            _ = sent.cancel(None).await;
            unasked()
        }
    }
}

/// The result that has the client ask, and then repeat its call.
pub fn input_required(question: &Question) -> InputRequiredResult {
    let requests = [(KEY.into(), InputRequest::Elicitation(request(question)))];
    InputRequiredResult::new(Some(requests.into()), Some(question.id.to_string()))
}

/// The answer that a repeated call brings to a question which was asked at `asked_at`.
pub fn answer_in(
    request: &CallToolRequestParams,
    question: &Question,
    asked_at: Instant,
) -> Option<(Answer, AnswerNote)> {
    if request.request_state != Some(question.id.to_string()) {
        return None;
    }
    let response = request.input_responses.as_ref().and_then(|responses| responses.get(KEY));
    let result = response.and_then(|response| serde_json::from_value(response.clone()).ok());
    Some(result.map_or_else(unasked, |result| reply_in(&result, asked_at.elapsed())))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::{Answer, Duration, answer_of};

    #[test]
    fn only_a_ticked_field_approves_and_only_a_person_denies() {
        let (at_once, later) = (Duration::from_millis(20), Duration::from_secs(3));
        for (result, after, answer) in [
            (json!({ "action": "accept", "content": { "approve": true } }), later, Answer::Yes),
            (json!({ "action": "accept", "content": { "approve": false } }), at_once, Answer::No),
            (json!({ "action": "decline" }), later, Answer::No),
            (json!({ "action": "accept" }), later, Answer::Void),
            (json!({ "action": "accept", "content": {} }), at_once, Answer::Void),
            (json!({ "action": "accept", "content": { "approve": "" } }), later, Answer::Void),
            (json!({ "action": "accept", "content": [true] }), later, Answer::Void),
            (json!({ "action": "decline", "content": { "approve": true } }), at_once, Answer::Void),
            (json!({ "action": "cancel" }), later, Answer::Void),
        ] {
            assert_eq!(answer_of(&serde_json::from_value(result.clone()).unwrap(), after), answer, "{result}");
        }
    }
}
