//! The one way to call the page's scripts. Each method has its name here, and a test checks that the script has it too.

use std::sync::{Arc, OnceLock};

use parking_lot::{Mutex, MutexGuard};
use pillion_model::{Code, Result};
use pillion_wire::json;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::value::{RawValue, to_raw_value};

use crate::engine::{FrameId, Script};
use crate::page::Frame;
use crate::turn::Turn;

pub(crate) trait Method: Copy + std::fmt::Debug {
    const SCRIPT: Script;

    /// As the script spells it.
    fn name(self) -> String {
        let name = format!("{self:?}");
        name[..1].to_lowercase() + &name[1..]
    }
}

macro_rules! methods {
    ($(#[$doc:meta])* $script:ident in $file:literal: $($method:ident)*) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy)]
        pub(crate) enum $script { $($method,)* }

        impl Method for $script {
            const SCRIPT: Script = Script::$script;
        }

        #[cfg(test)]
        impl $script {
            fn missing_in_script() -> Vec<String> {
                let is_listed = |name: &String| [",", ":"].iter().any(|end| include_str!($file).contains(&format!("\n    {name}{end}")));
                [$(Self::$method.name(),)*].into_iter().filter(|name| !is_listed(name)).collect()
            }
        }
    };
}

methods! {
    /// The collector reads and prepares a document, in an isolated world.
    Collector in "../collector/api.js":
    AfterAction AfterOthers Aim Alternatives AreThere Article BeginAction BoxInView BoxThroughFrame BoxesOf
    BringIntoView CalendarStep CheckAnyKey CheckDrop CheckHandle CheckPressAt ClearMarks ContextOfElement
    CoverSecrets DescribeChooser DescribeField DescribeFocus DrawMarks EndRowScan ExpectKey FindMatches FindRecords
    FocusField FocusPlainField Geometry HasLink Highlight HoldLink HoldsBotCheck InspectChooser InspectField
    InspectToggle InspectUpload IsMultiple IsUnderPointer KeepsText LearnDelegates LeaveField ListOptions
    MoveRowScan NextFrame NoteCalendars Origin PageAfter PageBefore PinWidth PrimeSelect PrivateClipboard PutSecret
    ReadChooser ReadField ReadRowScan ReadToggle ReadyState ScanForm ScrollContainer ScrollPage ScrollsInside
    SecretsInPrint SelectChanged SetPicker SetSelected ShownText ShowsBotCheck ShowsText Snapshot StableTarget
    StartRowScan Summary TakeHeldLink TakeNotices TakeVerdict ThroughFrame UncoverSecrets WhatIsAt
}

methods! {
    /// The watch wraps timers and the like, in the page's own world.
    Watch in "../watch/watch.js": Begin CountDropped Delegates Dropped End Quiet
}

/// For a script method that takes no arguments.
pub(crate) const NO_ARGS: [u8; 0] = [];

/// Gets the JSON that a [queued](Turn::queue) call has answered.
pub(crate) type LaterAnswer = Arc<OnceLock<Box<RawValue>>>;

/// Calls that wait to go with the next one to the collector of their frame. Each command costs a millisecond or so.
#[derive(Default)]
pub(crate) struct Queue(Mutex<Vec<Queued>>);

struct Queued {
    frame: FrameId,
    call: (String, Box<RawValue>),
    answer: LaterAnswer,
}

impl Queue {
    fn calls(&self) -> MutexGuard<'_, Vec<Queued>> {
        self.0.lock()
    }
}

impl Turn<'_> {
    /// Has the collector make this call just before its next one in `frame`. The method must not wait for anything.
    pub(crate) fn queue(&self, frame: &Frame, method: Collector, args: impl Serialize) -> LaterAnswer {
        let (call, answer) = ((method.name(), json::raw(&args)), LaterAnswer::default());
        self.queued.calls().push(Queued { frame: frame.id.clone(), call, answer: answer.clone() });
        answer
    }

    /// Calls a script, whatever happens to the tab meanwhile. `None` means that the document went away.
    pub(crate) async fn run<T: DeserializeOwned, M: Method>(
        &self,
        frame: &Frame,
        method: M,
        args: impl Serialize,
    ) -> Result<Option<T>> {
        let (engine, name) = (&self.page.engine, method.name());
        let misread = |why| Code::Unsupported.because(format!("This document cannot be read ({name}: {why})."));
        let args = to_raw_value(&args).map_err(misread)?;
        let goes_along = |queued: &mut Queued| matches!(M::SCRIPT, Script::Collector) && queued.frame == frame.id;
        let others: Vec<_> = self.queued.calls().extract_if(.., goes_along).collect();
        if others.is_empty() {
            let answer = engine.script(&frame.id, M::SCRIPT, &name, &args).await?;
            return answer.map(|json| serde_json::from_str(&json)).transpose().map_err(misread);
        }
        let all = json::raw(&(others.iter().map(|other| &other.call).collect::<Vec<_>>(), &name, &args));
        let Some(json) = engine.script(&frame.id, M::SCRIPT, &Collector::AfterOthers.name(), &all).await? else {
            return Ok(None);
        };
        let (answers, own): (Vec<Box<RawValue>>, T) = serde_json::from_str(&json).map_err(misread)?;
        for (other, answer) in others.into_iter().zip(answers) {
            _ = other.answer.set(answer);
        }
        Ok(Some(own))
    }

    /// Asks the collector in a frame. `None` means that the document went away.
    pub(crate) async fn ask<T: DeserializeOwned>(
        &self,
        frame: &Frame,
        method: Collector,
        args: impl Serialize,
    ) -> Result<Option<T>> {
        self.in_page(self.run(frame, method, args)).await
    }

    /// Like [`Self::ask`], for a method that answers `null` when its element went away.
    pub(crate) async fn ask_about<T: DeserializeOwned>(
        &self,
        frame: &Frame,
        method: Collector,
        args: impl Serialize,
    ) -> Result<Option<T>> {
        Ok(self.unless_navigating(self.ask::<Option<T>>(frame, method, args)).await?.flatten().flatten())
    }

    /// Like [`Self::ask`], for a method whose answer does not matter.
    pub(crate) async fn tell(&self, frame: &Frame, method: Collector, args: impl Serialize) -> Result<()> {
        self.ask_about::<serde::de::IgnoredAny>(frame, method, args).await.map(drop)
    }
}

#[test]
fn the_scripts_have_each_method() {
    assert_eq!([Collector::missing_in_script(), Watch::missing_in_script()].concat(), [""; 0]);
}
