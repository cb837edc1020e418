//! Telling a browser of the Firefox family from one of the Chromium family.

use std::path::Path;

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum FirefoxKind {
    #[strum(serialize = "firefox")]
    Stock,
    Camoufox,
}

impl FirefoxKind {
    pub fn named(name: &str) -> Option<Self> {
        name.trim().parse().ok()
    }

    /// What an executable is, by its name or by the files beside it. `None` is taken for the Chromium family.
    pub fn at(executable: &Path) -> Option<Self> {
        let real = executable.canonicalize().unwrap_or_else(|_| executable.into());
        let is_called = |word| {
            let name = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
            name(executable).contains(word) || name(&real).contains(word)
        };
        let has_engine = ["omni.ja", "../Resources/omni.ja"].iter().any(|file| real.with_file_name(file).is_file());
        if is_called("camoufox") {
            return Some(Self::Camoufox);
        }
        (has_engine || is_called("firefox")).then_some(Self::Stock)
    }
}
