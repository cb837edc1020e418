//! Which blocks of a page's text are its main text, and which are the menus, adverts and notices around it.
//!
//! A *block* is a paragraph, a list's item, a table or the like, and a *container* is an element around blocks. *Prose* is
//! what a block has beyond its first few words, outside links and controls.
//!
//! - A [`PageText`] holds the blocks and containers, and [`PageText::choose`] gives the [`Choice`].
//! - `signs.rs` reads the containers' roles and class names, `judged.rs` passes those on to each block, and `layout.rs` finds
//!   where most of the prose is.
//! - [`score`] weighs all that for each block, with weights that `examples/fit.rs` makes.
//! - `choice.rs` keeps the blocks that score above 0 and what stands between them, or else the whole page or its dialog.
//!
//! Nothing here does I/O, or knows of browsers or MCP.

mod choice;
mod judged;
mod layout;
mod page;
pub mod score;
mod signs;
mod totals;
mod weights;

pub use choice::{Choice, Extent};
pub use page::{Block, Container, PageText};
