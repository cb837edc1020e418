//! Asking each frame for its forms.

use std::sync::Arc;

use pillion_form::{ClosedSection, Field, FieldKind, FormControl, Group, Scan};
use pillion_model::{Node, Result, legible, shorten};
use serde::Deserialize;

use crate::read::frames::MAX_FRAMES;
use crate::read::resolve::RETRY;
use crate::read::{MAX_DISCOVERIES, Snapshot, UNPROBED};
use crate::{Frame, Turn, collector};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct FrameForms {
    #[serde(flatten)]
    summary: Snapshot,
    hosts: Vec<u64>,
    more_hosts: bool,
    fields: Vec<Field>,
    closed: Vec<ClosedSection>,
    controls: Vec<FormControl>,
    /// The first is the document's own.
    groups: Vec<Group>,
    /// Those of the frames that may hold a plug-in and no document, which no script can tell.
    embeds: Vec<u64>,
    /// Each `iframe` element, its group, and its label if it is an editor.
    frames: Vec<(u64, u64, String)>,
    traps: usize,
    is_cut: bool,
    buttons_are_cut: bool,
    is_loading: bool,
    /// The browser shows its own error page.
    has_failed: bool,
    bot_check: bool,
    modal: bool,
}

impl Turn<'_> {
    async fn scan_frame(&self, frame: &Frame) -> Result<Option<FrameForms>> {
        for round in 1.. {
            let Some(mut found) = self.ask(frame, collector::scan_form()).await? else {
                break;
            };
            let is_news = !found.hosts.is_empty() && self.discover(frame, &found.hosts).await?;
            found.more_hosts |= is_news;
            if !found.more_hosts || round > MAX_DISCOVERIES {
                return Ok(Some(found));
            }
        }
        Ok(None)
    }

    fn ref_of(&mut self, node: &Node, frame: &Arc<Frame>) -> u32 {
        let line = self.line(node.clone(), frame);
        self.page.name(&line).unwrap_or_default()
    }

    fn take_in(&mut self, found: FrameForms, frame: &Arc<Frame>, scan: &mut Scan, groups: &mut Vec<Group>) {
        let mask = self.call.mask.clone();
        let clean = |text: &mut String| *text = legible(&mask.apply(text));
        for mut field in found.fields {
            field.texts().for_each(clean);
            (field.reference, field.url) = (self.ref_of(&field.node, frame), found.summary.maker.clone());
            for option in &mut field.options {
                option.reference = option.node.as_ref().map_or(0, |node| self.ref_of(node, frame));
            }
            scan.fields.push(field);
        }
        for mut section in found.closed {
            section.fields.iter_mut().flat_map(Field::texts).for_each(clean);
            clean(&mut section.node.name);
            section.reference = self.ref_of(&section.node, frame);
            scan.closed.push(section);
        }
        scan.self_sending.extend(found.controls.iter().filter(|control| control.submits).map(|control| control.group));
        for mut control in found.controls.into_iter().filter(|control| control.purpose().is_some()) {
            clean(&mut control.node.name);
            control.reference = self.ref_of(&control.node, frame);
            scan.controls.push(control);
        }
        for mut group in found.groups {
            group.errors.iter_mut().chain(&mut group.unseen).for_each(clean);
            groups.push(group);
        }
        let place = shorten(&pillion_model::for_the_record(&found.summary.maker), 200);
        scan.faults.extend(found.is_cut.then(|| format!("{place} has over 1,000 fields, and the rest were not read.")));
        scan.faults.extend(
            found.buttons_are_cut.then(|| format!("{place} has over 3,000 buttons, and the rest were not read.")),
        );
        scan.faults.extend(found.more_hosts.then(|| UNPROBED.into()));
        scan.faults.extend(found.is_loading.then(|| format!("{place} is still loading.")));
        scan.traps += found.traps;
        scan.bot_check |= found.bot_check;
        scan.modal |= found.modal;
    }

    /// The forms of the whole tab, and the URL of its page.
    pub async fn scan_forms(&mut self) -> Result<(Scan, String)> {
        let (mut scan, mut groups) = (Scan::default(), Vec::new());
        let (mut waiting, mut url) = (vec![(Frame::top(), None, String::new())], String::new());
        let mut missed = 0;
        while let Some((frame, outer, label)) = waiting.pop() {
            let is_loading = outer.is_some() && self.monitor().read(|activity| activity.is_navigating(&frame.id));
            let found = if is_loading { None } else { self.at_length(&frame, self.scan_frame(&frame)).await? };
            let Some(mut found) = found.filter(|found| outer.is_none() || !found.has_failed) else {
                if outer.is_none() {
                    self.pause(RETRY).await?;
                    waiting.push((frame, None, label));
                }
                missed += usize::from(outer.is_some());
                continue;
            };
            match outer {
                None => url = self.arrive(&found.summary).url,
                Some(_) => _ = frame.url.set(found.summary.maker.clone()),
            }
            for group in found.groups.iter_mut().take(1) {
                group.parent = outer;
            }
            let mut elements: Vec<_> = found.frames.iter().map(|(element, ..)| *element).collect();
            for &embed in found.embeds.iter().take(MAX_FRAMES) {
                if self.in_page(self.page.engine.child_frame(&frame.id, embed)).await?.is_none() {
                    elements.retain(|&element| element != embed);
                }
            }
            let children = self.frames_in(&frame, &elements).await?;
            missed += elements.len() - children.len();
            for child in children.into_iter().rev() {
                let element = child.parent.as_ref().map(|(_, element)| *element);
                let own = found.frames.iter().find(|(other, ..)| Some(*other) == element);
                let (group, label) = own.map(|(_, group, label)| (*group, label.clone())).unzip();
                waiting.push((child, group, label.unwrap_or_default()));
            }
            if let [editor @ Field { kind: FieldKind::Editor, .. }] = &mut found.fields[..]
                && !label.is_empty()
            {
                editor.own_name = std::mem::replace(&mut editor.label, label);
            }
            self.take_in(found, &frame, &mut scan, &mut groups);
        }
        if missed > 0 {
            scan.faults.push(format!("{missed} of the page's frames could not be read, and may hold fields."));
        }
        scan.arrange(groups);
        Ok((scan, url))
    }
}
