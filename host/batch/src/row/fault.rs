//! Whose fault it may be that a row has stopped: the row's own, or the site's.

use pillion_model::{Code, Error};
use pillion_page::FrameId;
use pillion_tools::calls::Action;
use pillion_tools::flow::Task;

use super::{RowRun, in_turn};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fault {
    SignedOut,
    /// The server did not answer, or answered with an error of its own.
    Down,
    /// The page has no field at all, as a notice of maintenance has none.
    NoForm,
    /// An element or a text is not as the step needs it.
    Step,
    Other,
}

/// Whether a status says that the server is in trouble, whatever was asked of it.
pub fn is_trouble(status: u16) -> bool {
    status >= 500 || status == 429
}

impl RowRun<'_> {
    pub(super) async fn shows_sign_in(&self, tasks: &[Task], has_failed: bool) -> bool {
        let signs = &self.batch.input.sign_out_signs;
        let Some(asked) = self.asked.as_ref().filter(|_| signs.has_sign_in || !self.has_typed_password) else {
            return false;
        };
        let actions: Vec<_> = tasks.iter().filter_map(Task::action).collect();
        in_turn(self.session, &self.tab, async |turn, policy| {
            signs.show(asked, &actions, has_failed, turn, policy).await
        })
        .await
    }

    /// Ask before the row's page is closed.
    pub async fn fault(&self, tasks: &[Task], error: &Error) -> Fault {
        let (is_unreachable, status, is_waiting) = self
            .tab
            .engine
            .monitor()
            .read(|now| (now.unreachable.is_some(), now.status, now.is_navigating(&FrameId::Top)));
        let first_element =
            tasks.iter().find(|task| !matches!(task.action(), Some(Action::Navigate(_) | Action::Wait(..))));
        let is_visit = first_element.is_none_or(|task| self.step < task.step);
        let is_late = error.code == Code::Timeout && (is_visit || is_waiting);
        let is_of_step =
            matches!(error.code, Code::TargetNotFound | Code::TargetNotUnique | Code::NotActionable | Code::Timeout);
        let needs_field = |task: &Task| {
            task.step == self.step
                && matches!(task.action(), Some(Action::Type(..) | Action::Select(..) | Action::Form(_)))
        };
        if self.standing.is_signed_out {
            Fault::SignedOut
        } else if status != Some(401) && (is_unreachable || status.is_some_and(is_trouble) || is_late)
            || self.standing.met_trouble
        {
            Fault::Down
        } else if !is_of_step && !matches!(error.code, Code::NavigationFailed | Code::NotCommitted) {
            Fault::Other
        } else if !self.standing.is_exposed()
            && self.standing.refusal().is_none()
            && self.shows_sign_in(tasks, true).await
        {
            Fault::SignedOut
        } else if first_element.is_some_and(needs_field)
            && !in_turn(self.session, &self.tab, async |turn, _| turn.whereabouts().await).await.has_fields
        {
            Fault::NoForm
        } else if is_of_step {
            Fault::Step
        } else {
            Fault::Other
        }
    }

    /// Whether a gateway or a busy server has failed its write.
    pub fn met_busy_server(&self) -> bool {
        self.standing.met_busy_server
    }
}
