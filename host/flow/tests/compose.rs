//! From the steps that were shown, and a sheet, to a flow.

use pillion_config::Home;
use pillion_flow::{Composed, Demonstration, FlowFile, FlowStep, SavedFlow, Sheet, ShownStep, Wrote};
use pillion_model::ElementTraits;
use serde_json::{Value, json};

const FORM: &str = "https://crm.test/people/add";

fn on(page: &str, tool: &str, role: &str, name: &str, mut args: Value) -> ShownStep {
    let way = format!("{role} \"{name}\"");
    args["target"] = way.clone().into();
    let ways = vec![way, format!("css=#{}", name.replace(' ', "-"))];
    let element =
        ElementTraits { ways, names: vec![name.into()], role: role.into(), page: page.into(), ..Default::default() };
    ShownStep { step: FlowStep::new(&format!("browser_{tool}"), args), element, ..ShownStep::default() }
}

fn typed(name: &str, text: &str) -> ShownStep {
    on(FORM, "type", "textbox", name, json!({ "text": text }))
}

fn link(page: &str, name: &str, to: &str) -> ShownStep {
    let mut shown = on(page, "click", "link", name, json!({}));
    shown.element.link = Some(to.into());
    shown
}

fn save() -> ShownStep {
    let mut shown = ShownStep { wrote: Wrote::Accepted, ..on(FORM, "click", "button", "Save", json!({})) };
    shown.step.commit = true;
    shown
}

fn sign_in() -> Vec<ShownStep> {
    let page = "https://crm.test/login";
    let password =
        ShownStep { was_typed_in: true, ..on(page, "type", "textbox", "Password", json!({ "secret": "crm" })) };
    let press = ShownStep { wrote: Wrote::Session, ..on(page, "click", "button", "Log in", json!({})) };
    vec![ShownStep::open(page), on(page, "type", "textbox", "User", json!({ "text": "root" })), password, press]
}

fn compose(steps: &[ShownStep], csv: &str) -> Composed {
    let sheet = (!csv.is_empty()).then(|| Sheet::read(csv.as_bytes(), &Default::default(), steps).unwrap());
    Demonstration::find(steps, sheet.as_ref()).unwrap().compose(sheet.as_ref())
}

/// The arguments of each step, with `!` after a commit.
fn outline(steps: &[FlowStep]) -> Vec<String> {
    let line = |step: &FlowStep| {
        let texts: Vec<_> = step.args.values().map(|it| it.as_str().map_or(it.to_string(), Into::into)).collect();
        texts.join(" ") + if step.commit { "!" } else { "" }
    };
    steps.iter().map(line).collect()
}

fn values(steps: Vec<ShownStep>, csv: &str) -> (Vec<String>, Composed) {
    let composed = compose(&[vec![ShownStep::open(FORM)], steps, vec![save()]].concat(), csv);
    let steps = &composed.flow.steps;
    let first = |step: &FlowStep| step.args.values().next().map(|it| it.as_str().map_or(it.to_string(), Into::into));
    (steps[1..steps.len() - 1].iter().filter_map(first).collect(), composed)
}

#[test]
fn values_find_their_columns_by_the_row_that_was_shown() {
    let mut country = on(FORM, "select", "combobox", "Land", json!({ "values": ["Denmark"] }));
    country.element.options = vec![("Denmark".into(), "DK".into())];
    let steps = vec![
        typed("Kunde", "Bo Berg"),
        typed("Geboren", "1990-03-01"),
        typed("Menge", "2"),
        typed("Notiz", "Call Bo on Monday"),
        country,
        on(FORM, "check", "checkbox", "Brief", json!({ "checked": false })),
        on(FORM, "click", "option", "Gold", json!({})),
    ];
    let csv =
        "no,first,last,born,country,news,plan\n1,Ann,Lee,25/12/1980,SE,yes,Gold\n2,Bo,Berg,01/03/1990,DK,no,Gold\n";
    let (values, composed) = values(steps, csv);
    let wanted = [
        "{{first}} {{last}}",
        "{{born}}",
        "2",
        "Call {{first}} on Monday",
        "[\"{{country}}\"]",
        "{{news}}",
        "option \"{{plan}}\"",
    ];
    assert_eq!(values, wanted);
    assert_eq!(composed.flow.steps[2].dates["born"].convert("25/12/1980").unwrap(), "1980-12-25");
    assert!(composed.flow.steps[7].also.is_empty(), "its id would find the option that was shown");
    assert_eq!(composed.doubts, [""; 0]);
    assert!(composed.notes.iter().any(|note| note.contains("\"Menge\"")), "{:?}", composed.notes);
    assert!(composed.entered.is_some_and(|row| row.is_sure && row.cells["last"] == "Berg"));
}

