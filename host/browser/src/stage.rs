//! What the ways to bring a tab to the front share.

use std::time::Duration;

pub const USUAL_HOLD: Duration = Duration::from_secs(5);

/// A tab has got the stage, or the person has taken it, so its window may keep the focus.
pub fn leave_in_front() {
    #[cfg(target_os = "linux")]
    crate::focus::leave_to_person();
}
