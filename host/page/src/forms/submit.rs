//! Pressing a form's button.

use pillion_model::Result;
use pillion_model::risk::Risk;
use pillion_model::target::Target;
use pillion_model::writes::{Assessment, Expectation};

use crate::actions::pointer::{Click, Spot};
use crate::engine::FrameId;
use crate::turn::Turn;
use crate::writes::receipt::When;

#[derive(Debug)]
pub struct Sending {
    pub assessment: Assessment,
    /// Whether another document has come.
    pub navigated: bool,
    /// Whether the page cannot be read yet, since a dialog is open or the next page has not come.
    pub is_waiting: bool,
}

impl Turn<'_> {
    /// The click is judged to be at least of the risk `least`, whatever the button is called. Until the step is ended, an
    /// error owns up to it.
    pub async fn press_to_send(&mut self, reference: u32, least: Risk) -> Result<Sending> {
        let documents = self.monitor().read(|now| now.documents);
        self.least_risk = least;
        let outcome = self.click(&Spot::Target(Target::Ref(reference)), &Click::PLAIN).await;
        self.least_risk = Risk::None;
        let opened_dialog = outcome.as_ref().is_err_and(|error| self.opened_dialog(error));
        if !opened_dialog {
            outcome?;
        }
        self.trace.submitted = least >= Risk::Submit;
        self.sent.get_or_insert_with(|| "The click on the form's button".into());
        let assessment = self.assess_action(Expectation::Submission).await.unwrap_or_default();
        self.note_receipt(&assessment, When::WithAction);
        let (navigated, is_navigating) =
            self.monitor().read(|now| (now.documents != documents, now.is_navigating(&FrameId::Top)));
        Ok(Sending { assessment, navigated, is_waiting: opened_dialog || is_navigating })
    }
}
