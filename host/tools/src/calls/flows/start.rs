//! Starting a batch: one question, a grant that only the batch can use, and a process that outlives this server.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use pillion_config::{append_privately, download_dir};
use pillion_flow::{FlowFile, SavedFlow, Sheet, template};
use pillion_model::{Code, Grant, Grantee, Mode, Outgoing, Result, Risk, WriteKind, brief, legible, shorten};
use pillion_page::{PlannedAction, Policy, Turn, showing};
use pillion_rows::{ReadOptions, Table, column_key};
use pillion_session::{CallPolicy, batches, grants};
use pillion_wire::Origin;
use sha2::{Digest, Sha256};
use tokio::process::{Child, Command};

use super::{read_rows_file, wrong_rows};
use crate::calls::acting::Plan;
use crate::calls::run::RunningCall;
use crate::calls::{Action, Reply, invalid};
use crate::flow::Flow;

const MAX_SITES: usize = 10;
const SHOWN_CELLS: usize = 8;
/// So many rows are searched for text that the agent has read on another site.
const SEARCHED_ROWS: usize = 200;
/// The batch revokes its grant as it ends. This is for one that is killed.
const GRANT_TIME: Duration = Duration::from_secs(7 * 24 * 60 * 60);
const START_PATIENCE: Duration = Duration::from_secs(8);

pub struct BatchStart {
    flow: SavedFlow,
    rows: PathBuf,
    results: PathBuf,
    count: usize,
    sites: Vec<Origin>,
    deletes: bool,
    digest: String,
    /// For the question.
    details: Vec<String>,
    /// The cells of the first rows.
    sample: String,
}

/// The person's yes is for these very files.
pub fn digest_of_files(flow: &[u8], rows: &[u8]) -> String {
    format!("{:x}", Sha256::new_with_prefix(Sha256::digest(flow)).chain_update(rows).finalize())
}

/// The origins on which a flow works, with any that its rows name.
fn sites_of(flow: &FlowFile, columns: &[String], table: &Table) -> Result<Vec<Origin>> {
    let mut sites: BTreeSet<String> = flow.sites.iter().cloned().collect();
    for url in flow.sign_in.iter().chain(&flow.steps).filter_map(|step| step.opened_url()) {
        let is_fixed = !template::has_column(&url.split('/').take(3).collect::<String>());
        for (_, row) in table.data().take(if is_fixed { 1 } else { usize::MAX }) {
            let url = if is_fixed {
                Ok(url.into())
            } else {
                template::fill_url(url, &mut template::Cells::of(columns, &row.cells))
            };
            let address = url.and_then(|url: String| pillion_model::Address::parse(&url));
            sites.extend(address.ok().and_then(|it| Origin::of(it.as_str())).map(|origin| origin.to_string()));
            if sites.len() > MAX_SITES {
                let error = Code::TooLarge
                    .because(format!("The rows lead to more than {MAX_SITES} sites, which no question can show."));
                return Err(error.user_can("run it with `pillion batch`."));
            }
        }
    }
    Ok(sites.iter().filter_map(|site| Origin::of(site)).collect())
}

impl RunningCall<'_> {
    pub(super) async fn start_batch(&self, saved: SavedFlow, rows: &Path, id: Option<&str>) -> Result<Reply> {
        let (home, settings) = (self.session.home(), self.session.settings());
        let (rows, bytes) = read_rows_file(rows, &settings)?;
        if let Some(demonstration) = saved.unmatched() {
            let sheet = Sheet::read(&bytes, &ReadOptions::default(), &demonstration.steps)
                .map_err(|why| wrong_rows(&rows, &why))?;
            saved.match_to(demonstration, &sheet).map_err(|why| wrong_rows(&rows, &why))?;
        }
        let text = std::fs::read(&saved.path).map_err(|why| invalid(format!("The flow cannot be read ({why}).")))?;
        let flow = Flow(FlowFile::parse(&text).map_err(invalid)?);
        let (columns, _) = flow.check(home, &settings)?;
        let table = pillion_rows::read(&bytes, &ReadOptions { columns: &columns, ..ReadOptions::default() });
        let table = table.map_err(|why| wrong_rows(&rows, &why).user_can("give any option to `pillion batch`."))?;

        let stem = rows.file_stem().unwrap_or_default().to_string_lossy();
        let place = &digest_of_files(&[], rows.as_os_str().as_encoded_bytes())[..6];
        let results = settings.download_dir.join(download_dir::safe_name(&format!(
            "{}-{}-{place}.csv",
            saved.name,
            shorten(&stem, 40)
        )));
        let mut details = vec![format!("The rows are in {}", brief(&rows.to_string_lossy()))];
        match batches::find(home, &results) {
            Some(record) if record.is_alive => {
                return Err(invalid("This batch is running already.").hint("Ask for its status."));
            }
            Some(record) => details.push(format!("It goes on from an earlier run: {}", record.counts.words())),
            None => {}
        }
        details.extend(flow.0.deletes.then(|| "It deletes.".into()));
        let is_used = |name: &&String| columns.iter().any(|column| column_key(column) == column_key(name));
        let unused: Vec<_> = table.columns.iter().filter(|name| !is_used(name)).map(|name| brief(name)).collect();
        details.extend((!unused.is_empty()).then(|| shorten(&format!("Not entered: {}", unused.join(", ")), 500)));
        details.extend(saved.doubts().into_iter().chain(table.remarks()).map(|line| legible(&line)));
        let first = table.data().take(1).flat_map(|(_, row)| columns.iter().zip(&row.cells)).take(SHOWN_CELLS);
        details.extend(
            first
                .filter(|(column, _)| !pillion_model::is_credential_name(column))
                .map(|(column, cell)| showing(&format!("First row, {column}"), &shorten(cell, 100))),
        );
        details.push("This allows no payment, and nothing outside this batch.".into());
        let start = BatchStart {
            sites: sites_of(&flow.0, &columns, &table)?,
            count: table.data().count(),
            deletes: flow.0.deletes,
            digest: digest_of_files(&text, &bytes),
            sample: table.data().take(SEARCHED_ROWS).map(|(_, row)| row.cells.join("\n") + "\n").collect(),
            flow: saved,
            rows,
            results,
            details,
        };
        let plan = Plan::new(vec![Action::StartBatch(Box::new(start))], Vec::new());
        self.act(&self.session.tab_or_new(id).await?, Some(plan), None, None).await
    }
}

