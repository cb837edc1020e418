//! The yeses that cover more than one planned action, and the grants that they make.

use std::time::Duration;

use pillion_model::{Claim, Code, Decider, Grant, Grantee, Result, WriteKind};

use super::Session;
use crate::{LoggedEvent, grants};

/// A task's grant ends with its server, and at the latest after this time.
const TASK_TIME: Duration = Duration::from_secs(60 * 60);

pub struct GrantOffer {
    pub label: &'static str,
    grant: Grant,
    time: Option<Duration>,
}

impl Session {
    fn grantee(&self) -> Grantee {
        let name = Some(self.name()).filter(|name| !name.is_empty()).unwrap_or("this agent");
        Grantee { id: self.id.clone(), name: pillion_model::shorten(name, 40) }
    }

    /// Only what would have covered the claim is offered.
    pub(crate) fn offers_for(&self, claim: &Claim) -> Vec<GrantOffer> {
        if claim.kind == WriteKind::Pay || claim.origin.is_empty() {
            return Vec::new();
        }
        let on_origin = Grant { origin: claim.origin.clone(), ..Grant::default() };
        let for_task = GrantOffer {
            label: "Allow changes on this site for this task",
            grant: Grant {
                kinds: vec![WriteKind::Change, WriteKind::Submit],
                agent: Some(self.grantee()),
                ..on_origin.clone()
            },
            time: Some(TASK_TIME),
        };
        let is_request = claim.destination.is_some();
        let always = GrantOffer {
            label: if is_request { "Always allow this kind of request here" } else { "Always allow this step here" },
            grant: Grant { kinds: vec![claim.kind], only: Some(claim.subject.clone()), ..on_origin },
            time: None,
        };
        // A subject with a secret in it must not be stored.
        let may_last = self.mask().apply(&claim.subject) == claim.subject && claim.subject.len() <= 500;
        let for_task = (claim.kind <= WriteKind::Submit && claim.is_at_home()).then_some(for_task);
        for_task.into_iter().chain(may_last.then_some(always)).collect()
    }

    pub(super) fn take_offer(&self, GrantOffer { grant, time, .. }: GrantOffer, by: Decider) {
        if let Err(why) = self.give_grant(Grant { expires: time.map(grants::from_now), ..grant }, by) {
            self.add_note(why.message);
        }
    }

    /// For what the agent has asked for, and the person has approved.
    pub fn grant_to_agent(&self, grant: Grant, by: Decider) -> Result<Grant> {
        self.give_grant(Grant { agent: Some(self.grantee()), ..grant }, by)
    }

    pub fn give_grant(&self, grant: Grant, by: Decider) -> Result<Grant> {
        let grant = grants::add(self.home(), grant).map_err(|why| {
            Code::Unsupported.because(format!("The user's grant could not be stored. Tell them: {why:#}"))
        })?;
        self.record(None, LoggedEvent::Grant { origin: grant.origin.clone(), terms: grants::terms_of(&grant), by });
        Ok(grant)
    }

    /// Counts one use of a grant. A dry run must stop at the first write, so it has none.
    pub(crate) fn spend_grant(&self, claim: &Claim) -> Option<String> {
        let settings = self.settings();
        let grantee = settings.batch.as_ref().and_then(|batch| batch.grantee.as_ref()).unwrap_or(&self.id);
        if settings.rules.read_only { None } else { grants::spend(self.home(), claim, grantee) }
    }

    pub fn end_own_grants(&self) {
        grants::revoke_all_of(self.home(), &self.id);
    }
}
