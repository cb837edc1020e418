//! In WSL the person's browser runs on Windows, and cannot start a Linux program. But a client in WSL can start the
//! Windows binary, so its entry names that one.

use std::path::PathBuf;

use pillion_config::{ClientEntry, McpClient, ServerEntry};

use super::advice;

pub const LIMIT: &str = "This is WSL, and a browser on Windows cannot start a program here. For such a browser, install \
    pillion on Windows, and give your client the Windows binary, as in `claude mcp add --scope user pillion -- pillion.exe`. \
    If it came by npm, first add %USERPROFILE%\\.pillion\\bin to the PATH of Windows.";

pub const ONLY_CLIENTS: &str = "In WSL this command only gives your clients the Windows binary. Give --wait, --copy-logins \
    and --extension-id to `pillion.exe install`. For a browser that runs inside WSL, add --browser NAME.";

pub fn is_here() -> bool {
    std::env::var_os("WSL_DISTRO_NAME").is_some()
}

/// WSL puts the folders of Windows' `PATH` on its own.
pub fn windows_binary() -> Option<PathBuf> {
    which::which("pillion.exe").ok().filter(|_| is_here())
}

/// Gives these clients the Windows binary. Nothing else is installed here.
pub fn install(entry: &ServerEntry, clients: &[McpClient], as_json: bool) -> anyhow::Result<()> {
    let written =
        clients.iter().map(|client| client.write_entry(entry)).collect::<anyhow::Result<Vec<ClientEntry>>>()?;
    if as_json {
        let client_files: Vec<_> = written.into_iter().map(|it| it.file).collect();
        println!("{:#}", serde_json::json!({ "windows_binary": entry.command, "client_files": client_files }));
        return Ok(());
    }
    println!(
        "This is WSL. Your browser runs on Windows, so your client will start the Windows binary.\n\n\
         1. Run `pillion.exe install`, unless you have done so, and load the extension as it says.\n\n{}\n\
         If the agent cannot open a page, run `pillion.exe doctor`. For a browser that runs inside WSL, add --browser NAME.",
        advice::client_step(entry, &written)?
    );
    Ok(())
}