#[test]
fn a_row_that_the_sheet_lacks_is_matched_by_labels_and_what_is_left_is_doubted() {
    let steps = || {
        vec![
            typed("Full name", "Test Person"),
            typed("E-mail", "t@a.test"),
            typed("Confirm", "t@a.test"),
            typed("Town", "Oslo"),
        ]
    };
    let (sure, composed) = values(steps(), "Full Name,email,town\nAnn,a@a.test,Oslo\nBo,b@a.test,Rome\n");
    assert_eq!(sure, ["{{Full Name}}", "{{email}}", "{{email}}", "{{town}}"]);
    assert!(composed.doubts.is_empty() && composed.entered.is_none());

    let (unsure, composed) = values(steps(), "customer,email,town\nAnn,a@a.test,Oslo\nBo,b@a.test,Rome\n");
    assert_eq!(unsure[0], "Test Person");
    assert!(composed.doubts[0].contains("every row gets \"Test Person\"") && composed.entered.is_none());

    assert_eq!(values(steps(), "").0, ["{{Full name}}", "{{E-mail}}", "{{E-mail}}", "{{Town}}"]);
}

#[test]
fn the_sign_in_is_split_off_and_detours_are_left_out() {
    let (home, help) = ("https://crm.test/", "https://crm.test/help");
    let back = ShownStep { step: FlowStep::new("browser_navigate", json!({ "action": "back" })), ..link(help, "", "") };
    let earlier_row = vec![ShownStep::open(FORM), typed("Name", "Ann Lee"), save(), ShownStep::open(home)];
    let task = vec![
        link(home, "Add", FORM),
        typed("Name", "Bo Breg"),
        link(FORM, "Help", help),
        back,
        typed("Name", "Bo Berg"),
        save(),
        link(FORM, "All people", home),
    ];
    let composed = compose(&[sign_in(), earlier_row, task].concat(), "name\nAnn Lee\nBo Berg\n");
    assert_eq!(outline(&composed.flow.steps), [FORM, "{{name}} textbox \"Name\"", "button \"Save\"!"]);
    assert_eq!(outline(&composed.flow.sign_in)[2..], ["crm textbox \"Password\"", "button \"Log in\""]);
    assert_eq!(composed.flow.steps[1].also, ["css=#Name"]);
    assert_eq!(FlowFile::parse(composed.flow.to_text().as_bytes()).unwrap().to_text(), composed.flow.to_text());
}

#[test]
fn a_record_is_found_by_its_cell_and_never_by_where_the_shown_one_was() {
    let (list, record) = ("https://crm.test/people", "https://crm.test/people/7041");
    let edit = |link_name| {
        vec![
            ShownStep::open(list),
            link(list, link_name, record),
            on(record, "type", "textbox", "Town", json!({ "text": "Oslo" })),
            save(),
        ]
    };
    let by_name = compose(&edit("Ann Lee"), "name,town\nAnn Lee,Oslo\nBo,Rome\n").flow.steps;
    assert_eq!((&*outline(&by_name)[1], by_name[1].also.len()), ("link \"{{name}}\"", 0));
    assert_eq!(
        outline(&compose(&edit("Open"), "id,town\n7041,Oslo\n88,Rome\n").flow.steps)[0],
        "https://crm.test/people/{{id}}"
    );

    let mut in_row = edit("Edit");
    in_row[1].element.row_ways =
        vec!["xpath=//tr[.//*[normalize-space()=\"Ann Lee\"]]//a[normalize-space()=\"Edit\"]".into()];
    assert!(
        outline(&compose(&in_row, "name,town\nAnn Lee,Oslo\nBo,Rome\n").flow.steps)[1].contains("=\"{{name}}\"]]//a")
    );

    // Nothing says which record is meant, so every row would change the one that was shown.
    let composed = compose(&edit("Ann Lee"), "name,town\nCy,Bern\nBo,Rome\n");
    assert!(!composed.doubts.is_empty(), "{:?}", composed.notes);
}

