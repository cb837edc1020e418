//! What differs between Linux, macOS and Windows. Each choice is a function of an [`Os`], so that any system can test it.

use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use pillion_model::Message;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Os {
    Linux,
    Mac,
    Windows,
}

impl Os {
    pub const HERE: Self = if cfg!(windows) {
        Self::Windows
    } else if cfg!(target_os = "macos") {
        Self::Mac
    } else {
        Self::Linux
    };

    /// For every browser of the Chromium family that pillion starts.
    pub fn browser_flags(self) -> &'static [&'static str] {
        // An administrator's browser would start itself again as a plain user's, and lose its pipes.
        if self == Self::Windows { &["--do-not-de-elevate"] } else { &[] }
    }

    /// How to reach a hidden folder in the system's file picker.
    pub fn file_picker_hint(self) -> &'static str {
        match self {
            Self::Linux => "The file picker hides that folder. Press Ctrl+L there, and paste the path.",
            Self::Mac => "The file picker hides that folder. Press Cmd+Shift+G there, and paste the path.",
            Self::Windows => "Paste the path into the file picker's box \"Folder\".",
        }
    }

    /// What the user should do when pillion is kept out of a browser's folder.
    pub fn cure_for_closed_folder(self) -> &'static str {
        match self {
            Self::Mac => {
                "open System Settings, Privacy & Security, Files & Folders, allow that browser's data for the terminal or \
                 MCP client that starts pillion, and restart that program."
            }
            Self::Linux | Self::Windows => "run pillion as the user who owns that folder, or change its permissions.",
        }
    }

    /// A path as one word of a command in this system's shell.
    pub fn shell_word(self, path: &Path) -> String {
        let text = path.to_string_lossy();
        match text.chars().all(|c| c.is_ascii_alphanumeric() || "/._-".contains(c)) {
            true => text.into(),
            false if self == Self::Windows => format!("\"{text}\""),
            false => format!("'{}'", text.replace('\'', r"'\''")),
        }
    }
}

/// Says so if pillion is kept out of a browser's user-data folder or profile, whose files would then seem to be missing.
/// macOS does that with no prompt.
pub fn closed_folder(folder: &Path) -> Option<Message> {
    let folders = [folder.into(), folder.join("Default")].map(|folder| (fs::read_dir(&folder).err(), folder));
    let files = ["Local State", "Preferences", "Default/Preferences"].map(|name| folder.join(name));
    let mut tried = folders.into_iter().chain(files.map(|file| (fs::File::open(&file).err(), file)));
    let (_, path) = tried.find(|(why, _)| why.as_ref().is_some_and(|why| why.kind() == ErrorKind::PermissionDenied))?;
    let fact = format!("The system does not let pillion read {}.", path.display());
    Some(Message::from(fact).user_should(Os::HERE.cure_for_closed_folder()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_system_has_its_own_ways() {
        assert_eq!(Os::Windows.browser_flags(), ["--do-not-de-elevate"]);
        assert!(Os::Mac.browser_flags().is_empty());
        assert!(Os::Mac.file_picker_hint().contains("Cmd+Shift+G"));
        assert!(Os::Mac.cure_for_closed_folder().contains("Files & Folders"));
        assert_eq!(Os::Windows.shell_word(Path::new(r"C:\Users\Jo Doe")), r#""C:\Users\Jo Doe""#);
        assert_eq!(Os::Mac.shell_word(Path::new("/Users/jo's")), r"'/Users/jo'\''s'");
    }
}
