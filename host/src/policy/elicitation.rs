//! Asking through the MCP client, for a browser that has no window.

use pillion_wire::question::{Answer, Question};
use rmcp::model::{
    ClientResult, ElicitRequest, ElicitRequestParams, ElicitResult, ElicitationAction, ElicitationSchema, InputRequest,
    InputRequiredResult, InputResponses, PingRequest, ProtocolVersion, ServerRequest,
};
use rmcp::service::{PeerRequestOptions, RequestContext};
use rmcp::{Peer, RoleServer};
use tokio_util::sync::CancellationToken;

const KEY: &str = "approval";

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

/// The form has no field: accepting it is the approval.
fn request(question: &Question) -> ElicitRequest {
    let lines = question.lines.iter().map(|line| line.replace(char::is_control, " "));
    let message = lines.fold(format!("The agent {}.", question.title), |message, line| message + "\n" + &line);
    let requested_schema = ElicitationSchema::new(Default::default());
    ElicitRequest::new(ElicitRequestParams::FormElicitationParams { meta: None, message, requested_schema })
}

fn answer_of(result: &ElicitResult) -> Answer {
    if result.action == ElicitationAction::Accept { Answer::Yes } else { Answer::No }
}

/// Takes the question off the client's screen once `withdrawn` is cancelled.
pub async fn ask(peer: Peer<RoleServer>, question: Question, withdrawn: CancellationToken) -> Answer {
    // The TypeScript SDK ignores the cancellation of a request whose id is 0, so a ping takes that id.
    let ping = ServerRequest::PingRequest(PingRequest::default());
    _ = peer.send_cancellable_request(ping, PeerRequestOptions::no_options()).await;
    let request = ServerRequest::ElicitRequest(request(&question));
    let Ok(mut sent) = peer.send_cancellable_request(request, PeerRequestOptions::no_options()).await else {
        return Answer::Void;
    };
    match withdrawn.run_until_cancelled(&mut sent.rx).await {
        Some(Ok(Ok(ClientResult::ElicitResult(result)))) => answer_of(&result),
        Some(_) => Answer::Void,
        None => {
            _ = sent.cancel(None).await;
            Answer::Void
        }
    }
}

/// The result that has the client ask, and then repeat its call.
pub fn input_required(question: &Question) -> InputRequiredResult {
    let requests = [(KEY.into(), InputRequest::Elicitation(request(question)))];
    InputRequiredResult::new(Some(requests.into()), Some(question.id.to_string()))
}

/// The question that a repeated call answers, and how.
pub fn answer_in(state: Option<&str>, responses: Option<&InputResponses>) -> Option<(u32, Answer)> {
    Some((state?.parse().ok()?, answer_of(&serde_json::from_value(responses?.get(KEY)?.clone()).ok()?)))
}
