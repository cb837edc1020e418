//! Names, addresses and phone numbers, as shops ask for them.

use pillion_form::matching::ground;
use pillion_form::{
    ClosedSection, Field, FieldKind, FormControl, Goal, Group, Profile, Scan, Section, Want, companions,
};
use pillion_model::Node;

const ME: &str = r#"{"person": {"first_name": "Ada", "last_name": "Byron", "email": "a@b.test", "phone": "202 555 0123",
    "street": "1 Elm Row", "city": "Ulm", "zip": "89073"}, "company": {"name": "Looms"}}"#;

/// `Section > Label #name @autocomplete :maxlength =type`, where each part may be left out.
fn field(text: &str) -> Field {
    let (section, text) = text.split_once(" > ").map_or((None, text), |(section, rest)| (Some(section), rest));
    let marked = |mark: char| text.split(' ').find_map(|part| part.strip_prefix(mark)).unwrap_or_default();
    let label: Vec<_> = text.split(' ').filter(|part| !part.starts_with(['#', '@', ':', '='])).collect();
    Field {
        label: label.join(" "),
        name: marked('#').into(),
        autocomplete: marked('@').into(),
        input_type: marked('=').into(),
        kind: if marked('=') == "password" { FieldKind::Password } else { FieldKind::Text },
        max_length: marked(':').parse().ok(),
        sections: section.map(|title| Section { title: title.into(), inside: true }).into_iter().collect(),
        ..Field::default()
    }
}

fn named(name: &str) -> Node {
    Node { name: name.into(), ..Node::default() }
}

/// Each form is its fields, with `|` between them.
fn scan(forms: &[&str]) -> Scan {
    let mut scan = Scan::default();
    for (form, group) in forms.iter().zip(1..) {
        scan.fields.extend(form.split('|').map(|text| Field { group, ..field(text) }));
        scan.controls.push(FormControl { node: named("Go"), group, submits: true, ..FormControl::default() });
    }
    scan.arrange((1..=forms.len() as u64).map(|id| Group { id, ..Group::default() }).collect());
    scan
}

/// What each field would get first. `!` is an escalation.
fn filled_from(profile: &Profile, form: &str) -> String {
    let scan = scan(&[form]);
    let matches = ground(&scan, 1, profile);
    let text = |field: &Field| match matches.of.get(&field.id).map(|found| Goal::of(field, &found.wanted).want) {
        Some(Want::Text(texts)) => texts[0].clone(),
        Some(_) => "!".into(),
        None => String::new(),
    };
    scan.fields.iter().map(text).collect::<Vec<_>>().join("|")
}

fn filled(profile: &str, form: &str) -> String {
    filled_from(&Profile::parse(profile).unwrap(), form)
}

#[test]
fn an_address_is_filled_in_many_languages() {
    for form in [
        "Etunimi|Sukunimi|Katuosoite|Postinumero|Postitoimipaikka",
        "Jméno|Příjmení|Ulice a číslo popisné|PSČ|Město",
        "Keresztnév|Vezetéknév|Utca, házszám|Irányítószám|Település",
        "ΌΝΟΜΑ|ΕΠΏΝΥΜΟ|ΟΔΌΣ|Τ.Κ.|Πόλη",
        "Ad|Soyad|Adres|Posta Kodu|Şehir",
        "Ім'я|Прізвище|Вулиця|Індекс|Місто",
        "Prenume|Nume|Adresă|Cod poștal|Oraș",
        "الاسم الأول|اسم العائلة|اسم الشارع|الرمز البريدي|المدينة",
        "名|姓|住所|郵便番号|市区町村",
        "Fornavn|Efternavn|Adresse|Postnr.|By",
        "Billing Address First Name|Last Namerequired|Street / No.|Zip/Postal|Town or city",
        "Name #ctl00_firstName|Name #ctl00_lastName|Xyz #ship[street]|Postcode Enter five digits|Location #city",
    ] {
        assert_eq!(filled(ME, form), "Ada|Byron|1 Elm Row|89073|Ulm", "{form}");
    }
}

#[test]
fn a_doubtful_field_needs_a_clear_form_and_markup_that_agrees() {
    for (form, values) in [
        ("Title|Location|Place", "||"),
        ("Email|Phone|Location", "a@b.test|202 555 0123|Ulm"),
        ("Email|City|Dentist phone #dentist_phone|Product name #name", "a@b.test|Ulm||"),
        ("Email|City|Floor #address|Address number|Town or postcode #zip", "a@b.test|Ulm|||"),
        ("Address and postcode|Name / company|Name: First|Name: Last", "||Ada|Byron"),
        ("Name and surname|Street name|Street number", "Ada Byron|1 Elm Row|"),
        ("姓 (カナ) #kanaLastName|姓 #lastName", "|Byron"),
        ("Shipping > Address|Shipping > Address|Shipping > City", "1 Elm Row||Ulm"),
        ("City #shipCity|A|B|C|City #billCity", "Ulm||||Ulm"),
        ("City|A|B|C|City", "Ulm||||"),
        ("Получатель > Имя|Получатель > Телефон", "|"),
    ] {
        assert_eq!(filled(ME, form), values, "{form}");
    }
}

