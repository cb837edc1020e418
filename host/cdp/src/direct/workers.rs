//! Attaching to shared workers, each for a tab of its origin.

use pillion_broker::Input;
use pillion_protocol::Command;
use pillion_wire::{Origin, TabId};
use serde_json::json;
use serde_json::value::RawValue;

use super::{Awaited, Driver, params};

impl Driver {
    pub(super) fn join_workers(&mut self, tab: TabId, origin: Origin) {
        let id = self.pipe.send(None, Command::TargetGetTargets, json!({ "filter": [{ "type": "shared_worker" }] }));
        self.awaited.insert(id, Awaited::Workers(tab, origin));
    }

    pub(super) fn attach_to_workers(&mut self, tab: TabId, origin: &Origin, list: Option<&RawValue>) {
        for worker in params(list).target_infos {
            let key = (tab, worker.target_id.clone());
            if Origin::of(&worker.url).as_ref() == Some(origin) && !self.shared_workers.contains_key(&key) {
                self.shared_workers.insert(key, None);
                let attach = json!({ "targetId": worker.target_id, "flatten": true });
                let id = self.pipe.send(None, Command::TargetAttachToTarget, attach);
                self.awaited.insert(id, Awaited::Worker(tab, worker.target_id));
            }
        }
    }

    pub(super) fn on_worker_attached(&mut self, tab: TabId, target: String, result: Option<&RawValue>) {
        if result.is_none() {
            self.shared_workers.remove(&(tab, target));
            return;
        }
        let session = params(result).session_id;
        self.sessions.insert(session.clone(), tab);
        self.shared_workers.insert((tab, target), Some(session.clone()));
        self.inputs.push_back(Input::SharedWorker { tab, session });
    }

    pub(super) fn leave_workers(&mut self, tab: TabId) {
        for session in self.shared_workers.extract_if(|(its_tab, _), _| *its_tab == tab).filter_map(|(_, it)| it) {
            self.pipe.send(None, Command::TargetDetachFromTarget, json!({ "sessionId": session }));
        }
    }
}
