//! A message as a list of sentences, each with its role. It becomes text only at the edge, in words for its reader.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reader {
    Agent,
    /// The user, who has run a command.
    Terminal,
    /// The user, who reads a batch's results hours later.
    Results,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Role {
    Fact,
    NothingDone,
    Hint,
    RetryHint,
    UserShould,
    UserCan,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, derive_more::Display)]
#[display("{}", self.words_for(Reader::Agent))]
pub struct Message {
    /// What leads into the first sentence, such as `Step 2: `.
    context: String,
    sentences: Vec<(Role, String)>,
}

impl From<String> for Message {
    fn from(fact: String) -> Self {
        Self::default().with(Role::Fact, fact)
    }
}

impl From<&str> for Message {
    fn from(fact: &str) -> Self {
        fact.to_owned().into()
    }
}

impl Message {
    fn with(mut self, role: Role, text: impl Into<String>) -> Self {
        self.sentences.push((role, text.into()));
        self
    }

    /// Adds facts, or all of another message.
    #[must_use]
    pub fn and(mut self, more: impl Into<Self>) -> Self {
        let Self { context, mut sentences } = more.into();
        if let Some((_, first)) = sentences.first_mut() {
            first.insert_str(0, &context);
        }
        self.sentences.append(&mut sentences);
        self
    }

    /// Says that nothing was done.
    #[must_use]
    pub fn nothing_done(self) -> Self {
        self.with(Role::NothingDone, "Nothing was done.")
    }

    /// Makes the message one about a step that others have come before, which did do something.
    #[must_use]
    pub fn of_later_step(mut self) -> Self {
        for (_, text) in self.sentences.iter_mut().filter(|(role, _)| *role == Role::NothingDone) {
            *text = "This step did nothing.".into();
        }
        self
    }

    /// Puts words such as `Step 2: ` before the message.
    #[must_use]
    pub fn after(mut self, context: impl AsRef<str>) -> Self {
        self.context.insert_str(0, context.as_ref());
        self
    }

    /// Says what any reader can do about it: "Give a role and name."
    #[must_use]
    pub fn hint(self, text: impl Into<String>) -> Self {
        self.with(Role::Hint, text)
    }

    /// A hint that helps only while the page is still open: "Read the page."
    #[must_use]
    pub fn retry_hint(self, text: impl Into<String>) -> Self {
        self.with(Role::RetryHint, text)
    }

    /// `text` goes on from "The user should" for an agent, and from "You should" for the user.
    #[must_use]
    pub fn user_should(self, text: impl Into<String>) -> Self {
        self.with(Role::UserShould, text)
    }

    /// `text` goes on from "The user can" for an agent, and from "You can" for the user.
    #[must_use]
    pub fn user_can(self, text: impl Into<String>) -> Self {
        self.with(Role::UserCan, text)
    }

    pub fn words_for(&self, reader: Reader) -> String {
        let user = if reader == Reader::Agent { "The user" } else { "You" };
        let mut sentences = Vec::new();
        for (role, text) in &self.sentences {
            match role {
                Role::RetryHint if reader == Reader::Results => {}
                Role::Fact | Role::NothingDone | Role::Hint | Role::RetryHint => sentences.push(text.clone()),
                Role::UserShould => sentences.push(format!("{user} should {text}")),
                Role::UserCan => sentences.push(format!("{user} can {text}")),
            }
        }
        format!("{}{}", self.context, sentences.join(" "))
    }

    /// The commands that it names for the user to run. They stand between backticks, and have a space.
    pub fn commands(&self) -> impl Iterator<Item = &str> {
        self.sentences.iter().flat_map(|(_, text)| text.split('`').skip(1).step_by(2)).filter(|it| it.contains(' '))
    }

    pub fn for_terminal(&self) -> String {
        self.words_for(Reader::Terminal)
    }
}

#[cfg(test)]
mod tests {
    use super::{Message, Reader};

    #[test]
    fn each_reader_gets_the_hints_that_help_and_a_page_s_words_stay_as_they_are() {
        let message = Message::from(r#"It says "The user should pay. Try again. Now"."#)
            .retry_hint("Read the page.")
            .and(Message::from("it is locked.").user_should("unlock it.").after("Slot 2: "))
            .after("Step 1: ");
        let fact = r#"Step 1: It says "The user should pay. Try again. Now"."#;
        for (reader, rest) in [
            (Reader::Agent, "Read the page. Slot 2: it is locked. The user should unlock it."),
            (Reader::Terminal, "Read the page. Slot 2: it is locked. You should unlock it."),
            (Reader::Results, "Slot 2: it is locked. You should unlock it."),
        ] {
            assert_eq!(message.words_for(reader), format!("{fact} {rest}"));
        }
    }
}
