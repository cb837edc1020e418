//! Telling an outage from a row's own fault, and waiting it out. The fact that settles it is whether a page that has worked loads now.

use std::sync::Arc;
use std::time::Duration;

use pillion_model::{Address, Result};
use pillion_page::Destination;
use pillion_session::AgentTab;
use tokio::time::{Instant, sleep};

use super::Worker;
use crate::health::{ALIKE_ROWS, PATIENCE};
use crate::row::{Fault, in_turn, is_trouble};

const FIRST_PROBE_GAP: Duration = Duration::from_secs(1);
const LONGEST_PROBE_GAP: Duration = Duration::from_secs(30);

fn without_query(address: &Address) -> Option<&str> {
    address.as_str().split(['?', '#']).next()
}

impl Worker<'_> {
    pub(super) async fn visit(&self, tab: &Arc<AgentTab>, address: &Address) -> Result<()> {
        // An address that differs only in its fragment would load nothing.
        for address in [Address::parse("about:blank")?, address.clone()] {
            in_turn(self.session, tab, async |turn, _| turn.navigate(&Destination::Address(address)).await).await?;
        }
        Ok(())
    }

    async fn answers(&mut self, address: &Address, needs_form: bool) -> bool {
        let Ok(tab) = self.ready().await else { return true };
        let has_loaded = self.visit(&tab, address).await.is_ok();
        let (status, page) =
            in_turn(self.session, &tab, async |turn, _| (turn.status(), turn.whereabouts().await)).await;
        // The browser shows its own page for an error that has no body.
        let is_refusal = status.is_some_and(|status| status >= 400 && !is_trouble(status));
        is_refusal || has_loaded && !status.is_some_and(is_trouble) && (page.has_fields || !needs_form)
    }

    /// Pages that would load if the site were well. With none, nothing says that it is not.
    fn addresses_to_probe(&self, row: usize, fault: Fault) -> Vec<Address> {
        let (batch, health) = (self.batch, &self.batch.health);
        let own = batch.first_address(row);
        match (health.last_good.get().and_then(|row| batch.first_address(row)), fault) {
            // The page of another record may rightly have no form any more.
            (Some(good), Fault::NoForm) if own.as_ref().and_then(without_query) != without_query(&good) => Vec::new(),
            (Some(good), _) => vec![good],
            (None, Fault::Down) if health.unreached.get() >= ALIKE_ROWS => {
                let others = batch.queue.upcoming().into_iter().filter_map(|row| batch.first_address(row));
                let mut addresses: Vec<_> = others.chain(own).collect();
                addresses.dedup();
                addresses
            }
            (None, _) => Vec::new(),
        }
    }

    /// Returns whether the site has been down since `began`. It then is up again, or the batch has stopped.
    pub(super) async fn outlast(&mut self, addresses: &[Address], needs_form: bool, began: Instant) -> bool {
        let batch = self.batch;
        let wait = async {
            let _probing = batch.health.probing.lock().await;
            if batch.health.outage_ended.get().is_some_and(|ended| ended > began) {
                return true;
            }
            let (since, mut gap, mut is_outage) = (Instant::now(), FIRST_PROBE_GAP, false);
            for (tried, address) in (1..).zip(addresses.iter().cycle()) {
                if self.answers(address, needs_form).await {
                    break;
                }
                if tried % addresses.len() > 0 {
                    continue;
                }
                is_outage = true;
                let how = if needs_form { "shows no form" } else { "does not answer" };
                if since.elapsed() > PATIENCE {
                    batch.abort(format!("Stopped, since {} still {how} after an hour.", address.host()));
                }
                batch.set_waiting(
                    Some(&format!("{} {how}. The batch goes on once it is back, within an hour.", address.host())),
                    false,
                );
                sleep(gap).await;
                gap = (gap * 2).min(LONGEST_PROBE_GAP);
            }
            if is_outage {
                batch.health.note_outage_ended();
                batch.set_waiting(None, false);
            }
            is_outage
        };
        batch.queue.closed.run_until_cancelled(wait).await.unwrap_or(true)
    }

    /// Returns whether the row has met an outage.
    pub(super) async fn outlast_outage(&mut self, row: usize, fault: Fault, began: Instant) -> bool {
        let addresses = self.addresses_to_probe(row, fault);
        self.outlast(&addresses, fault == Fault::NoForm, began).await
    }
}
