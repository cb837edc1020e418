//! Which entry of a profile is for which field.

use std::collections::HashMap;

use crate::hints::{Hint, has_shifting_aside, is_anybodys, of_key, owner_of_section};
use crate::labels::{bare, split_asides};
use crate::normal::normal;
use crate::profile::ProfileEntry;
use crate::{Field, FieldKind, Owner, Profile, Scan, Value};

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Wanted {
    Value(Value),
    /// Some boxes of a group, each by its own label.
    Boxes(Vec<(String, Value)>),
    /// The key fits several fields.
    Unclear,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct FieldMatch {
    pub wanted: Wanted,
    /// Such as `person.email`, or a key of `values`.
    pub key: String,
    pub inline: bool,
}

#[derive(Debug, Default)]
pub struct FieldMatches {
    /// By the field's id.
    pub of: HashMap<String, FieldMatch>,
    /// The inline keys with a value that name no field.
    pub unused: Vec<String>,
}

/// The normal forms by which a key may name a field.
struct Names<'a> {
    field: &'a Field,
    label: String,
    /// Without what is in brackets, unless that may matter.
    short: Option<String>,
    in_section: Vec<String>,
    codes: [String; 4],
}

impl<'a> Names<'a> {
    fn of(field: &'a Field) -> Self {
        let in_section = field.sections.iter().map(|section| normal(&format!("{} {}", section.title, field.label)));
        let keeps_asides = field.kind == FieldKind::Checkbox || has_shifting_aside(&field.label);
        let short = if keeps_asides { None } else { Some(normal(&split_asides(&field.label).0)) };
        let codes = [&field.id, &field.name, &field.dom_id, &field.own_name].map(|code| normal(code));
        Self { field, label: normal(&field.label), short, in_section: in_section.collect(), codes }
    }
}

/// The fields that a key names, by the strictest comparison that finds any.
fn named<'a>(all: &[Names<'a>], entry: &ProfileEntry) -> Vec<&'a Field> {
    let key = normal(&bare(&entry.key));
    // A bare key in the file was written without a look at this form, and is about the user.
    let (is_inline, is_anybodys) = (entry.line.is_none(), is_anybodys(&entry.key));
    let is_anothers = |field: &Field| is_anybodys && owner_of_section(field).is_none();
    let may_mean = |names: &Names<'_>| is_inline || !is_anothers(names.field);
    let tests: [&dyn Fn(&Names<'_>) -> bool; 5] = [
        &|names| is_inline && names.field.id == entry.key,
        &|names| names.label == key && may_mean(names),
        &|names| (names.field.id == entry.key || names.codes.contains(&key)) && may_mean(names),
        &|names| names.in_section.contains(&key),
        &|names| names.short.as_ref() == Some(&key) && may_mean(names),
    ];
    let suits = |field: &Field| match entry.owner {
        None => true,
        Some(Owner::Files) => field.kind == FieldKind::File,
        owner => {
            owner_of_section(field) == owner
                && !matches!(field.kind, FieldKind::Checkbox | FieldKind::CheckboxGroup | FieldKind::File)
        }
    };
    let candidates = || all.iter().filter(|names| !key.is_empty() && suits(names.field));
    let found =
        tests.iter().map(|test| candidates().filter(|names| test(names)).map(|names| names.field).collect::<Vec<_>>());
    let mut found = found.into_iter().find(|found| !found.is_empty()).unwrap_or_default();
    if !found.is_empty() && found.iter().all(|field| is_anothers(field) && field.id != entry.key) {
        let hint = of_key(&entry.key);
        found.extend(all.iter().map(|names| names.field).find(|field| hint.is_some() && field.hint == hint));
    }
    let own: Vec<_> = found.iter().copied().filter(|field| owner_of_section(field) == Some(Owner::Person)).collect();
    if own.len() == 1 { own } else { found }
}

fn match_of(entry: &ProfileEntry, wanted: Wanted) -> FieldMatch {
    let key = entry.owner.map_or_else(|| entry.key.clone(), |owner| format!("{owner}.{}", entry.key));
    FieldMatch { wanted, key, inline: entry.line.is_none() }
}

/// Of a profile's keys for one hint, such as `phone` and `mobile`, the one that the label repeats comes first.
fn by_hint(profile: &Profile, field: &Field, hint: Hint) -> Option<FieldMatch> {
    let find = |key| {
        let fitting =
            profile.entries.iter().filter(|entry| entry.owner == Some(hint.owner) && entry.known == Some(key));
        fitting.min_by_key(|entry| {
            (entry.line.is_some(), normal(&entry.key) != normal(&field.label), normal(&entry.key) != normal(key))
        })
    };
    if let Some(entry) = find(hint.key) {
        return Some(match_of(entry, Wanted::Value(entry.value.clone())));
    }
    let text = |entry: &ProfileEntry| entry.value.texts().into_iter().next();
    let (source, name) = match hint.key {
        _ if hint.owner != Owner::Person => return None,
        "name" => (find("first_name")?, format!("{} {}", text(find("first_name")?)?, text(find("last_name")?)?)),
        "first_name" => (find("name")?, crate::names::split(&text(find("name")?)?)?.0),
        "last_name" => (find("name")?, crate::names::split(&text(find("name")?)?)?.1),
        _ => return None,
    };
    Some(FieldMatch { key: hint.to_string(), ..match_of(source, Wanted::Value(Value::of(name))) })
}

