//! The [`Engine`](pillion_page::Engine) for a tab, and the link by which it reaches a broker.

mod console;
mod discovery;
mod events;
mod input;
pub mod link;
mod network;
mod operator;
mod page_tools;
mod pdfs;
mod request_log;
mod scripts;
mod tab;
mod upload;
