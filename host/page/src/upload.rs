//! Giving files to a page: to a file input, or to the chooser that a click opens.

use std::path::PathBuf;

use pillion_model::node::Node;
use pillion_model::target::Target;
use pillion_model::text::brief;
use pillion_model::{Code, Result};
use serde::Deserialize;

use crate::engine::Recipient;
use crate::pointer::Click;
use crate::reach::Approach;
use crate::turn::Turn;

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Taker {
    Input {
        node: Node,
        multiple: bool,
        disabled: bool,
    },
    /// Something to click, in the hope of a chooser.
    Opener,
    /// A button that submits a form, which must not be clicked in that hope.
    Submit,
}

impl Turn<'_> {
    /// `files` must be absolute, and checked against the settings.
    pub async fn upload(&mut self, target: &Target, files: &[PathBuf]) -> Result<()> {
        let named = self.resolve(target).await?;
        let label = named.node.label();
        self.page.engine.announce(&format!("Uploading to {label}"));
        let no_chooser = |what| {
            Code::NotActionable
                .because(format!("{label} {what}. Name the file input, or the button that opens its chooser."))
        };

        let (recipient, multiple) = match self.ask_about(&named.frame, "inspectUpload", [named.handle()]).await? {
            Some(Taker::Input { disabled: true, .. }) => return Err(no_chooser("is disabled")),
            Some(Taker::Input { node, multiple, .. }) => {
                self.begin(&named.frame).await?;
                (Recipient::Input(named.frame.id.clone(), self.line(node, &named.frame).id()), multiple)
            }
            Some(Taker::Opener) => {
                let before = self.monitor().read(|activity| activity.choosers);
                self.press(target, &Click::PLAIN, Approach::PRESS).await?;
                if !self.until(self.within(self.call.limits.action), |activity| activity.choosers != before).await? {
                    return Err(no_chooser("opened no file chooser"));
                }
                self.begin(&named.frame).await?;
                (Recipient::Chooser, self.monitor().read(|activity| activity.chooser_takes_many))
            }
            Some(Taker::Submit) | None => return Err(no_chooser("takes no files")),
        };
        if files.len() > 1 && !multiple {
            return Err(Code::InvalidArgument
                .because(format!("{label} takes one file, not {}. None was given to it.", files.len())));
        }
        (self.sent, self.acted) = (Some(format!("The files for {label}")), true);
        let count = self.in_page(self.page.engine.give_files(&recipient, files)).await?;
        if let Some(count) = count.filter(|&count| count < files.len()) {
            self.sent = None;
            return Err(Code::NotCommitted.because(format!(
                "{label} got only {count} of {} files. A browser without a UTF-8 locale drops names that are not ASCII, \
                 so try a copy with a plain name.",
                files.len()
            )));
        }
        let names: Vec<_> = files.iter().filter_map(|file| Some(brief(&file.file_name()?.to_string_lossy()))).collect();
        self.done(format!("Gave {} to {label}.", names.join(", ")));
        self.settle().await
    }
}
