//! `pillion demo`: a scripted agent books a bicycle through MCP, the native host and the extension.

mod person;
mod registration;
mod site;

use std::time::Duration;

use anyhow::{Context, bail, ensure};
use pillion_browser::Screen;
use pillion_config::{Home, Settings, plainly};
use pillion_model::Code;
use serde_json::{Value, json};

use self::person::Person;
use crate::mcp::client::OwnClient;

const PICTURE: &str = "pillion-demo.png";
/// A model takes about this long to think, and a person about this long to follow.
const THINKING: Duration = Duration::from_millis(1_500);
/// The picture should show the cursor at rest, and the question that the last step brings up.
const GLIDE: Duration = Duration::from_millis(1_000);
const NOTE: &str = "The pillion seat needs to be low.";

pub async fn run() -> anyhow::Result<()> {
    let settings = Settings::load(&Home::find()?)?;
    let headed = Screen::of(settings.display).map_err(plainly)? == Screen::Headed;
    let scratch = tempfile::Builder::new().prefix("pillion-demo-").tempdir()?;
    let home = Home::at(&scratch.path().join("home"));
    let mut person = Person::open_browser(scratch.path(), &home, &settings, headed).await?;
    let outcome = tokio::select! { outcome = show(&mut person, &home, headed) => outcome, () = pillion_config::termination() => Ok(()) };
    person.leave().await;
    outcome
}

async fn show(person: &mut Person, home: &Home, headed: bool) -> anyhow::Result<()> {
    let (site, mut bookings) = site::serve().await?;
    person.sign_in(&site).await?;
    println!("A scratch browser is open{}, and you are signed in to {site}.", if headed { "" } else { " (headless)" });
    if headed {
        println!("Try it: click the page or press Pause to take over, then Hand back.");
    }

    let agent = OwnClient::start("Demo agent", |server| {
        for (name, _) in std::env::vars_os().filter(|(name, _)| name.to_string_lossy().starts_with("PILLION_")) {
            server.env_remove(name);
        }
        server.env("PILLION_HOME", home.path());
    })
    .await?;

    let steps = [
        ("browser_navigate", json!({ "url": site })),
        ("browser_click", json!({ "target": "link \"Book the tandem\"" })),
        ("browser_type", json!({ "target": "label=Date", "text": "2030-06-21" })),
        ("browser_select", json!({ "target": "label=Pick-up point", "values": ["Old town"] })),
        ("browser_type", json!({ "target": "label=Note for the shop", "text": NOTE })),
        ("browser_check", json!({ "target": "checkbox \"Add two helmets\"" })),
        ("browser_click", json!({ "target": "button \"Book now\"" })),
    ];
    let (mut tab, mut interrupted) = (String::new(), false);
    for (number, (tool, args)) in (1..).zip(&steps) {
        println!("\n{number}. {tool} {args}");
        let stand_in = async {
            if number == steps.len() && headed {
                println!("   (Booking needs your approval. Press Approve in the pill.)");
            } else if number == steps.len() {
                tokio::time::sleep(GLIDE).await;
                let picture = person.picture(&tab).await?;
                std::fs::write(PICTURE, picture).with_context(|| format!("Could not write {PICTURE} here"))?;
                println!(
                    "   (Booking needs your approval. With no window to press it in, the demo does that for you.)"
                );
                person.approve().await?;
            }
            anyhow::Ok(())
        };
        if let (Some(why), ()) = tokio::try_join!(step(&agent, tool, args, &mut interrupted), stand_in)? {
            println!("\n{why}, so the demo ends here.");
            return Ok(());
        }
        if number == 1 {
            tab = person.watch(&site).await?;
        }
        if headed {
            tokio::time::sleep(THINKING).await;
        }
    }

    let booking = bookings.try_recv().context("The site received no booking.")?;
    let as_asked = booking.date == "2030-06-21"
        && booking.place == "Old town"
        && booking.note == NOTE
        && booking.helmets.is_some();
    ensure!(as_asked || interrupted, "The site received another booking than the agent made: {booking:?}");
    println!("\nThe site's server received the booking, with your login: {} at {}.", booking.date, booking.place);
    if !headed {
        println!("What you would have seen is in {PICTURE}.");
    }
    println!("To use pillion with your own browser, run `pillion install`.");
    Ok(())
}

/// Calls a tool as a well-behaved agent would: after PAUSED it waits for the person, and then tries again. If the
/// person has ended the demo, this returns what they did.
async fn step(
    agent: &OwnClient,
    tool: &'static str,
    args: &Value,
    interrupted: &mut bool,
) -> anyhow::Result<Option<&'static str>> {
    let (mut waiting, mut asked) = (false, false);
    loop {
        let (name, args) = if waiting { ("browser_wait_for_user", &Value::Null) } else { (tool, args) };
        let reply = agent.call(name, args).await?;
        for line in reply.text.lines() {
            println!("   {line}");
        }
        match reply.error.map(|error| error.code) {
            None if waiting && !asked => waiting = false,
            None => return Ok(None),
            Some(Code::Paused) => (waiting, asked, *interrupted) = (true, false, true),
            Some(Code::ApprovalPending) => (waiting, asked) = (true, true),
            Some(Code::ApprovalDenied) => return Ok(Some("You did not approve")),
            Some(Code::Stopped) => return Ok(Some("You stopped the agent")),
            Some(_) if *interrupted => return Ok(Some("You left the page other than the script expects")),
            Some(code) => bail!("{tool} failed with {}.", code.name()),
        }
    }
}