#[test]
fn a_sheet_of_accounts_signs_in_for_each_row() {
    let steps = [sign_in(), vec![typed("Town", "Oslo"), save()]].concat();
    let flow = compose(&steps, "user,password,town\nroot,pw-1,Oslo\nbo,pw-2,Rome\n").flow;
    assert!(flow.sign_in.is_empty());
    assert_eq!([flow.steps[1].text("text"), flow.steps[2].text("text")], [Some("{{user}}"), Some("{{password}}")]);
}

#[test]
fn a_flow_reads_as_people_write_it_and_keeps_the_digest_that_it_had() {
    let text =
        "\u{FEFF}// Mine\r\n{\"steps\": [ /* one */ {\"tool\": \"click\", \"expect\": {\"text\": \"a\",},},\r\n],}";
    let stored =
        r#"{"version":1,"steps":[{"tool":"click","args":{},"expect":{"text":"a","url":null,"timeout_ms":null}}]}"#;
    assert_eq!(serde_json::to_string(&FlowFile::parse(text.as_bytes()).unwrap()).unwrap(), stored);
    assert!(FlowFile::parse(b"// A list\n[{\"tool\": \"click\"}] // of steps").is_ok());
    for (wrong, cause) in [
        ("", "not a flow"),
        ("{\"version\": 2}", "version 2"),
        ("{\"steps\": [{\"comit\": true}]}", "comit"),
        (&"[".repeat(100_000), "depth"),
    ] {
        assert!(FlowFile::parse(wrong.as_bytes()).is_err_and(|why| why.contains(cause)), "{cause}");
    }
}

#[test]
fn what_could_go_wrong_for_every_row_is_doubted() {
    let radio = |group: &str| {
        let mut shown = on(FORM, "check", "radio", "Yes", json!({}));
        shown.element.names.push(group.into());
        shown
    };
    let twins = "name,news,insured\nAnn,Yes,Yes\nBob,No,Yes\n";
    let (_, named) = values(vec![typed("Name", "Ann"), radio("Insured"), typed("Other", ""), radio("News")], twins);
    assert_eq!((named.flow.steps[2].text("target"), &named.doubts[..]), (Some("radio \"{{insured}}\""), &[][..]));

    let option = on(FORM, "click", "option", "Sweden", json!({}));
    let cases = [
        (vec![typed("Name", "Ann"), radio("First"), radio("Second")], twins, "has the same cell"),
        (vec![typed("Phone", "555")], "email,phone\na@a.test,555\nb@a.test,556\n", "names the record"),
        (vec![typed("Name", "Ann"), option.clone()], "name,land\nAnn,SE\nBob,NO\n", "makes that choice"),
        (vec![typed("Name", "Ann")], "name,vip\nAnn,\nBob,yes\n", "has nothing in \"vip\""),
    ];
    for (steps, csv, doubt) in cases {
        let doubts = values(steps, csv).1.doubts;
        assert!(doubts.iter().any(|it| it.contains(doubt)), "{doubt}: {doubts:?}");
    }
    assert!(values(vec![typed("Name", "Ann"), option], "name\nAnn\n").1.flow.steps[2].also.is_empty());
}

#[test]
fn a_row_that_was_shown_counts_once_however_often_it_is_saved() {
    let folder = tempfile::tempdir().unwrap();
    let flow = SavedFlow::named(&Home::at(folder.path()), "Hours").unwrap();
    let steps = [ShownStep::open(FORM), typed("Name", "Ann"), typed("Hours", "8"), save()];
    let sheet = Sheet::read(b"name,hours\nAnn,8\nAnn,8\n", &Default::default(), &steps).unwrap();
    let save = || {
        flow.save(Demonstration::find(&steps, Some(&sheet)).unwrap(), Some(&sheet))
            .map(|_| flow.entered().len())
            .unwrap()
    };
    assert_eq!([save(), save()], [1, 1]);
    flow.forget_entered(&flow.entered()).unwrap();
    assert_eq!(save(), 0);
}
