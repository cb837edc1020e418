//! The batches that the console shows, and their reports.

use std::sync::Arc;

use axum::extract::{Path, State};
use axum::http::header;
use axum::response::{IntoResponse, Response};
use pillion_session::Failure;
use pillion_session::batches::{self, BatchRecord};
use pillion_session::http::is_token;
use serde::Serialize;

use super::api::not_found;
use super::roster::Servers;

/// A report runs no script, and has no part in the console's origin.
const REPORT_POLICY: &str =
    "sandbox; default-src 'none'; img-src data:; style-src 'unsafe-inline'; frame-ancestors 'none'";

#[derive(Serialize)]
pub struct BatchView {
    #[serde(flatten)]
    record: BatchRecord,
    /// A link cannot carry the token. This has a key instead, which opens nothing but reports. None if the file is gone.
    report_url: Option<String>,
}

pub fn views(roster: &Servers) -> Vec<BatchView> {
    let view = |record: BatchRecord| {
        let report_url = record.report.is_file().then(|| format!("/reports/{}/{}", roster.report_key, record.id));
        BatchView { record, report_url }
    };
    batches::list(&roster.home).into_iter().map(view).collect()
}

pub async fn report(
    State(roster): State<Arc<Servers>>,
    Path((key, id)): Path<(String, String)>,
) -> Result<Response, Failure> {
    let missing = || not_found("There is no such report. Open it from its batch in the console.");
    if !is_token(&key, &roster.report_key) {
        return Err(missing());
    }
    let record = batches::list(&roster.home).into_iter().find(|record| record.id == id).ok_or_else(missing)?;
    let page = tokio::fs::read(&record.report).await.map_err(|_| missing())?;
    let headers =
        [(header::CONTENT_TYPE, "text/html; charset=utf-8"), (header::CONTENT_SECURITY_POLICY, REPORT_POLICY)];
    Ok((headers, page).into_response())
}
