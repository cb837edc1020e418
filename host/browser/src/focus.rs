//! Giving the focus back on X11. On Linux the browser activates its window at each press in a tab that shows, also at
//! the agent's, and nothing in its protocol prevents that.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use tokio::time::{Instant, sleep};
use x11rb::connection::Connection;
use x11rb::protocol::xproto::{Atom, AtomEnum, ClientMessageEvent, ConnectionExt, EventMask, KeyButMask, Window};
use x11rb::rust_connection::RustConnection;

/// Long enough for a pop-up that the press opens.
const WATCH: Duration = Duration::from_millis(400);
const POLL: Duration = Duration::from_millis(4);
/// Window managers take a request from a pager as the person's own wish.
const AS_PAGER: u32 = 2;

/// Counts takeovers. The person has then chosen the browser, if by a tap too short to be seen as a held button.
static TAKEOVERS: AtomicU32 = AtomicU32::new(0);

struct Desktop {
    server: RustConnection,
    root: Window,
    active: Atom,
    pid: Atom,
}

static DESKTOP: LazyLock<Option<Desktop>> = LazyLock::new(|| {
    // A display across a network would slow every click.
    std::env::var("DISPLAY").ok().filter(|display| display.starts_with(':'))?;
    let (server, screen) = x11rb::connect(None).ok()?;
    let atom = |name: &[u8]| Some(server.intern_atom(false, name).ok()?.reply().ok()?.atom);
    let (active, pid) = (atom(b"_NET_ACTIVE_WINDOW")?, atom(b"_NET_WM_PID")?);
    Some(Desktop { root: server.setup().roots.get(screen)?.root, server, active, pid })
});

impl Desktop {
    fn number(&self, window: Window, property: Atom) -> Option<u32> {
        self.server.get_property(false, window, property, AtomEnum::ANY, 0, 1).ok()?.reply().ok()?.value32()?.next()
    }

    fn active_window(&self) -> Option<Window> {
        self.number(self.root, self.active).filter(|&window| window != x11rb::NONE)
    }

    /// Whether the person may be switching windows themselves.
    fn is_switching(&self) -> Option<bool> {
        let held = self.server.query_pointer(self.root).ok()?.reply().ok()?.mask;
        Some(held.intersects(
            KeyButMask::BUTTON1 | KeyButMask::BUTTON2 | KeyButMask::BUTTON3 | KeyButMask::MOD1 | KeyButMask::MOD4,
        ))
    }

    async fn restore(&self, theirs: Window, browser: u32) -> Option<()> {
        let (limit, takeovers) = (Instant::now() + WATCH, TAKEOVERS.load(Ordering::Relaxed));
        while Instant::now() < limit && takeovers == TAKEOVERS.load(Ordering::Relaxed) && !self.is_switching()? {
            match self.active_window().filter(|&window| window != theirs) {
                Some(taker) if self.number(taker, self.pid) == Some(browser) => {
                    let request =
                        ClientMessageEvent::new(32, theirs, self.active, [AS_PAGER, x11rb::CURRENT_TIME, 0, 0, 0]);
                    let manager = EventMask::SUBSTRUCTURE_REDIRECT | EventMask::SUBSTRUCTURE_NOTIFY;
                    self.server.send_event(false, self.root, manager, request).ok()?.check().ok()?;
                }
                Some(_) => break,
                None => {}
            }
            sleep(POLL).await;
        }
        Some(())
    }
}

/// The agent is about to press in the browser with this process id.
pub fn keep_from(browser: u32) {
    let Some(desktop) = DESKTOP.as_ref() else { return };
    if let Some(theirs) = desktop.active_window().filter(|&window| desktop.number(window, desktop.pid) != Some(browser))
    {
        tokio::spawn(desktop.restore(theirs, browser));
    }
}

pub fn leave_to_person() {
    TAKEOVERS.fetch_add(1, Ordering::Relaxed);
}
