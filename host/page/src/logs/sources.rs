//! From a stack trace to the file and the line that the developer wrote, by the scripts' source maps.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use pillion_model::hide_in_address;
use serde::Deserialize;
use sourcemap::{DecodedMap, SourceMap};
use tokio::time::timeout;
use url::Url;

use super::StackFrame;
use crate::{Frame, Turn, collector};

/// The fragment of the requests by which the collector reads a script and its map. No log shows those.
pub const SOURCE_MARK: &str = "#pillion-source";
const PATIENCE: Duration = Duration::from_secs(2);
const MAX_MAPS: usize = 16;
const MAX_MAP_BYTES: usize = 32 * 1024 * 1024;
const SCRIPT_ENDINGS: [&str; 7] = [".js", ".mjs", ".jsx", ".ts", ".tsx", ".vue", ".svelte"];

/// A source map's text, and the address that its sources are relative to.
#[derive(Deserialize)]
pub(crate) struct FetchedMap {
    url: String,
    text: String,
}

struct ParsedMap {
    url: Url,
    map: SourceMap,
}

/// By the address of each script, of one document. `None` for a script with no map.
#[derive(Default)]
pub(crate) struct SourceMaps {
    document: u32,
    maps: HashMap<String, Option<Arc<ParsedMap>>>,
}

fn is_library(file: &str) -> bool {
    ["node_modules", "/@vite/", "/@react-refresh"].iter().any(|part| file.contains(part))
}

impl ParsedMap {
    fn of(FetchedMap { url, text }: FetchedMap) -> Option<Self> {
        let map = match sourcemap::decode_slice(text.as_bytes()).ok()? {
            DecodedMap::Regular(map) => map,
            DecodedMap::Index(parts) => parts.flatten().ok()?,
            DecodedMap::Hermes(_) => return None,
        };
        Some(Self { url: Url::parse(&url).ok()?, map })
    }

    /// Such as `http://localhost:5173/src/Cart.jsx:12`.
    fn place_of(&self, frame: &StackFrame) -> Option<String> {
        let token =
            self.map.lookup_token(frame.line, frame.column).filter(|token| token.get_dst_line() == frame.line)?;
        let file = self.url.join(token.get_source()?).ok()?;
        Some(format!("{}:{}", hide_in_address(file.as_str()), token.get_src_line().saturating_add(1)))
    }
}

impl Turn<'_> {
    /// Only a script is asked for again. To ask for a page could do something.
    fn may_fetch(&self, url: &str) -> bool {
        let path = url.split('?').next().unwrap_or(url);
        let was_script = || {
            self.monitor().read(|now| now.logs.network.entries.iter().any(|it| it.kind == "script" && it.url == url))
        };
        self.call.policy.rules().is_development(url)
            && hide_in_address(url) == url
            && (SCRIPT_ENDINGS.iter().any(|ending| path.ends_with(ending)) || was_script())
    }

    async fn source_map(&mut self, url: &str) -> Option<Arc<ParsedMap>> {
        let document = self.monitor().read(|now| now.documents);
        let known = &mut self.page.source_maps;
        if known.document != document || known.maps.len() >= MAX_MAPS {
            *known = SourceMaps { document, maps: HashMap::new() };
        }
        if let Some(map) = known.maps.get(url) {
            return map.clone();
        }
        if !self.may_fetch(url) || self.page.hung {
            return None;
        }
        let read = async {
            let fetched = self
                .ask_about(&Frame::top(), collector::source_map_of(url, SOURCE_MARK, MAX_MAP_BYTES))
                .await
                .ok()??;
            tokio::task::spawn_blocking(|| ParsedMap::of(fetched)).await.ok()?.map(Arc::new)
        };
        let map = timeout(PATIENCE, read).await.ok().flatten();
        self.page.source_maps.maps.insert(url.into(), map.clone());
        map
    }

    /// The innermost place of a stack that is in the application's own code, and not in a library.
    pub(crate) async fn original_place(&mut self, stack: &[StackFrame]) -> Option<String> {
        for frame in stack.iter().filter(|frame| !is_library(&frame.url)) {
            if frame.url.starts_with("http") && !self.call.policy.rules().is_development(&frame.url) {
                continue;
            }
            let place = self.source_map(&frame.url).await.and_then(|map| map.place_of(frame));
            let place = place.unwrap_or_else(|| frame.to_string());
            if !is_library(&place) {
                return Some(self.relative(&place));
            }
        }
        None
    }
}
