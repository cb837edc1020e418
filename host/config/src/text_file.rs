//! Reading a text file as people really save it.

/// Windows tools save UTF-16, or UTF-8 with a byte-order mark.
pub fn decode(bytes: &[u8]) -> Option<String> {
    let (text, _, has_faults) = encoding_rs::UTF_8.decode(bytes);
    if has_faults { None } else { Some(text.replace("\r\n", "\n").replace('\r', "\n")) }
}

/// The text of a file of the user's. The error goes on from "which", and quotes nothing of the file.
pub fn read_text(file: &std::path::Path, max_bytes: u64) -> Result<String, String> {
    let unreadable = |why: std::io::Error| format!("cannot be read ({why})");
    match file.metadata().map_err(unreadable)? {
        about if !about.is_file() => Err("is no file".into()),
        about if about.len() > max_bytes => Err(format!("is over {} KB", max_bytes / 1024)),
        _ => decode(&std::fs::read(file).map_err(unreadable)?).ok_or_else(|| "is neither UTF-8 nor UTF-16".into()),
    }
}
