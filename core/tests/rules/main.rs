//! The core's rules, through its public API and on a virtual clock.

mod address;
mod admission;
mod all_fleets;
mod baseline;
mod bucket;
mod capacity;
mod changes;
mod contract;
mod convergence;
mod decode;
mod departure;
mod deploy;
mod hosts;
mod layers;
mod load;
mod membership;
mod metrics;
mod properties;
mod saved;
mod slow_decoder;
mod support;
mod wording;
