//! Fits the weights of a block's score, and prints `src/weights.rs`. Their cross-validated F1 goes to stderr.
//!
//! ```sh
//! node tests/bench/markdown-blocks.js FOLDER > blocks.jsonl
//! cargo run --release -p pillion-text --example fit < blocks.jsonl > weights.rs && mv weights.rs host/text/src
//! ```
//!
//! A block is kept with the chance `1 / (1 + e^-score)`. Gradient descent raises the F1 that the pages can expect from that.
//! Nothing is random, so the same blocks give the same weights.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::io;

use pillion_model::split_words;
use pillion_text::PageText;
use pillion_text::score::{MEASURES, Named, measures_of};
use serde::Deserialize;

const FOLDS: usize = 5;
const STEPS: usize = 200;
const STEP_SIZE: f64 = 0.3;
/// How much each block's own log loss counts. The F1 alone has almost no slope for a block that is surely wrong.
const LOG_LOSS: f64 = 0.1;
/// The price of a weight's square.
const PENALTY: f64 = 0.05;
/// Added to each score, since a reader misses lost text more than they mind extra text. It costs no F1.
const LEANING: f64 = 0.25;
/// A word of a block is right if it is in a run of so many words that the right text has too.
const RUN: usize = 4;
/// A page that shows less of its right text teaches nothing. It is still judged.
const LEAST_RECALL: f64 = 0.4;

type Vector = [f64; MEASURES];

/// A line of the input.
#[derive(Deserialize)]
struct Saved {
    kind: String,
    truth: String,
    page: PageText,
    /// The whole text of each block.
    texts: Vec<String>,
}

struct Sample {
    measures: Named,
    words: Vec<String>,
    /// The share of its words that are right.
    right: f64,
}

struct Page {
    kind: String,
    truth: Vec<String>,
    text: PageText,
    blocks: Vec<Sample>,
}

fn words_of(text: &str) -> Vec<String> {
    split_words(text).map(str::to_lowercase).collect()
}

/// For each block, the share of its words that are right. A block counts only as often as the right text has it.
fn label(blocks: &[Vec<String>], truth: &[String]) -> Vec<f64> {
    let runs: HashSet<_> = truth.windows(RUN).collect();
    let all = blocks.concat();
    let mut is_right = vec![false; all.len()];
    for (at, run) in all.windows(RUN).enumerate() {
        if runs.contains(run) {
            is_right[at..at + RUN].fill(true);
        }
    }
    let (mut shares, mut seen, mut start) = (Vec::new(), HashMap::new(), 0);
    for words in blocks {
        let right = is_right[start..start + words.len()].iter().filter(|is_right| **is_right).count();
        start += words.len();
        let times = seen.entry(words).or_insert(0);
        *times += 1;
        let is_surplus =
            *times > 1 && words.len() >= RUN && *times > truth.windows(words.len()).filter(|run| run == words).count();
        shares.push(if is_surplus { 0.0 } else { right as f64 / words.len().max(1) as f64 });
    }
    shares
}

impl Page {
    fn new(Saved { kind, truth, page, texts }: Saved) -> Self {
        let (truth, words) = (words_of(&truth), texts.iter().map(|text| words_of(text)).collect::<Vec<_>>());
        let shares = label(&words, &truth);
        let parts = measures_of(&page).into_iter().zip(words).zip(shares);
        let blocks = parts.map(|((measures, words), right)| Sample { measures, words, right }).collect();
        Self { kind, truth, text: page, blocks }
    }

    /// How many words the kept blocks have, and how many of those the right text has too.
    fn count(&self, is_kept: impl Fn(usize) -> bool) -> (usize, usize) {
        let mut left = HashMap::new();
        for word in &self.truth {
            *left.entry(word).or_insert(0) += 1;
        }
        let (mut found, mut shared) = (0, 0);
        for word in (0..self.blocks.len()).filter(|&at| is_kept(at)).flat_map(|at| &self.blocks[at].words) {
            found += 1;
            if let Some(count) = left.get_mut(word).filter(|count| **count > 0) {
                *count -= 1;
                shared += 1;
            }
        }
        (found, shared)
    }

    fn f1(&self, is_kept: impl Fn(usize) -> bool) -> f64 {
        let (found, shared) = self.count(is_kept);
        2.0 * shared as f64 / (found + self.truth.len()).max(1) as f64
    }

