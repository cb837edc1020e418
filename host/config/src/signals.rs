//! The signals that ask a process to end.

/// Resolves when the process is asked to end.
pub async fn termination() {
    #[cfg(unix)]
    if let Ok(mut terminate) = tokio::signal::unix::signal(tokio::signal::unix::SignalKind::terminate()) {
        return tokio::select! { _ = terminate.recv() => {}, _ = tokio::signal::ctrl_c() => {} };
    }
    _ = tokio::signal::ctrl_c().await;
}

/// As [`termination`], or when the terminal closes. A batch does not use this, since it would undo `nohup`.
pub async fn termination_or_hang_up() {
    #[cfg(unix)]
    if let Ok(mut hang_up) = tokio::signal::unix::signal(tokio::signal::unix::SignalKind::hangup()) {
        return tokio::select! { _ = hang_up.recv() => {}, () = termination() => {} };
    }
    termination().await;
}