impl FieldMatches {
    fn add(&mut self, field: &Field, found: FieldMatch) {
        match (self.of.get_mut(&field.id), found.wanted) {
            (Some(FieldMatch { wanted: Wanted::Boxes(boxes), .. }), Wanted::Boxes(more)) => boxes.extend(more),
            (Some(FieldMatch { wanted: Wanted::Unclear, .. }) | None, wanted) => {
                _ = self.of.insert(field.id.clone(), FieldMatch { wanted, ..found })
            }
            _ => {}
        }
    }

    /// Returns whether the entry names anything.
    fn place(&mut self, all: &[Names<'_>], entry: &ProfileEntry) -> bool {
        let (key, fields) = (normal(&bare(&entry.key)), || all.iter().map(|names| names.field));
        let whole = Wanted::Value(entry.value.clone());
        let (mut found, mut wanted) = (named(all, entry), whole.clone());
        if found.is_empty() && entry.owner.is_none() {
            let is_its_date = |field: &&Field| {
                crate::dates::part_of(field).is_some()
                    && field.sections.first().is_some_and(|section| normal(&section.title) == key)
            };
            let parts: Vec<_> = fields().filter(is_its_date).collect();
            if (2..=3).contains(&parts.len()) {
                for part in parts {
                    self.add(part, match_of(entry, whole.clone()));
                }
                return true;
            }
            let has_box = |field: &&Field| {
                field.kind == FieldKind::CheckboxGroup
                    && field.options.iter().any(|option| normal(&bare(&option.label)) == key)
            };
            (found, wanted) =
                (fields().filter(has_box).collect(), Wanted::Boxes(vec![(key.clone(), entry.value.clone())]));
        }
        // A whole phone number is for all the boxes that share it.
        if let Some(boxes) = found.first().and_then(|first| crate::phone::sharing(fields(), first, &entry.value))
            && found.iter().all(|field| boxes.iter().any(|other| other.id == field.id))
        {
            for field in boxes {
                self.add(field, match_of(entry, whole.clone()));
            }
            return true;
        }
        let wanted = if found.len() > 1 { Wanted::Unclear } else { wanted };
        for field in found.iter() {
            self.add(field, match_of(entry, wanted.clone()));
        }
        !found.is_empty()
    }
}

/// For the fields of one form. `values` come first, then hints, then the keys that no hint knows.
pub fn ground(scan: &Scan, form: usize, profile: &Profile) -> FieldMatches {
    let all: Vec<_> = scan.fields_of(form).map(Names::of).collect();
    let mut matches = FieldMatches::default();
    let mut placed: Vec<&ProfileEntry> = Vec::new();
    for entry in profile.entries.iter().filter(|entry| matches!(entry.owner, None | Some(Owner::Files))) {
        if matches.place(&all, entry) {
            placed.push(entry);
        }
    }
    for field in scan.fields_of(form) {
        if !matches.of.contains_key(&field.id)
            && let Some(found) = field.hint.and_then(|hint| by_hint(profile, field, hint))
        {
            matches.add(field, found);
        }
    }
    let is_own_key =
        |entry: &&ProfileEntry| matches!(entry.owner, Some(Owner::Person | Owner::Company)) && entry.known.is_none();
    for entry in profile.entries.iter().filter(is_own_key) {
        _ = matches.place(&all, entry);
    }

    let hinted: Vec<_> = all.iter().filter_map(|names| Some(names.field.hint?.key)).collect();
    let unused = profile.entries.iter().filter(|entry| {
        let must_land =
            entry.line.is_none() && matches!(entry.owner, None | Some(Owner::Files)) && !entry.value.is_blank();
        must_land && !placed.contains(entry) && !entry.known.is_some_and(|key| hinted.contains(&key))
    });
    matches.unused = unused.map(|entry| entry.key.clone()).collect();
    matches
}

/// The form for which a profile is meant: the one of which it names the most fields inline, or else the main one.
pub fn form_for(scan: &Scan, profile: &Profile) -> Option<usize> {
    let inline = profile.entries.iter().filter(|entry| entry.line.is_none() && entry.owner.is_none());
    let inline = Profile { entries: inline.cloned().collect(), ..Profile::default() };
    let several = scan.forms.len() > 1 || scan.fields.iter().all(|field| field.search);
    let count = if several { scan.forms.len() } else { 0 };
    let named: Vec<_> = (1..=count).map(|form| ground(scan, form, &inline)).collect();
    scan.main_form(|field| named.iter().any(|matches| matches.of.contains_key(&field.id)))
}

/// For the fields of a [companion](crate::companions) form, which get only what their hints ask for.
pub fn ground_by_hints(scan: &Scan, form: usize, profile: &Profile) -> HashMap<String, FieldMatch> {
    let hinted = scan.fields_of(form).filter(|field| field.kind != FieldKind::File);
    hinted.filter_map(|field| Some((field.id.clone(), by_hint(profile, field, field.hint?)?))).collect()
}

/// How many empty fields of a form the profile's hints would fill.
pub fn count_fillable(scan: &Scan, form: usize, profile: &Profile) -> usize {
    let is_open = |field: &&Field| field.is_empty() && !field.disabled && !field.read_only;
    let matches = ground_by_hints(scan, form, profile);
    scan.fields_of(form).filter(is_open).filter(|field| matches.contains_key(&field.id)).count()
}
