//! Looks names up.

use std::time::Duration;

use celld_state::{Address, Endpoint, Inventory, Location};
use futures_util::future::try_join_all;

const TIMEOUT: Duration = Duration::from_secs(5);

/// A fleet that DNS lists, as on Compose and Fly.io. A name that fails may stand for members, so
/// there is no partial list.
pub(crate) async fn inventory(names: &[Endpoint], expected: u32) -> Inventory {
    let look_up = async |name: &Endpoint| addresses(&name.host(), name.port()).await;
    match try_join_all(names.iter().map(look_up)).await {
        Ok(addresses) => Inventory::resolved(addresses.concat(), expected),
        Err(cause) => Inventory::Unavailable(cause),
    }
}

/// Where to read one node directly.
pub(crate) async fn locate(node: &Endpoint) -> Location {
    addresses(&node.host(), node.port()).await.map_or_else(Location::Unresolved, Location::Direct)
}

/// The addresses of `host`, looked up afresh, and in an order that doesn't depend on the resolver.
pub(crate) async fn addresses(host: &str, port: u16) -> Result<Vec<Address>, String> {
    let failed = |cause: &dyn ToString| format!("can't resolve `{host}`: {}", cause.to_string());
    let lookup = tokio::time::timeout(TIMEOUT, tokio::net::lookup_host((host, port)));
    let sockets =
        lookup.await.map_err(|_| failed(&"timed out"))?.map_err(|error| failed(&error))?;
    let addresses = sockets.map(|socket| Address::try_from(socket).map_err(|error| failed(&error)));
    let mut addresses = addresses.collect::<Result<Vec<_>, _>>()?;
    addresses.sort_unstable();
    Ok(addresses)
}
