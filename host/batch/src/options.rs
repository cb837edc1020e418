//! The command line of `pillion batch`, and the settings that come of it.

use std::path::PathBuf;
use std::str::FromStr;
use std::time::Duration;

use anyhow::{bail, ensure};
use clap::{Args, value_parser};
use pillion_browser::Folder;
use pillion_config::{BatchSettings, Display, Endpoint, Home, Settings, Usage, Via};
use pillion_model::Mode;
use pillion_rows::{Hidden, Values};
use serde::{Deserialize, Serialize};

use super::row_list::RowList;
use super::settle::Settlement;

#[derive(Args)]
pub struct BatchOptions {
    /// The name of a saved flow, or a file of steps. `pillion flows` lists the names
    pub flow: PathBuf,
    /// CSV, TSV, JSON Lines, xlsx or ods, with a column for each {{column}} of the flow
    #[arg(value_name = "ROWS")]
    pub rows: PathBuf,
    /// The results: CSV if it ends in .csv, a workbook if in .xlsx, else JSON Lines. The journal and the report go beside it
    #[arg(long, value_name = "FILE")]
    pub out: PathBuf,
    /// How many browsers work at once
    #[arg(long, value_name = "N", default_value_t = 4, value_parser = value_parser!(u32).range(1..=1_000))]
    pub slots: u32,
    /// Give each browser a copy of this persistent slot's logins
    #[arg(long, value_name = "N")]
    pub from_slot: Option<u32>,
    /// For this run only: manual, supervised, auto or full-auto. A step that would need an approval fails
    #[arg(long, value_parser = parse_mode)]
    pub mode: Option<Mode>,
    /// Run only every Nth row, from row I on
    #[arg(long, value_name = "I/N", default_value = "1/1")]
    pub shard: Shard,
    /// Run only these rows, such as 1,5-9
    #[arg(long = "rows", value_name = "LIST")]
    pub chosen: Option<RowList>,
    /// Stop each row before its first consequential step, and block every request that could write
    #[arg(long)]
    pub dry_run: bool,
    /// The most rows to start on one site, such as 2/s, 30/min or 500/h
    #[arg(long, value_name = "N/UNIT", value_parser = parse_rate)]
    pub rate: Option<Duration>,
    /// How often to try again a row that failed before anything was sent
    #[arg(long, value_name = "N", default_value_t = 2, value_parser = value_parser!(u32).range(0..=10))]
    pub retries: u32,
    /// Run the uncertain rows again, though they may have been submitted
    #[arg(long)]
    pub retry_uncertain: bool,
    /// Run the rejected rows again, though they have not been corrected
    #[arg(long)]
    pub retry_rejected: bool,
    /// Decide an uncertain row that you have looked up: 7=done, or 7=failed to run it again. May be repeated
    #[arg(long, value_name = "ROW=STATUS", value_delimiter = ',')]
    pub settle: Vec<Settlement>,
    /// Resume though the flow has changed, or rows that have not run yet have
    #[arg(long)]
    pub accept_changes: bool,
    /// The sheet of a workbook, if several have the columns
    #[arg(long, value_name = "NAME")]
    pub sheet: Option<String>,
    /// Whether to skip or run the rows that a workbook hides, as with a filter
    #[arg(long, value_name = "skip|run", value_parser = parse_hidden)]
    pub hidden: Option<Hidden>,
    /// Whether to send a workbook's numbers as their formats show them, or as they are stored
    #[arg(long, value_name = "shown|stored", value_parser = parse_values)]
    pub values: Option<Values>,
    /// Take these rows as data, though they look like totals or notes
    #[arg(long, value_name = "LIST")]
    pub include: Option<RowList>,
    /// Of a text file that is neither UTF-8 nor UTF-16, such as windows-1252
    #[arg(long, value_name = "NAME")]
    pub encoding: Option<String>,
    /// For a batch that an agent has started: whose grant it uses, and the digest of the files that the person has approved
    #[arg(long, hide = true, requires = "approved")]
    pub grantee: Option<String>,
    #[arg(long, hide = true)]
    pub approved: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, derive_more::Display)]
