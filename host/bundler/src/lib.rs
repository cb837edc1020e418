//! Joins the ES modules of a page script into one classic script, so that a build needs no Node.
//!
//! A crate's `build.rs` names its entry modules, and the crate includes each bundle from the same path in `OUT_DIR`:
//!
//! ```text
//! pillion_bundler::build(&["page/guard.js"]);
//! const GUARD: &str = include_str!(concat!(env!("OUT_DIR"), "/page/guard.js"));
//! ```
//!
//! A bundle is the text of its modules, each after those that it imports, without the imports and the word `export`.
//! The caller wraps it in a function, and calls the entry's exports there by name. All modules share that one scope, so
//! an import costs nothing at run time, and no two of them may declare the same top-level name. A bundle is not in
//! strict mode. It is sent to each new document, so it is made short (see `shorten.rs`).
//!
//! This is no JavaScript parser. It reads lines as Prettier writes them, where only a top-level statement starts in the
//! first column. It takes these forms, and refuses any other import or export:
//!
//! ```text
//! import { a, b } from "./relative/path.js";
//! import * as all from "./relative/path.js";
//! export { a, b } from "./relative/path.js";
//! export function a() {}        // or `async function`, `class`, `const` or `let`, with one name
//! ```

use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};
use std::{env, fs, io, process};

mod shorten;
#[cfg(test)]
mod tests;

type Result<T> = std::result::Result<T, String>;

/// For a build script. Bundles each entry, a path from the crate's folder, or else fails the build.
pub fn build(entries: &[&str]) {
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR for a build script"));
    let read = |path: &Path| {
        println!("cargo::rerun-if-changed={}", path.display());
        fs::read_to_string(path)
    };
    for entry in entries {
        let target = out.join(entry);
        let written = bundle(Path::new(entry), &read).and_then(|script| shorten::shorten(&script)).and_then(|script| {
            fs::create_dir_all(target.parent().unwrap_or(&out))
                .and_then(|()| fs::write(&target, script))
                .map_err(|why| format!("{}: {why}", target.display()))
        });
        if let Err(why) = written {
            println!("cargo::error={why}");
            process::exit(1);
        }
    }
}

fn bundle(entry: &Path, read: &dyn Fn(&Path) -> io::Result<String>) -> Result<String> {
    let (importers, exports, names, script) = Default::default();
    let mut bundle = Bundle { read, importers, exports, names, script };
    bundle.add(entry, &entry.display().to_string())?;
    Ok(bundle.script)
}

struct Bundle<'a> {
    read: &'a dyn Fn(&Path) -> io::Result<String>,
    /// The chain of modules from the entry to the one that is being read.
    importers: Vec<PathBuf>,
    /// The names that each module exports, once it has been added.
    exports: HashMap<PathBuf, Vec<String>>,
    /// The module that declares each top-level name.
    names: HashMap<String, PathBuf>,
    script: String,
}