    fn teaches(&self) -> bool {
        self.count(|_| true).1 as f64 > LEAST_RECALL * self.truth.len() as f64
    }

    /// Adds the slope of this page's loss.
    fn add_slope(&self, weights: &Vector, slope: &mut Vector) {
        let chance_of = |block: &Sample| {
            let score: f64 = block.measures.iter().zip(weights).map(|((_, measure), weight)| measure * weight).sum();
            1.0 / (1.0 + (-score).exp())
        };
        let chances: Vec<_> = self.blocks.iter().map(chance_of).collect();
        let (mut shared, mut both) = (0.0, self.truth.len() as f64);
        for (block, chance) in self.blocks.iter().zip(&chances) {
            shared += chance * block.right * block.words.len() as f64;
            both += chance * block.words.len() as f64;
        }
        for (block, chance) in self.blocks.iter().zip(&chances) {
            let words = block.words.len() as f64;
            let of_f1 = -2.0 * words * (block.right - shared / both) / both * chance * (1.0 - chance);
            let of_log_loss = (words + 1.0) / (self.truth.len() as f64 + 100.0) * (chance - block.right);
            for (sum, (_, measure)) in slope.iter_mut().zip(&block.measures) {
                *sum += (of_f1 + LOG_LOSS * of_log_loss) * measure;
            }
        }
    }
}

/// Descends with momentum, and with each weight's step scaled by the size of its slopes so far.
fn fit(pages: &[&Page]) -> Named {
    let [mut weights, mut momentum, mut squares] = [[0.0; MEASURES]; 3];
    for _ in 0..STEPS {
        let mut slope = weights.map(|weight| 2.0 * PENALTY * weight);
        for page in pages {
            page.add_slope(&weights, &mut slope);
        }
        for (at, weight) in weights.iter_mut().enumerate() {
            momentum[at] = 0.8 * momentum[at] + slope[at];
            squares[at] += slope[at] * slope[at];
            *weight -= STEP_SIZE * momentum[at] / (squares[at].sqrt() + 1e-9);
        }
    }
    weights[0] += LEANING;
    let names = pages[0].blocks[0].measures;
    std::array::from_fn(|at| (names[at].0, (weights[at] * 100.0).round() / 100.0))
}

/// Prints the F1 of each kind of page, with weights that were fitted to other pages, beside that of the right blocks.
fn cross_validate(pages: &[Page]) {
    let mut scores: BTreeMap<&str, Vec<(f64, f64)>> = BTreeMap::new();
    for fold in 0..FOLDS {
        let others = pages.iter().enumerate().filter(|(at, page)| at % FOLDS != fold && page.teaches());
        let weights = fit(&others.map(|(_, page)| page).collect::<Vec<_>>());
        for page in pages.iter().skip(fold).step_by(FOLDS) {
            let kept = page.text.choose_with(&weights).kept;
            let pair = (page.f1(|at| kept[at]), page.f1(|at| page.blocks[at].right > 0.5));
            for kind in [&page.kind, "all"] {
                scores.entry(kind).or_default().push(pair);
            }
        }
    }
    for (kind, pairs) in scores {
        let mean = |pick: fn(&(f64, f64)) -> f64| pairs.iter().map(pick).sum::<f64>() / pairs.len() as f64;
        let (chosen, best) = (mean(|pair| pair.0), mean(|pair| pair.1));
        eprintln!("{kind}: {chosen:.3} on {} pages, and {best:.3} with the right blocks", pairs.len());
    }
}

fn main() -> io::Result<()> {
    let mut pages = Vec::new();
    for line in io::stdin().lines() {
        pages.push(Page::new(serde_json::from_str(&line?)?));
    }
    let teaching: Vec<_> = pages.iter().filter(|page| page.teaches()).collect();
    if teaching.len() < FOLDS {
        return Err(io::Error::other("Too few pages. Give the output of tests/bench/markdown-blocks.js as the input."));
    }
    cross_validate(&pages);
    println!("//! Made by `examples/fit.rs`, from {} pages of WCXB (Murrough Foley, CC-BY-4.0).\n", pages.len());
    println!("use crate::score::Named;\n\npub(crate) const WEIGHTS: Named = [");
    for (name, weight) in fit(&teaching) {
        println!("    ({name:?}, {weight:.2}),");
    }
    println!("];");
    Ok(())
}
