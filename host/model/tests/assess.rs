use pillion_model::Reason::*;
use pillion_model::{
    Delivery, Evidence, Exchange, Expectation, FeedbackKind, FormState, Outcome, PageAfter, PageNotice, Precedent,
    Reason, Sender, SignIn, SiteRequest, SiteResponse, assess,
};
use proptest::prelude::*;

/// A request in words. It is a script's POST to the page's own site, with a body that holds no entered value, unless told.
fn sent(flags: &str, delivery: Delivery) -> Exchange {
    let has = |flag| flags.split(' ').any(|other| other == flag);
    let path = flags.split(' ').find(|flag| flag.starts_with('/')).unwrap_or("/things");
    let body = if has("graphql") { r#"{"query":"mutation { add }"}"# } else { r#"{"status":"failed"}"# };
    let request = SiteRequest {
        sender: if has("form") {
            Sender::Navigation
        } else if has("socket") {
            Sender::Socket
        } else {
            Sender::Script
        },
        method: if has("GET") { "GET" } else { "POST" }.into(),
        url: format!("https://{}.example{path}", if has("other") { "other" } else { "app" }),
        body: (!has("opaque")).then(|| if has("password") { "user=a&password=b" } else { body }.into()),
        is_to_other_site: has("other"),
        holds_values: has("values"),
        precedent: if has("polls") { Precedent::Polling } else { Precedent::None },
        ..SiteRequest::default()
    };
    Exchange { request, delivery }
}

fn answer(status: u16, body: &str) -> Delivery {
    Delivery::Answered(SiteResponse { status, body: Some(body.into()), ..SiteResponse::default() })
}

fn status(status: u16) -> Delivery {
    answer(status, "")
}

fn redirect(first: u16, path: &str, status: u16) -> Delivery {
    Delivery::Answered(SiteResponse {
        status,
        redirect: Some((first, format!("https://app.example{path}"))),
        ..SiteResponse::default()
    })
}

fn lost() -> Delivery {
    Delivery::Lost("net::ERR_CONNECTION_RESET".into())
}

/// The evidence of a submission with entered values. `flags` tell of the page.
fn evidence(exchanges: &[Exchange], flags: &str) -> Evidence {
    let has = |flag| flags.split(' ').any(|other| other == flag);
    let notice = |flag, tone, is_at_field| has(flag).then(|| PageNotice { text: "Ei käy".into(), tone, is_at_field });
    let notices = [
        notice("field-error", FeedbackKind::Error, true),
        notice("error", FeedbackKind::Error, false),
        notice("success", FeedbackKind::Success, false),
        notice("warning", FeedbackKind::Warning, false),
        notice("alert", FeedbackKind::Plain, false),
    ];
    let forms = [("filled", FormState::Filled), ("emptied", FormState::Emptied), ("passed-on", FormState::PassedOn)];
    let page = PageAfter {
        is_new: has("new"),
        has_same_path: has("same-path"),
        notices: notices.into_iter().flatten().collect(),
        form: forms.into_iter().find(|(flag, _)| has(flag)).map(|(_, form)| form).unwrap_or_default(),
        sign_in: if has("sign-in") {
            SignIn::Form
        } else if has("password") {
            SignIn::Perhaps
        } else {
            SignIn::None
        },
        has_new_dialog: has("modal"),
        has_bare_form: has("bare-form"),
        shows_values: has("listed"),
        sounds_calm: has("thanks"),
        sounds_troubled: has("trouble"),
        ..PageAfter::default()
    };
    let expectations = [("expected", Expectation::Submission), ("commit", Expectation::Commit)];
    Evidence {
        expectation: expectations.into_iter().find(|(flag, _)| has(flag)).map(|(_, it)| it).unwrap_or_default(),
        is_submission: true,
        has_values: !has("no-values"),
        exchanges: exchanges.to_vec(),
        is_cut: has("cut"),
        validation: has("invalid").then(|| "Fill this in.".into()),
        opened_tab: has("tab"),
        has_dialog: has("dialog"),
        page: (!has("unread") && !has("dialog")).then_some(page),
    }
}

fn check(cases: &[(Reason, &[Exchange], &str)]) {
    let got = |exchanges, page| assess(&evidence(exchanges, page)).reason;
    let wrong: Vec<_> = (1..)
        .zip(cases)
        .filter(|(_, (reason, exchanges, page))| got(exchanges, page) != *reason)
        .map(|(number, (reason, exchanges, page))| (number, reason, got(exchanges, page)))
        .collect();
    assert!(wrong.is_empty(), "(case, wanted, got): {wrong:?}");
}

#[test]
fn with_no_write() {
    check(&[
        (NothingSent, &[], "filled"),
        (NothingSent, &[sent("GET", status(200))], "new expected"),
        (NothingSent, &[sent("GET values", status(200))], "new"),
        (NothingSent, &[sent("other", Delivery::BlockedByOther)], "filled"),
        (NothingSent, &[], "dialog"),
        (Validation, &[sent("", status(200))], "filled invalid"),
        (HeldBack, &[], "filled field-error"),
        (NothingSent, &[], "error no-values"),
        (NewTab, &[], "tab"),
        (OnlyRoutine, &[sent("polls", status(200))], "filled expected"),
        (NothingSent, &[sent("polls", status(200))], "filled"),
    ]);
}

#[test]
fn by_delivery_and_status() {
    let one = |delivery| [sent("values", delivery)];
    let form = |delivery| [sent("form values", delivery)];
    check(&[
        (Answered, &one(status(200)), "filled"),
        (Answered, &one(answer(201, r#"{"error":"kept"}"#)), "filled"),
        (ErrorStatus, &one(status(500)), "success thanks"),
        (ErrorStatus, &form(status(422)), "new"),
        (SignedOut, &one(status(401)), ""),
        (Gateway, &one(status(504)), ""),
        (NoAnswerYet, &one(Delivery::Open), "success"),
        (AnswerLost, &one(lost()), "success"),
        (Unreachable, &one(Delivery::Unsent("net::ERR_CONNECTION_REFUSED".into())), "success"),
        (Blocked, &one(Delivery::Blocked), ""),
        (BlockedByOther, &[sent("other values", Delivery::BlockedByOther)], ""),
        (NoAnswerOnSocket, &[sent("socket values", Delivery::Open)], ""),
        (
            WorkerAnswered,
            &one(Delivery::Answered(SiteResponse { status: 202, is_from_worker: true, ..SiteResponse::default() })),
            "",
        ),
        (Answered, &form(redirect(303, "/things/7", 200)), "new"),
        (NextPageFailed, &form(redirect(302, "/things/7", 500)), "new"),
        (Moved, &form(redirect(301, "/things/", 200)), "new"),
        (SignedOut, &one(redirect(302, "/users/sign_in", 0)), ""),
        (SignedOut, &form(redirect(302, "/login?next=/things", 200)), "unread"),
        (AsksForPassword, &[sent("form values /password/reset", redirect(302, "/login", 200))], "new sign-in"),
        (Answered, &[sent("form values /password/reset", redirect(302, "/login", 200))], "new sign-in success"),
        (SignedOut, &[sent("form values /events/7/register", redirect(302, "/login?next=/", 200))], "new sign-in"),
        (SignedOut, &[sent("form values /admin/auth/group/add/", redirect(302, "/login", 200))], "new"),
        (Answered, &one(redirect(302, "/admin/auth/user/", 200)), ""),
        (SignedOut, &one(status(204)), "new sign-in"),
        (Answered, &[sent("form /logout", redirect(302, "/login?next=/", 200))], "new sign-in no-values"),
        (TooMany, &one(status(200)), "cut"),
    ]);
}

#[test]
fn by_the_body_of_a_200() {
    let reason = |flags, body| assess(&evidence(&[sent(flags, answer(200, body))], "")).reason;
    for (wanted, body) in [
        (ErrorInAnswer, r#"{"ok":false}"#),
        (ErrorInAnswer, r#"{"success":0,"data":"Nej"}"#),
        (ErrorInAnswer, r#"{"errors":{"name":["är upptaget"]}}"#),
        (ErrorInAnswer, r#"{"status":"error"}"#),
        (ErrorInAnswer, r#"{"code":403,"msg":"没有权限"}"#),
        (ErrorInAnswer, r#"{"errcode":40013}"#),
        (ErrorInAnswer, r#"{"jsonrpc":"2.0","id":1,"error":{"code":-32000}}"#),
        (ErrorInAnswer, r#"{"result":{"success":false}}"#),
        (ErrorInAnswer, ")]}'\n{\"ok\":false}"),
        (ErrorInAnswer, "<?xml version=\"1.0\"?><answer><wp_error code=\"a\">No</wp_error></answer>"),
        (SignedOut, r#"{"redirect":"/user/login"}"#),
        (SignedOut, r#"<!doctype html><form><input type="password"></form>"#),
        (UnclearAnswer, r#"{"code":1,"msg":"好"}"#),
        (UnclearAnswer, r#"[{"ok":true},{"ok":false}]"#),
        (UnclearAnswer, r#"{"id":1,"name":"a","size":2,"kind":"job","error":"disk"}"#),
        (UnclearAnswer, "-1"),
        (UnclearAnswer, "<html><title>Request Rejected</title></html>"),
        (UnclearAnswer, "<br><b>Fatal error</b>: no"),
        (ErrorInAnswer, r#"{"status":"mail_failed"}"#),
        (Answered, "0:[\"$\",{\"error\":\"$L3\"}]\n1:{\"error\":\"$undefined\"}"),
        (Answered, r#"{"id":9,"name":"Kassa","code":"401"}"#),
        (Answered, r#"{"data":[{"name":"old","status":"error"}]}"#),
        (Answered, r#"{"ok":true,"error":null,"errors":[]}"#),
        (Answered, r#"{"code":0,"msg":"好","errcode":0}"#),
        (Answered, r#"{"status":"failed"}"#),
        (Answered, r#"{"id":7,"title":"error","jobs":[{"ok":false}]}"#),
    ] {
        assert_eq!(reason("values", body), wanted, "{body}");
    }
    for (wanted, body) in [
        (ErrorInAnswer, r#"{"errors":[{"message":"Nej"}]}"#),
        (ErrorInAnswer, r#"{"data":{"add":null},"errors":[{"message":"Nej"}]}"#),
        (ErrorInAnswer, r#"{"data":{"add":{"thing":null,"userErrors":[{"message":"Nej"}]}}}"#),
        (ErrorInAnswer, r#"{"data":{"add":{"__typename":"NameTakenError"}}}"#),
        (UnclearAnswer, r#"{"data":{"add":null}}"#),
        (UnclearAnswer, r#"{"data":{"add":{"id":1}},"errors":[{"message":"Nej"}]}"#),
        (Answered, r#"{"data":{"add":{"id":1,"userErrors":[]}}}"#),
    ] {
        assert_eq!(reason("values graphql", body), wanted, "{body}");
    }
}

#[test]
fn a_refusal_has_the_servers_own_words() {
    for (body, wanted) in [
        (r#"{"error":{"code":7,"message":"Upptaget"}}"#, Some("Upptaget")),
        (r#"{"errors":[{"message":"Ett","path":["a"]},{"message":"Två"}]}"#, Some("Ett Två")),
        (r#"{"a":["Krävs"],"b":["För ung"]}"#, Some("Krävs För ung")),
        (r#"{"title":"Bad Request","detail":"För lång","status":400}"#, Some("För lång")),
        (r#"{"success":false,"data":"Nej"}"#, Some("Nej")),
        ("Disken är full\nat line 7", Some("Disken är full")),
        ("<html><title>Stängt</title><script>a()</script>", Some("Stängt")),
        (r#"{"code":7}"#, None),
    ] {
        assert_eq!(assess(&evidence(&[sent("values", answer(400, body))], "")).message.as_deref(), wanted, "{body}");
    }
}

#[test]
fn a_password_that_the_server_quotes_is_hidden() {
    let mut write = sent("values", answer(400, r#"{"message":"Too short: hunter2"}"#));
    write.request.body = Some("user=a&password=hunter2".into());
    assert_eq!(assess(&evidence(&[write], "")).message.as_deref(), Some("Too short: ••••"));
}

#[test]
fn by_the_page_that_follows() {
    let direct = &[sent("form values", status(200))];
    let redirected = &[sent("form values", redirect(303, "/next", 200))];
    let script = &[sent("values", status(200))];
    let confirmed = &[sent("values", answer(200, r#"{"ok":true}"#))];
    check(&[
        (Answered, direct, "new"),
        (FormHasErrors, direct, "new filled field-error"),
        (FormHasErrors, redirected, "new emptied field-error"),
        (ErrorShown, direct, "new error"),
        (ErrorShown, redirected, "new same-path error"),
        (SignOfTrouble, redirected, "new error"),
        (SignOfTrouble, direct, "new error success"),
        (SignOfTrouble, direct, "new trouble"),
        (Answered, direct, "new trouble thanks"),
        (Answered, redirected, "new trouble"),
        (SignOfTrouble, redirected, "new warning"),
        (Answered, redirected, "new warning success"),
        (FormCameBack, direct, "new filled"),
        (FormCameBack, direct, "new emptied"),
        (Answered, direct, "new emptied listed"),
        (Answered, direct, "new filled success"),
        (Answered, redirected, "new filled"),
        (AsksToConfirm, direct, "new passed-on"),
        (AsksToConfirm, direct, "new listed bare-form"),
        (Answered, redirected, "new listed bare-form"),
        (SignOfTrouble, redirected, "new same-path error no-values"),
        (SignOfTrouble, redirected, "new same-path error thanks"),
        (SignOfTrouble, script, "alert trouble"),
        (Answered, &[sent("values", answer(200, r#"{"id":7,"status":"failed"}"#))], "filled alert"),
        (Answered, &[sent("values", answer(200, r#"{"code":20000,"msg":"好"}"#))], "success"),
        (OnlyChecked, &[sent("values /users/validate", status(200))], "filled expected"),
        (SignedOut, direct, "new sign-in"),
        (SignedOut, script, "new sign-in"),
        (Answered, redirected, "new sign-in success"),
        (AsksForPassword, direct, "new password"),
        (AsksForPassword, script, "sign-in"),
        (PageUnread, direct, "unread"),
        (FormHasErrors, script, "filled field-error"),
        (Answered, script, "emptied field-error"),
        (SignOfTrouble, script, "error"),
        (ErrorShown, &[sent("values", answer(200, r#"{"run":"show('Ei käy')"}"#))], "error"),
        (SignOfTrouble, confirmed, "filled field-error"),
        (SignOfTrouble, script, "filled trouble"),
        (SignOfTrouble, script, "filled alert"),
        (Answered, confirmed, "filled alert"),
        (AsksToConfirm, script, "filled modal"),
        (DialogOpen, script, "dialog"),
        (LacksValues, &[sent("", status(200))], "emptied"),
        (Answered, &[sent("opaque", status(200))], "emptied"),
    ]);
}

#[test]
fn among_several_requests() {
    let (saved, ping) = (sent("form values", redirect(302, "/next", 200)), sent("/p", status(200)));
    let (tracker, lost_tracker) = (sent("other", status(200)), sent("other", lost()));
    check(&[
        (Answered, &[lost_tracker.clone(), saved.clone(), sent("/p", lost())], "new"),
        (Partly, &[saved, sent("/p", status(500))], "new"),
        (ErrorStatus, &[sent("values /check-name", status(200)), sent("values", status(409))], ""),
        (AnswerLost, &[lost_tracker], "expected"),
        (OnlyOtherSites, std::slice::from_ref(&tracker), ""),
        (Partly, &[sent("other /api", status(500)), tracker.clone()], "no-values"),
        (ErrorStatus, &[sent("other values /api", status(500)), tracker.clone()], ""),
        (AnswerLost, &[sent("other values", lost()), ping.clone()], "thanks"),
        (Blocked, &[sent("other values /api", Delivery::Blocked), tracker.clone()], ""),
        (Answered, &[sent("values", status(200)), sent("other values", Delivery::Blocked)], ""),
        (ErrorStatus, &[sent("values polls", status(500)), ping], "thanks"),
        (ErrorStatus, &[sent("values", status(500)), sent("other values", status(200))], ""),
        (Answered, &[sent("values", status(401)), sent("/token", status(200)), sent("values", status(200))], ""),
        (Answered, &[sent("values", status(200)), sent("socket values", Delivery::Open)], ""),
        (Answered, &[sent("GET form values", status(200))], "new expected"),
        (ErrorStatus, &[sent("GET other", status(200)), sent("GET values", status(404)), tracker.clone()], "commit"),
        (Answered, &[sent("GET form", status(200))], "new commit no-values"),
        (NothingSent, &[sent("GET form", status(200))], "new commit"),
    ]);
}

#[test]
fn signing_in_and_out_is_told_from_other_writes() {
    let is_of_session = |flags| sent(flags, Delivery::Open).request.is_of_session();
    let flags = [
        "password /admin/login/",
        "password /sessions",
        "/logout",
        "password /auth/register",
        "/login",
        "password /api/auth/users",
    ];
    assert_eq!(flags.map(is_of_session), [true, true, true, false, false, false]);
}

fn any_exchange() -> impl Strategy<Value = Exchange> {
    let body = prop::sample::select(vec!["", r#"{"ok":true}"#, r#"{"ok":false}"#]);
    let delivery = prop_oneof![
        (prop::sample::select(vec![200, 201, 204, 401, 422, 500, 502]), body)
            .prop_map(|(code, body)| answer(code, body)),
        Just(redirect(302, "/login?next=/a", 200)),
        Just(Delivery::Open),
        Just(Delivery::Blocked),
        Just(Delivery::Unsent(String::new())),
        Just(lost()),
    ];
    ("(form )?(other )?(values )?(opaque )?/[a-c]", delivery).prop_map(|(flags, delivery)| sent(&flags, delivery))
}

const ANY_PAGE: &str =
    "(new )?(filled |emptied )?(error )?(field-error )?(success )?(thanks )?(trouble )?(sign-in )?(commit)?";

fn has_good_answer(exchange: &Exchange) -> bool {
    matches!(&exchange.delivery, Delivery::Answered(answer) if answer.status < 400)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1000, rng_seed: proptest::test_runner::RngSeed::Fixed(17), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn each_outcome_has_its_evidence(exchanges in prop::collection::vec(any_exchange(), 0..4), page in ANY_PAGE) {
        let assessment = assess(&evidence(&exchanges, &page));
        let is_answered = |write: &Exchange| matches!(write.delivery, Delivery::Answered(_));
        let may_have_arrived = |write: &&Exchange| !matches!(write.delivery, Delivery::Blocked | Delivery::Unsent(_));
        match assessment.outcome() {
            Outcome::Accepted => prop_assert!(assessment.write.as_ref().is_some_and(has_good_answer)),
            Outcome::Rejected => prop_assert!(assessment.write.as_ref().is_some_and(is_answered)),
            Outcome::NotSent => {
                let is_the_same = |write: &Exchange| write.request.holds_values && !write.request.is_to_other_site;
                prop_assert!(!exchanges.iter().filter(may_have_arrived).any(is_the_same));
            }
            Outcome::Unknown => prop_assert!(!exchanges.is_empty()),
        }
    }

    #[test]
    fn a_tracker_changes_no_outcome(own in any_exchange(), tracker in any_exchange(), page in ANY_PAGE, is_first: bool) {
        let own = Exchange { request: SiteRequest { holds_values: true, ..own.request }, ..own };
        let tracker = sent("other /t", tracker.delivery);
        let both = if is_first { [tracker, own.clone()] } else { [own.clone(), tracker] };
        prop_assert_eq!(assess(&evidence(&both, &page)).reason, assess(&evidence(&[own], &page)).reason);
    }

    #[test]
    fn words_alone_never_reject(exchanges in prop::collection::vec(any_exchange(), 0..4), page in ANY_PAGE) {
        let outcome = |page: &str| assess(&evidence(&exchanges, page)).outcome();
        let silent = page.replace("trouble", "").replace("thanks", "");
        let troubled = format!("{silent} trouble");
        prop_assert!(outcome(&troubled) != Outcome::Rejected || outcome(&silent) == Outcome::Rejected);
    }
}
