//! The person's side of the demo: a scratch browser with the real extension and native host.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, anyhow};
use base64::prelude::*;
use pillion_browser::{KeyStore, Process, launch};
use pillion_cdp::{Command, Pipe};
use pillion_config::{Browser, BrowserChoice, BrowserFolder, Home, Machine, Os, Settings, plainly};
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::{Value, json};

use super::registration::Registration;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct CdpResult {
    target_infos: Vec<CdpResult>,
    target_id: String,
    session_id: String,
    r#type: String,
    url: String,
    data: String,
    id: String,
    value: String,
    result: Option<Box<CdpResult>>,
    error_text: Option<String>,
}

pub struct Person {
    process: Process,
    pipe: Pipe,
    extension: String,
    _registration: Registration,
}

impl Person {
    /// Leaves nothing outside `scratch`.
    pub async fn open_browser(scratch: &Path, home: &Home, settings: &Settings, headed: bool) -> anyhow::Result<Self> {
        // The demo shows the extension, which Firefox cannot run.
        let choice = if settings.browser.firefox().is_some() { &BrowserChoice::Any } else { &settings.browser };
        let executable = launch::executable(choice).map_err(plainly)?;
        let browser = Browser::at(&executable).unwrap_or(Browser::Chromium);
        let (mut machine, user_data) = (Machine::here()?, scratch.join("profile"));
        if machine.os == Os::Linux {
            machine.data = scratch.join("config");
        }
        launch::seed_profile(&user_data)?;
        let target = BrowserFolder { browser: Some(browser), user_data: user_data.clone() };
        let _registration = Registration::new(home, &machine, &target)?;

        let mut flags = settings.browser_args.clone();
        flags.extend(
            ["--enable-unsafe-extension-debugging", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
                .map(Into::into),
        );
        let mut command = launch::command(&executable, &user_data, &KeyStore::Basic, !headed, &flags);
        command.arg("about:blank");
        command.env("XDG_CONFIG_HOME", &machine.data).env("XDG_CACHE_HOME", scratch.join("cache"));
        let (process, pipe) = launch::start(command).map_err(plainly)?;
        let mut person = Self { process, pipe, extension: String::new(), _registration };
        match person.call::<CdpResult>(None, Command::ExtensionsLoadUnpacked, json!({ "path": home.extension() })).await
        {
            Ok(loaded) => person.extension = loaded.id,
            Err(why) => {
                let last_words = person.leave().await;
                return Err(why.context(format!("{} did not load the extension{last_words}", executable.display())));
            }
        }
        Ok(person)
    }

    async fn call<T: DeserializeOwned>(
        &mut self,
        session: Option<&str>,
        method: Command,
        params: Value,
    ) -> anyhow::Result<T> {
        self.pipe.call(session, method, params).await.map_err(|why| anyhow!("{}: {why}", method.name()))
    }

    async fn tab_at(&mut self, wanted: impl Fn(&str) -> bool) -> anyhow::Result<String> {
        let targets = self.call::<CdpResult>(None, Command::TargetGetTargets, json!({})).await?.target_infos;
        let tab = targets.into_iter().find(|target| target.r#type == "page" && wanted(&target.url));
        Ok(tab.context("The browser's tab has been closed.")?.target_id)
    }

    async fn in_tab(&mut self, tab: &str, method: Command, params: Value) -> anyhow::Result<CdpResult> {
        let session = self
            .call::<CdpResult>(None, Command::TargetAttachToTarget, json!({ "targetId": tab, "flatten": true }))
            .await?
            .session_id;
        let answer = self.call(Some(&session), method, params).await?;
        self.call::<IgnoredAny>(None, Command::TargetDetachFromTarget, json!({ "sessionId": session })).await?;
        Ok(answer)
    }

    pub async fn sign_in(&mut self, site: &str) -> anyhow::Result<()> {
        let tab = self.tab_at(|_| true).await?;
        let answer = self.in_tab(&tab, Command::PageNavigate, json!({ "url": format!("{site}/sign-in") })).await?;
        answer.error_text.map_or(Ok(()), |why| Err(anyhow!("The sample site did not load: {why}")))
    }

    /// Switches to the agent's tab, as the person would to watch. Returns that tab.
    pub async fn watch(&mut self, site: &str) -> anyhow::Result<String> {
        let tab = self.tab_at(|url| url.starts_with(site) && !url.ends_with("/sign-in")).await?;
        self.call::<IgnoredAny>(None, Command::TargetActivateTarget, json!({ "targetId": tab })).await?;
        Ok(tab)
    }

    /// What the person sees in a tab, the cursor and the pill included, as a PNG.
    pub async fn picture(&mut self, tab: &str) -> anyhow::Result<Vec<u8>> {
        Ok(BASE64_STANDARD.decode(self.in_tab(tab, Command::PageCaptureScreenshot, json!({})).await?.data)?)
    }

    /// Presses Approve in the extension's popup, once it takes an answer.
    pub async fn approve(&mut self) -> anyhow::Result<()> {
        let params = json!({ "url": format!("chrome-extension://{}/popup.html", self.extension), "background": true });
        let popup = self.call::<CdpResult>(None, Command::TargetCreateTarget, params).await?.target_id;
        let press = json!({ "expression": "{ const yes = document.querySelector('.yes'); yes?.click(); yes ? 'asking' : '' }" });
        let mut asked = false;
        for _ in 0..200 {
            let asking = self
                .in_tab(&popup, Command::RuntimeEvaluate, press.clone())
                .await?
                .result
                .is_some_and(|it| !it.value.is_empty());
            if std::mem::replace(&mut asked, asking) && !asking {
                return Ok(());
            }
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
        Err(anyhow!("The popup took no approval."))
    }

    /// Closes the browser, and returns a clause with its last words.
    pub async fn leave(self) -> String {
        drop(self.pipe);
        self.process.finish(true).await
    }
}
