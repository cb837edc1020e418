use pillion_form::matching::ground;
use pillion_form::normal::{find, holds_text, normal};
use pillion_form::{Date, Field, FieldKind, Group, Match, Profile, Scan, Section, Value, Wanted};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// Each is a label, or a section, `>` and a label.
fn scan(labels: &[&str]) -> Scan {
    let field = |text: &&str| {
        let (section, label) = text.split_once(" > ").map_or((None, *text), |(section, label)| (Some(section), label));
        let sections = section.map(|title| Section { title: title.into(), inside: true }).into_iter().collect();
        Field { label: label.into(), sections, kind: FieldKind::Text, ..Field::default() }
    };
    let mut scan = Scan { fields: labels.iter().map(field).collect(), ..Scan::default() };
    scan.arrange(vec![Group::default()]);
    scan
}

fn hints(labels: &[&str]) -> Vec<String> {
    scan(labels).fields.iter().map(|field| field.hint.map(|hint| hint.to_string()).unwrap_or_default()).collect()
}

#[test]
fn a_label_gives_a_hint_only_if_all_of_it_is_understood() {
    let cases = [
        (
            "person.email",
            "E-Mail-Adresse *|Votre adresse e-mail|Correo electrónico|Adres e-mail|3. What is your email? (required)|Confirm email",
        ),
        ("person.first_name", "Given name(s)|PRÉNOM :|Imię|Förnamn"),
        ("person.postal_code", "ZIP / Postal code|Código postal|CAP|Postleitzahl"),
        ("person.house_number", "Street number"),
        ("company.name", "Company|Name of your company|Nom de l'entreprise|Company details > Name"),
        ("company.phone", "Company phone|Company > Phone"),
        (
            "",
            "Referee's email|Email (of your manager)|Project name|Company number|Country code|Place of birth|Date|Previous address",
        ),
        (
            "",
            "Reference 1 > Email|Contact en cas d'urgence > Téléphone|Education > City|Notfallkontakt > Name|Business name or alias",
        ),
        (
            "",
            "City (of birth)|Last name (at birth)|Email (your accountant's)|Most recent job > City|Current employer > Full name",
        ),
        ("person.phone", "Phone (for order updates)|Phone (we won't call)"),
    ];
    for (hint, labels) in cases {
        for label in labels.split('|') {
            assert_eq!(hints(&[label]), [hint], "{label}");
        }
    }
    assert_eq!(hints(&["Nom", "Prénom"]), ["person.last_name", "person.first_name"]);
    assert_eq!(hints(&["Work phone", "Phone", "Phone"]), ["", "person.phone", ""]);
    let mine = ["person.email", "", "person.city"];
    assert_eq!(hints(&["About you > Email", "Your dentist > Phone", "Home address > City"]), mine);
    let parts = ["Day", "Month", "Year"].map(|part| format!("Date of birth > {part}"));
    let twice: Vec<_> = parts.iter().chain(&parts).map(String::as_str).collect();
    assert_eq!(hints(&twice), [["person.birth_date"; 3], [""; 3]].concat());
}

#[test]
fn the_markup_does_not_overrule_a_label_that_asks_for_something_else() {
    let hint = |label: &str, name: &str, autocomplete: &str, kind| {
        let field = Field {
            label: label.into(),
            name: name.into(),
            autocomplete: autocomplete.into(),
            kind,
            ..Field::default()
        };
        let mut scan = Scan { fields: vec![field], ..Scan::default() };
        scan.arrange(vec![Group::default()]);
        scan.fields[0].hint.map(|hint| hint.key)
    };
    for (label, name, autocomplete) in [
        ("Leave this field blank", "first_name", ""),
        ("Fax", "phone", ""),
        ("Who should get the invoice?", "email", ""),
        ("Accountant's email", "", "email"),
        ("Maiden name", "", "family-name"),
    ] {
        assert_eq!(hint(label, name, autocomplete, FieldKind::Text), None, "{label}");
    }
    assert_eq!(hint("Křestní jméno", "first_name", "", FieldKind::Text), Some("first_name"));
    assert_eq!(hint("Where can we reach you?", "", "email", FieldKind::Text), Some("email"));
    assert_eq!(
        [hint("Passport scan", "cv", "", FieldKind::File), hint("Choose file", "cv", "", FieldKind::File)],
        [None, Some("resume")]
    );
}

