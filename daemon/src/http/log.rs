//! The transparency log, as C2SP tlog-tiles.

use answerd_document::tlog::{Leaf, Tile, TileKind, write_entries};
use axum::extract::Path;
use axum::http::header::{CACHE_CONTROL, HeaderValue};
use axum::response::Response;

use super::shared;
use super::{State, typed};
use crate::lifecycle::Closed;

pub async fn checkpoint(front: State) -> Result<Response, Closed> {
    let (_, note) = front.service.signer().await?.checkpoint(&front.service.store).await?;
    Ok(shared(typed("text/plain; charset=utf-8", note)))
}

pub async fn tile(front: State, Path(path): Path<String>) -> Result<Response, Closed> {
    let store = &front.service.store;
    let size = store.head().await?.tree.size();
    let tile = Tile::parse(&path).filter(|tile| tile.exists_in(size)).ok_or(Closed::Unknown)?;
    let bytes = match tile.kind {
        TileKind::Entries => {
            write_entries(&store.leaves(tile.span()).await?.iter().map(Leaf::to_bytes).collect::<Vec<_>>())
        }
        TileKind::Hashes { .. } => store.hashes(&tile.nodes()).await?.iter().flat_map(|hash| hash.0).collect(),
    };
    let mut response = shared(typed("application/octet-stream", bytes));
    // A tile never changes within one log. A restore starts another at the same paths, so it is not cached for ever.
    response.headers_mut().insert(CACHE_CONTROL, HeaderValue::from_static("max-age=3600"));
    Ok(response)
}
