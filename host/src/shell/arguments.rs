//! The command line of `pillion do`, made from the tools' own declarations.

use std::path::Path;

use clap::{Arg, ArgAction, ArgMatches, Command};
use pillion_tools::calls::Declaration;
use serde_json::{Map, Value};

use super::ShellCall;

pub const USUAL_SESSION: &str = "default";
const FIRST: &str = "VALUE";
const MAX_NAME_CHARS: usize = 30;
/// The arguments that name files.
const PATHS: [&str; 3] = ["paths", "profile", "rows"];

pub fn short_name(tool: &Declaration) -> &'static str {
    tool.name.trim_start_matches("browser_")
}

/// Each argument's name and schema. The first may be given without its name.
pub fn arguments_of(tool: &Declaration) -> impl Iterator<Item = (&'static String, &'static Value)> + use<> {
    tool.described().schema["properties"].as_object().into_iter().flatten()
}

fn session_name(name: &str) -> Result<String, String> {
    let is_plain = name.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c));
    if is_plain && (1..=MAX_NAME_CHARS).contains(&name.chars().count()) {
        return Ok(name.into());
    }
    Err(format!("give 1 to {MAX_NAME_CHARS} letters, digits, dashes or dots"))
}

fn option(name: &'static str, schema: &Value) -> Arg {
    let choices =
        schema["enum"].as_array().map(|all| all.iter().filter_map(Value::as_str).collect::<Vec<_>>().join(", "));
    let help = choices.into_iter().chain(schema["description"].as_str().map(Into::into)).collect::<Vec<_>>().join(". ");
    let mut option = Arg::new(name).long(name).help(help);
    if name.contains('_') {
        option = option.alias(name.replace('_', "-"));
    }
    match schema["type"].as_str() {
        Some("boolean") => option
            .num_args(0..=1)
            .require_equals(true)
            .default_missing_value("true")
            .value_parser(["true", "false"])
            .value_name("BOOL"),
        Some("array") => option.action(ArgAction::Append).allow_hyphen_values(true),
        _ => option.allow_hyphen_values(true),
    }
}

fn subcommand(tool: &'static Declaration) -> Command {
    let (name, mut command) = (short_name(tool), Command::new(short_name(tool)).about(&tool.described().description));
    let aliases = [tool.name.to_owned(), name.replace('_', "-")];
    command = command.aliases(aliases.into_iter().filter(|alias| alias != name));
    if let Some((first, _)) = arguments_of(tool).next() {
        command = command.arg(Arg::new(FIRST).help(format!("The same as --{first}")).conflicts_with(first));
    }
    command.args(arguments_of(tool).map(|(name, schema)| option(name, schema)))
}

fn command() -> Command {
    let session = Arg::new("session").long("session").value_name("NAME").global(true).value_parser(session_name);
    Command::new("pillion do")
        .no_binary_name(true)
        .about("Call one tool. A session's tabs last between commands")
        .after_help("Examples:\n  pillion do navigate http://localhost:3000\n  pillion do type label=Email --text casey@example.test --submit")
        .arg(session.default_value(USUAL_SESSION).help("Each session has its own tabs"))
        .arg_required_else_help(true)
        .subcommand_required(true)
        .subcommand_value_name("TOOL")
        .subcommand_help_heading("Tools")
        .subcommands(Declaration::all().iter().map(subcommand))
}

/// The session's process has another working folder, so a file in this one is named by its whole path.
fn value_of(name: &str, word: &str) -> Value {
    let file = Some(Path::new(word)).filter(|file| PATHS.contains(&name) && file.is_file());
    file.and_then(|file| std::path::absolute(file).ok()).map_or(word.into(), |file| file.to_string_lossy().into())
}

/// The values stay text. The tool gives each its type, as for a client that sends only strings.
fn values_in(tool: &Declaration, matches: &ArgMatches) -> Map<String, Value> {
    let mut values = Map::new();
    for (at, (name, _)) in arguments_of(tool).enumerate() {
        let words = matches.get_many::<String>(name).or_else(|| if at == 0 { matches.get_many(FIRST) } else { None });
        let mut given: Vec<_> = words.into_iter().flatten().map(|word| value_of(name, word)).collect();
        match given.len() {
            0 => {}
            1 => _ = values.insert(name.clone(), given.remove(0)),
            _ => _ = values.insert(name.clone(), given.into()),
        }
    }
    values
}

/// A switch takes the next word only if that is `true` or `false`.
fn with_switches_joined(words: Vec<String>) -> Vec<String> {
    let mut joined: Vec<String> = Vec::new();
    for word in words {
        let option = joined.last_mut().filter(|last| last.len() > 2 && last.starts_with("--") && !last.contains('='));
        match option {
            Some(option) if word == "true" || word == "false" => option.extend(["=", &word]),
            _ => joined.push(word),
        }
    }
    joined
}

/// Ends the process on a mistake, and after `--help`.
pub fn parse(words: Vec<String>) -> ShellCall {
    let matches = command().get_matches_from(with_switches_joined(words));
    let (name, matches) = matches.subcommand().expect("a tool is required");
    let tool = Declaration::all().iter().find(|tool| short_name(tool) == name).expect("each command is a tool");
    let session = matches.get_one::<String>("session").cloned().unwrap_or_default();
    ShellCall { session, tool: tool.name.into(), args: values_in(tool, matches) }
}

#[test]
fn the_tools_make_a_valid_command_line() {
    command().debug_assert();
    for (line, submit) in [("type --submit e1 --text x", "true"), ("type --submit false e1 --text x", "false")] {
        let args = parse(line.split(' ').map(Into::into).collect()).args;
        assert_eq!((&args["target"], &args["submit"]), (&"e1".into(), &submit.into()));
    }
}