#[test]
fn a_bare_key_stays_out_of_other_peoples_sections() {
    let scan = scan(&["Email address", "Referee > Email", "Previous employer > Location", "Education > Degree"]);
    let all_wanted = |profile: Profile| {
        let grounds = ground(&scan, 1, &profile);
        scan.fields
            .iter()
            .map(|field| grounds.of.get(&field.id).map(|ground| ground.wanted.clone()))
            .collect::<Vec<_>>()
    };
    let file = Profile::parse(r#"{"values": {"Email": "a", "Location": "b", "Degree": "c"}}"#).unwrap();
    assert_eq!(all_wanted(file), [None, None, None, Some(Wanted::Value(Value::of("c")))]);
    assert_eq!(
        all_wanted(Profile::parse_inline(r#"{"Email": "a"}"#).unwrap()),
        [Some(Wanted::Value(Value::of("a"))), None, None, None]
    );
}

#[test]
fn values_override_hints_and_an_unclear_key_fills_nothing() {
    let profile = r#"{"person": {"Surname": "Example", "e-mail": "a@b.test", "Pronouns": "they"}, "values": {"EMAIL": "c@d.test", "Notes": "x"}}"#;
    let scan = scan(&["Last name", "Email", "Referee > Email", "Pronouns", "A > Notes", "B > Notes"]);
    let grounds = ground(&scan, 1, &Profile::parse(profile).unwrap());
    let all_wanted: Vec<_> =
        scan.fields.iter().map(|field| grounds.of.get(&field.id).map(|ground| ground.wanted.clone())).collect();
    let text = |text| Some(Wanted::Value(Value::of(text)));
    assert_eq!(
        all_wanted,
        [text("Example"), text("c@d.test"), None, text("they"), Some(Wanted::Unclear), Some(Wanted::Unclear)]
    );
}

#[test]
fn normalising_keeps_what_changes_a_meaning() {
    for (a, b) in [
        ("Full-time", "full time"),
        ("Ｒｅｍｏｔｅ (US)", "remote, us"),
        ("Cafe\u{301}", "CAFÉ"),
        ("Straße", "STRASSE"),
        ("1 – 2", "1-2"),
    ] {
        assert_eq!(normal(a), normal(b));
    }
    for (a, b) in [
        ("C", "C++"),
        ("C#", "C"),
        ("A-", "A"),
        ("1.5", "15"),
        ("1-2", "12"),
        ("-5", "5"),
        ("< 5", "> 5"),
        ("Père", "Pere"),
        (".5", "5"),
    ] {
        assert_ne!(normal(a), normal(b));
    }
    let options = [("0-1", Some("1")), ("1", Some("2")), ("Re-sign", Some("a")), ("Resign", Some("b"))];
    let found = ["1", "2", "Resign", "re sign", "Res"].map(|wanted| find(options.into_iter(), wanted));
    assert_eq!(found, [Match::One(1), Match::One(1), Match::One(3), Match::Several, Match::None]);
    assert_eq!(find([("1 year", Some("2")), ("2 years", Some("3"))].into_iter(), "2"), Match::None);
}

#[test]
fn a_text_box_may_format_a_value_but_not_change_it() {
    for (wanted, shown) in
        [("5551234567", "(555) 123-4567"), ("ls1 4ab", "LS1 4AB"), ("1250", "$1,250.00"), ("01.02.2030", "01/02/2030")]
    {
        assert!(holds_text(wanted, shown), "{wanted} {shown}");
    }
    let changed = [
        ("12.5", "125"),
        ("1.250", "1250"),
        ("-4", "4"),
        ("+4420", "4420"),
        ("a.b@c.test", "ab@c.test"),
        ("1990-04-23", "19/90/0423"),
        ("O'Hara", "OHara"),
        ("007", "7"),
        ("x", ""),
    ];
    for (wanted, shown) in changed {
        assert!(!holds_text(wanted, shown), "{wanted} {shown}");
    }
}

#[test]
fn a_date_takes_the_format_that_its_field_names() {
    let cases = [
        ("dd/mm/yyyy", "03/02/2031"),
        ("MM / DD / YY", "02/03/31"),
        ("z. B. TT.MM.JJJJ", "03.02.2031"),
        ("jj/mm/aaaa", "03/02/2031"),
        ("DD MM YYYY", "03 02 2031"),
        ("DD-MMM-YYYY", "03-Feb-2031"),
        ("MM/YY", "02/31"),
        ("Date (DDMMYYYY)", "03022031"),
        ("e.g. 31/12/1980", "03/02/2031"),
        ("e.g. 01/12/1980", "2031-02-03"),
        ("When? Tell my aunt Maya", "2031-02-03"),
    ];
    for (placeholder, text) in cases {
        assert_eq!(
            Date::parse("2031-02-03")
                .unwrap()
                .for_field(&Field { placeholder: placeholder.into(), ..Field::default() }),
            [text]
        );
    }
}

#[test]
fn a_profile_reads_as_people_write_it() {
    let loose = "// Me\n{\"PERSON\": {\"Zip\": 10115, \"address\": {\"City\": \"Ulm\"}, \"middle_name\": null,}, /* ok */ \"Never-Submit\": \"yes\", \"notes\": 1,}";
    let profile = Profile::parse(loose).unwrap();
    let entries: Vec<_> =
        profile.entries.iter().map(|entry| (entry.known.unwrap(), entry.value.texts().concat())).collect();
    assert_eq!(
        (entries, profile.never_submit, profile.ignored),
        (vec![("postal_code", "10115".into()), ("city", "Ulm".into())], true, vec![2])
    );
    let refused = [
        (r#"{"person": {"zip": 01234}}"#, "leading zero"),
        (r#"{"person": {}, "never_sumbit": true}"#, "nearly one of"),
        (r#"{"values": {"never_submit": true}}"#, "Move it up"),
        (r#"{"version": 1.0, "person": {"DOB": "01/02/1990"}}"#, "YYYY-MM-DD"),
        (r#"{"values": {"a": 1, "A": 2}}"#, "twice"),
        (r#"{"version": 2, "person": {}}"#, "only version 1"),
        (r#"{"files": {"cv": "C:\Users\cv.pdf"}}"#, "backslash"),
    ];
    for (text, cause) in refused {
        assert!(Profile::parse(text).unwrap_err().contains(cause), "{:?}", Profile::parse(text));
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn an_option_is_found_by_any_spelling_and_never_by_a_part(words in prop::collection::vec("[a-zé]{2,6}", 2..4), gap in "[ ,/_-]{1,3}") {
        let (label, spelled) = (words.join(" "), words.join(&gap).to_uppercase());
        prop_assert_eq!(find([(label.as_str(), None)].into_iter(), &spelled), Match::One(0));
        prop_assert_eq!(find([(label.as_str(), None)].into_iter(), &words[0]), Match::None);
    }

    #[test]
    fn no_error_quotes_the_profile(parts in prop::collection::vec(r#"[{}\[\]:,"\\ ]|"SECRET"|SECRET|"person":|"files":|\{"values":\{"#, 0..14)) {
        prop_assert!(!Profile::parse(&parts.concat()).err().unwrap_or_default().to_uppercase().contains("SECRET"));
    }

    #[test]
    fn any_labels_get_ids_of_their_own(labels in prop::collection::vec(r"[(\[*a1.é ~2)\]]{0,6}|\PC{0,8}", 1..8)) {
        let scan = scan(&labels.iter().map(String::as_str).collect::<Vec<_>>());
        let ids: std::collections::HashSet<_> = scan.fields.iter().map(|field| &field.id).collect();
        prop_assert_eq!(ids.len(), labels.len());
        prop_assert!(labels.iter().all(|label| holds_text(label, label)));
    }
}
