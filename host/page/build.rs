use std::path::PathBuf;
use std::{env, fs, io};

/// The properties that the collector reads from any element, so from forms too. See `collector/dom/aliases.js`.
const ALIASED: &str = "assignedSlot checkVisibility childElementCount childNodes classList className clientHeight clientWidth \
    closest compareDocumentPosition contains editContext firstChild firstElementChild getAnimations getAttribute \
    getAttributeNames getBoundingClientRect getClientRects getElementsByTagName getRootNode hasAttribute hasAttributes \
    innerText isConnected isContentEditable lastChild lastElementChild localName matches nextElementSibling nextSibling \
    nodeName nodeType offsetHeight offsetWidth ownerDocument parentElement parentNode previousElementSibling previousSibling \
    querySelector querySelectorAll scrollHeight scrollIntoView scrollLeft scrollTop scrollWidth shadowRoot tagName textContent";
const SUFFIX: &str = "$own";

fn main() -> io::Result<()> {
    let aliased = ["collector/api.js", "recorder/recorder.js"];
    pillion_bundler::build(&aliased);
    pillion_bundler::build(&["collector/dom/aliases.js"]);
    pillion_bundler::build(&["watch/watch.js", "watch/count-files.js", "watch/evaluate.js", "watch/record-dialogs.js"]);
    pillion_bundler::build(&["watch/logged-objects.js"]);
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    let names: Vec<_> = ALIASED.split_whitespace().collect();
    let aliases = fs::read_to_string(out.join("collector/dom/aliases.js"))?;
    for bundle in aliased.map(|entry| out.join(entry)) {
        let plain = fs::read_to_string(&bundle)?;
        fs::write(bundle.with_extension("plain.js"), &plain)?;
        let script = with_aliases(&plain, &names);
        fs::write(bundle, format!("{aliases}addAliases({names:?}, {SUFFIX:?});\n{script}"))?;
    }
    Ok(())
}

fn with_aliases(script: &str, names: &[&str]) -> String {
    let mut renamed = String::new();
    for part in script.split_inclusive('.') {
        let (word, rest) = part.split_at(part.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(part.len()));
        let is_property = renamed.ends_with('.') && !renamed.ends_with("...");
        renamed.extend([word, if is_property && names.contains(&word) { SUFFIX } else { "" }, rest]);
    }
    renamed
}
