//! Saving a demonstration as a named flow, with its passwords as secrets, and describing the saved flows.

use pillion_config::Home;
use pillion_flow::{Composed, Demonstration, FlowStep, SavedFlow, Sheet, ShownStep, template};
use pillion_model::{Code, Result, brief, legible};
use pillion_session::secrets;
use pillion_wire::Origin;
use serde::Serialize;

/// Gives the secret of a step its name. Returns a sentence on that.
async fn keep_secret(home: &Home, flow: &str, shown: &mut ShownStep, number: usize) -> String {
    let origin = Origin::of(&shown.element.origin).or(Origin::of(&shown.element.page));
    let stored = match (&shown.password, &origin) {
        (Some(password), Some(origin)) => secrets::keep(home, &format!("{flow}-password"), origin, password).await.ok(),
        _ => None,
    };
    let name = stored.clone().unwrap_or_else(|| format!("{flow}-code-{number}"));
    shown.name_secret(&name);
    let origin = origin.map_or("ORIGIN".into(), |origin| origin.to_string());
    match stored {
        Some(_) => format!("The password is stored as the secret {}, for {origin} alone.", brief(&name)),
        None => format!(
            "What was typed into {} is not stored. If it stays the same, run `pillion secret set {} --origin {origin} --any-field`.",
            brief(shown.element.names.first().map_or("a field", String::as_str)),
            brief(&name)
        ),
    }
}

pub async fn save(
    home: &Home,
    flow: &SavedFlow,
    mut demonstration: Demonstration,
    sheet: Option<&Sheet>,
) -> Result<Composed> {
    let mut of_secrets = Vec::new();
    for (shown, number) in demonstration.all_steps().filter(|shown| shown.needs_secret).zip(1..) {
        of_secrets.push(keep_secret(home, &flow.name, shown, number).await);
    }
    of_secrets.dedup();
    let saved = flow.save(demonstration, sheet);
    let mut composed =
        saved.map_err(|why| Code::Unsupported.because(format!("The flow could not be saved: {why:#}.")))?;
    composed.notes.extend(of_secrets);
    if composed.flow.sign_in.is_empty() {
        composed
            .notes
            .push("It has no sign-in. If the site needs one, show the task again from its sign-in page on.".into());
    }
    Ok(composed)
}

/// One step, as in `3. type textbox "Name" "{{name}}"`.
pub fn step_in_words(number: usize, step: &FlowStep) -> String {
    let mut words = vec![format!("{number}."), step.tool.trim_start_matches("browser_").into()];
    words.extend(step.text("target").or(step.text("url")).map(Into::into));
    let others = step.args.iter().filter(|(name, _)| *name != "target" && *name != "url");
    words.extend(others.map(|(name, value)| format!("{name}={value}")));
    words.extend(step.commit.then(|| "(commit)".into()));
    words.extend(
        step.expect.iter().flat_map(|it| it.text.iter().chain(&it.url)).map(|it| format!("expects {}", brief(it))),
    );
    pillion_model::shorten(&legible(&words.join(" ")).replace('\n', " "), 400)
}

#[derive(Serialize)]
pub struct FlowSummary {
    pub name: String,
    pub file: String,
    pub site: Option<String>,
    pub steps: usize,
    pub signs_in: bool,
    pub columns: Vec<String>,
    /// Why its file cannot be read.
    pub error: Option<String>,
}

impl FlowSummary {
    pub fn of_all(home: &Home) -> Vec<Self> {
        let summary = |saved: SavedFlow| {
            let (flow, error) = saved.read().map_or_else(|why| (Default::default(), Some(why)), |flow| (flow, None));
            let site = flow.steps.first().and_then(|step| Origin::of(step.opened_url()?)).map(|it| it.to_string());
            let (steps, signs_in, columns) =
                (flow.steps.len(), !flow.sign_in.is_empty(), template::columns_of(&flow.steps));
            Self { file: saved.path.display().to_string(), name: saved.name, site, steps, signs_in, columns, error }
        };
        SavedFlow::all(home).into_iter().map(summary).collect()
    }

    pub fn line(&self) -> String {
        let Self { name, site, steps, signs_in, columns, error, .. } = self;
        let site = site.as_ref().map(|site| format!(" on {site}")).unwrap_or_default();
        let sign_in = if *signs_in { ", with a sign-in" } else { "" };
        let columns: Vec<_> = columns.iter().map(|column| brief(column)).collect();
        let columns = if columns.is_empty() { "none".into() } else { columns.join(", ") };
        let about = error.clone().unwrap_or_else(|| format!("{steps} steps{site}{sign_in}. Columns: {columns}."));
        format!("{name}: {}", legible(&about))
    }
}
