//! The columns of the file of rows, as the results and the report show them.

use std::collections::HashSet;

use pillion_model::{MASK, hide_in_prose, is_credential_name, is_listed, space_out_code, split_words};
use pillion_rows::{Row, column_key};

/// The results' own columns, which come first in a table.
pub const RESULT_COLUMNS: [&str; 5] = ["row", "status", "error", "outputs", "line"];

/// A column with one of these words in its name holds secrets.
const SECRET_WORDS: &str = "password|passwords|passphrase|passcode|passwort|kennwort|wachtwoord|contraseña|senha|hasło|\
    lösenord|salasana|пароль|密码|パスワード|비밀번호|cvv|cvc|otp|totp";
/// So does one with just this name. A "boarding pass" or a "PIN code", which is a postal code in India, does not.
const SECRET_NAMES: &str = "pass|pw|pin|mot de passe";

pub struct OwnColumns {
    pub names: Vec<String>,
    is_secret: Vec<bool>,
}

fn holds_secrets(name: &str) -> bool {
    let spaced = column_key(&space_out_code(name, true));
    is_credential_name(name)
        || is_listed(SECRET_NAMES, &spaced)
        || split_words(&spaced).any(|word| is_listed(SECRET_WORDS, word))
}

impl OwnColumns {
    pub fn new(names: &[String]) -> Self {
        Self { names: names.to_vec(), is_secret: names.iter().map(|name| holds_secrets(name)).collect() }
    }

    /// The header of a table of results. A column of the rows that is called "status" becomes "input status".
    pub fn header(&self) -> Vec<String> {
        let mut header = RESULT_COLUMNS.map(String::from).to_vec();
        let mut taken: HashSet<_> = header.iter().chain(&self.names).map(|name| column_key(name)).collect();
        for name in &self.names {
            let mut name = name.clone();
            if RESULT_COLUMNS.contains(&column_key(&name).as_str()) {
                while !taken.insert(column_key(&name)) {
                    name.insert_str(0, "input ");
                }
            }
            header.push(name);
        }
        header
    }

    /// A text for each column, with passwords and the tokens of addresses hidden.
    pub fn texts_of(&self, row: &Row) -> Vec<String> {
        let texts = row.texts(self.names.len()).into_iter().zip(&self.is_secret);
        texts
            .map(|(text, &is_secret)| if is_secret && !text.is_empty() { MASK.into() } else { hide_in_prose(text) })
            .collect()
    }
}

#[test]
fn no_name_is_taken_twice_and_secrets_are_known_by_their_names() {
    let columns = OwnColumns::new(&["Status", "input status", "line", "name"].map(String::from));
    assert_eq!(columns.header()[5..], ["input input Status", "input status", "input line", "name"]);
    for name in ["Password", "password_confirm", "newPassword2", "API key", "PIN", "Passwort", "Mot de passe"] {
        assert!(holds_secrets(name), "{name}");
    }
    for name in ["code", "key", "Passport", "boarding pass", "PIN code", "Secretary"] {
        assert!(!holds_secrets(name), "{name}");
    }
}