impl BatchStart {
    pub async fn perform(&self, turn: &mut Turn<'_>, policy: &CallPolicy) -> Result<()> {
        let sites: Vec<_> = self.sites.iter().map(ToString::to_string).collect();
        sites.iter().try_for_each(|site| turn.check_destination(site))?;
        let source = sites.iter().find_map(|site| policy.source(&Outgoing::text(site, &self.sample)));
        let details = source.map(|source| format!("Some of the rows' text was read on {source}")).into_iter();
        let rows = if self.count == 1 { "1 row".into() } else { format!("{} rows", self.count) };
        let act = format!("Run the flow {} for {rows} on {}", brief(&self.flow.name), sites.join(", "));
        let details = details.chain(self.details.iter().cloned()).collect();
        turn.clear(PlannedAction::new(Risk::Permission, act, "about:blank", details, &self.digest)).await?;

        let grantee =
            Grantee { id: uuid::Uuid::new_v4().to_string(), name: format!("the batch {}", brief(&self.flow.name)) };
        let started = self.launch(&grantee, &sites, policy).await;
        if started.is_err() {
            grants::revoke_all_of(policy.session.home(), &grantee.id);
        }
        let (state, results) = (started?, self.results.display());
        turn.say(format!("{state} Its results go to {results}, and browser_flow with status tells how it stands."));
        Ok(())
    }

    /// Returns a sentence, once the batch has taken up its files.
    async fn launch(&self, grantee: &Grantee, sites: &[String], policy: &CallPolicy) -> Result<String> {
        let is_granted = |kind: &WriteKind| *kind != WriteKind::Pay && (self.deletes || *kind != WriteKind::Delete);
        let kinds: Vec<_> = WriteKind::ALL.into_iter().filter(is_granted).collect();
        for site in sites.iter().filter(|_| policy.asks(Risk::Permission)) {
            let (expires, agent) = (Some(grants::from_now(GRANT_TIME)), Some(grantee.clone()));
            let grant = Grant { origin: site.clone(), kinds: kinds.clone(), expires, agent, ..Grant::default() };
            policy.session.give_grant(grant, policy.approver())?;
        }
        let log = self.results.with_extension("log");
        let failed = |why: String| Code::Unsupported.because(format!("The batch did not start. {}", legible(&why)));
        let mut child = self.spawn(grantee, &log, policy).map_err(|why| failed(format!("{why}.")))?;
        let (pid, home) = (child.id(), policy.session.home());
        let has_begun = || batches::find(home, &self.results).is_some_and(|record| Some(record.pid) == pid);
        let waiting = async {
            while !has_begun() && matches!(child.try_wait(), Ok(None)) {
                tokio::time::sleep(Duration::from_millis(25)).await;
            }
        };
        if tokio::time::timeout(START_PATIENCE, waiting).await.is_ok() && !has_begun() {
            let said = std::fs::read_to_string(&log).unwrap_or_default();
            return Err(failed(said.rsplit("pillion: ").next().unwrap_or_default().trim().into())
                .hint("If these are new rows, and no correction of the earlier ones, their file needs another name."));
        }
        tokio::spawn(async move { child.wait().await });
        Ok(format!("Started the batch of {} rows, which goes on after you disconnect.", self.count))
    }

    fn spawn(&self, grantee: &Grantee, log: &Path, policy: &CallPolicy) -> std::io::Result<Child> {
        _ = std::fs::remove_file(log);
        let log = append_privately(log)?;
        let mut command = Command::new(std::env::current_exe()?);
        command
            .arg("batch")
            .args([&self.flow.path, &self.rows])
            .arg("--out")
            .arg(&self.results)
            .arg("--accept-changes");
        command.args(["--grantee", &grantee.id, "--approved", &self.digest]);
        // In manual mode no row could run, and the person has just said yes to all of them.
        let mode =
            Some(policy.session.settings().mode).filter(|&mode| mode != Mode::Manual).unwrap_or(Mode::Supervised);
        command.args(["--mode", mode.name()]).env("PILLION_HOME", policy.session.home().path());
        if let Some(allowed) = &policy.rules().allowed {
            let allowed: Vec<_> = allowed.iter().map(ToString::to_string).collect();
            command.env("PILLION_ALLOWED_ORIGINS", pillion_wire::json::text(&allowed));
        }
        pillion_config::process::detach(command.as_std_mut());
        command.stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log).spawn()
    }
}
