//! Filling a field with a value that the agent never sees.

use pillion_model::{Code, ControlContext, Result, Risk, Target, brief};
use pillion_wire::Origin;
use serde::Deserialize;

use crate::read::resolve::went_away;
use crate::{PlannedAction, Turn, collector};

const MIN_MASKED_CHARS: usize = 3;

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Put {
    Filled,
    Gone,
    Unsuited,
    Unfocused,
}

impl Turn<'_> {
    /// Returns the field, unless it has left the page.
    pub async fn type_secret(&mut self, target: &Target, name: &str) -> Result<Option<Target>> {
        let quoted = brief(name);
        let (line, _) = self.text_field(target, false).await?;
        let label = line.label();
        let origin = self.ask(&line.frame, collector::origin()).await?.ok_or_else(|| went_away(&line))?;
        let owner = Origin::of(&origin).ok_or_else(|| {
            Code::SecretUnavailable.because(format!("{label} is in a frame with no origin, which can have no secret."))
        })?;
        let secret = self.waiting(self.call.policy.secret(name, &owner)).await?;

        let act = format!("Fill {label} with the secret {quoted}");
        let planned = |ControlContext { url, .. }: &ControlContext| {
            (PlannedAction::new(Risk::Routine, act.clone(), url, Vec::new(), line.handle()), None)
        };
        let (reached, permit) = self.reach_field(&line, &format!("The secret for {label}"), planned).await?;
        let line = reached.line;
        self.page.engine.announce(&format!("Filling {label} with a secret"));
        self.glide(reached.point);
        self.sending(&permit);
        let put = collector::put_secret(line.handle(), &origin, &secret.value, secret.is_password);
        let filled = match self.ask_about(&line.frame, put).await?.unwrap_or(Put::Gone) {
            Put::Filled => Ok(()),
            Put::Gone => Err(went_away(&line)),
            Put::Unsuited if secret.is_password => Err(Code::SecretUnavailable
                .because(format!("{quoted} is a password, and {label} is no password field. Nothing was filled."))
                .hint("Name the password field.")),
            Put::Unsuited => Err(Code::SecretUnavailable
                .because(format!("A secret goes only into a one-line input, and {label} is none."))),
            Put::Unfocused => Err(Code::NotCommitted
                .because(format!("The page moved the focus away from {label}."))
                .retry_hint("Try again.")),
        };
        filled.map_err(|error| self.outcome(error))?;
        self.settle().await?;
        match self.ask_about(&line.frame, collector::read_field(line.handle())).await? {
            None => {
                self.done(format!("Filled {label} with the secret {quoted}. It then left the page."));
                Ok(None)
            }
            Some(now) if now.replace([' ', '-'], "") == secret.value.replace([' ', '-'], "") => {
                self.done(format!("Filled {label} with the secret {quoted}."));
                self.field_now(&line).await
            }
            Some(part) => {
                if part.chars().count() >= MIN_MASKED_CHARS {
                    self.call.mask.add(&part);
                }
                let error = Code::NotCommitted.because(format!("{label} did not keep the secret."));
                Err(self.outcome(error.hint("Ask the user to type it, with browser_handoff.")))
            }
        }
    }
}