impl Bundle<'_> {
    /// Adds a module after those that it imports. `wanted_at` is the place of the import, for messages.
    fn add(&mut self, path: &Path, wanted_at: &str) -> Result<()> {
        if let Some(start) = self.importers.iter().position(|importer| importer == path) {
            let circle: Vec<_> = self.importers[start..].iter().map(|module| module.display().to_string()).collect();
            return Err(format!("{wanted_at}: the imports form a circle: {} -> {}", circle.join(" -> "), circle[0]));
        }
        if self.exports.contains_key(path) {
            return Ok(());
        }
        let source = (self.read)(path).map_err(|why| format!("{wanted_at}: cannot read {}: {why}", path.display()))?;
        self.importers.push(path.into());
        let (mut body, mut exports) = (String::new(), Vec::new());
        let mut lines = source.lines().zip(1..);
        while let Some((line, number)) = lines.next() {
            let place = || format!("{}:{number}", path.display());
            let mut line = line.to_owned();
            if line.starts_with("import ") || line.starts_with("export {") {
                while !line.contains(';')
                    && let Some((next, _)) = lines.next()
                {
                    line += next;
                }
                let Some(declaration) = self.import(path, &line, &place(), &mut exports)? else { continue };
                line = declaration;
            }
            body += self.declare(path, &line, &mut exports).map_err(|why| format!("{}: {why}", place()))?;
            body.push('\n');
        }
        self.importers.pop();
        self.exports.insert(path.into(), exports);
        self.script += &body;
        Ok(())
    }

    /// Adds the module that `statement` names. For `import * as`, returns the declaration that takes its place.
    fn import(&mut self, at: &Path, statement: &str, place: &str, exports: &mut Vec<String>) -> Result<Option<String>> {
        let malformed = || format!("{place}: an import must have the form `import {{ a, b }} from \"./file.js\";`");
        let parts = statement.strip_suffix("\";").and_then(|statement| statement.split_once(" from \""));
        let (clause, specifier) = parts.filter(|(_, specifier)| specifier.starts_with('.')).ok_or_else(malformed)?;
        let module = resolve(at, specifier);
        self.add(&module, place)?;
        let offered = &self.exports[&module];
        if let Some(name) = clause.strip_prefix("import * as ") {
            return Ok(Some(format!("const {name} = {{ {} }};", offered.join(", "))));
        }
        let (keyword, list) = clause.strip_suffix('}').and_then(|it| it.split_once(" {")).ok_or_else(malformed)?;
        for name in list.split(',').map(str::trim).filter(|name| !name.is_empty()) {
            match offered.iter().find(|offered| *offered == name) {
                Some(name) if keyword == "export" => exports.push(name.clone()),
                Some(_) => {}
                None if name.contains(' ') => return Err(malformed()),
                None => return Err(format!("{place}: {} does not export `{name}`", module.display())),
            }
        }
        Ok(None)
    }

    /// Notes the top-level name that a line declares, if any. Returns the line without `export`.
    fn declare<'a>(&mut self, module: &Path, line: &'a str, exports: &mut Vec<String>) -> Result<&'a str> {
        let code = line.strip_prefix("export ").unwrap_or(line);
        let keywords =
            ["function ", "function* ", "async function ", "async function* ", "class ", "const ", "let ", "var "];
        let rest = keywords.iter().find_map(|keyword| code.strip_prefix(keyword));
        if has_module_syntax(if rest.is_some() { code } else { line }) {
            return Err("only named imports, and `export` before a top-level declaration, are supported".into());
        }
        let Some(rest) = rest else { return Ok(line) };
        let name = rest.split(|letter| !is_in_name(letter)).next().unwrap_or_default();
        if name.is_empty() {
            return Err("a top-level declaration must have one plain name".into());
        }
        if code != line {
            exports.push(name.into());
        }
        match self.names.insert(name.into(), module.into()) {
            Some(other) => Err(format!("{} declares `{name}` too, and both share one scope", other.display())),
            None => Ok(code),
        }
    }
}

fn is_in_name(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_' || letter == '$'
}

fn has_module_syntax(line: &str) -> bool {
    let line = line.trim_start();
    let is_comment = ["//", "/*", "*"].iter().any(|start| line.starts_with(start));
    let after_keyword = line.strip_prefix("import").or(line.strip_prefix("export"));
    let is_statement = after_keyword.is_some_and(|rest| rest.starts_with([' ', '{', '*', '"']));
    is_statement || (!is_comment && (line.contains("import(") || line.contains("import.meta")))
}

/// Takes `..` out where it can, so that a module has the same path from every importer.
fn resolve(importer: &Path, specifier: &str) -> PathBuf {
    let mut path = PathBuf::new();
    for part in importer.with_file_name(specifier).components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if path.file_name().is_some() => _ = path.pop(),
            _ => path.push(part),
        }
    }
    path
}
