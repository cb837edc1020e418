//! Following a site's changes: finding a step's element by its other ways, and noticing that the site has signed us out.

use std::collections::BTreeMap;
use std::time::Duration;

use pillion_flow::FieldNames;
use pillion_flow::ways::{Agreement, Finding, agreement};
use pillion_model::{Address, Code, Result, Target, brief, is_sign_in_address};
use pillion_page::{Matching, Turn};
use pillion_session::CallPolicy;
use tokio::time::Instant;

use crate::calls::Action;

/// A page that is still being drawn may show an element's label a moment after the element.
const LABEL_PATIENCE: Duration = Duration::from_millis(400);

/// All that a step knows of its element, or of the fields that it fills.
#[derive(Default, Clone)]
pub struct Ways {
    /// The step's own target first. Empty if it has no other.
    pub targets: Vec<Target>,
    pub fields: BTreeMap<String, FieldNames>,
    pub is_commit: bool,
}

fn listed<'a>(targets: impl Iterator<Item = &'a Target>) -> String {
    targets.map(ToString::to_string).collect::<Vec<_>>().join(", ")
}

impl Ways {
    /// Points the action at the element on which the ways agree. Returns a sentence if the site has changed.
    pub async fn follow(&self, action: &mut Action, turn: &mut Turn<'_>) -> Result<Option<String>> {
        if let Action::Form(job) = action {
            return job.follow_fields(&self.fields, turn).await;
        }
        let Some(own) = self.targets.first() else { return Ok(None) };
        let mut since = None;
        let decide = |matchings: &[Matching], is_late: bool| {
            let finding = |it: &Matching| match (it.count, &it.first) {
                (1, Some(element)) => Finding::One(element.clone()),
                (0, _) => Finding::Nothing,
                _ => Finding::Several,
            };
            let findings: Vec<_> = matchings.iter().map(finding).collect();
            let agreement = agreement(&findings, self.is_commit);
            let is_settled = match agreement {
                Agreement::All | Agreement::Enough(0) => true,
                Agreement::Enough(_) => since.get_or_insert_with(Instant::now).elapsed() >= LABEL_PATIENCE,
                _ => false,
            };
            (is_settled || is_late).then_some((agreement, findings))
        };
        let (agreement, findings) = turn.watch_targets(&self.targets, decide).await?;
        let ways = || self.targets.iter().zip(&findings);
        let finders = || listed(ways().filter(|(_, finding)| matches!(finding, Finding::One(_))).map(|(way, _)| way));
        let (place, change) = match agreement {
            Agreement::All => (0, None),
            Agreement::Enough(place) => {
                let lost = listed(ways().filter(|(_, finding)| **finding != findings[place]).map(|(way, _)| way));
                (
                    place,
                    Some(format!("{lost} no longer finds the element, so it was found by {}.", self.targets[place])),
                )
            }
            Agreement::NoneFinds => (0, turn.check_found(own).await.map(|()| None)?),
            Agreement::Disputed => {
                let why = format!("These once found one element, and now find different ones: {}.", finders());
                return Err(Code::TargetNotUnique.because(why).nothing_done());
            }
            Agreement::Guess => {
                let other = ways().find(|(_, finding)| matches!(finding, Finding::One(_))).map_or(own, |(way, _)| way);
                let name = turn.traits_of(other).await.and_then(|traits| traits.names.into_iter().next());
                let name = brief(&turn.fit_to_show(&name.unwrap_or_default()));
                let why = format!("{other} finds {name}, but a commit is never pressed on a guess.");
                (0, turn.check_found(own).await.map(|()| None).map_err(|error| error.and(why))?)
            }
        };
        if let Some(target) = action.targets().into_iter().next() {
            *target = self.targets[place].clone();
        }
        Ok(change)
    }
}

/// What tells a flow that the site has signed its browser out.
#[derive(Default, Clone)]
pub struct SignOutSigns {
    pub has_sign_in: bool,
    /// The sign-in's first page and its first field. A site may ask for the name alone there, and for the password next.
    pub sign_in_start: Option<(Address, Target)>,
    /// The ways to the control that sends the sign-in's password.
    pub sign_in_button: Vec<Target>,
}

fn path_of(address: &str) -> &str {
    address.split('?').next().unwrap_or_default().trim_end_matches('/')
}

/// Whether one of the actions would put something into a password field of this page. The flow then signs in by itself.
async fn fills_password(actions: &[&Action], turn: &mut Turn<'_>, policy: &CallPolicy) -> bool {
    for action in actions {
        let fills = match action {
            Action::TypeSecret(..) => true,
            Action::Type(target, _) => turn.traits_of(target).await.is_some_and(|traits| traits.is_password),
            Action::Form(job) => job.fills_password(turn, policy).await,
            _ => false,
        };
        if fills {
            return true;
        }
    }
    false
}

impl SignOutSigns {
    /// Whether the tab shows a sign-in in the place of the page that was `asked` for. Weaker signs count only once a step
    /// `has_failed`.
    pub async fn show(
        &self,
        asked: &Address,
        actions: &[&Action],
        has_failed: bool,
        turn: &mut Turn<'_>,
        policy: &CallPolicy,
    ) -> bool {
        let page = turn.whereabouts().await;
        let is_elsewhere = !page.address.is_empty() && path_of(&page.address) != path_of(asked.as_str());
        let is_sent_away = is_elsewhere && is_sign_in_address(&page.address) && !is_sign_in_address(asked.as_str());
        let is_turned_away = is_sent_away || turn.status() == Some(401);
        if self.has_sign_in && is_turned_away {
            return true;
        }
        if let Some((address, field)) = &self.sign_in_start
            && is_elsewhere
            && path_of(&page.address) == path_of(address.as_str())
            && turn.traits_of(field).await.is_some()
        {
            return true;
        }
        if page.asks_sign_in {
            for button in &self.sign_in_button {
                if turn.traits_of(button).await.is_some_and(|it| it.signs_in || it.role == "button" && is_elsewhere) {
                    return true;
                }
            }
        }
        let looks_it = page.asks_sign_in && (is_elsewhere || has_failed) || is_turned_away && has_failed;
        looks_it && !fills_password(actions, turn, policy).await
    }
}
