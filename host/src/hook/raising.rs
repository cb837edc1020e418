//! Which shell commands would bring a browser to the front.

use super::shell::commands;

const MAX_DEPTH: usize = 4;
const OPENERS: [&str; 9] =
    ["open", "xdg-open", "start", "start-process", "explorer", "gio", "kde-open", "gnome-open", "wslview"];
const BROWSERS: [&str; 10] =
    ["chrome", "chromium", "brave", "firefox", "safari", "edge", "msedge", "vivaldi", "opera", "arc"];
/// They run the rest of their line.
const WRAPPERS: [&str; 14] =
    ["sudo", "env", "nohup", "setsid", "exec", "command", "time", "timeout", "if", "then", "else", "do", "{", "!"];
const SHELLS: [&str; 7] = ["sh", "bash", "zsh", "dash", "cmd", "powershell", "pwsh"];

#[derive(Debug, PartialEq, Eq)]
pub struct Raising {
    pub url: Option<String>,
}

fn program(word: &str) -> String {
    let name = word.rsplit(['/', '\\']).next().unwrap_or_default().to_lowercase();
    name.trim_end_matches(".exe").trim_end_matches(".app").into()
}

fn names_browser(word: &str) -> bool {
    let is_part = |part: &str| {
        BROWSERS.contains(&part)
            || ["google", "microsoft", "browser", "stable", "beta", "canary", "esr", "com", "apple", "org", "mozilla"]
                .contains(&part)
    };
    let name = program(word);
    name.split([' ', '-', '.']).all(is_part) && name.split([' ', '-', '.']).any(|part| BROWSERS.contains(&part))
}

fn of_words(words: &[String], depth: usize) -> Option<Raising> {
    let is_lead = |&at: &usize| {
        WRAPPERS.contains(&words[at].as_str())
            || words[at].starts_with(|c: char| c == '-' || c.is_ascii_digit())
            || words[at].contains('=')
            || at > 0 && words[at - 1] == "-u"
    };
    let (name, args) = words[(0..words.len()).take_while(is_lead).count()..].split_first()?;
    let (name, has) =
        (program(name), |flags: &[&str]| args.iter().any(|arg| flags.iter().any(|flag| arg.starts_with(flag))));
    let url = args.iter().find(|arg| arg.starts_with("http://") || arg.starts_with("https://")).cloned();
    let is_page = |arg: &String| {
        let path = arg.split(['#', '?']).next().unwrap_or_default().to_lowercase();
        [".html", ".htm"].iter().any(|end| path.ends_with(end))
            || ["localhost:", "127.0.0.1:", "www."].iter().any(|start| path.starts_with(start))
            || arg.starts_with('$') && arg.to_lowercase().contains("url")
    };
    let raises = match name.as_str() {
        shell if SHELLS.contains(&shell) => {
            let takes_line =
                |arg: &String| matches!(arg.to_lowercase().as_str(), "/c" | "//c" | "-command" | "-c" | "-lc");
            let line = args[args.iter().position(takes_line)? + 1..].join(" ");
            return find_within(&line, depth + 1);
        }
        // With these, macOS opens it behind, in an editor or in the Finder.
        "open" if args.iter().any(|arg| ["-g", "--background", "-ga", "-e", "-t", "-R"].contains(&arg.as_str())) => {
            false
        }
        "open" if has(&["-a", "-na", "-b"]) => args.iter().any(|arg| names_browser(arg)),
        "gio" if !has(&["open"]) => false,
        opener if OPENERS.contains(&opener) => {
            url.is_some()
                || args.iter().any(is_page)
                || opener.starts_with("start") && args.iter().any(|arg| names_browser(arg))
        }
        "sensible-browser" | "x-www-browser" | "$browser" => true,
        "gh" => has(&["--web"]) || args.first().is_some_and(|first| first == "browse") && !has(&["-n", "--no-browser"]),
        "cargo" => args.first().is_some_and(|first| first == "doc") && has(&["--open"]),
        "python" | "python3" => args.starts_with(&["-m".into(), "webbrowser".into()]),
        "osascript" => args.iter().any(|arg| arg.contains("activate") && arg.split('"').any(names_browser)),
        _ => names_browser(&name) && (url.is_some() || args.iter().any(is_page)) && !has(&["--headless", "-headless"]),
    };
    raises.then_some(Raising { url })
}

fn find_within(line: &str, depth: usize) -> Option<Raising> {
    if depth < MAX_DEPTH { commands(line).iter().find_map(|words| of_words(words, depth)) } else { None }
}

pub fn find(line: &str) -> Option<Raising> {
    find_within(line, 0)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::find;

    const RAISING: [&str; 16] = [
        "open $(pwd)/a.html",
        "sudo -u me xdg-open http://a.test",
        "open localhost:3000",
        "open a.html#top",
        "gh pr view --web",
        "open -a 'Google Chrome' http://a.test",
        "open -a \"Brave Browser\"",
        "open https://a.test",
        "npm run build && xdg-open dist/index.html >/dev/null 2>&1 &",
        "DISPLAY=:0 nohup /usr/bin/xdg-open \"$URL\"",
        "start \"\" https://a.test",
        "cmd.exe /c start chrome",
        "bash -lc 'sleep 1; firefox http://a.test'",
        "if true; then (open http://a.test); fi",
        "python3 -m webbrowser http://a.test",
        "osascript -e 'tell application \"Safari\" to activate'",
    ];

    #[test]
    fn only_what_would_raise_a_browser_is_found() {
        for line in RAISING.iter() {
            assert!(find(line).is_some(), "{line}");
        }
        assert_eq!(find("xdg-open 'http://a.test/?a=1&b'").unwrap().url.unwrap(), "http://a.test/?a=1&b");
        let others = [
            "npm start",
            "systemctl start chrome",
            "open -a Terminal .",
            "open -g http://a.test",
            "xdg-open report.pdf",
            "which xdg-open; man open",
            "git commit -m 'Run xdg-open http://a.test; no more'",
            "cat > run.sh <<'END'\nxdg-open http://a.test\nEND\nls",
            "git commit -m \"$(cat <<'EOF'\nA 5\" disk\nopen http://a.test\nEOF\n)\"",
            "command -v chromium",
            "for browser in a b; do case $browser in chrome) ls;; esac; done",
            "ls # then open http://a.test",
            "chromium --headless --dump-dom http://a.test",
            "curl http://a.test/index.html",
            "pillion show http://a.test",
        ];
        for line in others.iter() {
            assert_eq!(find(line), None, "{line}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn a_quoted_command_is_only_text(line in prop::sample::select(RAISING.to_vec()), noise in "[ -~\n]{0,20}") {
            let quoted = format!("echo '{}'", format!("{noise}{line}").replace('\'', r"'\''"));
            prop_assert_eq!(find(&quoted), None);
            _ = find(&noise);
        }
    }
}
