//! A server's side of the console. Each MCP server, batch and proxy answers on a socket of its own for its *seats*: the
//! slots that it holds, and its places in other browsers.

pub mod consoles;
mod controls;
pub mod messages;
mod post;
mod seat;

pub use self::post::{enrol, is_watched, note_progress};
pub use self::seat::{Member, Notes, Open, Seat, SeatTab};
