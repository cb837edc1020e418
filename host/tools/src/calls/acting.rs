//! Doing a call's actions on a tab, and taking them up again after an approval that outlasted the call.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use pillion_model::{Address, Code, Result};
use pillion_page::{Destination, Ending};
use pillion_session::{AgentTab, Pending};

use super::flows::FlowRun;
use super::run::RunningCall;
use super::{Action, Reply, ToolCall, steps};

pub(super) struct Plan {
    pub actions: Vec<Action>,
    /// The same, as a flow would have them.
    pub written: Vec<ToolCall>,
    pub next: usize,
    /// If the actions are one row of a flow.
    pub flow: Option<Box<FlowRun>>,
}

impl Plan {
    pub fn new(actions: Vec<Action>, written: Vec<ToolCall>) -> Self {
        Self { actions, written, next: 0, flow: None }
    }
}

impl RunningCall<'_> {
    pub async fn act_on(&self, id: Option<&str>, mut plan: Plan, observation: Option<&str>) -> Result<Reply> {
        let (settings, actions) = (self.session.settings(), &mut plan.actions);
        actions.iter_mut().try_for_each(|action| action.apply(&settings))?;
        let needs_no_page = actions[0].opens_url() || actions[0].is_override();
        let mut tab = if needs_no_page { self.session.tab_or_new(id).await? } else { self.session.tab(id)? };
        if let [Action::Navigate(to @ (Destination::Address(_) | Destination::Reload)), ..] = &mut actions[..]
            && let Some(why) = self.why_stuck(&tab).await?
        {
            if *to == Destination::Reload {
                *to = Destination::Address(Address::parse(&tab.engine.location().await?.url)?);
            }
            let opening = format!("{why}, so this is a new tab in its place, without its history.");
            tab = self.session.replace(&tab).await?;
            return self.act(&tab, Some(plan), None, Some(&opening)).await;
        }
        self.act(&tab, Some(plan), observation, None).await
    }

    /// Does a plan, or with none what is pending on the tab. A retry of the pending call takes that up too, so that
    /// nothing is done twice. Any other action withdraws it.
    pub(super) async fn act(
        &self,
        tab: &Arc<AgentTab>,
        plan: Option<Plan>,
        observation: Option<&str>,
        opening: Option<&str>,
    ) -> Result<Reply> {
        let mut page = self.take_turn(tab).await?;
        let policy = self.policy(tab);
        let call = self.call(&policy);
        let mut turn = page.turn(&call);
        let only_looks = |plan: &Plan| plan.actions.iter().all(Action::only_looks);
        let pending = tab.pending().take_if(|_| !plan.as_ref().is_some_and(only_looks));
        let pending = pending.and_then(|it| Some((it.approval, it.print, *it.plan.downcast::<Plan>().ok()?)));
        let (print, mut plan) = match (pending, plan) {
            (Some((approval, print, waiting)), plan) if plan.is_none() || print == self.print => {
                if let Some(approval) = approval {
                    turn.resume(approval.planned.fingerprint);
                    policy.resume(approval);
                }
                (print, waiting)
            }
            (withdrawn, Some(plan)) => {
                if let Some((approval, _, plan)) = withdrawn.filter(|(.., plan)| plan.next < plan.actions.len()) {
                    if let Some(approval) = approval {
                        policy.record_given_up(plan.actions[plan.next].tool(), approval);
                    }
                    policy.note_reason(self.caller.reason.as_deref());
                    turn.say("The action that waited for the user's approval was withdrawn.");
                }
                (self.print, plan)
            }
            (_, None) => {
                return Err(Code::ApprovalDenied
                    .because("Nothing waits for an approval any more.")
                    .retry_hint("Read the page."));
            }
        };
        if let Some(sentence) = opening {
            turn.say(sentence);
        }
        let outcome = async {
            if let Some(observation) = observation
                && plan.next == 0
                && !matches!(plan.actions[0], Action::Dialog(..))
            {
                turn.expect_observation(observation).await?;
            }
            self.caller.recorded.store(true, Ordering::Relaxed);
            Box::pin(steps::perform(&mut plan, &tab.id, &mut turn, &policy)).await
        };
        let outcome = outcome.await;
        let answer = if let [action] = &mut plan.actions[..] { action.take_answer() } else { None };
        let ending = match (&plan.actions[..], &answer) {
            (_, Some(answer)) if answer.wants_view => Ending::View,
            ([Action::Navigate(_) | Action::Widen(..)], _) => Ending::View,
            ([.., Action::Extract(_) | Action::Read(_) | Action::RequestPermission(_) | Action::StartBatch(_)], _)
            | ([Action::Mock(_) | Action::EndMocks(_)], _)
            | (_, Some(_)) => Ending::Output,
            _ => Ending::Changes,
        };
        let is_pending = outcome.as_ref().is_err_and(|error| error.code == Code::ApprovalPending);
        if outcome.as_ref().is_err_and(|error| error.code.is_of_the_page()) {
            tokio::spawn(self.session.keep_evidence(tab, "failure"));
        }
        let approval = policy.take_approval();
        if is_pending {
            *tab.pending() = Some(Pending { approval, print, plan: Box::new(plan) });
        }
        let report = turn.conclude(outcome, ending).await?;
        Ok(match answer {
            Some(answer) => Reply::of_form(&tab.id, report, answer),
            None => self.reply(tab, report, None),
        })
    }

    async fn why_stuck(&self, tab: &Arc<AgentTab>) -> Result<Option<&'static str>> {
        let mut page = self.take_turn(tab).await?;
        let call = self.call(&self.policy(tab));
        page.turn(&call).why_stuck().await
    }
}