#[test]
fn a_field_whose_signs_disagree_stays_empty() {
    for (field, value) in [
        ("Number @address-line1 =tel", ""),
        ("Get an address by your number #getAddress =tel", ""),
        ("Edit #zip @street-address", ""),
        ("Location #line1", ""),
        ("Location #place", "Ulm"),
        ("#city_address @address-level2", "Ulm"),
        ("Edit #line1 @street-address", "1 Elm Row"),
    ] {
        let values = filled(ME, &format!("Basket > Email|Phone|Postcode =tel|{field}"));
        assert_eq!(values, format!("a@b.test|202 555 0123|89073|{value}"), "{field}");
    }
}

#[test]
fn an_order_takes_less_evidence_than_another_form() {
    const ADDRESS: &str = "1 Elm Row|Ulm";
    for (rest, in_order, elsewhere) in [
        ("Xyz #txtzipbox", "89073", ""),
        ("Phone xyz", "202 555 0123", ""),
        ("Phone|Mobile|Work phone", "202 555 0123|202 555 0123|", "202 555 0123||"),
        ("Name|Street|City", "Ada Byron|1 Elm Row|Ulm", "Ada Byron||"),
        ("Street|City|Street|City|Street|City", "|||||", "|||||"),
        ("Email|Password =password|Ticket 2 > Email", "a@b.test||", "a@b.test||"),
        ("Name #guest_name", "Ada Byron", ""),
        ("Name on card #fullName|Manager's phone #phone", "|", "|"),
        ("First name|Last name|First name|Last name", "Ada|Byron||", "Ada|Byron||"),
        ("Name|Pupil 2 > Street|Pupil 2 > City", "Ada Byron||", "Ada Byron||"),
        ("About you > Email|Your dentist > Phone #phone", "a@b.test|", "a@b.test|"),
    ] {
        assert_eq!(
            filled(ME, &format!("Basket > Note|Street|City|{rest}")),
            format!("|{ADDRESS}|{in_order}"),
            "{rest}"
        );
        assert_eq!(filled(ME, &format!("Street|City|{rest}")), format!("{ADDRESS}|{elsewhere}"), "{rest}");
    }
}

#[test]
fn the_recipient_is_the_user_only_of_a_delivery_that_names_nobody_else() {
    for (form, values) in [
        ("Recipient|Street|City", "Ada Byron|1 Elm Row|Ulm"),
        ("Recipient > Name|Recipient > Street|Delivery > Note", "Ada Byron|1 Elm Row|"),
        ("Name|Street|Recipient > Name", "Ada Byron|1 Elm Row|"),
        ("Recipient > Name|Recipient > Street|Delivery > Gift note", "||"),
        ("Recipient > Name|Recipient > Street|Payment > Amount", "||"),
        ("Gift card > City #billing_city|Gift card > Name", "Ulm|"),
    ] {
        assert_eq!(filled(ME, form), values, "{form}");
    }
}

#[test]
fn contact_details_count_for_more_in_the_choice_of_a_form() {
    for (forms, main) in [
        (["Size|Colour|Amount|Coupon|Note", "Name|Email|Phone"], 2),
        (["Size|Colour|Amount", "Name|Email"], 1),
        (["Size|Colour|Amount|Note", "Newsletter > Name|Newsletter > Email|Newsletter > Postcode"], 1),
    ] {
        assert_eq!(scan(&forms).main_form(|_| false), Some(main), "{forms:?}");
    }
}

