//! State that the tools keep with a session or a tab. Its type is declared above this crate.

use std::any::Any;
use std::sync::OnceLock;

#[derive(Default)]
pub struct Attachment(OnceLock<Box<dyn Any + Send + Sync>>);

impl Attachment {
    /// Makes the state at its first use.
    pub fn get<T: Any + Default + Send + Sync>(&self) -> &T {
        self.0.get_or_init(|| Box::new(T::default())).downcast_ref().expect("an attachment has one type")
    }
}
