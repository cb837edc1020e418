use pillion_model::{Gathering, Part, Table, TableRow};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const HEIGHT: f64 = 20.0;

fn view(texts: &[String], from: usize, size: usize, numbered: bool) -> Vec<TableRow> {
    let row = |(at, text): (usize, &String)| TableRow {
        part: Part::Body,
        index: numbered.then_some(at as u64),
        top: at as f64 * HEIGHT,
        bottom: (at + 1) as f64 * HEIGHT,
        cells: vec![(0, text.clone())],
    };
    texts.iter().enumerate().skip(from).take(size).map(row).collect()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn overlapping_views_give_each_row_once_even_if_rows_are_alike(
        texts in prop::collection::vec("[ab]", 1..80),
        steps in prop::collection::vec(0..6usize, 1..10),
        numbered: bool,
    ) {
        let (mut gathering, mut from) = (Gathering::default(), 0);
        for step in steps.iter().chain([&1]).cycle() {
            gathering.add(view(&texts, from, 6, numbered));
            from += step;
            if from >= texts.len() {
                break;
            }
        }
        prop_assert!(!gathering.has_gaps());
        prop_assert_eq!(gathering.into_table().rows.concat(), texts);
    }

    #[test]
    fn no_csv_cell_starts_a_formula_whichever_the_separator(cell in "[=@+a1 ;,\"(-]{0,8}") {
        let csv = Table { columns: vec![cell], rows: vec![] }.csv();
        for separator in [b',', b';'] {
            let mut reader = csv::ReaderBuilder::new().has_headers(false).delimiter(separator).from_reader(csv.as_bytes());
            for field in reader.records().flatten().flat_map(|record| record.iter().map(String::from).collect::<Vec<_>>()) {
                let first = field.split(';').next().unwrap();
                prop_assert!(!first.starts_with(['=', '@']), "{csv}");
                prop_assert!(!first.starts_with(['+', '-']) || !first.contains(['a', '(']), "{csv}");
            }
        }
    }
}

#[test]
fn a_skipped_stretch_is_noticed() {
    let texts: Vec<_> = (0..30).map(|number| number.to_string()).collect();
    for numbered in [true, false] {
        let mut gathering = Gathering::default();
        for from in [0, 20] {
            gathering.add(view(&texts, from, 6, numbered));
        }
        assert!(gathering.has_gaps());
    }
}

#[test]
fn signed_numbers_stay_numbers_in_csv() {
    let table = Table { columns: ["-5.5", "+3 %", "-", "-1+1"].map(Into::into).into(), rows: vec![] };
    assert_eq!(table.csv(), "-5.5,+3 %,-,'-1+1\n");
}
