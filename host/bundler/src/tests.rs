use super::*;

/// Bundles `main.js`, which may import these other modules.
fn bundle_of(main: &str) -> Result<String> {
    let files = [
        ("main.js", main),
        ("a.js", "export const a = 1;\nlet hidden;"),
        ("in/b.js", "import { a } from \"../a.js\";\nexport async function b() {\n  const hidden = a;\n}"),
        ("../out/c.js", "export class C {}"),
        ("both.js", "export { a } from \"./a.js\";\nexport let own;"),
        ("loop.js", "import { main } from \"./main.js\";"),
    ];
    bundle(Path::new("main.js"), &|path| match files.iter().find(|(name, _)| Path::new(name) == path) {
        Some((_, source)) => Ok(source.to_string()),
        None => Err(io::Error::other("no such file")),
    })
}

#[test]
fn each_module_comes_once_and_before_its_importers() {
    for (main, script) in [
        ("export function main() {}", "function main() {}\n"),
        ("import * as all from \"./both.js\";", "const a = 1;\nlet hidden;\nlet own;\nconst all = { a, own };\n"),
        ("import {\n  C,\n} from \"../out/c.js\";\nnew C();", "class C {}\nnew C();\n"),
        (
            "import { b } from \"./in/b.js\";\nimport { a } from \"./a.js\";\nb(a);",
            "const a = 1;\nlet hidden;\nasync function b() {\n  const hidden = a;\n}\nb(a);\n",
        ),
        (
            "/** @type {import(\"./loop.js\").T} */\nexported();",
            "/** @type {import(\"./loop.js\").T} */\nexported();\n",
        ),
    ] {
        assert_eq!(bundle_of(main).as_deref(), Ok(script));
    }
}

#[test]
fn a_fault_is_named_with_its_place() {
    for (main, message) in [
        ("import { x } from \"./loop.js\";", "loop.js:1: the imports form a circle: main.js -> loop.js -> main.js"),
        ("\nimport { x } from \"./a.js\";", "main.js:2: a.js does not export `x`"),
        ("import { hidden } from \"./a.js\";", "main.js:1: a.js does not export `hidden`"),
        ("import { a } from \"./in/b.js\";", "b.js does not export `a`"),
        ("import { x } from \"./x.js\";", "main.js:1: cannot read x.js: no such file"),
        ("import { a } from \"./a.js\";\nfunction hidden() {}", "main.js:2: a.js declares `hidden` too"),
        ("const [x, y] = [1, 2];", "main.js:1: a top-level declaration must have one plain name"),
    ] {
        let why = bundle_of(main).unwrap_err();
        assert!(why.contains(message), "{why}");
    }
}

#[test]
fn other_forms_are_refused() {
    for main in [
        "import a from \"./a.js\";",
        "import { a as b } from \"./a.js\";",
        "import { a } from \"a.js\";",
        "import \"./a.js\";",
        "import{a}from\"./a.js\";",
        "  import { a } from \"./a.js\";",
        "const later = import(\"./a.js\");",
        "use(import.meta.url);",
        "export default function main() {}",
        "export { a };",
        "export * from \"./a.js\";",
    ] {
        let why = bundle_of(main).unwrap_err();
        assert!(why.starts_with("main.js:1: ") && why.contains("import"), "{main}: {why}");
    }
}
