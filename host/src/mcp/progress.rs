//! Progress notifications, by which a client knows that a long call lives.

use std::time::Duration;

use pillion_session::Session;
use rmcp::RoleServer;
use rmcp::model::ProgressNotificationParam;
use rmcp::service::RequestContext;
use tokio::time::{Instant, sleep};

const PACE: Duration = Duration::from_secs(2);

/// It says nothing of a page, which the agent may not be allowed to see.
fn standing(session: &Session) -> &'static str {
    let is_asking = session.policy().open_questions().next().is_some();
    if session.check_not_paused().is_err() {
        "Waiting for the user to hand back"
    } else if is_asking {
        "Waiting for the user's answer"
    } else if session.tabs().is_empty() {
        "Waiting for the browser"
    } else {
        "Working in the page"
    }
}

/// Reports the seconds that `work` has taken, if the client has asked for progress.
pub async fn during<T>(session: &Session, context: &RequestContext<RoleServer>, work: impl Future<Output = T>) -> T {
    let Some(token) = context.meta.get_progress_token() else { return work.await };
    let start = Instant::now();
    let report = async {
        loop {
            sleep(PACE).await;
            let progress = ProgressNotificationParam::new(token.clone(), start.elapsed().as_secs() as f64);
            _ = context.peer.notify_progress(progress.with_message(standing(session))).await;
        }
    };
    tokio::select! { biased; outcome = work => outcome, never = report => never }
}
