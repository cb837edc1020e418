//! Asking whether slots may copy the person's logins.

use anyhow::bail;
use pillion_browser::SourceProfile;
use pillion_config::system::closed_folder;
use pillion_config::{BrowserFolder, Home, Settings, Usage, ask_yes_or_no, set_source_profile};

fn agrees(target: &BrowserFolder) -> bool {
    ask_yes_or_no(&format!(
        "Slots are separate browsers, for several agents at once and for batches. May they start with a copy of your \
         logins in {}?\nSaved passwords and cards are never copied.",
        target.user_data.display()
    ))
}

/// The profile to copy from now on, if any. `told` is a yes from the command line.
pub fn choose(
    home: &Home,
    targets: &[BrowserFolder],
    told: bool,
    may_ask: bool,
) -> anyhow::Result<Option<BrowserFolder>> {
    let used: Vec<_> = targets.iter().filter(|target| SourceProfile::find(home, &target.user_data).is_ok()).collect();
    let is_open = || Settings::load(home).is_ok_and(|settings| settings.source_profile.is_none());
    match (told, targets, &used[..]) {
        (true, [only], _) | (true, _, &[only]) => Ok(Some(only.clone())),
        (true, ..) => bail!(Usage("Say whose logins to copy, with --browser NAME. Nothing was installed.".into())),
        _ if may_ask && is_open() => Ok(used.into_iter().find(|target| agrees(target)).cloned()),
        _ => Ok(None),
    }
}

pub fn record(home: &Home, target: &BrowserFolder) -> anyhow::Result<()> {
    set_source_profile(home, &target.user_data)?;
    match SourceProfile::find(home, &target.user_data).map(|source| source.key_store(source.browser)) {
        Ok(Err(why)) => eprintln!("Note: {}", why.for_terminal()),
        Err(why) if closed_folder(&target.user_data).is_some() => eprintln!("Note: {}", why.message.for_terminal()),
        Err(_) => eprintln!(
            "Note: {} has no profile yet. Slots will not start until that browser has been used.",
            target.user_data.display()
        ),
        _ => eprintln!(
            "Slots will copy the logins in {}. `pillion config unset source_profile` ends that.",
            target.user_data.display()
        ),
    }
    Ok(())
}