#[test]
fn a_whole_name_is_split_only_where_that_is_no_guess() {
    for (name, parts) in [
        ("Ada Byron", "Ada|Byron"),
        ("Byron, Ada May", "Ada May|Byron"),
        ("Ada M. Byron", "Ada|Byron"),
        ("Ada van der Berg", "Ada|van der Berg"),
        ("Ada King Byron", "|"),
        ("Dr Byron", "|"),
        ("Ada", "|"),
        ("山田 花子", "|"),
    ] {
        assert_eq!(filled(&format!(r#"{{"person": {{"name": "{name}"}}}}"#), "First name|Last name"), parts, "{name}");
    }
}

#[test]
fn a_profile_may_nest_and_spell_its_keys_in_the_usual_ways() {
    for profile in [
        r#"{"person": {"fullName": "Ada Byron", "addressLine1": "1 Elm Row", "town": "Ulm", "zip_code": 89073, "company": "Looms"}}"#,
        r#"{"person": {"name": {"first": "Ada", "last": "Byron"}, "address": {"line1": "1 Elm Row", "locality": "Ulm", "postcode": 89073}}, "company": "Looms"}"#,
        r#"{"person": {"given_name": "Ada", "surname": "Byron", "home_address": {"street_address": "1 Elm Row", "city": "Ulm", "postalCode": 89073}}, "company": {"company_name": "Looms"}}"#,
    ] {
        assert_eq!(
            filled(profile, "First name|Last name|Street|City|ZIP|Company"),
            "Ada|Byron|1 Elm Row|Ulm|89073|Looms"
        );
    }
}

#[test]
fn a_phone_number_is_split_over_its_boxes() {
    for (phone, form, values) in [
        (r#""+1 (202) 555-0123""#, "Phone :3|#b :3|#c :4|Ext. :4", "202|555|0123|"),
        (r#""2025550123""#, "Phone > #a :3|Phone > #b :3|Phone > #c :4", "202|555|0123"),
        (r#"["+49 731 1234567", "0731 1234567"]"#, "Vorwahl|Telefonnummer", "0731|1234567"),
        (r#""+44 (0)20 7946 0123""#, "Country code|Phone", "+44|2079460123"),
        (r#""+44 20 7946 0123""#, "@tel-country-code|@tel-area-code|@tel-local", "+44|20|79460123"),
        (r#""020 7946 0123""#, "Country code|Phone", "!|020 7946 0123"),
        (r#""+442079460123""#, "Country code|Phone", "!|!"),
        (r#""+44 20 7946 0123""#, "Phone :3|#b :3|#c :4", "!|!|!"),
        (r#""+44 20 7946 0123""#, "Phone :13|Floor :2", "+442079460123|"),
        (r#"["+44 20 7946 0123", "020 7946 0123"]"#, "Phone @tel-national", "020 7946 0123"),
    ] {
        assert_eq!(filled(&format!(r#"{{"person": {{"phone": {phone}}}}}"#), form), values, "{phone} {form}");
    }
    for (values, parts) in [(r#"{"Phone": "202-555-0123"}"#, "202|555|0123"), (r#"{"b": "555"}"#, "|555|")] {
        assert_eq!(filled_from(&Profile::parse_inline(values).unwrap(), "Phone :3|#b :3|#c :4"), parts);
    }
}

#[test]
fn only_the_forms_of_the_same_order_are_companions() {
    let forms =
        ["Email #login_email", "Email", "Street|City", "Name|Street|ZIP|Notes", "Email", "Name|Email", "City|ZIP"];
    let page = scan(&forms);
    assert_eq!(companions::of(&page, 4, &Profile::parse(ME).unwrap()), [2, 3]);
    assert!(companions::of(&page, 4, &Profile::parse_inline(r#"{"Notes": "x"}"#).unwrap()).is_empty());
    let pickup =
        ["Name|Street #ship_street|ZIP", "Pickup > Name|Pickup > Phone", "Email #checkout_offers", "Name|Question"];
    assert_eq!(companions::of(&scan(&pickup), 1, &Profile::parse(ME).unwrap()), [2]);
    assert!(companions::of(&scan(&["Email", "Name|Message"]), 2, &Profile::parse(ME).unwrap()).is_empty());
}

#[test]
fn a_section_is_opened_only_for_a_value_that_has_no_field_yet() {
    let (page, profile) = (scan(&["Name|Email"]), Profile::parse(ME).unwrap());
    for (title, inside, is_wanted) in [
        ("Where you live", "City", true),
        ("More", "Email", false),
        ("Have a coupon?", "Code", false),
        ("Emergency contact", "Phone", false),
        ("Continue", "City", false),
    ] {
        let section = ClosedSection { node: named(title), fields: vec![field(inside)], form: 1, ..Default::default() };
        assert_eq!(section.is_wanted(&page, Some(1), &profile), is_wanted, "{title}");
    }
}

#[test]
fn a_select_may_start_with_an_option_that_has_no_words() {
    let option = pillion_form::FieldOption { label: "★".into(), ..Default::default() };
    let select = Field { kind: FieldKind::Select, options: vec![option], ..Field::default() };
    let mut page = Scan { fields: vec![select], ..Scan::default() };
    page.arrange(Vec::new());
    assert_eq!(page.fields[0].options.len(), 1);
}
