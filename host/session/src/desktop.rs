//! A notification by the desktop's own means. With no desktop, nothing happens.

use std::process::{Command, Stdio};

use pillion_browser::launch::key_store::session_bus;
use pillion_config::Os;
use pillion_model::{legible, on_one_line, shorten};

const MAX_CHARS: usize = 300;

const APPLE_SCRIPT: &str = "on run argv\ndisplay notification (item 2 of argv) with title (item 1 of argv)\nend run";

/// Windows shows a toast only for a program that it knows, so this one comes in PowerShell's name.
const POWERSHELL_SCRIPT: &str = "\
    $manager = [Windows.UI.Notifications.ToastNotificationManager, Windows.UI.Notifications, ContentType = WindowsRuntime]; \
    $toast = $manager::GetTemplateContent('ToastText02'); \
    $lines = $toast.GetElementsByTagName('text'); \
    $null = $lines.Item(0).AppendChild($toast.CreateTextNode($env:PILLION_TOAST_TITLE)); \
    $null = $lines.Item(1).AppendChild($toast.CreateTextNode($env:PILLION_TOAST_TEXT)); \
    $manager::CreateToastNotifier('{1AC14E77-02E7-4E5D-B744-2EB1AE5198B7}\\WindowsPowerShell\\v1.0\\powershell.exe')\
    .Show([Windows.UI.Notifications.ToastNotification]::new($toast))";

/// The texts are never part of a script: they go as arguments, or in the environment.
fn command_for(os: Os, title: &str, text: &str) -> Command {
    let [title, text] = [title, text].map(|text| shorten(&legible(&on_one_line(text)), MAX_CHARS));
    let mut command = Command::new(match os {
        Os::Linux => "notify-send",
        Os::Mac => "osascript",
        Os::Windows => "powershell",
    });
    match os {
        Os::Linux => {
            // The body may hold markup, and notify-send reads backslashes in it as escapes.
            let body = text.replace('\\', "\\\\").replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
            // With no address at all, it would start a bus of its own.
            command.env("DBUS_SESSION_BUS_ADDRESS", session_bus().unwrap_or("disabled:".into()));
            command.args(["--app-name=pillion", "--", &title, &body])
        }
        Os::Mac => command.args(["-e", APPLE_SCRIPT, "--", &title, &text]),
        Os::Windows => command
            .args(["-NoProfile", "-NonInteractive", "-Command", POWERSHELL_SCRIPT])
            .envs([("PILLION_TOAST_TITLE", title), ("PILLION_TOAST_TEXT", text)]),
    };
    command
}

/// Does not wait. The notification shows even if this process ends at once.
pub fn notify(title: &str, text: &str) {
    let mut command = command_for(Os::HERE, title, text);
    #[cfg(windows)]
    {
        const CREATE_NO_WINDOW: u32 = 0x0800_0000;
        std::os::windows::process::CommandExt::creation_flags(&mut command, CREATE_NO_WINDOW);
    }
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    _ = tokio::process::Command::from(command).spawn();
}

#[test]
fn a_text_is_never_read_as_an_option_a_script_or_markup() {
    let text = r#"-e <b>"$(x)" & \n"#;
    let last_args = |os| {
        let command = command_for(os, "-t", text);
        let args: Vec<_> = command.get_args().map(|arg| arg.to_string_lossy().into_owned()).collect();
        args[args.len() - 3..].to_vec()
    };
    assert_eq!(last_args(Os::Linux), ["--", "-t", r#"-e &lt;b&gt;"$(x)" &amp; \\n"#]);
    assert_eq!(last_args(Os::Mac), ["--", "-t", text]);
    assert_eq!(last_args(Os::Windows), ["-NonInteractive", "-Command", POWERSHELL_SCRIPT]);
}
