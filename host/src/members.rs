//! Lists a fleet's members, from wherever they are known.

#[cfg(feature = "kubernetes")]
use celld_state::kubernetes::FleetRef;
use celld_state::{Endpoint, Host, Inventory};
use futures_util::{StreamExt, stream};

#[cfg(feature = "bucket")]
use crate::Bucket;
#[cfg(feature = "kubernetes")]
use crate::Cluster;
use crate::{client::Route, resolve};

/// Each look-up takes a thread and a descriptor.
const LOOKUPS_AT_ONCE: usize = 16;

#[derive(Clone, Debug)]
pub(crate) enum Members {
    Hosts(Vec<Endpoint>),
    Resolved(Vec<Endpoint>, u32),
    #[cfg(feature = "bucket")]
    Leases(Bucket, Option<u32>),
    #[cfg(feature = "kubernetes")]
    Pods(Cluster, FleetRef),
}

impl Members {
    /// Who they are now. Where a name leads depends on the `route` to it.
    pub(crate) async fn inventory(&self, route: &Route) -> Inventory {
        match self {
            Self::Hosts(names) => {
                match names.iter().map(Endpoint::address).collect::<Option<Vec<_>>>() {
                    Some(addresses) if matches!(route, Route::Direct) => Inventory::of(addresses),
                    _ => {
                        let host = async |name: Endpoint| Host {
                            location: route.locate(&name).await,
                            name,
                        };
                        Inventory::Hosts(each(names.clone(), host).await)
                    }
                }
            }
            Self::Resolved(names, expected) => resolve::inventory(names, *expected).await,
            #[cfg(feature = "bucket")]
            Self::Leases(bucket, expected) => {
                let leases = leases(bucket, *expected, route).await;
                leases.map_or_else(Inventory::Unavailable, Inventory::Bucket)
            }
            #[cfg(feature = "kubernetes")]
            Self::Pods(cluster, fleet) => {
                let objects = Box::new(cluster.inventory(fleet).await);
                Inventory::Kubernetes { fleet: fleet.clone(), objects }
            }
        }
    }

    /// The way to them, unless another is asked for.
    pub(crate) fn route(&self) -> Route {
        match self {
            #[cfg(feature = "kubernetes")]
            Self::Pods(cluster, fleet) => cluster.route(&fleet.namespace),
            _ => Route::Direct,
        }
    }
}

#[cfg(feature = "bucket")]
async fn leases(
    bucket: &Bucket,
    expected: Option<u32>,
    route: &Route,
) -> Result<celld_state::bucket::Leases, String> {
    use celld_state::{
        Location,
        bucket::{Leases, LiveLease},
    };

    let listed_at = crate::clock::now();
    let locate = async |lease: LiveLease| {
        let location = match lease.address.parse() {
            Ok(endpoint) => route.locate(&endpoint).await,
            Err(error) => Location::Unresolved(format!("{error}")),
        };
        lease.at(location)
    };
    let leases = each(bucket.leases(listed_at).await?, locate).await;
    Ok(Leases { listed_at, leases, expected, most_seen: 0 })
}

async fn each<T, F: Future>(items: Vec<T>, look_up: impl Fn(T) -> F) -> Vec<F::Output> {
    stream::iter(items).map(look_up).buffered(LOOKUPS_AT_ONCE).collect().await
}