#[display("{number}/{of}")]
pub struct Shard {
    number: usize,
    of: usize,
}

impl Shard {
    /// Rows count from 1.
    pub fn has(self, row: usize) -> bool {
        (row - 1) % self.of == self.number - 1
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.split_once('/').map(|(number, of)| (number.trim().parse(), of.trim().parse())) {
            Some((Ok(number), Ok(of))) if (1..=of).contains(&number) => Ok(Self { number, of }),
            _ => Err("write it like 1/3. Shards count from 1"),
        }
    }
}

fn parse_mode(text: &str) -> Result<Mode, &'static str> {
    let modes = [Mode::Manual, Mode::Supervised, Mode::Auto, Mode::FullAuto];
    let mode = modes.into_iter().find(|mode| mode.name().eq_ignore_ascii_case(text));
    mode.ok_or("use manual, supervised, auto or full-auto")
}

fn parse_hidden(text: &str) -> Result<Hidden, &'static str> {
    match text.to_lowercase().as_str() {
        "skip" => Ok(Hidden::Skip),
        "run" => Ok(Hidden::Run),
        _ => Err("use skip or run"),
    }
}

fn parse_values(text: &str) -> Result<Values, &'static str> {
    match text.to_lowercase().as_str() {
        "shown" => Ok(Values::Shown),
        "stored" => Ok(Values::Stored),
        _ => Err("use shown or stored"),
    }
}

/// The time between two rows.
fn parse_rate(text: &str) -> Result<Duration, &'static str> {
    let gap = text.split_once('/').and_then(|(count, unit)| {
        let seconds = match unit.trim().to_lowercase().as_str() {
            "s" | "sec" | "second" => 1.0,
            "m" | "min" | "minute" => 60.0,
            "h" | "hour" => 3_600.0,
            _ => return None,
        };
        Duration::try_from_secs_f64(seconds / count.trim().parse::<f64>().ok()?).ok()
    });
    gap.filter(|gap| gap.as_secs() <= 86_400)
        .ok_or("write it like 2/s, 30/min or 500/h, and allow at least one row a day")
}

impl BatchOptions {
    /// Whether `--rows` lets this row run.
    pub fn chooses(&self, row: usize) -> bool {
        self.chosen.as_ref().is_none_or(|list| list.has(row))
    }

    /// Whether `--include` says that this row is data.
    pub fn includes(&self, row: usize) -> bool {
        self.include.as_ref().is_some_and(|list| list.has(row))
    }

    /// Returns the mode of a real run too, since a dry run uses another to find its consequential steps.
    pub fn settings(&self, home: &Home) -> anyhow::Result<(Settings, Mode)> {
        let mut settings = Settings::load(home)?;
        let mode = self.mode.unwrap_or(settings.mode);
        settings.mode = if self.dry_run && mode != Mode::Manual { Mode::Supervised } else { mode };
        settings.unattended = true;
        settings.rules.read_only = self.dry_run;
        settings.batch = Some(BatchSettings { from_slot: self.from_slot, grantee: self.grantee.clone() });
        if settings.display == Display::Auto {
            settings.display = Display::Headless;
        }
        match settings.via {
            Via::Auto | Via::Managed => settings.via = Via::Managed,
            Via::Remote => {
                ensure!(
                    self.from_slot.is_none(),
                    Usage("A remote browser cannot take a slot's logins. Leave --from-slot out.".into())
                );
                Endpoint::parse(&settings.remote_url).map_err(|error| Usage(error.message.for_terminal()))?;
            }
            Via::Extension | Via::Attach => bail!(Usage(
                "A batch runs in slots or remote browsers, and the setting via allows only your own. Change it, or set \
                 PILLION_VIA=managed for this run."
                    .into()
            )),
        }
        if let Some(number) = self.from_slot.filter(|&number| !Folder::of(home, number).is_persistent()) {
            bail!(Usage(format!(
                "Slot {number} has no logins of its own. Sign in there first, with `pillion slots open {number}`."
            )));
        }
        Ok((settings, mode))
    }
}
