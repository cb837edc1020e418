//! The system's keyring. An error is a reason, for a sentence.

pub use self::system::{get, remove, set};

const SERVICE: &str = "pillion";

#[cfg(any(windows, target_os = "macos"))]
mod system {
    use keyring::Entry;

    /// The keyring may ask the user first, so this keeps off the runtime's thread.
    async fn with<T: Send + 'static>(
        key: &str,
        work: impl FnOnce(Entry) -> keyring::Result<T> + Send + 'static,
    ) -> Result<T, String> {
        let key = key.to_owned();
        let done = tokio::task::spawn_blocking(move || work(Entry::new(super::SERVICE, &key)?)).await;
        done.map_err(|why| why.to_string())?.map_err(|why| why.to_string())
    }

    pub async fn set(key: &str, value: &str) -> Result<(), String> {
        let value = value.to_owned();
        with(key, move |entry| entry.set_password(&value)).await
    }

    pub async fn get(key: &str) -> Result<String, String> {
        with(key, |entry| entry.get_password()).await
    }

    pub async fn remove(key: &str) -> Result<(), String> {
        with(key, |entry| entry.delete_credential()).await
    }
}

/// The Secret Service, through libsecret's own command.
#[cfg(not(any(windows, target_os = "macos")))]
mod system {
    const BUS: &str = "DBUS_SESSION_BUS_ADDRESS";

    async fn secret_tool(args: &[&str], key: &str, input: Option<&str>) -> Result<String, String> {
        let mut command = tokio::process::Command::new("secret-tool");
        command.args(args).args(["service", super::SERVICE, "account", key]);
        // Some MCP clients pass on no such variable.
        if std::env::var_os(BUS).is_none() {
            command.env(BUS, format!("unix:path=/run/user/{}/bus", rustix::process::getuid().as_raw()));
        }
        let output = crate::secrets::run(command, input).await.map_err(|why| format!("secret-tool: {why}"))?;
        match String::from_utf8_lossy(&output.stderr).lines().last() {
            _ if output.status.success() => Ok(String::from_utf8_lossy(&output.stdout).into()),
            why => Err(why.unwrap_or("it is locked, or has no such entry").into()),
        }
    }

    pub async fn set(key: &str, value: &str) -> Result<(), String> {
        secret_tool(&["store", "--label", "A secret for pillion"], key, Some(value)).await.map(drop)
    }

    pub async fn get(key: &str) -> Result<String, String> {
        secret_tool(&["lookup"], key, None).await
    }

    pub async fn remove(key: &str) -> Result<(), String> {
        secret_tool(&["clear"], key, None).await.map(drop)
    }
}
