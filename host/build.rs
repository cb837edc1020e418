//! Builds the extension and embeds it, so that one binary delivers both halves at the same version.

use std::error::Error;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, exit};
use std::{env, fs};

const TARGET: &str = "wasm32-unknown-unknown";
const STACK_BYTES: usize = 8 * 1024 * 1024;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() {
    if let Err(why) = build() {
        println!("cargo::error={why}");
        exit(1);
    }
}

fn build() -> Result<()> {
    let root = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?).join("..");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    for source in [
        "extension",
        "extension-wasm",
        "host/wire/src",
        "host/protocol/src",
        "host/broker/src",
        "host/broker/page",
        "host/broker/build.rs",
        "host/bundler/src",
        "Cargo.lock",
    ] {
        println!("cargo::rerun-if-changed={}", root.join(source).display());
    }

    let now = std::time::UNIX_EPOCH.elapsed()?.as_secs().to_string();
    let (commit, time) = commit(&root).unwrap_or(("unknown".into(), env::var("SOURCE_DATE_EPOCH").unwrap_or(now)));
    println!("cargo::rustc-env=PILLION_COMMIT={commit}\ncargo::rustc-env=PILLION_BUILD_TIME={time}");

    // Windows gives the main thread 1 or 2 MB of stack, and other systems 8. A debug build's batch needs more than 2.
    match env::var("TARGET")?.split_once("-windows-") {
        Some((_, "msvc")) => println!("cargo::rustc-link-arg-bins=/STACK:{STACK_BYTES}"),
        Some(_) => println!("cargo::rustc-link-arg-bins=-Wl,--stack,{STACK_BYTES}"),
        None => {}
    }

    let generated = out.join("generated");
    wasm_bindgen_cli_support::Bindgen::new()
        .input_path(compile(&root, &out)?)
        .out_name("pillion")
        .web(true)?
        .omit_default_module_path(false)
        .remove_name_section(true)
        .typescript(false)
        .generate(&generated)?;

    let mut files = vec![("pill.css".into(), root.join("host/broker/page/pill.css"))];
    list(&generated, "", &mut files)?;
    list(&root.join("extension"), "", &mut files)?;
    files.sort();
    let mut table = String::from("&[\n");
    for (name, path) in
        files.iter().filter(|(name, _)| !name.ends_with(".d.ts") && name != "tsconfig.json" && !name.starts_with('.'))
    {
        writeln!(table, "({name:?}, include_bytes!({path:?})),")?;
    }
    Ok(fs::write(out.join("extension.rs"), table + "]")?)
}

/// Its name and its time, in our own checkout and not in a repository around an unpacked copy.
fn commit(root: &Path) -> Option<(String, String)> {
    let git = |args: &[&str]| {
        let answer = Command::new("git").current_dir(root).args(args).output().ok().filter(|it| it.status.success())?;
        Some(String::from_utf8(answer.stdout).ok()?.trim().to_owned())
    };
    root.join(".git").exists().then_some(())?;
    let moves = root.join(git(&["rev-parse", "--git-path", "logs/HEAD"])?);
    if moves.exists() {
        println!("cargo::rerun-if-changed={}", moves.display());
    }
    git(&["rev-parse", "HEAD"]).zip(git(&["log", "-1", "--no-show-signature", "--format=%ct"]))
}

fn compile(root: &Path, out: &Path) -> Result<PathBuf> {
    let libraries = Command::new(env::var("RUSTC")?).args(["--print", "target-libdir", "--target", TARGET]).output()?;
    if !Path::new(String::from_utf8(libraries.stdout)?.trim()).is_dir() {
        return Err(format!("The extension needs Rust's WASM target. Add it with: rustup target add {TARGET}").into());
    }
    // A folder of its own, since the outer build holds the lock on its own. All profiles share it.
    // OUT_DIR is <target>/<profile>/build/<package>/out.
    let outer = out.ancestors().nth(4).unwrap_or(out);
    // A build for another system has its own folder in between.
    let is_cross = env::var("TARGET").is_ok_and(|target| outer.ends_with(target));
    let outer = if is_cross { outer.parent().unwrap_or(outer) } else { outer };
    let target_dir = outer.join("extension");
    let mut cargo = Command::new(env::var("CARGO")?);
    cargo.current_dir(root).args(["build", "--package", "pillion-extension", "--profile", "extension"]);
    cargo.args(["--target", TARGET, "--target-dir"]).arg(&target_dir);
    for inherited in ["CARGO_ENCODED_RUSTFLAGS", "RUSTFLAGS", "RUSTC_WORKSPACE_WRAPPER", "CLIPPY_ARGS"] {
        cargo.env_remove(inherited);
    }
    if !cargo.status()?.success() {
        return Err("The extension did not compile. The compiler's messages follow.".into());
    }
    Ok(target_dir.join(TARGET).join("extension/pillion_extension.wasm"))
}

fn list(folder: &Path, prefix: &str, files: &mut Vec<(String, PathBuf)>) -> Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let name = format!("{prefix}{}", entry.file_name().to_string_lossy());
        if entry.file_type()?.is_dir() {
            list(&entry.path(), &format!("{name}/"), files)?;
        } else {
            files.push((name, entry.path()));
        }
    }
    Ok(())
}
