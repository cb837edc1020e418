//! What a flow needs of filling a form: which fields were filled, and finding them again when their labels have changed.

use std::collections::BTreeMap;

use pillion_flow::FieldNames;
use pillion_flow::ways::{Agreement, Finding, agreement};
use pillion_form::{Field, FieldKind};
use pillion_model::{Code, Result, brief};
use pillion_page::Turn;
use pillion_session::CallPolicy;

use super::FormAction;

fn findings<'a>(names: &FieldNames, fields: &'a [Field]) -> Vec<Finding<&'a str>> {
    let find = |wanted: &str, of: fn(&Field) -> &str| {
        (!wanted.is_empty()).then(|| match fields.iter().filter(|field| of(field) == wanted).collect::<Vec<_>>()[..] {
            [] => Finding::Nothing,
            [field] => Finding::One(field.id.as_str()),
            _ => Finding::Several,
        })
    };
    let ways = [find(&names.label, |it| &it.label), find(&names.name, |it| &it.name), find(&names.id, |it| &it.dom_id)];
    ways.into_iter().flatten().collect()
}

impl FormAction {
    /// By the keys of the inline values.
    pub fn filled_fields(&self) -> BTreeMap<String, FieldNames> {
        let is_inline =
            |key: &str| self.profile.entries.iter().any(|it| it.line.is_none() && it.owner.is_none() && it.key == key);
        let filled = self.filling.fields.iter().filter(|it| is_inline(&it.key));
        let names = |Field { label, name, dom_id, .. }: &Field| {
            // A numbered id passes to another field when one is added before it.
            let id = if dom_id.contains(|letter: char| letter.is_ascii_digit()) { "" } else { dom_id };
            FieldNames { label: label.clone(), name: name.clone(), id: id.into() }
        };
        filled.map(|it| (it.key.clone(), names(&it.field))).collect()
    }

    /// Has each key name the field on which its names agree. Returns a sentence if the site has changed.
    pub async fn follow_fields(
        &mut self,
        fields: &BTreeMap<String, FieldNames>,
        turn: &mut Turn<'_>,
    ) -> Result<Option<String>> {
        if fields.is_empty() {
            return Ok(None);
        }
        let ((scan, _), mut changed) = (turn.scan_forms().await?, Vec::new());
        for entry in self.profile.entries.iter_mut().filter(|entry| entry.line.is_none()) {
            let Some(findings) = fields.get(&entry.key).map(|names| findings(names, &scan.fields)) else { continue };
            match agreement(&findings, false) {
                Agreement::Enough(place) if findings.contains(&Finding::Nothing) => {
                    changed.push(brief(&entry.key));
                    if let Finding::One(id) = findings[place] {
                        entry.key = id.into();
                    }
                }
                Agreement::Disputed => {
                    let why =
                        format!("The label, name and id of {} now belong to different fields.", brief(&entry.key));
                    return Err(Code::TargetNotUnique.because(why).nothing_done());
                }
                _ => {}
            }
        }
        Ok((!changed.is_empty()).then(|| {
            format!("The label, name or id of {} has changed, so it was found by the rest.", changed.join(", "))
        }))
    }

    pub async fn fills_password(&self, turn: &mut Turn<'_>, policy: &CallPolicy) -> bool {
        let Ok(look) = self.look(turn, policy).await else { return false };
        look.fields().any(|field| field.kind == FieldKind::Password && look.survey.aims.contains_key(&field.id))
    }
}
