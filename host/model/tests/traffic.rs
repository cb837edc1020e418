//! Replays the evidence that `./dev apps --record` has taken from real applications, against what each really stored.

use pillion_model::{Class, Evidence, Outcome, Reason, assess};
use serde::Deserialize;

#[derive(Deserialize)]
struct Case {
    case: String,
    kind: String,
    /// What the proxy in front of the application did to the write.
    #[serde(default)]
    fault: serde_json::Value,
    stored: bool,
    sent: bool,
    evidence: Evidence,
}

fn cases() -> Vec<Case> {
    let files = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/traffic")).unwrap();
    let texts: Vec<_> = files.map(|file| std::fs::read_to_string(file.unwrap().path()).unwrap()).collect();
    let cases: Vec<Case> =
        texts.iter().flat_map(|text| text.lines()).map(|line| serde_json::from_str(line).unwrap()).collect();
    assert!(cases.len() >= 100);
    cases
}

#[test]
fn no_outcome_is_false() {
    for Case { case, stored, sent, evidence, .. } in cases().into_iter().filter(|case| case.kind != "read") {
        let assessment = assess(&evidence);
        let is_true = match assessment.outcome() {
            Outcome::Accepted => stored,
            Outcome::Rejected => !stored,
            Outcome::NotSent => !stored && !sent,
            Outcome::Unknown => true,
        };
        assert!(is_true, "{case}: {:?}", assessment.reason);
    }
}

#[test]
fn few_outcomes_are_unknown_where_the_servers_answer_came() {
    let is_answered =
        |case: &Case| !case.fault.as_str().is_some_and(|fault| fault.starts_with("cut")) && case.fault != 502;
    let cases: Vec<_> = cases().into_iter().filter(|case| case.kind != "read" && is_answered(case)).collect();
    let unknown = cases.iter().filter(|case| assess(&case.evidence).outcome() == Outcome::Unknown);
    let unknown: Vec<_> = unknown.map(|case| &case.case).collect();
    assert!(unknown.len() * 50 <= cases.len(), "{unknown:?}");
}

#[test]
fn what_only_reads_is_no_write() {
    let reads = cases().into_iter().filter(|case| case.kind == "read");
    let has_write = |case: &Case| case.evidence.exchanges.iter().any(|exchange| exchange.class() == Class::Write);
    // A page that asks to confirm is reached by a POST like any other.
    let is_known = |case: &Case| assess(&case.evidence).reason == Reason::AsksToConfirm;
    let wrong: Vec<_> = reads.filter(|case| has_write(case) && !is_known(case)).map(|case| case.case).collect();
    assert_eq!(wrong, [""; 0]);
}
